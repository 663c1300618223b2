//! The time of a move with lies, in rounds where the best search meets the hardest answers.

use std::hint::black_box;
use std::time::Instant;

use crate::games::lies::evidence::{Evidence, MAX_LIES};
use crate::games::lies::strategy::{best_guess, hardest_answer, par};
use crate::games::seed::Seed;
use crate::protocol::answer::Answer;
use crate::protocol::bit::Bit;
use crate::protocol::range::Range;
use crate::{median_microseconds, verdict};

const MAX_MICROSECONDS: f64 = 50.0;
const RANGES: [(&str, i64, i64); 2] = [
    ("1..1000000", 1, 1_000_000),
    ("64 bits", i64::MIN, i64::MAX),
];
/// Of each move, so that reading the clock adds little.
const REPEATS: u32 = 20;
const TIMINGS: usize = 11;

/// What was known before a move, and the move.
type Position = (Evidence, i64, Answer);

pub fn report() {
    println!("\nµs a move   lies  guess (mean)  (slowest)  feedback (mean)  (slowest)");
    for (name, min, max) in RANGES {
        for lies in 1..=MAX_LIES {
            let round = play(Range::new(min, max).expect("the ends are in order"), lies);
            let [a, b] = measure(&round, |(evidence, guess, _)| {
                evidence
                    .with(guess, hardest_answer(&evidence, guess, || true))
                    .bounds()
            });
            let [c, d] = measure(&round, |(evidence, guess, answer)| {
                let evidence = evidence.with(guess, answer);
                (evidence.bounds(), best_guess(&evidence))
            });
            let verdict = verdict(&[b, d], MAX_MICROSECONDS);
            println!("{name:10}  {lies:4}  {a:12.2}  {b:9.2}  {c:15.2}  {d:9.2}  {verdict}");
        }
    }
}

fn play(range: Range, lies: u8) -> Vec<Position> {
    let (mut evidence, mut round) = (Evidence::new(range, lies), Vec::new());
    let mut dice = Seed::Chosen("liar".into()).dice();
    loop {
        assert!(
            evidence.attempts() < par(range, lies),
            "{range} with {lies} lies takes more than par"
        );
        let guess = best_guess(&evidence).expect("the hardest answer leaves a number");
        let answer = hardest_answer(&evidence, guess, || dice.coin() == Bit::One);
        round.push((evidence, guess, answer));
        if answer == Answer::Correct {
            return round;
        }
        evidence = evidence.with(guess, answer);
    }
}

/// The mean and the greatest of the moves' median times.
fn measure<T>(round: &[Position], play: impl Fn(Position) -> T) -> [f64; 2] {
    let time = |position| {
        let start = Instant::now();
        (0..REPEATS).for_each(|_| _ = black_box(play(black_box(position))));
        start.elapsed() / REPEATS
    };
    let median = |&position| median_microseconds((0..TIMINGS).map(|_| time(position)).collect());
    let times: Vec<f64> = round.iter().map(median).collect();
    [
        times.iter().sum::<f64>() / times.len() as f64,
        times.iter().copied().fold(0.0, f64::max),
    ]
}
