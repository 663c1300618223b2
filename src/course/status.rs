//! How far each student has got, and who is stuck. The staff page, `guessd status` and `LAB` all ask here.
//!
//! A student is stuck in a lab if their latest try at one of its tasks failed, or if they could not get as far as a
//! round. Nobody is stuck while a run of theirs is going well.

use jiff::{SignedDuration, Timestamp};
use strum::IntoStaticStr;

use super::activity::{Attempts, Visit, VisitKind};
use super::class::{Class, Student};
use super::credit::{Assessment, Credit};
use super::lab::Lab;
use super::moment::Moment;
use super::roster::listed;
use super::task::{Failure, Task, Why};

/// A run that has made no progress for this long is over, even if the server never saw its end.
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(10);
/// A person gives up, or plays some other game, once or twice. A program that does so does it every time.
const REPEATS_OF_A_PROGRAM: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum TaskState {
    Passed,
    Trying,
    Absent,
}

/// How far a student has got with one task.
pub struct TaskStatus<'a> {
    pub task: &'a Task,
    pub state: TaskState,
    pub credit: Credit<'a>,
    /// Its `failure` is the cause that still holds, if any.
    pub attempts: Attempts,
}

/// How far a student has got with a whole lab.
pub struct Progress<'a> {
    pub stage: LabStage,
    pub tasks: Vec<TaskStatus<'a>>,
    pub last_seen: Option<Timestamp>,
    pub obstacle: Option<Obstacle<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum LabStage {
    /// They have done nothing for this lab.
    Absent,
    Working,
    Stuck,
    /// They have completed all but extra credit, but some of it earns nothing: it was early, late or revoked.
    NoCredit,
    /// They have passed all but extra credit.
    Done,
}

/// The failure that an assistant should look at first.
pub struct Obstacle<'a> {
    /// It is `None` if the student did not get as far as a round.
    pub task: Option<&'a Task>,
    pub failure: Failure,
    pub since: Timestamp,
}

impl<'a> Assessment<'a> {
    pub fn progress(&self, now: Timestamp) -> Progress<'a> {
        let mut tasks: Vec<_> = self
            .lab
            .tasks
            .iter()
            .map(|task| self.status(task))
            .collect();
        let last_attempt = tasks.iter().filter_map(TaskStatus::last_seen).max();
        let passes = tasks.iter().filter(|status| status.credit.is_pass());
        let last_pass = passes
            .filter_map(|status| status.credit.completed_at())
            .max();
        let is_running = tasks.iter().any(|status| status.is_in_good_run(now));
        for status in &mut tasks {
            if status.is_in_good_run(now) || status.has_outdated_cause(last_pass) {
                status.attempts.failure = None;
            }
        }

        let failing = tasks
            .iter()
            .rev()
            .filter(|status| status.is_failing(last_pass.is_some()));
        // Rounds of another game may not have been meant for the task, so any other cause comes first.
        let latest = failing.max_by_key(|status| {
            (
                status.why() != Some(Why::OtherGame),
                status.attempts.last_seen,
            )
        });
        // Anybody can fail to log in under a name, so that never hides a cause of the student's own.
        let failed_login = self
            .fault(VisitKind::FailedLogin)
            .filter(|visit| latest.is_none() && Some(visit.at) >= last_attempt);
        let fault = self
            .fault(VisitKind::FailedStart)
            .filter(|visit| Some(visit.at) >= last_attempt)
            .or(failed_login)
            .filter(|_| !is_running);
        let obstacle = match fault {
            Some(visit) => visit.failure.clone().map(|failure| Obstacle {
                task: None,
                failure,
                since: visit.since,
            }),
            None => latest
                .and_then(|status| status.obstacle(last_pass))
                .filter(|_| !is_running),
        };

        let has_completed = |status: &TaskStatus<'_>| self.is_own(&status.credit);
        let needed = || tasks.iter().filter(|status| !status.task.extra_credit);
        let is_done =
            |is_met: fn(&TaskStatus<'_>) -> bool| needed().all(is_met) && tasks.iter().any(is_met);
        let stage = if is_done(|status| status.credit.is_pass()) {
            LabStage::Done
        } else if obstacle.is_some() {
            LabStage::Stuck
        } else if is_done(|status| status.credit.is_pass() || status.is_complete_for_nothing())
            && !is_running
        {
            LabStage::NoCredit
        } else if last_attempt.is_some()
            || tasks.iter().any(has_completed)
            || self.has_logged_in_for_it()
        {
            LabStage::Working
        } else {
            LabStage::Absent
        };

        if let Some(visit) = fault {
            for status in tasks.iter_mut().filter(|status| !status.credit.is_pass()) {
                status.state = TaskState::Trying;
                status.attempts.failure = visit.failure.clone().map(Box::new);
                status.attempts.see(visit.at);
            }
        }
        let last_seen = last_attempt
            .max(self.last_visit())
            .max(fault.map(|visit| visit.at));
        Progress {
            stage,
            tasks,
            last_seen,
            obstacle: obstacle.filter(|_| stage == LabStage::Stuck),
        }
    }

