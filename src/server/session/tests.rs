//! The session's contract, with no socket, and on paused time.

use std::future::poll_fn;
use std::time::Duration;

use super::*;
use crate::server::extension::Extension;

use crate::server::config::Config;

/// No writer runs, so nothing ever reaches the disk.
pub fn shared() -> Arc<Shared> {
    Shared::new(Config::default())
}

pub fn session(shared: &Arc<Shared>) -> Session {
    attached(shared, Arc::new(()).connect(Link::Plain))
}

pub fn attached(shared: &Arc<Shared>, attachment: Attachment) -> Session {
    let permit = shared.presence.admit([127, 0, 0, 1].into()).unwrap();
    let mut session = Session::new(Arc::clone(shared), permit, Link::Plain, attachment);
    session.mark_sent(session.unsent().len(), Instant::now());
    session
}

/// Returns what is sent before the session has to wait.
pub async fn exchange(session: &mut Session, input: &str) -> String {
    session.receive(input.as_bytes(), Instant::now());
    let mut sent = String::new();
    loop {
        let status = poll_fn(|context| Poll::Ready(session.poll(context))).await;
        sent += str::from_utf8(session.unsent()).unwrap();
        session.mark_sent(session.unsent().len(), Instant::now());
        if status != Status::Busy {
            return sent;
        }
    }
}

/// Returns what the next timeout makes it send.
pub async fn time_out(session: &mut Session) -> String {
    tokio::time::sleep_until(session.timeout().unwrap()).await;
    session.handle_timeout();
    poll_fn(|context| Poll::Ready(session.poll(context))).await;
    let sent = String::from_utf8(session.unsent().to_vec()).unwrap();
    session.output.mark_sent(sent.len(), Instant::now());
    sent
}

#[tokio::test(start_paused = true)]
async fn the_replies_are_the_same_however_the_input_is_split() {
    let input = "NEW 9 seed=a\r\nGUES\x08SS 1\0\nHISTORY\nNEW forecast seed=a\r1\n";
    let (mut in_pieces, mut replies) = (session(&shared()), String::new());
    for byte in input.split_inclusive(|_| true) {
        replies += &exchange(&mut in_pieces, byte).await;
    }
    assert_eq!(replies.lines().count(), 6);
    assert_eq!(exchange(&mut session(&shared()), input).await, replies);
}

#[tokio::test(start_paused = true)]
async fn the_note_on_a_first_line_comes_once_and_idleness_counts_from_the_last_read() {
    let (mut session, started) = (session(&shared()), Instant::now());
    for piece in ["PI", "NG"] {
        tokio::time::sleep(Duration::from_secs(2)).await;
        exchange(&mut session, piece).await;
    }
    for (start, second) in [("# Your line", 7), ("", 9), ("BYE reason=idle", 1804)] {
        let sent = time_out(&mut session).await;
        assert!(
            sent.starts_with(start) && sent.is_empty() == start.is_empty(),
            "{sent}"
        );
        assert_eq!(started.elapsed().as_secs(), second);
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_is_sent_after_a_result_or_a_walk_away_until_it_is_on_disk() {
    for last in ["-1\n", "NEW feedback\n", "QUIT\n"] {
        let account = Attachment {
            account: Some(1),
            ..Arc::new(()).connect(Link::Plain)
        };
        let mut session = attached(&shared(), account);
        assert_eq!(
            exchange(&mut session, "NEW forecast\n0\n")
                .await
                .lines()
                .count(),
            2
        );
        assert_eq!(
            exchange(&mut session, &format!("{last}PING\n")).await,
            "",
            "{last}"
        );
        assert_eq!(session.timeout(), None);
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_that_does_not_read_is_held_back_and_then_closed() {
    let (mut session, started) = (session(&shared()), Instant::now());
    session.receive("HELP\n".repeat(800).as_bytes(), Instant::now());
    let statuses =
        poll_fn(|context| Poll::Ready([session.poll(context), session.poll(context)])).await;
    assert!(statuses == [Status::Busy, Status::Waiting] && session.unsent().len() < 36 * 1024);
    assert!(
        time_out(&mut session)
            .await
            .lines()
            .last()
            .unwrap()
            .starts_with("BYE reason=idle")
    );
    assert_eq!(started.elapsed().as_secs(), 60);
}

#[tokio::test(start_paused = true)]
async fn a_line_that_was_cut_off_does_not_run() {
    for (end, replies) in [(InputEnd::Closed, 2), (InputEnd::CutOff, 1)] {
        let mut session = session(&shared());
        session.receive(b"PING\nPING", Instant::now());
        session.receive_end(end);
        assert_eq!(exchange(&mut session, "").await.lines().count(), replies);
    }
}

#[tokio::test(start_paused = true)]
async fn the_drill_parts_every_cr_from_its_lf() {
    let mut session = session(&shared());
    let mut pieces = vec![exchange(&mut session, "DRILL on\nPING\nPING\n").await];
    while !session.output.is_empty() {
        pieces.push(time_out(&mut session).await);
    }
    assert_eq!(pieces.concat(), "OK drill=on\r\nPONG\r\nPONG\r\n");
    assert!(
        pieces.iter().all(|piece| !piece.contains("\r\n")),
        "{pieces:?}"
    );
}

/// Each piece that is sent for `input`, with the time that it took to come.
pub async fn pieces(session: &mut Session, input: &str) -> Vec<(Duration, String)> {
    let mut pieces = vec![(Duration::ZERO, exchange(session, input).await)];
    while !session.output.is_empty() {
        let started = Instant::now();
        let piece = time_out(session).await;
        pieces.push((started.elapsed(), piece));
    }
    pieces
}
