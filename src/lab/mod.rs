//! A teacher's tasks, and the judging of rounds against them.

mod file;
mod progress;

use std::fmt;

use jiff::Timestamp;

pub use self::file::EXAMPLE;
pub use self::progress::{Progress, RoundEvent};
use crate::game::setup::Solo;

#[derive(Debug, PartialEq)]
pub struct Lab {
    /// Passes are filed under it.
    pub name: String,
    pub opens: Option<Timestamp>,
    pub closes: Option<Timestamp>,
    pub tasks: Vec<Task>,
}

#[derive(Debug, PartialEq)]
pub struct Task {
    pub name: String,
    pub points: f64,
    pub extra_credit: bool,
    pub game: Solo,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Window {
    Early,
    Open,
    Late,
}

impl Lab {
    pub fn window(&self, now: Timestamp) -> Window {
        if self.opens.is_some_and(|opens| now < opens) {
            Window::Early
        } else if self.closes.is_some_and(|closes| now >= closes) {
            Window::Late
        } else {
            Window::Open
        }
    }
}

/// Rounded to hundredths, so that 0.1 and 0.2 make 0.3.
pub fn total_points<'a>(tasks: impl Iterator<Item = &'a Task>) -> f64 {
    (tasks.fold(0.0, |sum, task| sum + task.points) * 100.0).round() / 100.0
}

/// What a student has to do.
impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}NEW {}: ", if self.drill { "DRILL on, then " } else { "" }, self.game)?;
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