    fn status(&self, task: &'a Task) -> TaskStatus<'a> {
        let credit = self.credit(task);
        let attempts = self.attempts(task);

        let state = if credit.is_pass() {
            TaskState::Passed
        } else if self.is_own(&credit) || attempts.last_seen.is_some() {
            TaskState::Trying
        } else {
            TaskState::Absent
        };
        TaskStatus {
            task,
            state,
            credit,
            attempts,
        }
    }

    /// The student's last login, if they could have worked on this lab then.
    pub fn last_visit(&self) -> Option<Timestamp> {
        let at = self.student.visits.get(VisitKind::Login)?.at;
        self.terms.is_open(at).then_some(at)
    }

    /// Whether this was the only lab that their last login can have been for.
    fn has_logged_in_for_it(&self) -> bool {
        self.student
            .visits
            .get(VisitKind::Login)
            .is_some_and(|login| login.labs == [&*self.lab.name])
    }

    fn fault(&self, kind: VisitKind) -> Option<&'a Visit> {
        // Data of format 2 names no labs.
        let is_for_lab = |visit: &&Visit| {
            visit.labs.contains(&self.lab.name)
                || visit.labs.is_empty() && self.terms.is_open(visit.at)
        };
        self.student.visits.get(kind).filter(is_for_lab)
    }
}

impl<'a> TaskStatus<'a> {
    pub fn last_seen(&self) -> Option<Timestamp> {
        self.attempts.last_seen.map(Moment::timestamp)
    }

    fn why(&self) -> Option<Why> {
        self.attempts.failure.as_ref().map(|failure| failure.why)
    }

    fn is_in_good_run(&self, now: Timestamp) -> bool {
        self.state != TaskState::Passed
            && self.attempts.run > 0
            && self
                .last_seen()
                .is_some_and(|seen| now.duration_since(seen) < LONGEST_PAUSE)
    }

    /// A cause that came from no real try at this task says nothing once the student has passed another.
    fn has_outdated_cause(&self, last_pass: Option<Timestamp>) -> bool {
        let is_incidental = |failure: &Failure| {
            self.attempts.rounds == 0
                || matches!(failure.why, Why::OtherGame | Why::NoDrill | Why::NoTls)
        };
        self.state == TaskState::Passed
            || self.attempts.failure.as_deref().is_some_and(is_incidental)
                && self.last_seen() <= last_pass
    }

    /// Whether its cause is trouble that staff should hear of.
    fn is_failing(&self, has_passed_a_task: bool) -> bool {
        let has_given_up_by_hand = (1..REPEATS_OF_A_PROGRAM).contains(&self.attempts.give_ups);
        match self.why() {
            None => false,
            Some(Why::Left) => !has_given_up_by_hand,
            Some(Why::OtherGame) => {
                !has_given_up_by_hand && self.attempts.rounds >= REPEATS_OF_A_PROGRAM.into()
            }
            // Rounds for an easier task draw these too, until that task is passed.
            Some(Why::NoDrill | Why::NoTls) => self.attempts.rounds > 0 || has_passed_a_task,
            Some(_) => true,
        }
    }

    fn is_complete_for_nothing(&self) -> bool {
        !self.credit.is_pass() && self.credit.completion.is_some()
    }

    /// It dates from the first attempt at the task, or from the student's last pass in the lab if that is later.
    fn obstacle(&self, last_pass: Option<Timestamp>) -> Option<Obstacle<'a>> {
        Some(Obstacle {
            task: Some(self.task),
            failure: self.attempts.failure.as_deref()?.clone(),
            since: self
                .attempts
                .first_seen
                .map(Moment::timestamp)
                .max(last_pass)?,
        })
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
                    || self
                        .visits
                        .iter()
                        .any(|visit| visit.failure.is_some() && visit.labs.contains(&lab.name))
            }
        }
    }
}

impl Class {
    /// The error lists the sections that there are.
    pub fn check_section(&self, section: &str) -> Result<(), String> {
        if self.has_section(section) {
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
