//! Kills and power cuts: nothing announced as saved is lost, and nothing is counted twice.
//!
//! `KILLS` sets how many crashes each test of random moments makes, `SEED` picks other moments, and
//! `GUESSD` names another executable.

mod at_each_step;
mod bot;
mod disk;
mod under_load;

use std::env;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

const SERVE: &str = "--listen 127.0.0.1:0 --web 127.0.0.1:0";

fn kills() -> usize {
    env::var("KILLS").map_or(6, |kills| kills.parse().unwrap())
}

fn seeded() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(env::var("SEED").map_or(7878, |seed| seed.parse().unwrap()))
}
