//! The mind reader without its guard. It runs several models of the player, and weighs each by how
//! well it has forecast so far.

use std::array;

use super::cues::{HABIT_CUES, History, REACTION_CUES};
use super::filter::{Belief, Filter, FilterSettings};
use super::mixture::Mixture;
use super::{Bit, Forecaster, Turn};

/// Somebody like the recorded people, whose habits last for hundreds of moves.
pub const TYPICAL: FilterSettings = FilterSettings {
    mean_scale: 1.0,
    covariance_scale: 0.7,
    memory: 0.998,
};
/// Somebody who does not share the recorded people's leanings.
const UNUSUAL: FilterSettings = FilterSettings {
    mean_scale: 0.0,
    covariance_scale: 1.0,
    memory: 0.998,
};
/// Somebody with strong habits that last for dozens of moves.
const RESTLESS: FilterSettings = FilterSettings {
    mean_scale: 1.0,
    covariance_scale: 4.0,
    memory: 0.98,
};
/// How a typical player answers wins and losses.
const REACTIVE: FilterSettings = FilterSettings {
    mean_scale: 1.0,
    covariance_scale: 1.0,
    memory: 0.998,
};

/// The starting weights of typical, unusual, restless and reactive.
const PLAYER_SHARES: [f32; 4] = [0.6, 0.15, 0.15, 0.1];
/// People seldom turn into another kind of player.
const PLAYER_RESTART: f32 = 0.004;

/// Longer than anything people keep up from memory.
const LONGEST_CYCLE: usize = 32;
/// A cycle's starting weight is this, divided by its length. It is small, so that chance repeats
/// are not believed.
const CYCLE_SHARE: f32 = 0.001;
/// A player in a cycle is taken to slip once in 25 moves.
const CYCLE_FIDELITY: f32 = 0.96;
/// People drop in and out of cycles often.
const CYCLE_RESTART: f32 = 0.02;

/// How the weights of the cues vary from person to person. This is all that is fitted.
#[derive(Debug, PartialEq)]
pub struct Population {
    pub habits: Belief<HABIT_CUES>,
    pub reactions: Belief<REACTION_CUES>,
}

pub struct Model<'a> {
    history: History,
    habits: [Filter<'a, HABIT_CUES>; 3],
    reactions: Filter<'a, REACTION_CUES>,
    players: Mixture<4>,
    /// Expert 0 is the blend of `players`, and expert `n` is a cycle of length `n`.
    cycles: Mixture<{ LONGEST_CYCLE + 1 }>,
    likelier: Option<Bit>,
}

impl<'a> Model<'a> {
    pub fn new(population: &'a Population) -> Self {
        let cycle_shares = array::from_fn(|length| {
            if length == 0 {
                1.0
            } else {
                CYCLE_SHARE / length as f32
            }
        });
        Self {
            history: History::default(),
            habits: [TYPICAL, UNUSUAL, RESTLESS].map(|kind| Filter::new(&population.habits, kind)),
            reactions: Filter::new(&population.reactions, REACTIVE),
            players: Mixture::new(PLAYER_SHARES, PLAYER_RESTART),
            cycles: Mixture::new(cycle_shares, CYCLE_RESTART),
            likelier: None,
        }
    }

    /// The player's likelier next bit, or `None` before the first move.
    pub fn likelier(&self) -> Option<Bit> {
        self.likelier
    }

    fn chance_of_keeping(&mut self) -> f32 {
        let cues = self.history.habit_cues();
        let [typical_log_odds, ..] = self
            .habits
            .each_mut()
            .map(|filter| filter.predict(&cues, 0.0));
        self.reactions
            .predict(&self.history.reaction_cues(), typical_log_odds);
        let [typical, unusual, restless] = self.habits.each_ref().map(Filter::chance);
        let player = self
            .players
            .predict([typical, unusual, restless, self.reactions.chance()]);
        self.cycles.predict(array::from_fn(|length| match length {
            0 => player,
            _ => 0.5 + (CYCLE_FIDELITY - 0.5) * self.history.same_as_last(length as u32),
        }))
    }
}

impl Forecaster for Model<'_> {
    fn forecast(&self, coin: Bit) -> Bit {
        self.likelier.unwrap_or(coin)
    }

    fn learn(&mut self, turn: Turn) {
        if let Some(last) = self.history.last() {
            let kept = turn.yours == last;
            self.habits.iter_mut().for_each(|filter| filter.learn(kept));
            self.reactions.learn(kept);
            self.players.learn(kept);
            self.cycles.learn(kept);
        }
        self.history.push(turn);
        self.likelier = Some(if self.chance_of_keeping() > 0.5 {
            turn.yours
        } else {
            !turn.yours
        });
    }
}
