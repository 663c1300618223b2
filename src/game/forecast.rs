//! A round of the 0/1 game against one of the server's forecasters.

use super::bit::{Bit, Turn, Turns};
use super::forecaster::{Forecaster, Opponent};
use super::seed::{Dice, Seed};

pub struct ForecastRound {
    forecaster: Box<dyn Forecaster>,
    dice: Dice,
    /// Fixed before the move that it forecasts has been read.
    sealed: Bit,
    turns: Turns,
}

impl ForecastRound {
    pub fn new(opponent: Opponent, seed: &Seed) -> Self {
        let forecaster = opponent.start();
        let mut dice = seed.dice();
        let sealed = forecaster.forecast(dice.coin());
        Self { forecaster, dice, sealed, turns: Turns::default() }
    }

    pub fn play(&mut self, yours: Bit) -> Turn {
        let turn = Turn { yours, theirs: self.sealed };
        self.turns.push(turn);
        self.forecaster.learn(turn);
        self.sealed = self.forecaster.forecast(self.dice.coin());
        turn
    }

    pub fn turns(&self) -> &Turns {
        &self.turns
    }
}
