//! A lab: tasks, and the times at which they earn credit.

mod file;

use std::sync::Arc;

use jiff::Timestamp;

pub use self::file::EXAMPLE;
use super::task::Task;

#[derive(Debug, PartialEq)]
pub struct Lab {
    /// Passes are filed under it.
    pub name: String,
    pub opens: Option<Timestamp>,
    pub closes: Option<Timestamp>,
    pub tasks: Vec<Arc<Task>>,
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
pub fn total_points<'a>(tasks: impl Iterator<Item = &'a Arc<Task>>) -> f64 {
    (tasks.fold(0.0, |sum, task| sum + task.points) * 100.0).round() / 100.0
}
