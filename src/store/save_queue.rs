//! How connections ask the writer thread for a commit, and learn that it is on disk.

use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use tokio::sync::oneshot;

/// Yields `Ok` once every change made before the receipt was asked for is on disk, or `Err` if
/// saving failed.
pub type Receipt = oneshot::Receiver<()>;

#[derive(Default)]
pub(super) struct Requests {
    pub receipts: Vec<oneshot::Sender<()>>,
    pub is_last: bool,
    wants_commit: bool,
}

#[derive(Default)]
pub struct SaveQueue {
    requests: Mutex<Requests>,
    requested: Condvar,
    last_error: Mutex<Option<String>>,
}

impl SaveQueue {
    /// Asks for a commit. While the disk is failing the receipt fails at once, so that play goes on
    /// at full speed.
    pub fn receipt(&self) -> Receipt {
        let (sender, receipt) = oneshot::channel();
        let mut requests = self.requests.lock();
        // The error is read under that lock, so that `abandon` cannot miss this receipt.
        if self.last_error.lock().is_none() {
            requests.receipts.push(sender);
            self.ask_for_commit(requests);
        }
        receipt
    }

    /// Starts a commit now. Without this or a receipt, changes are saved at the writer's next poll.
    pub fn wake_writer(&self) {
        self.ask_for_commit(self.requests.lock());
    }

    /// Why the last attempt to save failed, until one succeeds.
    pub fn last_error(&self) -> Option<String> {
        self.last_error.lock().clone()
    }

    /// Sets the last error, and returns the earlier one.
    pub(super) fn set_last_error(&self, error: Option<String>) -> Option<String> {
        std::mem::replace(&mut self.last_error.lock(), error)
    }

    /// Fails every receipt, both waiting and future, because the writer cannot go on.
    pub(super) fn abandon(&self, cause: &str) {
        self.set_last_error(Some(cause.to_owned()));
        self.requests.lock().receipts.clear();
    }

    pub(super) fn close(&self) {
        let mut requests = self.requests.lock();
        requests.is_last = true;
        self.ask_for_commit(requests);
    }

    /// Waits up to `timeout` for somebody to want a commit.
    pub(super) fn take(&self, timeout: Duration) -> Requests {
        let mut requests = self.requests.lock();
        self.requested
            .wait_while_for(&mut requests, |requests| !requests.wants_commit, timeout);
        std::mem::take(&mut requests)
    }

    fn ask_for_commit(&self, mut requests: MutexGuard<'_, Requests>) {
        requests.wants_commit = true;
        drop(requests);
        self.requested.notify_one();
    }
}
