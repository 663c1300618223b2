//! Ways for tests to play against a forecaster.

use super::super::seed::{Dice, Seed};
use super::{Bit, Forecaster, Turn};

pub fn dice(word: impl ToString) -> Dice {
    Seed::Chosen(word.to_string().into()).dice()
}

/// Reads a text of 0s and 1s, ignoring spaces.
pub fn bits(text: &str) -> impl Iterator<Item = Bit> + Clone {
    text.chars()
        .filter(|&digit| digit != ' ')
        .map(|digit| Bit::from(digit == '1'))
}

/// The next forecast, or `None` if it is left to the coin.
pub fn next_forecast(forecaster: &impl Forecaster) -> Option<Bit> {
    match [Bit::Zero, Bit::One].map(|coin| forecaster.forecast(coin)) {
        [Bit::Zero, Bit::One] => None,
        [Bit::One, Bit::Zero] => panic!("the forecast is the opposite of the coin"),
        [bit, _] => Some(bit),
    }
}

pub fn forecast_after<F: Forecaster + Default>(yours: &str, theirs: &str) -> Option<Bit> {
    let mut forecaster = F::default();
    bits(yours)
        .zip(bits(theirs))
        .for_each(|(yours, theirs)| forecaster.learn(Turn { yours, theirs }));
    next_forecast(&forecaster)
}

pub fn play(forecaster: &mut impl Forecaster, dice: &mut Dice, yours: Bit) -> Turn {
    let turn = Turn {
        yours,
        theirs: forecaster.forecast(dice.coin()),
    };
    forecaster.learn(turn);
    turn
}

/// Plays the moves and counts those that were forecast.
pub fn hits(
    forecaster: &mut impl Forecaster,
    dice: &mut Dice,
    moves: impl Iterator<Item = Bit>,
) -> usize {
    moves
        .filter(|&yours| play(forecaster, dice, yours).matched())
        .count()
}
