//! One task of a lab, and the judging of rounds against it.

mod deck;
mod entry;
mod failure;
mod fit;
mod judge;
mod rules;
mod run;
#[cfg(test)]
mod tests;
mod warnings;

use std::fmt;
use std::sync::Arc;

pub use self::entry::TaskEntry;
pub use self::failure::{Failure, Why};
pub use self::fit::RoundStart;
pub use self::judge::Judge;
pub use self::rules::{Game, Goal, Rules};
pub use self::run::{Note, Observation, Report};
use super::lab::Lab;

/// A task, and the lab by which it is known.
pub type LabTask = (Arc<Lab>, Arc<Task>);

#[derive(Debug, PartialEq)]
pub struct Task {
    pub name: String,
    /// Earlier names, whose passes count.
    pub was: Vec<String>,
    pub points: f64,
    pub extra_credit: bool,
    pub kind: Kind,
}

/// What a student must do to pass a task.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Play(Arc<Rules>),
}

impl Task {
    /// The rules of its rounds, if it has rounds.
    pub fn rules(&self) -> Option<&Arc<Rules>> {
        match &self.kind {
            Kind::Play(rules) => Some(rules),
        }
    }

    /// How many good rounds in a row pass it. A task without rounds counts as one.
    pub fn rounds(&self) -> u64 {
        self.rules().map_or(1, |rules| rules.rounds)
    }

    pub fn needs_tls(&self) -> bool {
        self.rules().is_some_and(|rules| rules.tls)
    }
}

/// What a student has to do.
impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Play(rules) => rules.describe(&self.name, f),
        }
    }
}
