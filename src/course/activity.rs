//! What a student has done lately, apart from completions. `status` works out from it who is stuck.

use jiff::Timestamp;
use strum::{EnumString, IntoStaticStr};

use super::moment::Moment;
use super::task::{Failure, Note};

/// A student's tries at one task.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attempts {
    pub rounds: u64,
    pub best_run: u32,
    /// The good rounds in a row on a connection that is still open.
    pub run: u32,
    /// How many of the latest rounds in a row ended in `GIVEUP`.
    pub give_ups: u32,
    /// The latest cause of failure since the last completion.
    pub failure: Option<Box<Failure>>,
    pub first_seen: Option<Moment>,
    pub last_seen: Option<Moment>,
}

/// The latest visit of each kind.
#[derive(Clone, Default)]
pub struct Visits(Vec<Visit>);

/// Something that a student did outside any task's round.
#[derive(Clone, Debug, PartialEq)]
pub struct Visit {
    pub kind: VisitKind,
    /// When this cause of failure first came, and when the visit last did.
    pub since: Timestamp,
    pub at: Timestamp,
    /// The names of the labs that the student still had work in then. A lab that is added later is not among them.
    pub labs: Vec<String>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum VisitKind {
    Login,
    /// A `LOGIN` with the student's name went wrong. Anybody could have sent it. The next good login removes it.
    FailedLogin,
    /// The student logged in, but could not start a round. The next round that they start removes it.
    FailedStart,
}

impl Attempts {
    pub fn add(&mut self, note: &Note, now: Timestamp) {
        if matches!(note, Note::Stopped) {
            self.run = 0;
            return;
        }
        self.see(now);
        if let &Note::Round {
            length, is_give_up, ..
        } = note
        {
            self.rounds = self.rounds.saturating_add(1);
            let length = u32::try_from(length).unwrap_or(u32::MAX);
            // A failure on one connection does not end a run on another.
            if length > 0 {
                self.run = length;
            }
            self.best_run = self.best_run.max(length);
            self.give_ups = if is_give_up {
                self.give_ups.saturating_add(1)
            } else {
                0
            };
        }
        if let Note::Round {
            failure: Some(failure),
            ..
        }
        | Note::Failure(failure) = note
            && self.failure.as_deref() != Some(failure)
        {
            self.failure = Some(failure.clone().into());
        }
    }

    pub fn see(&mut self, now: Timestamp) {
        self.first_seen.get_or_insert(now.into());
        self.last_seen = Some(now.into());
    }

    /// Adds the attempts under another name of the same task.
    pub fn joined(self, other: &Self) -> Self {
        Self {
            rounds: self.rounds.saturating_add(other.rounds),
            best_run: self.best_run.max(other.best_run),
            first_seen: self.first_seen.into_iter().chain(other.first_seen).min(),
            ..if other.last_seen >= self.last_seen {
                other.clone()
            } else {
                self
            }
        }
    }
}

impl Visits {
    pub fn get(&self, kind: VisitKind) -> Option<&Visit> {
        self.iter().find(|visit| visit.kind == kind)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Visit> {
        self.0.iter()
    }

    pub fn set(&mut self, mut visit: Visit) {
        let why = |visit: &Visit| visit.failure.as_ref().map(|failure| failure.why);
        if let Some(earlier) = self
            .remove(visit.kind)
            .filter(|earlier| why(earlier) == why(&visit))
        {
            visit.since = earlier.since;
        }
        self.0.push(visit);
    }

    pub fn remove(&mut self, kind: VisitKind) -> Option<Visit> {
        let index = self.0.iter().position(|visit| visit.kind == kind)?;
        Some(self.0.swap_remove(index))
    }
}
