//! The last lines on the wire, now and as they stood when the latest cause of failure arose.

use std::collections::VecDeque;

use crate::course::task::Failure;

const LINES_KEPT: usize = 12;
const MAX_LINE_BYTES: usize = 320;

#[derive(Default)]
pub struct Wire {
    last: VecDeque<String>,
    failed: Option<FailedRound>,
}

#[derive(Clone)]
pub struct FailedRound {
    pub failure: Failure,
    pub lines: Vec<String>,
}

impl Wire {
    /// Adds lines that the server has dealt with. `latest` is the latest cause of failure after them.
    pub fn add<'a>(&mut self, lines: impl Iterator<Item = &'a [u8]>, latest: Option<Failure>) {
        let known = self.failed.as_ref().map(|round| &round.failure);
        let fresh = latest.filter(|failure| Some(failure) != known);
        // A program that does not wait for replies has later rounds in the same batch.
        let mut until_told = None;
        for line in lines {
            if self.last.len() == LINES_KEPT {
                self.last.pop_front();
            }
            let mut text = String::from_utf8_lossy(line).into_owned();
            let tells = fresh.is_some() && tells_of_failure(&text);
            if text.len() > MAX_LINE_BYTES {
                text.truncate(text.floor_char_boundary(MAX_LINE_BYTES));
                text.push_str("[...]");
            }
            self.last.push_back(text);
            if tells {
                until_told = Some(self.last_lines());
            }
        }
        if let Some(failure) = fresh {
            let lines = until_told.unwrap_or_else(|| self.last_lines());
            self.failed = Some(FailedRound { failure, lines });
        }
    }

    pub fn last_lines(&self) -> Vec<String> {
        self.last.iter().cloned().collect()
    }

    pub fn failed_round(&self) -> Option<FailedRound> {
        self.failed.clone()
    }
}

fn tells_of_failure(line: &str) -> bool {
    line.starts_with("< ERR ") || line.starts_with('<') && line.contains(" why=")
}
