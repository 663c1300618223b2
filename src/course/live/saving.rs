//! What goes into each commit. A completion that changes credit goes into the next one. Attempts, logins and
//! repeats go about once a second, so that a looping program costs the disk no more than a careful one.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::{Course, State};
use crate::course::class::Work;
use crate::course::credit::Completions;
use crate::course::storage::{self, Scope, StaffLink};
use crate::protocol::player::AccountId;
use crate::store::{ChangeLog, Changes, Persistent, Result, Transaction};

const LAZY_INTERVAL: Duration = Duration::from_millis(750);
/// Bounds how long the rows that nobody waits for can hold up a commit that somebody does.
const MAX_LAZY_ROWS: usize = 2000;

/// An account, a lab's name and a task's.
type WorkKey = (AccountId, Box<str>, Arc<str>);

#[derive(Default)]
pub struct Queue {
    urgent: BTreeSet<WorkKey>,
    /// Rows that nobody waits for. Each is here once, and the oldest is first.
    lazy: VecDeque<WorkKey>,
    visits: BTreeSet<AccountId>,
    last_lazy_save: Option<Instant>,
    is_stopping: bool,
}

impl Queue {
    pub fn add_work(&mut self, id: AccountId, lab: &str, work: &mut Work) {
        if work.unsaved.is_some() {
            self.urgent.insert((id, lab.into(), Arc::clone(&work.task)));
        } else if !std::mem::replace(&mut work.is_queued, true) {
            self.lazy
                .push_back((id, lab.into(), Arc::clone(&work.task)));
        }
    }

    pub fn add_visits(&mut self, id: AccountId) {
        self.visits.insert(id);
    }
}

impl Course {
    /// Call it before the last commit, which must leave no row for later.
    pub fn save_everything_from_now_on(&self) {
        self.state.lock().queue.is_stopping = true;
    }
}

impl Persistent for Course {
    fn reload(&self, transaction: &Transaction<'_>) -> Result<()> {
        let mut class = storage::load_class(
            transaction,
            self.labs().iter().flat_map(|lab| lab.logins()),
            Scope::Everything,
        )?;
        class.end_runs();
        *self.staff_link.lock() = StaffLink::load(transaction)?;
        let mut state = self.state.lock();
        state.class = class;
        state.counts.forget_all();
        Ok(())
    }

    fn catch_up(&self, transaction: &Transaction<'_>, changed: &ChangeLog) -> Result<()> {
        *self.staff_link.lock() = StaffLink::load(transaction)?;
        let ids: BTreeSet<_> = ["players", "students", storage::COMPLETIONS]
            .iter()
            .flat_map(|topic| changed.ids(topic))
            .collect();
        let mut details = if changed.has("students") {
            Some(transaction.students()?)
        } else {
            None
        };
        let accounts = ids
            .into_iter()
            .map(|&id| Ok((id, transaction.account_with_id(id)?)))
            .collect::<Result<Vec<_>>>()?;
        let mut state = self.state.lock();
        let State { class, counts, .. } = &mut *state;
        // One account may have taken another's old name, so each first gets a name that nobody can have.
        for (id, account) in &accounts {
            if let (Some(student), Some(account)) = (class.get(*id), account)
                && **student.name() != *account.name.as_str()
            {
                class.set(*id, format!("#{id}").into(), student.details().cloned());
            }
        }
        for (id, account) in accounts {
            counts.forget_all();
            let Some(account) = account else {
                class.remove(id);
                self.lines.lock().remove(id);
                continue;
            };
            let details = match &mut details {
                Some(all) => all.remove(&id),
                None => class.get(id).and_then(|student| student.details().cloned()),
            };
            class.set(id, account.name.into(), details);
        }
        drop(state);
        for &id in changed.ids(storage::COMPLETIONS) {
            let State { class, counts, .. } = &mut *self.state.lock();
            storage::merge_completions(transaction, id, class)?;
            counts.forget_all();
        }
        self.has_class_changed.store(true, Ordering::Release);
        Ok(())
    }

    fn take_changes(&self) -> Option<Box<dyn Changes + '_>> {
        let State { class, queue, .. } = &mut *self.state.lock();
        let (mut work, mut visits) = (std::mem::take(&mut queue.urgent), BTreeSet::new());
        if queue.is_stopping
            || queue
                .last_lazy_save
                .is_none_or(|last| last.elapsed() >= LAZY_INTERVAL)
        {
            queue.last_lazy_save = Some(Instant::now());
            let rows = if queue.is_stopping {
                queue.lazy.len()
            } else {
                queue.lazy.len().min(MAX_LAZY_ROWS)
            };
            for (id, lab, task) in queue.lazy.drain(..rows) {
                let Some(student) = class.get_mut(id) else {
                    continue;
                };
                student.work_mut(&lab, &task).is_queued = false;
                work.insert((id, lab, task));
            }
            visits = std::mem::take(&mut queue.visits);
        }
        let is_empty = work.is_empty() && visits.is_empty();
        (!is_empty).then(|| {
            Box::new(Batch {
                course: self,
                work,
                visits,
                written: Vec::new(),
            }) as _
        })
    }
}

/// One commit's share of the course. It holds only keys, and reads each row as it writes it, so
/// that a rename that has just come in is not overwritten.
struct Batch<'a> {
    course: &'a Course,
    work: BTreeSet<WorkKey>,
    visits: BTreeSet<AccountId>,
    /// The completions that start to count with this commit.
    written: Vec<(WorkKey, Completions)>,
}

impl Changes for Batch<'_> {
    fn write(&mut self, transaction: &Transaction<'_>) -> Result<()> {
        for key @ (id, lab, task) in &self.work {
            let Some(work) = self
                .course
                .read(|class, _| class.get(*id)?.work(lab, task).cloned())
            else {
                continue;
            };
            storage::save_work(transaction, *id, lab, &work)?;
            self.written
                .extend(work.unsaved.map(|completions| (key.clone(), *completions)));
        }
        for &id in &self.visits {
            if let Some(visits) = self
                .course
                .read(|class, _| Some(class.get(id)?.visits.clone()))
            {
                storage::save_visits(transaction, id, &visits)?;
            }
        }
        Ok(())
    }

    fn committed(self: Box<Self>) {
        let State { class, counts, .. } = &mut *self.course.state.lock();
        for ((id, lab, task), completions) in self.written {
            let Some(student) = class.get_mut(id) else {
                continue;
            };
            student.work_mut(&lab, &task).set_saved(completions);
            counts.forget_lab(&lab);
        }
    }

    fn failed(mut self: Box<Self>) {
        let queue = &mut self.course.state.lock().queue;
        queue.urgent.append(&mut self.work);
        queue.visits.append(&mut self.visits);
    }
}
