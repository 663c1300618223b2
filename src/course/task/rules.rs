//! What a task that is played in rounds asks of them.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::games::solo::{Measure, Solo};
use crate::protocol::argument::split_word;

#[derive(Debug, PartialEq)]
pub struct Rules {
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

impl Rules {
    /// Whether only rounds from `NEW task=` count, since no other `NEW` can set them up.
    pub fn must_be_named(&self) -> bool {
        self.strict || self.delay.is_some()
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
    pub fn kind(&self) -> &str {
        split_word(&self.words).0
    }
}

impl Rules {
    /// Says what a student has to do for the task called `name`.
    pub fn describe(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.must_be_named() {
            write!(
                f,
                "NEW task={} ({}{}): ",
                name,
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
