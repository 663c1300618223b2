//! The players that more than one scenario uses.

use std::io::Write;

use crate::client::PASSWORD;
use crate::load::{Heard, Player};

pub const PIPELINE_DEPTH: usize = 64;

/// Sends one command over and over, `depth` at a time.
pub struct Repeater {
    batch: Vec<u8>,
    depth: usize,
    judge: fn(&[u8]) -> Heard,
}

impl Repeater {
    pub fn new(command: &str, depth: usize, judge: fn(&[u8]) -> Heard) -> Self {
        Self {
            batch: format!("{command}\n").repeat(depth).into_bytes(),
            depth,
            judge,
        }
    }

    /// For a connection that is in a forecast game.
    pub fn mover(depth: usize) -> Self {
        Self::new("MOVE 1", depth, |line| done_if(is_move_reply(line)))
    }
}

impl Player for Repeater {
    fn speak(&mut self, commands: &mut Vec<u8>) -> usize {
        commands.extend_from_slice(&self.batch);
        self.depth
    }

    fn hear(&mut self, line: &[u8]) -> Heard {
        (self.judge)(line)
    }
}

/// Plays rounds on 1..100 by halving, one command at a time.
pub struct Searcher {
    /// Both ends of what is still possible, during a round.
    interval: Option<(i32, i32)>,
    game: &'static str,
    ranked: &'static str,
    is_right_end: fn(&[u8]) -> bool,
}

impl Searcher {
    /// `game` is the words after `NEW`, whose reply must hold `ranked`.
    pub fn new(game: &'static str, ranked: &'static str, is_right_end: fn(&[u8]) -> bool) -> Self {
        Self {
            interval: None,
            game,
            ranked,
            is_right_end,
        }
    }
}

impl Player for Searcher {
    fn speak(&mut self, commands: &mut Vec<u8>) -> usize {
        match self.interval {
            Some((low, high)) => {
                writeln!(commands, "GUESS {}", low.midpoint(high)).expect("a Vec has room")
            }
            None => writeln!(commands, "NEW {}", self.game).expect("a Vec has room"),
        }
        1
    }

    fn hear(&mut self, line: &[u8]) -> Heard {
        let Some((low, high)) = self.interval.take() else {
            self.interval = Some((1, 100));
            return step_if(line.starts_with(b"OK ") && says(line, self.ranked));
        };
        let guess = low.midpoint(high);
        if line.starts_with(b"HIGHER ") {
            self.interval = Some((guess + 1, high));
            step_if(guess < high)
        } else if line.starts_with(b"LOWER ") {
            self.interval = Some((low, guess - 1));
            step_if(guess > low)
        } else {
            done_if(line.starts_with(b"CORRECT ") && (self.is_right_end)(line))
        }
    }
}

/// Registers a new name with each command.
pub struct Registrar {
    id: usize,
    names_used: u64,
}

impl Registrar {
    pub fn new(id: usize) -> Self {
        Self { id, names_used: 0 }
    }
}

impl Player for Registrar {
    fn speak(&mut self, commands: &mut Vec<u8>) -> usize {
        self.names_used += 1;
        writeln!(
            commands,
            "LOGIN new-{}-{} {PASSWORD}",
            self.id, self.names_used
        )
        .expect("a Vec has room");
        1
    }

    fn hear(&mut self, line: &[u8]) -> Heard {
        done_if(line.starts_with(b"OK ") && says(line, "new=yes"))
    }
}

pub fn is_move_reply(line: &[u8]) -> bool {
    line.starts_with(b"WON ") || line.starts_with(b"LOST ")
}

/// Whether a reply holds `field`, a whole `key=value`.
pub fn says(line: &[u8], field: &str) -> bool {
    line.split(|&byte| byte == b' ')
        .any(|word| word == field.as_bytes())
}

pub fn done_if(right: bool) -> Heard {
    if right { Heard::Done } else { Heard::Wrong }
}

pub fn step_if(right: bool) -> Heard {
    if right { Heard::Step } else { Heard::Wrong }
}
