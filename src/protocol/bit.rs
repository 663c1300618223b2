//! The moves of the 0/1 game.

use std::ops::Not;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bit {
    Zero,
    One,
}

impl From<bool> for Bit {
    fn from(one: bool) -> Self {
        if one { Self::One } else { Self::Zero }
    }
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self::from(self == Self::Zero)
    }
}

/// One finished move: the player's bit, and the one that the other side played against it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    pub yours: Bit,
    pub theirs: Bit,
}

impl Turn {
    /// A match is a win for whoever forecasts.
    pub fn matched(self) -> bool {
        self.yours == self.theirs
    }
}

/// The count of turns played and the latest 128 of them, in constant memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Turns {
    yours: u128,
    theirs: u128,
    count: u64,
    matches: u64,
}

impl Turns {
    pub fn push(&mut self, turn: Turn) {
        self.yours = self.yours << 1 | turn.yours as u128;
        self.theirs = self.theirs << 1 | turn.theirs as u128;
        self.count += 1;
        self.matches += u64::from(turn.matched());
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn matches(&self) -> u64 {
        self.matches
    }

    pub fn misses(&self) -> u64 {
        self.count - self.matches
    }

    /// The score of the side that tries not to be forecast.
    pub fn hider_score(&self) -> i64 {
        self.misses() as i64 - self.matches as i64
    }

    /// The latest turns with their numbers, oldest first.
    pub fn recent(&self) -> impl Iterator<Item = (u64, Turn)> {
        (0..self.count.min(u128::BITS.into())).rev().map(|age| {
            let bit = |bits: u128| Bit::from(bits >> age & 1 == 1);
            let (yours, theirs) = (bit(self.yours), bit(self.theirs));
            (self.count - age, Turn { yours, theirs })
        })
    }
}
