//! The running lab, and the passes in it that are on disk.

use std::collections::HashSet;

use parking_lot::Mutex;

use super::Hub;
use crate::course::lab::Lab;
use crate::player::AccountId;
use crate::store::Pass;

pub struct Classroom {
    pub lab: Lab,
    /// By task.
    passed: Mutex<Vec<HashSet<AccountId>>>,
}

impl Classroom {
    pub(super) fn new(lab: Lab) -> Self {
        Self { passed: Mutex::new(vec![HashSet::new(); lab.tasks.len()]), lab }
    }

    pub fn has_passed(&self, id: AccountId, task: usize) -> bool {
        self.passed.lock()[task].contains(&id)
    }

    pub(super) fn credit(&self, task: usize, ids: Vec<AccountId>) {
        self.passed.lock()[task].extend(ids);
    }

    pub(super) fn replace_passes(&self, passes: &[Pass]) {
        let of_task = |name: &str| {
            passes
                .iter()
                .filter(|pass| pass.task.eq_ignore_ascii_case(name))
                .map(|pass| pass.player)
                .collect()
        };
        *self.passed.lock() = self.lab.tasks.iter().map(|task| of_task(&task.name)).collect();
    }

    /// Counts only the roster's students if there is a roster, so that the count never exceeds the class.
    pub fn pass_count(&self, hub: &Hub, task: usize) -> u64 {
        let ids: Vec<_> = self.passed.lock()[task].iter().copied().collect();
        let anybody = hub.roster_size() == 0;
        ids.into_iter().filter(|&id| anybody || hub.is_on_roster(id)).count() as u64
    }
}
