//! Adds a completion to the facts, and says what the student is to be told.

use jiff::Timestamp;

use super::{Assessment, Completion, Completions, Reason, Source};
use crate::course::class::{Attempts, Class, Work};
use crate::course::lab::{Lab, Partners, Timing};
use crate::course::points::Percent;
use crate::course::task::Task;
use crate::protocol::player::AccountId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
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
    /// Adds a completion. Returns the verdict and the students whose work has changed, or `None` for an unknown student.
    pub fn complete(
        &mut self,
        id: AccountId,
        lab: &Lab,
        task: &Task,
        at: Timestamp,
    ) -> Option<(Verdict, Vec<AccountId>)> {
        let student = self.get_mut(id)?;
        let own = Completion {
            at,
            by: student.name().clone(),
            source: Source::Own,
            kept: Percent::ZERO,
        };
        let work = student.work_mut(&lab.name, &task.name);
        work.change(|completions| completions.add(own.clone(), &lab.policy));
        work.attempts.see(at);
        work.attempts.failure = None;

        // Each member of today's group gets a copy, so that next week's groups cannot change this week's grades.
        let mut changed: Vec<_> = self.group_of(self.get(id)?).collect();
        let mut is_saved = true;
        for &member in &changed {
            let member = self.get_mut(member)?;
            let counts = lab.policy.partners == Partners::Roster;
            let kept = if counts {
                member.terms(lab).timing(at).percent()
            } else {
                Percent::ZERO
            };
            let work = member.work_mut(&lab.name, &task.name);
            work.change(|completions| {
                completions.add(
                    Completion {
                        source: Source::Group,
                        kept,
                        ..own.clone()
                    },
                    &lab.policy,
                )
            });
            is_saved &= work.unsaved.is_none();
        }
        changed.push(id);

        let student = self.get(id)?;
        let assessment = Assessment::new(lab, self, student);
        let credit = assessment.credit_with(
            task,
            student.work(&lab.name, &task.name)?.unsaved.as_deref(),
        );
        let verdict = match credit.completion {
            Some(counted) if credit.is_pass() => {
                let pass = Completion {
                    source: Source::Announced,
                    kept: credit.percent,
                    ..counted.clone()
                };
                let (credit, work) = (pass.kept, self.get_mut(id)?.work_mut(&lab.name, &task.name));
                work.change(|completions| completions.announce(pass));
                Verdict::Passed {
                    credit,
                    is_saved: is_saved && work.unsaved.is_none(),
                }
            }
            _ if credit.reason == Reason::Revoked => Verdict::Revoked,
            _ if assessment.terms.timing(at) == Timing::Early => Verdict::Early,
            _ => Verdict::Late,
        };
        Some((verdict, changed))
    }
}

impl Work {
    /// If `change` returns true, it may have changed somebody's credit, and so takes effect only once it is saved.
    fn change(&mut self, change: impl FnOnce(&mut Completions) -> bool) {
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

    /// Makes completions count that have reached the disk.
    pub fn set_saved(&mut self, saved: Completions) {
        self.unsaved.take_if(|unsaved| **unsaved == saved);
        self.completions = saved;
    }
}

impl Attempts {
    pub fn see(&mut self, now: Timestamp) {
        self.first_seen.get_or_insert(now);
        self.last_seen = Some(now);
    }
}
