//! The judge and the deck, against programs that are plain functions.

mod halving;

use std::collections::HashSet;
use std::time::Instant;

use proptest::prelude::*;

use super::*;
use crate::games::seed::{Dice, Seed};
use crate::games::solo::{Measure, RoundStatus};
use crate::protocol::range::{Range, tests::ranges};

fn lab_task(keys: &str) -> LabTask {
    let task = Arc::new(
        toml::from_str::<TaskEntry>(&format!("name = 't'\n{keys}"))
            .unwrap()
            .check()
            .ok()
            .unwrap(),
    );
    let lab = Lab::parse(
        b"name = 'x'\n[[task]]\nname = 't'\ngame = 'guess'",
        &jiff::tz::TimeZone::UTC,
    )
    .unwrap();
    (
        Arc::new(Lab {
            tasks: vec![Arc::clone(&task)],
            ..lab
        }),
        task,
    )
}

fn strict(game: &str, rounds: u64) -> LabTask {
    lab_task(&format!(
        "game = '{game}'\nstrict = true\nwithin_par = true\nrounds = {rounds}"
    ))
}

fn dice(seed: impl ToString) -> Dice {
    Seed::Chosen(seed.to_string().into()).dice()
}

/// Is given the round's opening reply and its latest, and keeps two numbers. Returns the next move.
type Program = fn(&str, &str, &mut [i64; 2]) -> String;

