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
    with_course(keys, Some(1)).0
}

fn with_course(keys: &str, account: Option<i64>) -> (Session, Arc<Course>) {
    let lab = Lab::parse(
        format!("name = 'x'\n[[task]]\nname = 't'\n{keys}").as_bytes(),
        &jiff::tz::TimeZone::UTC,
    )
    .unwrap();
    let shared = shared();
    let course = Arc::new(Course::new(Some(vec![lab.into()]), shared.accounts.clone()));
    let mut coursework = Coursework::new(course.clone(), Link::Plain);
    account.inspect(|&id| coursework.log_in(id));
    let attachment = Attachment {
        observer: Box::new(coursework),
        reads_lines: true,
        account,
    };
    (attached(&shared, attachment), course)
}

/// Only `MOVE` in capitals is played in batches.
#[tokio::test(start_paused = true)]
async fn a_batch_gets_the_replies_and_the_staff_lines_of_single_moves() {
    let mut dice = crate::games::seed::Seed::Chosen("batches".into()).dice();
    for case in 0..60 {
        let keys = format!(
            "game = 'forecast opposite'\nmoves = {}\nmin_score = {}",
            dice.pick(20, 150),
            dice.pick(-20, 20)
        );
        let mut input = ["NEW task=t\n", "NEW forecast random seed=a\n"][case % 2].to_owned();
        for _ in 0..dice.pick(1, 300) {
            let rare = ["\r\n", "\r", "\n\0", "\n\n", " \n", "1\n", "\nPING\n"];
            let ending = rare.get(dice.up_to(99) as usize).unwrap_or(&"\n");
            input += &format!("MOVE {}{ending}", dice.up_to(1));
        }
        let split = dice.up_to(input.len() as u64) as usize;
        let mut seen = Vec::new();
        for input in [input.replace("MOVE", "move"), input] {
            let (mut session, course) = with_course(&keys, Some(1));
            let replies = exchange(&mut session, &input[..split]).await
                + &exchange(&mut session, &input[split..]).await;
            let lines = course
                .lines_of(1)
                .into_iter()
                .map(|line| (line.is_from_student, line.text.to_uppercase()));
            seen.push((replies, lines.collect::<Vec<_>>()));
        }
        assert_eq!(seen[0], seen[1], "case {case}");
        assert!(seen[0].1.len() >= 4);
    }
}

#[tokio::test(start_paused = true)]
async fn staff_see_the_end_of_a_batch_from_before_the_login() {
    let mut collector = crate::course::live::LineCollector::default();
    let replies = String::from_iter((1..=9).map(|moves| format!("WON moves={moves}\r\n")));
    collector.collect_batch("MOVE 1\n".repeat(9).as_bytes(), replies.as_bytes(), 9);
    let course = with_course("game = 'guess'", None).1;
    collector.file_under(1, &course);
    let texts = Vec::from_iter(course.lines_of(1).into_iter().map(|line| line.text));
    assert_eq!(
        (texts.len(), &*texts[0], &*texts[1]),
        (8, r"MOVE 1\n", r"WON moves=6\r\n")
    );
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
