//! One task of a lab, and the judging of rounds against it.

mod entry;
mod failure;
mod runs;

use std::fmt;
use std::sync::Arc;

pub use self::entry::TaskEntry;
pub use self::failure::{Failure, Why};
pub use self::runs::Runs;
use crate::games::solo::Solo;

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
}

/// What each round of a run must achieve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Solve { max_attempts: Option<u64> },
    Score { at_move: u64, min_score: Option<i64> },
}

impl Task {
    /// How it can be passed blind or by luck. Each continues a sentence that starts with the task's name.
    pub fn warnings(&self) -> Vec<String> {
        let is_blind = self.game.words.starts_with("feedback");
        Vec::from_iter(is_blind.then(|| "can be passed by answering c at once".to_owned()))
    }
}

/// What a student has to do.
impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}NEW {}: ", if self.drill { "DRILL on, then " } else { "" }, self.game.words)?;
        match self.goal {
            Goal::Solve { max_attempts: Some(most) } => write!(f, "finish within {most} attempts"),
            Goal::Solve { max_attempts: None } => write!(f, "finish the round"),
            Goal::Score { at_move, min_score: Some(least) } => {
                write!(f, "score {least} or more at move {at_move}")
            }
            Goal::Score { at_move, min_score: None } => write!(f, "play {at_move} moves"),
        }?;
        if self.rounds > 1 {
            write!(f, ", {} rounds in a row", self.rounds)?;
        }
        Ok(())
    }
}
