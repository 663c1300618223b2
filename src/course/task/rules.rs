//! What a task that is played in rounds asks of them.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::games::solo::{Measure, Solo};
use crate::games::{self, Setup};
use crate::protocol::argument::split_word;

/// Passes store these as JSON, so a field keeps its name, and a new one needs a default.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    pub game: Game,
    pub rounds: u64,
    pub goal: Goal,
    pub drill: bool,
    /// The server deals its rounds, and an `ERR` spoils one.
    pub strict: bool,
    pub tls: bool,
    /// The server gives no hints, and may not be asked to search on another connection.
    pub unaided: bool,
    /// Some replies have a `#` line before them.
    pub notes: bool,
    /// The pass comes only when the client sends back a word from the last reply.
    pub receipt: bool,
    /// The time from a line's arrival to its reply.
    pub delay: Option<Duration>,
    /// The time allowed for a whole run.
    pub time_limit: Option<Duration>,
}

/// The rounds that a task is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Game {
    pub setup: Arc<dyn Solo>,
    /// How the setup displays, which tells it from all others.
    pub words: String,
}

/// Reads the words after `NEW`. The error says why they are no game for a task.
impl TryFrom<String> for Game {
    type Error = String;

    fn try_from(words: String) -> Result<Self, String> {
        match games::parse(&words) {
            Ok((Setup::Solo(setup), None)) => Ok(Self {
                words: setup.to_string(),
                setup,
            }),
            Ok(_) => Err("seeded rounds, tables and duels never count; name a solo game".into()),
            Err(refusal) => Err(format!("game holds the words after NEW. {}", refusal.why)),
        }
    }
}

impl From<Game> for String {
    fn from(game: Game) -> Self {
        game.words
    }
}

impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

/// What each round of a run must achieve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
        self.strict || self.unaided || self.notes || self.receipt || self.delay.is_some()
    }

    /// What a client must know beyond the game's own reply. `NEW task=` appends these.
    pub fn keys_for_client(&self) -> Vec<(&'static str, String)> {
        let mut keys = vec![("rounds", self.rounds.to_string())];
        match self.goal {
            Goal::Solve {
                max_attempts: Some(most),
                within_par: false,
            } => keys.push(("max_attempts", most.to_string())),
            Goal::Solve { .. } => {}
            Goal::Score { at_move, min_score } => {
                keys.push(("moves", at_move.to_string()));
                keys.extend(min_score.map(|least| ("min_score", least.to_string())));
            }
        }
        keys.extend(
            self.time_limit
                .map(|limit| ("within_seconds", limit.as_secs_f64().to_string())),
        );
        keys
    }

    /// The lab file's keys in which these rules ask less than `today`'s, for the same game.
    pub fn easier_keys(&self, today: &Self) -> Vec<&'static str> {
        let lacks = |key: fn(&Self) -> bool| key(today) && !key(self);
        let mut keys = vec![
            ("rounds", self.rounds < today.rounds),
            ("strict", lacks(|rules| rules.strict)),
            ("drill", lacks(|rules| rules.drill)),
            ("tls", lacks(|rules| rules.tls)),
            ("unaided", lacks(|rules| rules.unaided)),
            ("notes", lacks(|rules| rules.notes)),
            ("receipt", lacks(|rules| rules.receipt)),
            ("delay_ms", self.delay < today.delay),
            (
                "within_seconds",
                is_looser(self.time_limit, today.time_limit),
            ),
        ];
        match (self.goal, today.goal) {
            (
                Goal::Solve {
                    max_attempts,
                    within_par,
                },
                Goal::Solve {
                    max_attempts: most,
                    within_par: needs_par,
                },
            ) => {
                // A dealt round's own par is below that of the whole range.
                let is_easier =
                    is_looser(max_attempts, most) || needs_par && today.strict && !within_par;
                keys.push((
                    if needs_par {
                        "within_par"
                    } else {
                        "max_attempts"
                    },
                    is_easier,
                ));
            }
            (
                Goal::Score { at_move, min_score },
                Goal::Score {
                    at_move: moves,
                    min_score: least,
                },
            ) => {
                // More moves make the same score easier to reach, and fewer ask for less play.
                keys.push((
                    "moves",
                    at_move < moves || at_move > moves && min_score == least && least.is_some(),
                ));
                keys.push(("min_score", min_score < least));
            }
            _ => {}
        }
        keys.into_iter()
            .filter(|&(_, is_easier)| is_easier)
            .map(|(key, _)| key)
            .collect()
    }
}

/// Whether `then` allows more than `today`. `None` is no limit.
fn is_looser<T: Ord>(then: Option<T>, today: Option<T>) -> bool {
    today.is_some_and(|today| then.is_none_or(|then| then > today))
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

    /// Whether the player searches for the server's number.
    pub fn is_search(&self) -> bool {
        self.kind() == "guess"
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
        let extras = [
            (self.tls, ", through TLS"),
            (self.unaided, ", unaided"),
            (self.notes, ", skipping # notes"),
            (self.receipt, ", then PING the receipt="),
        ];
        extras
            .iter()
            .filter(|extra| extra.0)
            .try_for_each(|extra| f.write_str(extra.1))
    }
}
