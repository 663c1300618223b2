//! One round against a forecaster: its next forecast, its randomness and the moves so far.

use std::fmt::Display;

use super::habit::Habits;
use super::{Forecaster, Opponent};
use crate::games::seed::{Dice, Seed};
use crate::protocol::bit::{Bit, Turn, Turns};

pub struct Contest {
    forecaster: Box<dyn Forecaster>,
    dice: Dice,
    /// The next forecast. It is made before the player's move is read, so it cannot depend on it.
    next_forecast: Bit,
    turns: Turns,
    /// The player's habits, which are counted only against an opponent that learns.
    habits: Option<Box<Habits>>,
}

impl Contest {
    pub fn new(opponent: Opponent, seed: &Seed) -> Self {
        let forecaster = opponent.start();
        let mut dice = seed.dice();
        let next_forecast = forecaster.forecast(dice.coin());
        Self {
            forecaster,
            dice,
            next_forecast,
            turns: Turns::default(),
            habits: opponent.learns().then(Box::default),
        }
    }

    #[inline]
    pub fn play(&mut self, yours: Bit) -> Turn {
        let turn = Turn {
            yours,
            theirs: self.next_forecast,
        };
        self.turns.push(turn);
        if let Some(habits) = &mut self.habits {
            habits.note(turn);
        }
        self.forecaster.learn(turn);
        self.next_forecast = self.forecaster.forecast(self.dice.coin());
        turn
    }

    pub fn turns(&self) -> &Turns {
        &self.turns
    }

    /// Describes in one sentence how well the opponent read the player. Returns `None` before the
    /// first move, and for an opponent that does not learn.
    pub fn review(&self) -> Option<impl Display + use<>> {
        self.habits.as_ref()?.review(&self.turns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seed(word: &str) -> Seed {
        Seed::Chosen(word.into())
    }

    #[test]
    fn a_forecast_never_depends_on_the_move_it_forecasts() {
        let mut player = seed("player").dice();
        let moves: Vec<Bit> = (0..70).map(|_| player.coin()).collect();
        for opponent in Opponent::all() {
            for played in 0..moves.len() {
                let [against_zero, against_one] = [Bit::Zero, Bit::One].map(|next| {
                    let mut round = Contest::new(opponent, &seed("fair"));
                    for &yours in &moves[..played] {
                        round.play(yours);
                    }
                    round.play(next).theirs
                });
                assert_eq!(
                    against_zero,
                    against_one,
                    "{} after {played} moves",
                    opponent.name()
                );
            }
        }
    }

    #[test]
    fn only_learning_opponents_review_the_player() {
        let reviews = |opponent: &Opponent| {
            let mut round = Contest::new(*opponent, &seed("a"));
            assert!(round.review().is_none());
            round.play(Bit::One);
            round.review().is_some()
        };
        let reviewers: Vec<_> = Opponent::all()
            .filter(reviews)
            .map(Opponent::name)
            .collect();
        assert_eq!(reviewers, ["shannon", "aaronson", "mindreader"]);
    }

    #[test]
    fn the_review_tells_of_the_moves_played() {
        let mut round = Contest::new(Opponent::named("shannon").unwrap(), &seed("a"));
        let read = (0..50).filter(|_| round.play(Bit::One).matched()).count();
        let habit = "your top habit was to play 1 (50 of 50)";
        let expected = format!(
            "I read {read} of your 50 moves ({}%), and {habit}.",
            2 * read
        );
        assert_eq!(round.review().unwrap().to_string(), expected);
    }
}
