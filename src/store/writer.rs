//! The one thread that touches the data file. Whatever piles up during one commit goes into the next.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tracing::{error, info};

use super::{Result, SaveQueue, Store, Transaction};
use crate::metrics::Metrics;

/// How often to look for a subcommand's changes, and to try a failing disk again.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// The longest that a reply waits for another process's write lock before it says `saved=no`.
const LOCK_TIMEOUT: Duration = Duration::from_millis(1500);

/// After a commit for several players, the next one gathers for this long a player. Syncing as often as the disk
/// allows would cost a third of a core. A lone player never waits.
const GATHERING_EACH: Duration = Duration::from_micros(100);
const LONGEST_GATHERING: Duration = Duration::from_millis(5);

/// Shared state that lives in the data file. Only the writer calls these.
pub trait Persistent: Send + Sync {
    /// Called at start, and whenever another process has committed.
    fn reload(&self, _transaction: &Transaction<'_>) -> Result<()> {
        Ok(())
    }

    /// What has changed since the last call, if anything.
    fn take_changes(&self) -> Option<Box<dyn Changes + '_>>;
}

/// One part's share of a commit. `write` runs once at most, and then exactly one of the other two.
pub trait Changes {
    fn write(&mut self, transaction: &Transaction<'_>) -> Result<()>;

    /// They are on disk. It runs before any receipt for them is answered.
    fn committed(self: Box<Self>) {}

    /// Nothing was written, so they go back to wait for the next try.
    fn failed(self: Box<Self>) {}
}

pub struct Writer {
    store: Store,
    parts: Arc<[Arc<dyn Persistent>]>,
    queue: Arc<SaveQueue>,
    metrics: Arc<Metrics>,
    outside_changes: Option<i64>,
}

/// Stops the thread when dropped.
pub struct RunningWriter {
    queue: Arc<SaveQueue>,
    finished: oneshot::Receiver<()>,
}

impl Writer {
    /// Loads the parts.
    pub fn new(
        store: Store,
        parts: Vec<Arc<dyn Persistent>>,
        queue: Arc<SaveQueue>,
        metrics: Arc<Metrics>,
    ) -> Result<Self> {
        store.set_busy_timeout(LOCK_TIMEOUT)?;
        let mut writer = Self { store, parts: parts.into(), queue, metrics, outside_changes: None };
        writer.poll().map(|()| writer)
    }

    pub fn start(mut self) -> std::io::Result<RunningWriter> {
        let (done, finished) = oneshot::channel();
        let (queue, runtime) = (Arc::clone(&self.queue), Handle::current());
        std::thread::Builder::new().name("writer".into()).spawn(move || {
            while self.save_next_batch(&runtime) {}
            // Closing folds the log into the data file, which can then be copied alone.
            drop(self);
            drop(done);
        })?;
        Ok(RunningWriter { queue, finished })
    }

    fn save_next_batch(&mut self, runtime: &Handle) -> bool {
        // In this order: a receipt vouches for every change made before it was asked for.
        let (requests, parts) = (self.queue.take(POLL_INTERVAL), Arc::clone(&self.parts));
        let mut changes: Vec<_> = parts.iter().filter_map(|part| part.take_changes()).collect();
        match if changes.is_empty() { self.poll() } else { self.commit(&mut changes) } {
            Ok(()) => {
                changes.into_iter().for_each(Changes::committed);
                if self.queue.set_last_error(None).is_some() {
                    info!("saving works again, and has caught up");
                }
                announce(requests.receipts, runtime);
            }
            Err(cause) => {
                self.metrics.commit_failures.inc();
                changes.into_iter().for_each(Changes::failed);
                if self.queue.set_last_error(Some(cause.to_string())) != Some(cause.to_string()) {
                    error!(
                        "cannot save: {cause}. Play goes on, and results are kept in memory until saving works again"
                    );
                }
            }
        }
        !requests.is_last
    }

    /// After a failure, only a write can show that the disk works again.
    fn poll(&mut self) -> Result<()> {
        if self.queue.last_error().is_some() {
            let transaction = self.store.write()?;
            transaction.touch()?;
            transaction.commit()?;
        }
        catch_up(&self.parts, &self.store.read()?, &mut self.outside_changes)
    }

    fn commit(&mut self, changes: &mut [Box<dyn Changes + '_>]) -> Result<()> {
        let (started, transaction) = (Instant::now(), self.store.write()?);
        catch_up(&self.parts, &transaction, &mut self.outside_changes)?;
        changes.iter_mut().try_for_each(|changes| changes.write(&transaction))?;
        transaction.commit()?;
        self.metrics.commit_seconds.observe(started.elapsed().as_secs_f64());
        Ok(())
    }
}

fn announce(receipts: Vec<oneshot::Sender<()>>, runtime: &Handle) {
    let Some(others) = receipts.len().checked_sub(1) else { return };
    // From this thread, each wake-up would be a system call.
    runtime.spawn(async move {
        for receipt in receipts {
            // Its connection may have gone.
            let _ = receipt.send(());
        }
    });
    std::thread::sleep(GATHERING_EACH.saturating_mul(others as u32).min(LONGEST_GATHERING));
}

fn catch_up(
    parts: &[Arc<dyn Persistent>],
    transaction: &Transaction<'_>,
    seen: &mut Option<i64>,
) -> Result<()> {
    let current = Some(transaction.outside_changes()?);
    if current != *seen {
        parts.iter().try_for_each(|part| part.reload(transaction))?;
        *seen = current;
    }
    Ok(())
}

impl RunningWriter {
    /// Completes when the thread has ended, which before [`RunningWriter::finish`] only a panic can cause.
    pub async fn ended(&mut self) {
        if !self.finished.is_terminated() {
            // The thread's end drops the sender.
            let _ = (&mut self.finished).await;
        }
    }

    /// Saves what is left, and closes the file.
    pub async fn finish(&mut self) {
        self.queue.close();
        self.ended().await;
    }
}

impl Drop for RunningWriter {
    fn drop(&mut self) {
        self.queue.close();
    }
}