fn number(reply: &str, key: &str) -> i64 {
    reply
        .split(&format!(" {key}="))
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

/// Plays one run, and returns its first failure.
fn play_run(task: &LabTask, program: Program, dice: &mut Dice) -> Option<Failure> {
    let (mut judge, now) = (Judge::new([Arc::clone(&task.0)].into()), Instant::now());
    for played in 1..=task.1.rounds() {
        let game = judge.deal(task, dice).game;
        let Measure::Attempts { par, range, .. } = game.measure() else {
            panic!()
        };
        let (named, words) = (Some(task), &task.1.rules().unwrap().game.words);
        let start = RoundStart {
            game: words,
            named,
            par,
            is_seeded: false,
            is_drilled: false,
            is_encrypted: false,
            outsider: None,
            now,
        };
        assert!(judge.begin_round(start, Vec::new));
        let seed = Seed::Chosen(dice.up_to(u64::MAX).to_string().into());
        let (mut round, opening) = game.start(&RoundStatus {
            seed,
            is_ranked: false,
            is_unaided: false,
            is_over: false,
        });
        let (opening, mut memory) = (opening.to_string(), [range.min(), range.max()]);
        let mut reply = opening.clone();
        let report = loop {
            let step = match round.play(&program(&opening, &reply, &mut memory)) {
                Ok(step) => step,
                Err(refusal) => return Some(Why::Refused.because(refusal.why)),
            };
            reply = step.reply.to_string();
            if let Some(report) = judge.observe(&Observation {
                round: &*round,
                tally: round.tally(),
                end: step.outcome.end,
                now,
                departure: None,
                was_helped: false,
            }) {
                break report;
            }
        };
        if report.failure.is_some() {
            return report.failure;
        }
        assert_eq!(report.run, Some(played));
    }
    assert!(
        std::iter::from_fn(|| judge.next_note()).any(|(_, note)| matches!(note, Note::Completed))
    );
    None
}

/// After an answer, an end moves to the guess and this much further.
fn narrow(reply: &str, interval: &mut [i64; 2], steps: [i64; 2]) -> [i64; 2] {
    match reply.split(' ').next() {
        Some("HIGHER") => interval[0] = number(reply, "guess") + steps[0],
        Some("LOWER") => interval[1] = number(reply, "guess") - steps[1],
        _ => {}
    }
    *interval
}

fn floor([low, high]: [i64; 2]) -> i64 {
    low + (high - low) / 2
}

fn ceiling([low, high]: [i64; 2]) -> i64 {
    high - (high - low) / 2
}

#[test]
fn right_searches_pass_every_run_and_wrong_ones_none() {
    let right: [Program; 3] = [
        |_, reply, interval| floor(narrow(reply, interval, [1, 1])).to_string(),
        |_, reply, interval| ceiling(narrow(reply, interval, [1, 1])).to_string(),
        |_, reply, interval| floor(narrow(reply, interval, [1, 0])).to_string(),
    ];
    let wrong: [Program; 6] = [
        |opening, reply, interval| {
            floor(narrow(reply, interval, [1, 1]))
                .max(number(opening, "min") + 1)
                .to_string()
        },
        |_, reply, interval| floor(narrow(reply, interval, [0, 1])).to_string(),
        |_, reply, interval| ceiling(narrow(reply, interval, [1, 0])).to_string(),
        |opening, reply, interval| {
            interval[1] += i64::from(opening == reply);
            ceiling(narrow(reply, interval, [1, 1])).to_string()
        },
        |opening, reply, interval| {
            interval[0] = if opening == reply { 1 } else { interval[0] };
            floor(narrow(reply, interval, [1, 1])).to_string()
        },
        |opening, reply, interval| {
            if opening == reply {
                interval[0]
            } else {
                floor(narrow(reply, interval, [1, 1]))
            }
            .to_string()
        },
    ];
    for (game, rounds) in [
        ("guess 1 1000000", 20),
        ("guess 1 1000 adaptive", 5),
        ("guess 100", 5),
    ] {
        let (task, mut dice) = (strict(game, rounds), dice(game));
        for _ in 0..100 {
            for (index, program) in right.into_iter().enumerate() {
                assert_eq!(
                    play_run(&task, program, &mut dice),
                    None,
                    "{game}: right {index}"
                );
            }
            for (index, program) in wrong.into_iter().enumerate() {
                let why = play_run(&task, program, &mut dice).map(|failure| failure.why);
                assert!(
                    matches!(why, Some(Why::OverPar | Why::Refused)),
                    "{game}: wrong {index}"
                );
            }
        }
    }
}

#[test]
fn only_true_answers_pass() {
    fn word(order: std::cmp::Ordering) -> String {
        ["l", "c", "h"][(order as i8 + 1) as usize].to_owned()
    }
    let honest: Program =
        |opening, reply, _| word(number(opening, "secret").cmp(&number(reply, "guess")));
    let wrong: [Program; 3] = [
        |_, _, _| "c".into(),
        |opening, reply, _| word(number(opening, "min").cmp(&number(reply, "guess"))),
        |opening, reply, _| {
            word(
                number(opening, "secret")
                    .to_string()
                    .cmp(&number(reply, "guess").to_string()),
            )
        },
    ];
    for game in ["feedback 1 1000000", "feedback 1 1000000 lies=1"] {
        let (task, mut dice) = (strict(game, 5), dice(game));
        for _ in 0..50 {
            assert_eq!(play_run(&task, honest, &mut dice), None);
            for program in &wrong[..if game.contains("lies") { 2 } else { 3 }] {
                assert_eq!(
                    play_run(&task, *program, &mut dice).unwrap().why,
                    Why::WrongAnswer,
                    "{game}"
                );
            }
        }
    }
}

#[test]
fn a_task_that_can_be_passed_blind_or_by_luck_is_warned_of() {
    let cases = [
        ("game = 'feedback'", "answering c"),
        (
            "game = 'guess'\nstrict = true\nrounds = 5",
            "trying every number",
        ),
        (
            "game = 'guess 1000 adaptive'\nwithin_par = true\nrounds = 20",
            "lowest",
        ),
        (
            "game = 'guess 9'\nwithin_par = true\nrounds = 5\nstrict = true",
            "small",
        ),
        ("game = 'forecast lab'\nmin_score = 80", "fixed moves"),
        (
            "game = 'forecast constant'\nmoves = 5000\ndelay_ms = 500\nwithin_seconds = 2",
            "too fast",
        ),
        ("game = 'forecast mindreader'\nmin_score = 10", "coin"),
        (
            "game = 'forecast constant'\ndelay_ms = 10\nwithin_seconds = 5",
            "without pipelining",
        ),
    ];
    for (keys, warning) in cases {
        assert!(
            lab_task(keys).1.warnings().concat().contains(warning),
            "{keys}"
        );
    }
    let pipelining =
        lab_task("game = 'forecast constant'\nmoves = 200\ndelay_ms = 50\nwithin_seconds = 5");
    for (_, task) in [strict("guess 1000", 5), strict("feedback", 5), pipelining] {
        assert_eq!(task.warnings(), [""; 0]);
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(100))]

    #[test]
    fn every_deck_stays_in_range_and_has_a_tight_round(whole in ranges(), rounds in 5..30_u64, seed: u64) {
        let task = lab_task(&format!("game = '{} {}'\nstrict = true\ndrill = true\nrounds = {rounds}", whole.min(), whole.max())).1;
        let (mut deck, mut dice, mut stalled, mut seen) = (deck::Deck::new(rounds), dice(seed), Vec::<Range>::new(), HashSet::new());
        for _ in 0..rounds {
            let dealt = deck.deal(task.rules().unwrap(), &mut dice);
            let Measure::Attempts { range, .. } = dealt.game.measure() else { panic!() };
            prop_assert!(whole.contains(range.min()) && whole.contains(range.max()));
            stalled.extend(dealt.stalls.then_some(range));
            seen.insert((range.min(), range.max()));
        }
        prop_assert!(stalled.len() == 1 && (u128::from(stalled[0].width()) + 2).is_power_of_two());
        prop_assert!(whole.width() < 1 << 20 || seen.len() as u64 >= rounds - 2);
    }
}
