//! What each opponent costs: the time of a move, and the memory of a game. Also the time of a house bot's move,
//! and of a move with lies.
//!
//!     cargo bench --bench forecasters

#[allow(
    dead_code,
    unused_imports,
    reason = "the library exports no game, so its sources are included whole"
)]
#[path = "../../src/games"]
mod games {
    pub mod duel {
        pub mod house;
    }
    pub mod forecaster;
    pub mod lies {
        pub mod evidence;
        pub mod strategy;
    }
    pub mod seed;
}
#[allow(dead_code, reason = "the games need these sources")]
#[path = "../../src/protocol"]
mod protocol {
    pub mod answer;
    pub mod bit;
    pub mod range;
}
mod house;
mod lies;

use std::alloc::System;
use std::hint::black_box;
use std::time::{Duration, Instant};

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use games::forecaster::Contest;
use games::forecaster::Opponent;
use games::seed::Seed;
use protocol::bit::Bit;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Ten thousand games at once then take a third of a gibibyte at most.
const MAX_GAME_BYTES: usize = 32 * 1024;

/// Short enough that most batches run without being descheduled.
const BATCH_MOVES: usize = 1000;

/// All in one game, so that a slowdown late in a long game would move the median.
const BATCHES: usize = 501;

fn main() {
    let mut dice = Seed::Chosen("player".into()).dice();
    let random: Vec<Bit> = (0..BATCHES * BATCH_MOVES).map(|_| dice.coin()).collect();
    let one_key = vec![Bit::One; random.len()];

    println!("opponent    ns a move (random)  ns a move (one key)  times lab  bytes a game");
    let mut lab = None;
    for opponent in Opponent::all() {
        let [(random, bytes), (one_key, _)] =
            [&random, &one_key].map(|moves| measure(opponent, moves));
        let ratio = random / *lab.get_or_insert(random);
        println!(
            "{:10}  {random:18.1}  {one_key:19.1}  {ratio:9.1}  {bytes:12}",
            opponent.name()
        );
        assert!(
            bytes <= MAX_GAME_BYTES,
            "{} takes too much memory",
            opponent.name()
        );
    }
    // `cargo test --all-targets` runs this too, unoptimised and without `--bench`.
    if std::env::args_os().any(|argument| argument == "--bench") {
        house::report(&random, &one_key);
        lies::report();
    }
}

fn median_microseconds(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e6
}

/// Judges the slowest of a row's figures.
fn verdict(microseconds: &[f64], most: f64) -> String {
    format!(
        "<= {most}: {}",
        if microseconds.iter().all(|&time| time <= most) {
            "met"
        } else {
            "MISSED"
        }
    )
}

/// The median nanoseconds a move, and the bytes of the game.
fn measure(opponent: Opponent, moves: &[Bit]) -> (f64, usize) {
    let mut times = Vec::with_capacity(BATCHES);
    let mut heap = Region::new(ALLOCATOR);
    let mut round = black_box(Contest::new(black_box(opponent), &Seed::Drawn([7; 16])));
    let bytes = size_of::<Contest>() + heap.change().bytes_allocated;

    heap.reset();
    for batch in moves.chunks(BATCH_MOVES) {
        let start = Instant::now();
        for &yours in batch {
            black_box(round.play(yours));
        }
        times.push(start.elapsed());
    }
    assert_eq!(
        heap.change().bytes_allocated,
        0,
        "{} allocates in a move",
        opponent.name()
    );

    times.sort();
    (
        times[BATCHES / 2].as_nanos() as f64 / BATCH_MOVES as f64,
        bytes,
    )
}
