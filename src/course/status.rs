//! How far each student has got with each task, for `guessd status` and the staff page.

use jiff::Timestamp;
use strum::IntoStaticStr;

use super::class::{Attempts, Class, Login, Student};
use super::credit::{Assessment, Credit};
use super::lab::Lab;
use super::roster::listed;
use super::task::{Task, Why};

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

impl<'a> Assessment<'a> {
    pub fn status(&self, task: &Task) -> Status<'a> {
        let (credit, mut attempts) = (self.credit(task), self.student.attempts(self.lab, task));
        if credit.is_pass() {
            attempts.failure = None;
            return Status { state: State::Passed, credit, attempts };
        }
        if let Some(Login { at, has_failed: true }) = self.student.last_login
            && self.terms.is_open(at)
            && attempts.last_seen.is_none_or(|seen| seen <= at)
        {
            let message = "The last LOGIN for this name failed, and guests pass nothing. Check the password.";
            attempts.failure = Some(Why::BadLogin.because(message).into());
            (attempts.first_seen, attempts.last_seen) = (attempts.first_seen.or(Some(at)), Some(at));
        }
        let has_completed = credit.completion.is_some_and(|(_, by)| by == self.student.name());
        let state = if has_completed || attempts.last_seen.is_some() { State::Trying } else { State::Absent };
        Status { state, credit, attempts }
    }

    /// The student's last login, if they could have worked on this lab then.
    pub fn last_visit(&self) -> Option<Timestamp> {
        self.student.last_login.map(|login| login.at).filter(|&at| self.terms.is_open(at))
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
        Err(match listed(self.sections().into_iter().map(|name| format!("{name:?}"))) {
            known if known.is_empty() => {
                format!("nobody is in the section {section:?}: the roster has no sections")
            }
            known => format!("nobody is in the section {section:?}; the roster has {known}"),
        })
    }
}
