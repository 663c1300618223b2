//! What a student's work is worth under a lab file. Replies, pages, `status` and gradebooks all ask here.

mod completions;
mod recording;

use std::cmp::Reverse;

use jiff::Timestamp;

pub use self::completions::{Completion, Completions, Source};
pub use self::recording::Award;
use super::activity::Attempts;
use super::class::{Class, Student, Work};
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
    /// The work in this lab of each partner on the pair sheet.
    partners: Vec<&'a [Work]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Credit<'a> {
    pub percent: Percent,
    pub reason: Reason,
    /// The completion that counts, or else the one that came nearest.
    pub completion: Option<&'a Completion>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    NotCompleted,
    /// It is worth what the student's times make it.
    Timed(Timing),
    /// It was given when the times were different, and the student keeps it.
    Kept,
    Granted,
    Revoked,
}

impl Credit<'_> {
    pub fn is_pass(&self) -> bool {
        self.percent > Percent::ZERO
    }

    pub fn completed_at(&self) -> Option<Timestamp> {
        self.completion.map(|completion| completion.at.timestamp())
    }

    /// Says how the pass falls short of what the task asks today, if it does.
    pub fn shortfall(&self, task: &Task) -> Option<String> {
        let is_earned = self.is_pass() && self.reason != Reason::Granted;
        self.completion
            .filter(|_| is_earned)?
            .goal
            .as_ref()?
            .shortfall(&task.kind)
    }

    /// Of equal credits, the one that counts is one that meets today's goal, then the first. Of completions
    /// that earn nothing, it is the first after closing, or else the last before opening.
    fn rank(&self, task: &Task) -> impl Ord + use<> {
        let at = self.completion.map(|completion| completion.at);
        let second = at.map_or(0, |at| at.as_microsecond() / 1_000_000);
        let is_early = self.reason == Reason::Timed(Timing::Early);
        let first = if is_early { second } else { -second };
        (
            self.shortfall(task).is_none(),
            !is_early,
            first,
            self.reason != Reason::Kept,
            Reverse(at),
        )
    }
}

