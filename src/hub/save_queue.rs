//! What connections hand to the writer thread, and how they learn that it is on disk.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

use crate::name::Name;
use crate::player::AccountId;

/// Yields `Ok` once all that was changed before it was taken is synced, and `Err` if that failed.
pub type Receipt = oneshot::Receiver<()>;

pub struct Registration {
    pub name: Name,
    pub password_hash: String,
    /// Fires once the account has been made or turned down. Dropped if the disk fails.
    pub settled: oneshot::Sender<()>,
}

/// The first time at which each account completed each task. Repeats add nothing, which bounds it.
pub type Passes = BTreeMap<(AccountId, usize), Timestamp>;

#[derive(Default)]
pub struct Batch {
    pub receipts: Vec<oneshot::Sender<()>>,
    pub registrations: Vec<Registration>,
    pub passes: Passes,
    pub is_last: bool,
}

#[derive(Default)]
pub struct SaveQueue {
    batch: Mutex<Batch>,
    filled: Condvar,
    trouble: Mutex<Option<String>>,
}

impl SaveQueue {
    /// While the disk is failing the answer comes at once, so that play goes on at full speed.
    pub fn receipt(&self) -> Receipt {
        let (sender, receipt) = oneshot::channel();
        if self.trouble.lock().is_none() {
            self.add(|batch| batch.receipts.push(sender));
        }
        receipt
    }

    pub fn add_pass(&self, id: AccountId, task: usize, at: Timestamp) {
        self.add(|batch| {
            batch.passes.entry((id, task)).and_modify(|first| *first = at.min(*first)).or_insert(at);
        });
    }

    /// Why the last attempt to save failed, until one succeeds.
    pub fn trouble(&self) -> Option<String> {
        self.trouble.lock().clone()
    }

    pub(super) fn register(&self, name: Name, password_hash: String) -> Receipt {
        let (settled, receipt) = oneshot::channel();
        self.add(|batch| batch.registrations.push(Registration { name, password_hash, settled }));
        receipt
    }

    /// Returns the earlier value.
    pub(super) fn set_trouble(&self, trouble: Option<String>) -> Option<String> {
        std::mem::replace(&mut self.trouble.lock(), trouble)
    }

    pub(super) fn close(&self) {
        self.add(|batch| batch.is_last = true);
    }

    /// Waits up to `patience` for somebody to want a commit.
    pub(super) fn take(&self, patience: Duration) -> Batch {
        let mut batch = self.batch.lock();
        let is_idle =
            |batch: &mut Batch| batch.receipts.is_empty() && batch.registrations.is_empty() && !batch.is_last;
        self.filled.wait_while_for(&mut batch, is_idle, patience);
        std::mem::take(&mut batch)
    }

    fn add(&self, change: impl FnOnce(&mut Batch)) {
        change(&mut self.batch.lock());
        self.filled.notify_one();
    }
}
