//! Tasks that set the pace of replies, with no socket and on paused time.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use super::Coursework;
use crate::course::Course;
use crate::course::lab::Lab;
use crate::server::extension::{Attachment, Link};
use crate::server::session::tests::{attached, exchange, pieces, shared, time_out};
use crate::server::session::{Session, Status};

fn with_task(keys: &str) -> Session {
    let lab = Lab::parse(
        format!("name = 'x'\n[[task]]\nname = 't'\n{keys}").as_bytes(),
        &jiff::tz::TimeZone::UTC,
    )
    .unwrap();
    let shared = shared();
    let course = Course::new(Some(vec![lab.into()]), shared.accounts.clone());
    let mut coursework = Coursework::new(Arc::new(course), Link::Plain);
    coursework.log_in(1);
    attached(
        &shared,
        Attachment {
            observer: Box::new(coursework),
            reads_lines: true,
            account: Some(1),
        },
    )
}

#[tokio::test(start_paused = true)]
async fn delayed_replies_overlap_and_take_bounded_memory() {
    let mut session = with_task("game = 'forecast random'\nmoves = 9999\ndelay_ms = 50");
    assert_eq!(exchange(&mut session, "NEW task=t\n").await, "");
    tokio::time::sleep(Duration::from_millis(20)).await;
    let sent = pieces(&mut session, "MOVE 0\nMOVE 0\n").await;
    let sent: Vec<_> = sent
        .iter()
        .map(|(time, text)| (time.as_millis(), text.lines().count()))
        .collect();
    assert_eq!(sent, [(0, 0), (30, 1), (20, 2)]);

    exchange(&mut session, &"MOVE 0\n".repeat(2000)).await;
    assert_eq!(
        poll_fn(|context| Poll::Ready(session.poll(context))).await,
        Status::Waiting
    );
    assert!(time_out(&mut session).await.len() < 33 * 1024);
}

#[tokio::test(start_paused = true)]
async fn one_reply_of_a_drilled_run_stalls_inside_the_number_that_the_client_needs() {
    let (mut session, mut stalls) = (
        with_task("game = 'feedback 1000'\nstrict = true\ndrill = true\nrounds = 6"),
        Vec::new(),
    );
    let text = |pieces: &[(Duration, String)]| {
        pieces
            .iter()
            .map(|piece| piece.1.as_str())
            .collect::<String>()
    };
    let number = |reply: &str, key| {
        reply
            .split(key)
            .nth(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .parse::<i64>()
            .unwrap()
    };
    for round in 1..=6 {
        let opening = pieces(&mut session, "NEW task=t\n").await;
        stalls.extend(
            opening
                .iter()
                .position(|piece| piece.0 >= Duration::from_millis(1500))
                .map(|at| text(&opening[at..])),
        );
        let mut reply = text(&opening);
        let secret = number(&reply, "secret=");
        // The last answer would wait for the disk.
        while reply.starts_with("ASK") && round < 6 {
            let answer =
                ["l\n", "c\n", "h\n"][(secret.cmp(&number(&reply, "guess=")) as i8 + 1) as usize];
            reply = text(&pieces(&mut session, answer).await);
        }
    }
    assert!(
        stalls.len() == 1 && stalls[0][1..].starts_with(" task=t"),
        "{stalls:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn silence_after_half_a_line_or_only_nuls_draws_the_note_in_a_task() {
    for input in ["GUESS 5", "\0\0\0"] {
        let mut session = with_task("game = 'guess'\nstrict = true\nrounds = 5");
        exchange(&mut session, "NEW task=t\n\0").await;
        assert_eq!(time_out(&mut session).await, "");
        exchange(&mut session, input).await;
        assert!(
            time_out(&mut session)
                .await
                .starts_with("# Your line has no line end")
        );
        assert!(
            exchange(&mut session, "\x15GIVEUP\n")
                .await
                .contains("why=no_line_end")
        );
    }
}
