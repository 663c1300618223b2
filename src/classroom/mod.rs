//! The running labs, and the passes in them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::accounts::Accounts;
use crate::course::lab::{Lab, Window};
use crate::course::task::Task;
use crate::player::AccountId;
use crate::store::{self, Changes, Persistent, Transaction};

/// The names of a lab and of its task.
type TaskKey = (String, String);
/// The first time at which each account completed each task. Repeats add nothing, which bounds it.
type Completions = HashMap<(AccountId, TaskKey), Timestamp>;

pub struct Classroom {
    labs: Arc<[Arc<Lab>]>,
    accounts: Arc<Accounts>,
    /// Only what is on disk.
    passed: Mutex<HashMap<TaskKey, HashSet<AccountId>>>,
    unsaved: Mutex<Completions>,
}

fn key(lab: &Lab, task: &Task) -> TaskKey {
    (lab.name.clone(), task.name.clone())
}

impl Classroom {
    pub fn new(labs: Vec<Lab>, accounts: Arc<Accounts>) -> Self {
        Self {
            labs: labs.into_iter().map(Arc::new).collect(),
            accounts,
            passed: Mutex::default(),
            unsaved: Mutex::default(),
        }
    }

    pub fn labs(&self) -> Arc<[Arc<Lab>]> {
        Arc::clone(&self.labs)
    }

    /// If the lab is open, the pass goes into the next commit.
    pub fn complete(&self, id: AccountId, lab: &Lab, task: &Task, now: Timestamp) -> Window {
        if lab.window(now) == Window::Open {
            self.unsaved.lock().entry((id, key(lab, task))).or_insert(now);
        }
        lab.window(now)
    }

    pub fn has_passed(&self, id: AccountId, lab: &Lab, task: &Task) -> bool {
        self.passed.lock().get(&key(lab, task)).is_some_and(|ids| ids.contains(&id))
    }

    /// Counts only the roster's students if there is a roster, so that the count never exceeds the class.
    pub fn pass_count(&self, lab: &Lab, task: &Task) -> u64 {
        let ids = self.passed.lock().get(&key(lab, task)).cloned().unwrap_or_default();
        let anybody = self.accounts.roster_size() == 0;
        ids.into_iter().filter(|&id| anybody || self.accounts.is_on_roster(id)).count() as u64
    }
}

struct UnsavedPasses<'a> {
    classroom: &'a Classroom,
    completions: Completions,
    credited: Vec<(TaskKey, Vec<AccountId>)>,
}

impl Persistent for Classroom {
    fn reload(&self, transaction: &Transaction<'_>) -> store::Result<()> {
        for lab in self.labs.iter() {
            let passes = transaction.passes(&lab.name)?;
            for task in &lab.tasks {
                let of_task = passes.iter().filter(|pass| pass.task.eq_ignore_ascii_case(&task.name));
                self.passed.lock().insert(key(lab, task), of_task.map(|pass| pass.player).collect());
            }
        }
        Ok(())
    }

    fn take_changes(&self) -> Option<Box<dyn Changes + '_>> {
        let completions = std::mem::take(&mut *self.unsaved.lock());
        (!completions.is_empty())
            .then(|| Box::new(UnsavedPasses { classroom: self, completions, credited: Vec::new() }) as _)
    }
}

impl Changes for UnsavedPasses<'_> {
    fn write(&mut self, transaction: &Transaction<'_>) -> store::Result<()> {
        let mut in_order: Vec<_> = self.completions.iter().collect();
        in_order.sort_by_key(|(_, at)| **at);
        for ((id, key), &at) in in_order {
            self.credited.push((key.clone(), transaction.add_pass(&key.0, &key.1, *id, at)?));
        }
        Ok(())
    }

    fn committed(self: Box<Self>) {
        let mut passed = self.classroom.passed.lock();
        self.credited.into_iter().for_each(|(key, ids)| passed.entry(key).or_default().extend(ids));
    }

    fn failed(self: Box<Self>) {
        self.classroom.unsaved.lock().extend(self.completions);
    }
}
