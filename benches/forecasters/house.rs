//! The time of a house bot's move, with its share of starting the game.

use std::hint::black_box;
use std::time::Instant;

use crate::games::duel::house::HouseBot;
use crate::games::seed::Seed;
use crate::protocol::bit::{Bit, Turn};
use crate::{median_microseconds, verdict};

const MAX_MICROSECONDS: f64 = 5.0;
/// As in a league.
const GAME_MOVES: usize = 1000;
const GAMES: u8 = 51;

pub fn report(random: &[Bit], one_key: &[Bit]) {
    println!("\nµs a move   hider (random)  (one key)  forecaster (random)  (one key)");
    for bot in HouseBot::all() {
        let times = [
            (true, random),
            (true, one_key),
            (false, random),
            (false, one_key),
        ]
        .map(|(is_hider, rival)| measure(bot, is_hider, rival));
        let ([a, b, c, d], verdict) = (times, verdict(&times, MAX_MICROSECONDS));
        println!(
            "{:10}  {a:14.3}  {b:9.3}  {c:19.3}  {d:9.3}  {verdict}",
            bot.name()
        );
    }
}

/// In the median game.
fn measure(bot: HouseBot, is_hider: bool, rival: &[Bit]) -> f64 {
    let times = (0..GAMES)
        .zip(rival.chunks(GAME_MOVES))
        .map(|(game, bits)| {
            let start = Instant::now();
            let mut player = black_box(bot).start(&Seed::Drawn([game; 16]), is_hider);
            for &theirs in bits {
                let yours = black_box(player.choose());
                player.learn(Turn { yours, theirs });
            }
            start.elapsed()
        });
    median_microseconds(times.collect()) / GAME_MOVES as f64
}
