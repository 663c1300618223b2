//! Opponents that follow a fixed rule.

use super::{Bit, Forecaster, Turn};

#[derive(Default)]
pub struct Constant;

impl Forecaster for Constant {
    fn forecast(&self, _coin: Bit) -> Bit {
        Bit::One
    }

    fn learn(&mut self, _turn: Turn) {}
}

#[derive(Default)]
pub struct Random;

impl Forecaster for Random {
    fn forecast(&self, coin: Bit) -> Bit {
        coin
    }

    fn learn(&mut self, _turn: Turn) {}
}

#[derive(Default)]
pub struct Opposite {
    last: Option<Bit>,
}

impl Forecaster for Opposite {
    fn forecast(&self, _coin: Bit) -> Bit {
        self.last.map_or(Bit::One, |last| !last)
    }

    fn learn(&mut self, turn: Turn) {
        self.last = Some(turn.yours);
    }
}

/// Plays like [`Opposite`], but tosses a coin on every fourth move.
#[derive(Default)]
pub struct Lab {
    opposite: Opposite,
    moves: u64,
}

impl Forecaster for Lab {
    fn forecast(&self, coin: Bit) -> Bit {
        if self.moves % 4 == 3 {
            coin
        } else {
            self.opposite.forecast(coin)
        }
    }

    fn learn(&mut self, turn: Turn) {
        self.opposite.learn(turn);
        self.moves += 1;
    }
}
