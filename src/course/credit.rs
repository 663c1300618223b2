//! What a student's work is worth under a lab file. Replies, pages, `status` and gradebooks all ask here.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::Timestamp;

use super::class::{Class, Student, Work};
use super::completions::{Completions, Pass};
use super::lab::{Exceptions, Lab, Partners, Terms, Timing, answers_to, shown};
use super::points::Percent;
use super::task::Task;

/// One student in one lab.
pub struct Assessment<'a> {
    pub lab: &'a Lab,
    pub student: &'a Student,
    pub terms: Terms<'a>,
    exceptions: Option<&'a Exceptions>,
    work: &'a [Work],
    /// Those of the pair sheet, and their work in this lab.
    partners: Vec<(&'a Arc<str>, &'a [Work])>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Credit<'a> {
    pub percent: Percent,
    pub reason: Reason,
    /// The time and the login of the completion that counts, or else of the one that came nearest.
    pub completion: Option<(Timestamp, &'a Arc<str>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    NotCompleted,
    /// It is worth what the student's times make it.
    Timed(Timing),
    /// It was given under other times, and stands.
    Kept,
    Granted,
    Revoked,
}

impl Credit<'_> {
    pub fn is_pass(&self) -> bool {
        self.percent > Percent::ZERO
    }

    /// The credit that counts is the highest, and then the first. Of completions that earn nothing, the one that
    /// counts is the first after closing, else the last before opening.
    fn rank(&self) -> impl Ord + use<> {
        let second = self.completion.map_or(0, |(at, _)| at.as_second());
        let is_early = self.reason == Reason::Timed(Timing::Early);
        let first = if is_early { second } else { -second };
        (
            self.percent,
            !is_early,
            first,
            self.reason != Reason::Kept,
            Reverse(self.completion.map(|(at, _)| at)),
        )
    }
}

impl<'a> Assessment<'a> {
    pub fn new(lab: &'a Lab, class: &'a Class, student: &'a Student) -> Self {
        let partners = match &lab.policy.partners {
            Partners::Sheet(sheet) => sheet
                .partners_of(student.key())
                .filter_map(|login| class.named(login))
                .map(|partner| (partner.name(), partner.work_in(&lab.name)))
                .collect(),
            Partners::Roster | Partners::Nobody => Vec::new(),
        };
        let exceptions = lab.policy.students.get(student.key());
        Self {
            lab,
            student,
            terms: student.terms(lab),
            exceptions,
            work: student.work_in(&lab.name),
            partners,
        }
    }

