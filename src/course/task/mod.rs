//! One task of a lab, and the judging of rounds against it.

mod deck;
mod entry;
mod failure;
mod fit;
mod judge;
mod run;
#[cfg(test)]
mod tests;
mod warnings;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use self::entry::TaskEntry;
pub use self::failure::{Failure, Why};
pub use self::fit::RoundStart;
pub use self::judge::Judge;
pub use self::run::{Note, Observation, Report};
use super::lab::Lab;
use crate::games::solo::{Measure, Solo};
use crate::protocol::argument::split_word;

/// A task, and the lab by which it is known.
pub type LabTask = (Arc<Lab>, Arc<Task>);

/// The rounds that a task is about.
#[derive(Debug)]
pub struct Game {
    pub setup: Arc<dyn Solo>,
    /// How the setup displays, which tells it from all others.
    pub words: String,
}

impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

#[derive(Debug, PartialEq)]
pub struct Task {
    pub name: String,
    /// Earlier names, whose passes count.
    pub was: Vec<String>,
    pub points: f64,
    pub extra_credit: bool,
    pub game: Game,
    pub rounds: u64,
    pub goal: Goal,
    pub drill: bool,
    /// The server deals its rounds, and an `ERR` spoils one.
    pub strict: bool,
    pub tls: bool,
    /// The time from a line's arrival to its reply.
    pub delay: Option<Duration>,
    /// The time allowed for a whole run.
    pub time_limit: Option<Duration>,
}

/// What each round of a run must achieve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// `max_attempts` is for the task's whole range. With `within_par`, a dealt round has its own.
    Solve {
        max_attempts: Option<u64>,
        within_par: bool,
    },
    Score {
        at_move: u64,
        min_score: Option<i64>,
    },
}

impl Task {
    /// Whether only rounds from `NEW task=` count, since no other `NEW` can set them up.
    pub fn must_be_named(&self) -> bool {
        self.strict || self.delay.is_some()
    }

    /// Whether the two tasks judge rounds alike, so that a run at one can go on at the other.
    fn has_rules_of(&self, other: &Self) -> bool {
        let rules = |task: &Self| {
            (
                task.rounds,
                task.goal,
                task.drill,
                task.strict,
                task.tls,
                task.delay,
                task.time_limit,
            )
        };
        self.game == other.game && rules(self) == rules(other)
    }
}

impl Game {
    /// The game's words with the range left out, since each dealt round has its own.
    fn dealt_words(&self) -> String {
        let Measure::Attempts { range, .. } = self.setup.measure() else {
            return self.words.clone();
        };
        self.words.replacen(
            &format!("{} {}", range.min(), range.max()),
            "from min= to max=",
            1,
        )
    }

    /// The game's name, such as `guess`.
    fn kind(&self) -> &str {
        split_word(&self.words).0
    }
}

/// What a student has to do.
impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.must_be_named() {
            write!(
                f,
                "NEW task={} ({}{}): ",
                self.name,
                if self.strict {
                    self.game.dealt_words()
                } else {
                    self.game.words.clone()
                },
                if self.drill { ", drilled" } else { "" }
            )?;
        } else {
            write!(
                f,
                "{}NEW {}: ",
                if self.drill { "DRILL on, then " } else { "" },
                self.game.words
            )?;
        }
        match self.goal {
            Goal::Solve {
                within_par: true, ..
            } if self.strict => write!(f, "finish within par"),
            Goal::Solve {
                max_attempts: Some(most),
                ..
            } => write!(f, "finish within {most} attempts"),
            Goal::Solve { .. } => write!(f, "finish the round"),
            Goal::Score {
                at_move,
                min_score: Some(least),
            } => {
                write!(f, "score {least} or more at move {at_move}")
            }
            Goal::Score {
                at_move,
                min_score: None,
            } => write!(f, "play {at_move} moves"),
        }?;
        if self.rounds > 1 {
            write!(f, ", {} rounds in a row", self.rounds)?;
        }
        if let Some(limit) = self.time_limit {
            write!(f, ", all in {} s", limit.as_secs_f64())?;
        }
        if let Some(delay) = self.delay {
            write!(f, ", with replies {} ms late", delay.as_millis())?;
        }
        f.write_str(if self.tls { ", through TLS" } else { "" })
    }
}
