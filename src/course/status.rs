//! How far each student has got with each task, for `guessd status` and the staff page.

use jiff::{SignedDuration, Timestamp};
use strum::IntoStaticStr;

use super::class::{Attempts, Class, Login, Student};
use super::credit::{Assessment, Credit};
use super::lab::Lab;
use super::roster::listed;
use super::task::{Failure, Task, Why};

/// What one round notes for its several tasks lies well within this.
const SAME_ROUND: SignedDuration = SignedDuration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Passed,
    Trying,
    Absent,
}

pub struct Status<'a> {
    pub state: State,
    pub credit: Credit<'a>,
    /// With no failure once it is passed.
    pub attempts: Attempts,
}

/// How far a student has got with a whole lab.
pub struct Progress<'a> {
    pub stage: Stage,
    pub passed: usize,
    pub last_seen: Option<Timestamp>,
    pub obstacle: Option<Obstacle<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    Absent,
    Working,
    Stuck,
    /// All but extra credit is passed.
    Done,
}

/// The failure that an assistant should look at first.
pub struct Obstacle<'a> {
    pub task: &'a Task,
    pub failure: Failure,
    /// The first attempt at the task, or the student's last pass in the lab if that is later.
    pub since: Timestamp,
}

impl<'a> Assessment<'a> {
    pub fn progress(&self) -> Progress<'a> {
        let all: Vec<_> = self
            .lab
            .tasks
            .iter()
            .map(|task| (&**task, self.status(task)))
            .collect();
        let (passed, unpassed): (Vec<_>, Vec<_>) =
            all.iter().partition(|(_, status)| status.credit.is_pass());
        let last_pass = passed
            .iter()
            .filter_map(|(_, status)| status.credit.completed_at())
            .max();
        let last_seen = all
            .iter()
            .filter_map(|(_, status)| status.attempts.last_seen)
            .chain(self.last_visit())
            .max();

        let failures = unpassed
            .iter()
            .filter_map(|(task, Status { attempts, .. })| {
                let (failure, first, last) = (
                    attempts.failure.as_deref()?,
                    attempts.first_seen?,
                    attempts.last_seen?,
                );
                // Rounds that were meant for another task draw these, and say nothing once that task is passed.
                let is_incidental =
                    matches!(failure.why, Why::OtherGame | Why::NoDrill | Why::NoTls);
                let is_stale =
                    is_incidental && last_pass.is_some_and(|pass| last - SAME_ROUND <= pass);
                let rank = if is_incidental {
                    last - SAME_ROUND
                } else {
                    last
                }
                .as_second();
                (!is_stale).then_some((rank, *task, failure, first.max(last_pass.unwrap_or(first))))
            });
        let latest = failures.rev().max_by_key(|&(rank, ..)| rank);
        let obstacle = latest.map(|(_, task, failure, since)| Obstacle {
            task,
            failure: failure.clone(),
            since,
        });

        let stage = match obstacle {
            _ if !passed.is_empty() && unpassed.iter().all(|(task, _)| task.extra_credit) => {
                Stage::Done
            }
            Some(_) => Stage::Stuck,
            None if last_seen.is_some() => Stage::Working,
            None => Stage::Absent,
        };
        Progress {
            stage,
            passed: passed.len(),
            last_seen,
            obstacle,
        }
    }

    pub fn status(&self, task: &Task) -> Status<'a> {
        let (credit, mut attempts) = (self.credit(task), self.student.attempts(self.lab, task));
        if credit.is_pass() {
            attempts.failure = None;
            return Status {
                state: State::Passed,
                credit,
                attempts,
            };
        }
        if let Some(Login {
            at,
            has_failed: true,
        }) = self.student.last_login
            && self.terms.is_open(at)
            && attempts.last_seen.is_none_or(|seen| seen <= at)
        {
            let message =
                "The last LOGIN for this name failed, and guests pass nothing. Check the password.";
            attempts.failure = Some(Why::BadLogin.because(message).into());
            (attempts.first_seen, attempts.last_seen) =
                (attempts.first_seen.or(Some(at)), Some(at));
        }
        let has_completed = credit
            .completion
            .is_some_and(|completion| completion.by == *self.student.name());
        let state = if has_completed || attempts.last_seen.is_some() {
            State::Trying
        } else {
            State::Absent
        };
        Status {
            state,
            credit,
            attempts,
        }
    }

    /// The student's last login, if they could have worked on this lab then.
    pub fn last_visit(&self) -> Option<Timestamp> {
        self.student
            .last_login
            .map(|login| login.at)
            .filter(|&at| self.terms.is_open(at))
    }
}

impl Student {
    /// Staff look for the roster's students, and for anybody else who has worked on the lab.
    pub fn belongs_in(&self, lab: &Lab, section: Option<&str>) -> bool {
        match section {
            Some(section) => self.is_in(section),
            None => {
                self.is_enrolled()
                    || !self.work_in(&lab.name).is_empty()
                    || lab.policy.students.contains_key(self.key())
            }
        }
    }
}

impl Class {
    /// The error lists the sections that there are.
    pub fn check_section(&self, section: &str) -> Result<(), String> {
        if self.students().any(|student| student.is_in(section)) {
            return Ok(());
        }
        Err(
            match listed(self.sections().into_iter().map(|name| format!("{name:?}"))) {
                known if known.is_empty() => {
                    format!("nobody is in the section {section:?}: the roster has no sections")
                }
                known => format!("nobody is in the section {section:?}; the roster has {known}"),
            },
        )
    }
}
