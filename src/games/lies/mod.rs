//! `lies=K`: the number games in which up to K of the higher and lower answers may be false.

mod evidence;
pub mod feedback;
pub mod guess;
mod search;
mod strategy;
#[cfg(test)]
mod tests;

use super::options::{Accepts, Options};

const KEY: &str = "lies";
const LIES: Accepts = Accepts::Count(KEY, 0, evidence::MAX_LIES as u64);

/// Returns the number of lies, or `None` for `lies=0`, which is the plain game.
fn lies_asked(options: &Options<'_>) -> Option<u8> {
    options.count(KEY).filter(|&lies| lies > 0)?.try_into().ok()
}

/// Completes "I may lie …".
fn how_often(lies: u8) -> &'static str {
    match lies {
        1 => "once",
        2 => "twice",
        _ => "3 times",
    }
}
