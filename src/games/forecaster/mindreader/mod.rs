//! The strongest forecaster: a model of how people choose, with a guard against programs that run
//! the same model and play the other bit.
//!
//! The arithmetic is `f32` addition, multiplication, division and square root in a fixed order.
//! IEEE 754 defines each to the last bit, so a round replays alike on every platform. `exp` or `ln`
//! would end that.

pub mod cues;
pub mod filter;
mod fitted;
mod guard;
mod mixture;
pub mod model;
#[cfg(test)]
mod tests;
pub mod tree;

use super::{Bit, Forecaster, Turn};
use guard::Guard;
use model::{Model, Population};

pub struct Mindreader<'a> {
    model: Model<'a>,
    guard: Guard,
}

impl<'a> Mindreader<'a> {
    pub fn new(population: &'a Population) -> Self {
        Self {
            model: Model::new(population),
            guard: Guard::default(),
        }
    }
}

impl Default for Mindreader<'_> {
    fn default() -> Self {
        Self::new(&fitted::POPULATION)
    }
}

impl Forecaster for Mindreader<'_> {
    fn forecast(&self, coin: Bit) -> Bit {
        if self.guard.trusts_model() {
            self.model.forecast(coin)
        } else {
            coin
        }
    }

    fn learn(&mut self, turn: Turn) {
        self.guard
            .note(self.model.likelier().map(|bit| bit == turn.yours));
        self.model.learn(turn);
    }
}
