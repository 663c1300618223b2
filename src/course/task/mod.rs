//! One task of a lab, and the judging of rounds against it.

mod deck;
mod entry;
mod failure;
mod fit;
mod judge;
mod rules;
mod run;
mod stage;
#[cfg(test)]
mod tests;
mod warnings;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::entry::TaskEntry;
pub use self::failure::{Failure, Why};
pub use self::fit::RoundStart;
pub use self::judge::Judge;
pub use self::rules::{Game, Goal, Rules};
pub use self::run::{Departure, Note, Observation, Report};
pub use self::stage::Stage;
use super::lab::{Description, Lab};

/// A task, and the lab by which it is known.
pub type LabTask = (Arc<Lab>, Arc<Task>);

#[derive(Debug, PartialEq)]
pub struct Task {
    pub name: String,
    /// Earlier names, whose passes count.
    pub was: Vec<String>,
    pub description: Description,
    pub points: f64,
    pub extra_credit: bool,
    pub kind: Kind,
}

/// What a student must do to pass a task.
/// A pass stores it as JSON, so a variant keeps its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Play(Arc<Rules>),
    /// Connect and log in.
    Login,
    /// Write a server that passes this stage of `guessd check`.
    Server(Stage),
}

impl Kind {
    /// Says how a pass that met this goal falls short of `today`'s, if it does.
    pub fn shortfall(&self, today: &Self) -> Option<String> {
        match (self, today) {
            _ if self == today => None,
            (Self::Play(then), Self::Play(today)) if then.game == today.game => {
                let keys = then.easier_keys(today);
                (!keys.is_empty())
                    .then(|| format!("met an easier goal than today's ({})", keys.join(", ")))
            }
            (Self::Play(then), _) => Some(format!(
                "met another goal than today's, perhaps an easier one ({})",
                then.game.words
            )),
            _ => Some("met another goal than today's, perhaps an easier one".into()),
        }
    }
}

impl Task {
    /// The rules of its rounds, if it has rounds.
    pub fn rules(&self) -> Option<&Arc<Rules>> {
        match &self.kind {
            Kind::Play(rules) => Some(rules),
            _ => None,
        }
    }

    /// How many good rounds in a row pass it. A task without rounds counts as one.
    pub fn rounds(&self) -> u64 {
        self.rules().map_or(1, |rules| rules.rounds)
    }

    /// Whether the student writes a server for it, which only `guessd check` can judge.
    pub fn is_for_server(&self) -> bool {
        matches!(self.kind, Kind::Server(_))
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
            Kind::Login => f.write_str("connect, and send LOGIN NAME PASSWORD"),
            Kind::Server(stage) => write!(
                f,
                "write a server that passes the stage {stage}; checked offline, by guessd check"
            ),
        }
    }
}