    pub fn credit(&self, task: &Task) -> Credit<'a> {
        self.credit_with(task, None)
    }

    /// As it will be once the student's `unsaved` completions are saved too.
    pub fn credit_with(&self, task: &Task, unsaved: Option<&'a Completions>) -> Credit<'a> {
        let of_task = |work: &'a [Work]| {
            work.iter()
                .filter(|work| answers_to(task, &work.task))
                .map(|work| &work.completions)
        };
        let own = of_task(self.work)
            .chain(unsaved)
            .flat_map(|completions| self.candidates(completions));
        let partners = self.partners.iter().flat_map(|&(by, work)| {
            of_task(work)
                .flat_map(|completions| &completions.own)
                .map(move |&at| self.timed(at, by))
        });
        let nothing = Credit {
            percent: Percent::ZERO,
            reason: Reason::NotCompleted,
            completion: None,
        };
        let earned = own
            .chain(partners)
            .max_by_key(Credit::rank)
            .unwrap_or(nothing);

        let lists = |names: &[String]| names.iter().any(|name| answers_to(task, name));
        match self.exceptions {
            Some(exceptions) if lists(&exceptions.revoke) => Credit {
                percent: Percent::ZERO,
                reason: Reason::Revoked,
                ..earned
            },
            Some(exceptions)
                if lists(&exceptions.grant) && earned.reason != Reason::Timed(Timing::OnTime) =>
            {
                Credit {
                    percent: Percent::FULL,
                    reason: Reason::Granted,
                    ..earned
                }
            }
            _ => earned,
        }
    }

    pub fn points(&self) -> f64 {
        self.lab
            .tasks
            .iter()
            .map(|task| self.credit(task).percent.of(task.points))
            .sum()
    }

    fn candidates(&self, completions: &'a Completions) -> impl Iterator<Item = Credit<'a>> {
        let shared = if self.lab.policy.partners == Partners::Roster {
            &completions.shared[..]
        } else {
            &[]
        };
        let own = completions
            .own
            .iter()
            .map(|&at| self.timed(at, self.student.name()));
        let given = shared
            .iter()
            .chain(&completions.announced)
            .filter(|pass| pass.percent > Percent::ZERO);
        own.chain(shared.iter().map(|share| self.timed(share.at, &share.by)))
            .chain(given.map(|pass| self.kept(pass)))
    }

    fn timed(&self, at: Timestamp, by: &'a Arc<str>) -> Credit<'a> {
        let timing = self.terms.timing(at);
        Credit {
            percent: timing.percent(),
            reason: Reason::Timed(timing),
            completion: Some((at, by)),
        }
    }

    fn kept(&self, pass: &'a Pass) -> Credit<'a> {
        let timed = self.timed(pass.at, &pass.by);
        if timed.percent == pass.percent {
            timed
        } else {
            Credit {
                percent: pass.percent,
                reason: Reason::Kept,
                ..timed
            }
        }
    }

    /// Why the credit is what it is, in words that a student may see. Empty for their own pass in time.
    pub fn explain(&self, credit: &Credit<'_>) -> String {
        let when = || {
            credit
                .completion
                .map(|(at, _)| self.lab.policy.show(at))
                .unwrap_or_default()
        };
        let limit = |time: Option<_>| time.map(shown).unwrap_or_default();
        let reason = match credit.reason {
            Reason::NotCompleted | Reason::Timed(Timing::OnTime) => None,
            Reason::Granted => return "granted".into(),
            Reason::Revoked => return "revoked".into(),
            Reason::Kept => Some(format!("keeps the {}% that it was given", credit.percent)),
            Reason::Timed(Timing::Late { days, percent }) => Some(format!(
                "late by {days} day{}: {percent}%",
                if days == 1 { "" } else { "s" }
            )),
            Reason::Timed(Timing::Early) => Some(format!(
                "early: completed {}, opens {}",
                when(),
                limit(self.terms.opens)
            )),
            Reason::Timed(Timing::TooLate) => Some(format!(
                "too late: completed {}, closed {}",
                when(),
                limit(self.terms.closes)
            )),
        };
        let partner = credit
            .completion
            .filter(|(_, by)| !by.eq_ignore_ascii_case(self.student.key()));
        let parts: Vec<_> = partner
            .map(|(_, by)| format!("by partner {by}"))
            .into_iter()
            .chain(reason)
            .collect();
        parts.join("; ")
    }

    /// [`Self::explain`] for staff. The teacher's note goes with the tasks granted or revoked, or else with all.
    pub fn note(&self, task: &Task, credit: &Credit<'_>) -> String {
        let mut note = self.explain(credit);
        let Some(exceptions) = self.exceptions else {
            return note;
        };
        let mut add = |text: &str| note.extend([if note.is_empty() { "" } else { "; " }, text]);
        if let (Some(closes), Reason::Timed(Timing::OnTime | Timing::Late { .. })) =
            (&exceptions.times.closes, credit.reason)
        {
            add(&format!("own deadline {}", shown(closes)));
        }
        let mut listed = exceptions.grant.iter().chain(&exceptions.revoke).peekable();
        if !exceptions.note.is_empty()
            && (listed.peek().is_none() || listed.any(|name| answers_to(task, name)))
        {
            add(&exceptions.note);
        }
        note
    }
}