impl<'a> Assessment<'a> {
    pub fn new(lab: &'a Lab, class: &'a Class, student: &'a Student) -> Self {
        let partners = match &lab.policy.partners {
            Partners::Sheet(sheet) => sheet
                .partners_of(student.key())
                .filter_map(|login| class.named(login))
                .map(|partner| partner.work_in(&lab.name))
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
        self.with_exceptions(task, self.earned(task, None))
    }

    /// The completions that can give the student credit for a task, with `unsaved` ones of their own if given.
    /// Each comes with the credit that it keeps for this student.
    fn completions(
        &self,
        task: &Task,
        unsaved: Option<&'a Completions>,
    ) -> impl Iterator<Item = (&'a Completion, Percent)> {
        let of_task = move |work| work_on(task, work).map(|work| &work.completions);
        let has_groups = matches!(self.lab.policy.partners, Partners::Roster);
        let own = of_task(self.work)
            .chain(unsaved)
            .flat_map(Completions::iter)
            .filter(move |completion| has_groups || completion.source != Source::Group)
            .map(|completion| (completion, completion.kept));
        let partners = self
            .partners
            .iter()
            .flat_map(move |work| of_task(work))
            .flat_map(|completions| completions.with_source(Source::Own))
            .map(|completion| (completion, Percent::ZERO));
        own.chain(partners)
    }

    /// The credit before `grant` and `revoke`.
    fn earned(&self, task: &Task, unsaved: Option<&'a Completions>) -> Credit<'a> {
        let nothing = Credit {
            percent: Percent::ZERO,
            reason: Reason::NotCompleted,
            completion: None,
        };
        let rank = |credit: &Credit<'_>| {
            (
                !self.is_from_before_opening(credit),
                credit.rank(task),
                self.is_own(credit),
            )
        };
        self.completions(task, unsaved)
            .map(|(completion, kept)| self.worth(completion, kept))
            .max_by(|a, b| {
                a.percent
                    .cmp(&b.percent)
                    .then_with(|| rank(a).cmp(&rank(b)))
            })
            .unwrap_or(nothing)
    }

    /// Whether any completion of the task was early or met another goal. This is quicker than the credit.
    pub fn has_odd_completion(&self, task: &Task) -> bool {
        self.completions(task, None).any(|(completion, _)| {
            self.terms.is_early(completion.at.timestamp())
                || completion
                    .goal
                    .as_deref()
                    .is_some_and(|goal| *goal != task.kind)
        })
    }

    /// The student's attempts at a task, under its name and its earlier names together.
    pub fn attempts(&self, task: &Task) -> Attempts {
        let all = work_on(task, self.work);
        all.fold(Attempts::default(), |sum, work| sum.joined(&work.attempts))
    }

    fn with_exceptions(&self, task: &Task, earned: Credit<'a>) -> Credit<'a> {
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

    /// What the student's times make a completion worth, or what it has kept if that is more.
    fn worth(&self, completion: &'a Completion, kept: Percent) -> Credit<'a> {
        let timing = self.terms.timing(completion.at.timestamp());
        let is_kept = match completion.source {
            Source::Announced => kept != timing.percent(),
            _ => kept > timing.percent(),
        };
        let (percent, reason) = if is_kept {
            (kept, Reason::Kept)
        } else {
            (timing.percent(), Reason::Timed(timing))
        };
        Credit {
            percent,
            reason,
            completion: Some(completion),
        }
    }

    /// Whether the student played the credit's completion themselves.
    pub fn is_own(&self, credit: &Credit<'_>) -> bool {
        credit
            .completion
            .is_some_and(|completion| completion.by.eq_ignore_ascii_case(self.student.key()))
    }

    /// Whether it is a pass that was kept from before the student's `opens`, as one from an earlier term is.
    pub fn is_from_before_opening(&self, credit: &Credit<'_>) -> bool {
        credit.reason == Reason::Kept
            && credit
                .completed_at()
                .is_some_and(|at| self.terms.is_early(at))
    }

    /// Why the credit is what it is, in words that a student may see. Empty for their own pass in time.
    pub fn explain(&self, credit: &Credit<'_>) -> String {
        let when = || {
            credit
                .completed_at()
                .map(|at| self.lab.policy.show(at))
                .unwrap_or_default()
        };
        let limit = |time: Option<_>| time.map(shown).unwrap_or_default();
        let reason = match credit.reason {
            Reason::NotCompleted | Reason::Timed(Timing::OnTime) => None,
            Reason::Granted => return "granted".into(),
            Reason::Revoked => return "revoked".into(),
            Reason::Kept if self.is_from_before_opening(credit) => Some(format!(
                "keeps the {}% that it was given {}, before the lab opens",
                credit.percent,
                when()
            )),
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
            .map(|completion| &completion.by)
            .filter(|_| !self.is_own(credit));
        match (partner, reason) {
            (Some(by), Some(reason)) => format!("by partner {by}; {reason}"),
            (Some(by), None) => format!("by partner {by}"),
            (None, reason) => reason.unwrap_or_default(),
        }
    }

    /// The explanation, and how the pass falls short of today's goal if it does.
    pub fn explain_to_staff(&self, task: &Task, credit: &Credit<'_>) -> String {
        match (self.explain(credit), credit.shortfall(task)) {
            (explanation, None) => explanation,
            (explanation, Some(shortfall)) if explanation.is_empty() => shortfall,
            (explanation, Some(shortfall)) => format!("{explanation}; {shortfall}"),
        }
    }

    /// The explanation for the gradebook. The teacher's note goes with the tasks granted or revoked or, if there
    /// are none, with all.
    pub fn note(&self, task: &Task, credit: &Credit<'_>) -> String {
        let mut note = self.explain_to_staff(task, credit);
        let mut add = |text: &str| note.extend([if note.is_empty() { "" } else { "; " }, text]);
        let Some(exceptions) = self.exceptions else {
            return note;
        };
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

/// The work that is filed under the task's name or an earlier one.
fn work_on<'a>(task: &Task, all: &'a [Work]) -> impl Iterator<Item = &'a Work> {
    all.iter().filter(|work| answers_to(task, &work.task))
}
