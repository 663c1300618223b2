//! What syncing every result costs: the same bots logged in and as guests.

use std::io::Write;

use anyhow::Result;

use crate::client::Client;
use crate::load::{self, Heard, Load, Player};
use crate::players::{done_if, says, step_if};
use crate::report::{self, Bound::AtLeast};
use crate::rig::{CLASS, Rig};

pub fn run(rig: &Rig) -> Result<()> {
    let (for_members, for_guests) = (rig.guessd()?, rig.guessd()?);
    let member = |id| Client::logged_in(for_members.address, &format!("bot-{id}"));
    let mut loads = [
        Load::new(&for_members, CLASS, |id| Ok((member(id)?, Searcher::expecting("saved=yes"))))?,
        Load::new(&for_guests, CLASS, |_| {
            Ok((Client::guest(for_guests.address)?, Searcher::expecting("saved=no")))
        })?,
    ];
    let runs = load::interleave(rig, &mut loads)?;
    report::table("rounds", &[("logged in", &runs[0]), ("guests", &runs[1])])?;
    let ratios = report::ratios(&runs[0], &runs[1], report::per_second);
    report::figure("rounds a second, times the guests'", &ratios, &[AtLeast(0.6), AtLeast(0.9)]);
    Ok(())
}

/// Plays ranked rounds by halving, one command at a time.
struct Searcher {
    /// Both ends of what is still possible, during a round.
    interval: Option<(i32, i32)>,
    saved: &'static str,
}

impl Searcher {
    fn expecting(saved: &'static str) -> Self {
        Self { interval: None, saved }
    }
}

impl Player for Searcher {
    fn speak(&mut self, commands: &mut Vec<u8>) -> usize {
        match self.interval {
            Some((low, high)) => writeln!(commands, "GUESS {}", low.midpoint(high)).expect("a Vec has room"),
            None => commands.extend_from_slice(b"NEW guess 100\n"),
        }
        1
    }

    fn hear(&mut self, line: &[u8]) -> Heard {
        let Some((low, high)) = self.interval.take() else {
            self.interval = Some((1, 100));
            return step_if(line.starts_with(b"OK ") && says(line, "ranked=yes"));
        };
        let guess = low.midpoint(high);
        if line.starts_with(b"HIGHER ") {
            self.interval = Some((guess + 1, high));
            step_if(guess < high)
        } else if line.starts_with(b"LOWER ") {
            self.interval = Some((low, guess - 1));
            step_if(guess > low)
        } else {
            done_if(line.starts_with(b"CORRECT ") && says(line, self.saved))
        }
    }
}
