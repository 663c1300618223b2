//! Adds a completion to the facts, and says what the student is to be told.

use std::sync::Arc;

use jiff::Timestamp;

use super::{Assessment, Completion, Completions, Reason, Source};
use crate::course::class::{Class, Work};
use crate::course::lab::{Lab, Partners};
use crate::course::points::Percent;
use crate::course::task::Task;
use crate::protocol::player::AccountId;

/// What a student is told when they complete a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Award {
    /// The student has this credit, by this completion or another. `is_saved` marks a repeat that changes
    /// nobody's credit, so that the reply need not wait for the disk.
    Passed {
        credit: Percent,
        is_saved: bool,
    },
    Early,
    Late,
    Revoked,
}

impl Class {
    /// Adds a completion that nobody is told of, so its credit follows the lab's times. Returns the students whose work
    /// has changed, or `None` for an unknown student.
    pub fn add_completion(
        &mut self,
        id: AccountId,
        lab: &Lab,
        task: &Task,
        at: Timestamp,
    ) -> Option<Vec<AccountId>> {
        self.add_for_group(id, lab, task, at, false)
    }

    fn add_for_group(
        &mut self,
        id: AccountId,
        lab: &Lab,
        task: &Task,
        at: Timestamp,
        is_announced: bool,
    ) -> Option<Vec<AccountId>> {
        let student = self.get_mut(id)?;
        let own = Completion {
            at: at.into(),
            by: student.name().clone(),
            source: Source::Own,
            kept: Percent::ZERO,
            goal: Some(Arc::new(task.kind.clone())),
        };
        student
            .work_mut(&lab.name, &task.name)
            .update_completions(|completions| completions.add(own.clone(), &lab.policy));

        // Each member of today's group gets a copy, so that next week's groups cannot change this week's grades.
        let mut changed: Vec<_> = self.group_of(self.get(id)?).collect();
        for &member in &changed {
            let member = self.get_mut(member)?;
            let kept = match lab.policy.partners {
                Partners::Roster if is_announced => member.terms(lab).timing(at).percent(),
                _ => Percent::ZERO,
            };
            let share = Completion {
                source: Source::Group,
                kept,
                ..own.clone()
            };
            member
                .work_mut(&lab.name, &task.name)
                .update_completions(|completions| completions.add(share, &lab.policy));
        }
        changed.push(id);
        Some(changed)
    }

    /// Adds a completion that a reply will report, so that the student keeps the credit that they are told of.
    pub fn complete(
        &mut self,
        id: AccountId,
        lab: &Lab,
        task: &Task,
        at: Timestamp,
    ) -> Option<(Award, Vec<AccountId>)> {
        let changed = self.add_for_group(id, lab, task, at, true)?;
        let student = self.get(id)?;
        let assessment = Assessment::new(lab, self, student);
        let earned = assessment.earned(
            task,
            student.work(&lab.name, &task.name)?.unsaved.as_deref(),
        );
        let credit = assessment.with_exceptions(task, earned);
        let (percent, is_revoked) = (credit.percent, credit.reason == Reason::Revoked);
        let is_early = assessment.terms.is_early(at);
        // Only what was earned is kept, since a grant must go when the teacher takes it away.
        let announced = earned
            .completion
            .filter(|_| earned.is_pass() && !is_revoked);
        let announced = announced.map(|counted| Completion {
            kept: earned.percent,
            ..counted.clone()
        });

        let work = self.get_mut(id)?.work_mut(&lab.name, &task.name);
        work.attempts.see(at);
        work.attempts.failure = None;
        work.attempts.run = 0;
        if let Some(announced) = announced {
            work.update_completions(|completions| completions.announce(announced));
        }
        let is_saved = |&id: &AccountId| {
            let work = self
                .get(id)
                .and_then(|student| student.work(&lab.name, &task.name));
            work.is_none_or(|work| work.unsaved.is_none())
        };
        let award = match percent {
            Percent::ZERO if is_revoked => Award::Revoked,
            Percent::ZERO if is_early => Award::Early,
            Percent::ZERO => Award::Late,
            credit => Award::Passed {
                credit,
                is_saved: changed.iter().all(is_saved),
            },
        };
        Some((award, changed))
    }
}

impl Work {
    /// `change` returns whether it may affect somebody's credit. If so, it takes effect only once it is saved.
    fn update_completions(&mut self, change: impl FnOnce(&mut Completions) -> bool) {
        if let Some(unsaved) = &mut self.unsaved {
            change(unsaved);
            return;
        }
        let mut changed = self.completions.clone();
        if change(&mut changed) {
            self.unsaved = Some(changed.into());
        } else {
            self.completions = changed;
        }
    }

    /// Takes in completions that another process has saved.
    pub fn merge_saved(&mut self, saved: &Completions) {
        self.completions.merge(saved);
        if let Some(unsaved) = &mut self.unsaved {
            unsaved.merge(saved);
        }
    }

    /// Makes completions count that have reached the disk.
    pub fn set_saved(&mut self, saved: Completions) {
        self.unsaved.take_if(|unsaved| **unsaved == saved);
        self.completions = saved;
    }
}
