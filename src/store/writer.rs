//! The one thread that writes the data file. Changes made during one commit are batched into the
//! next.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::histogram::Histogram;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tracing::{error, info};

use super::{ChangeLog, Result, SaveQueue, Store, Transaction};

/// How often to look for a subcommand's changes, and to try a failing disk again.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// The longest that a reply waits for another process's write lock before it says `saved=no`.
const LOCK_TIMEOUT: Duration = Duration::from_millis(1500);

/// After a commit that several players waited for, the writer pauses this long for each extra
/// player, so that the next batch is larger. Syncing as often as the disk allows would cost a third
/// of a core. A lone player never waits.
const GATHERING_EACH: Duration = Duration::from_micros(100);
const LONGEST_GATHERING: Duration = Duration::from_millis(5);

/// Shared state that lives in the data file. Only the writer calls these.
pub trait Persistent: Send + Sync {
    /// Loads the whole state. It is called once, when the server starts.
    fn reload(&self, _transaction: &Transaction<'_>) -> Result<()> {
        Ok(())
    }

    /// Called when another process has committed. Saves wait meanwhile, so read only what `changed`
    /// names. After a failure the same changes come again.
    fn catch_up(&self, _transaction: &Transaction<'_>, _changed: &ChangeLog) -> Result<()> {
        Ok(())
    }

    /// Takes what has changed since the last call, if anything.
    fn take_changes(&self) -> Option<Box<dyn Changes + '_>>;
}

/// What one [`Persistent`] part adds to a commit. `write` runs at most once, and then exactly one
/// of the other two methods.
pub trait Changes {
    /// Writes whole values, not increments: a commit that seemed to fail may have reached the file.
    fn write(&mut self, transaction: &Transaction<'_>) -> Result<()>;

    /// Called once the changes are on disk, before any receipt for them is answered.
    fn committed(self: Box<Self>) {}

    /// Called if the commit failed. It must keep the changes for the next try.
    fn failed(self: Box<Self>) {}
}

#[derive(Clone)]
pub struct CommitMetrics {
    pub seconds: Histogram,
    pub failures: Counter,
}

pub struct Writer {
    store: Store,
    parts: Arc<[Arc<dyn Persistent>]>,
    queue: Arc<SaveQueue>,
    metrics: CommitMetrics,
    seen: Seen,
    /// The outcome of the rescue, if the present fault has had one.
    rescue: Option<std::result::Result<PathBuf, String>>,
}

/// How far the parts have caught up with other processes' changes.
#[derive(Clone, Copy)]
struct Seen {
    data_version: i64,
    last_change: i64,
}

/// A handle on the writer's thread, which stops when this is dropped.
pub struct RunningWriter {
    queue: Arc<SaveQueue>,
    finished: oneshot::Receiver<()>,
}

impl Writer {
    /// Makes a writer, and loads each part from the data file.
    pub fn new(
        mut store: Store,
        parts: Vec<Arc<dyn Persistent>>,
        queue: Arc<SaveQueue>,
        metrics: CommitMetrics,
    ) -> Result<Self> {
        let transaction = store.read()?;
        let seen = Seen::of(&transaction)?;
        parts
            .iter()
            .try_for_each(|part| part.reload(&transaction))?;
        transaction.fill_cache()?;
        drop(transaction);
        // This empty commit advances the stamp, which tells the file from every earlier copy. It
        // may fail, since the first result would advance it too.
        store.set_busy_timeout(Duration::ZERO)?;
        if store.write().and_then(Transaction::commit).is_ok() {
            store.checkpoint();
        }
        store.set_busy_timeout(LOCK_TIMEOUT)?;
        Ok(Self {
            store,
            parts: parts.into(),
            queue,
            metrics,
            seen,
            rescue: None,
        })
    }

    pub fn start(mut self) -> std::io::Result<RunningWriter> {
        let (done, finished) = oneshot::channel();
        let (queue, runtime) = (Arc::clone(&self.queue), Handle::current());
        std::thread::Builder::new()
            .name("writer".into())
            .spawn(move || {
                let work = std::panic::AssertUnwindSafe(|| while self.save_next_batch(&runtime) {});
                if std::panic::catch_unwind(work).is_err() {
                    self.queue
                        .abandon("the thread that saves results has failed");
                }
                // Closing folds the log into the data file, which can then be copied alone.
                drop(self);
                drop(done);
            })?;
        Ok(RunningWriter { queue, finished })
    }

    fn save_next_batch(&mut self, runtime: &Handle) -> bool {
        // The requests are taken first, since a receipt covers every change made before it was
        // asked for.
        let requests = self.queue.take(POLL_INTERVAL);
        let parts = Arc::clone(&self.parts);
        let mut changes: Vec<_> = parts
            .iter()
            .filter_map(|part| part.take_changes())
            .collect();
        // After a failure, only a write can show that the disk works again.
        let outcome = if changes.is_empty() && self.queue.last_error().is_none() {
            self.poll()
        } else {
            self.commit(&mut changes)
        };
        match outcome {
            Ok(()) => {
                changes.into_iter().for_each(Changes::committed);
                self.rescue = None;
                if self.queue.set_last_error(None).is_some() {
                    info!("saving works again, and has caught up");
                }
                announce(requests.receipts, runtime);
            }
            Err(cause) => {
                self.metrics.failures.inc();
                changes.into_iter().for_each(Changes::failed);
                let cause = format!("{cause}{}", self.rescue(requests.is_last));
                if self.queue.set_last_error(Some(cause.clone())).as_ref() != Some(&cause) {
                    error!(
                        "cannot save: {cause}. Play goes on, and its results are kept in memory"
                    );
                }
            }
        }
        !requests.is_last
    }

    fn poll(&mut self) -> Result<()> {
        self.seen.catch_up(&self.parts, &self.store.read()?)
    }

    fn commit(&mut self, changes: &mut [Box<dyn Changes + '_>]) -> Result<()> {
        let started = Instant::now();
        let transaction = self.store.write()?;
        self.seen.catch_up(&self.parts, &transaction)?;
        changes
            .iter_mut()
            .try_for_each(|changes| changes.write(&transaction))?;
        let last_change = transaction.last_change()?;
        transaction.commit()?;
        // The files may have been deleted or replaced during the commit.
        self.store.check()?;
        self.seen.last_change = last_change;
        self.metrics
            .seconds
            .observe(started.elapsed().as_secs_f64());
        Ok(())
    }

    /// If the data file has been lost or replaced, copies what can still be read to a rescue file,
    /// once. The last batch adds the unsaved changes to it. Returns text to append to the error.
    fn rescue(&mut self, is_last: bool) -> String {
        let Err(fault) = self.store.check() else {
            return String::new();
        };
        self.rescue.take_if(|rescue| is_last && rescue.is_err());
        let rescue = self
            .rescue
            .get_or_insert_with(|| self.store.rescue(fault).map_err(|cause| cause.to_string()));
        match rescue {
            Err(cause) => format!(". No rescue file could be written: {cause}"),
            Ok(path) => {
                let rest = match is_last.then(|| save_rest(&self.parts, path)) {
                    None => "later results will be added when the server stops".to_owned(),
                    Some(Ok(())) => {
                        "so are the latest results; `guessd restore` puts it in place".to_owned()
                    }
                    Some(Err(cause)) => format!("later results could not be added: {cause}"),
                };
                format!(
                    ". What could still be read is in the rescue file {}, and {rest}",
                    path.display()
                )
            }
        }
    }
}

/// Writes the unsaved changes to the rescue file. They stay marked as unsaved, since the data file
/// lacks them.
fn save_rest(parts: &[Arc<dyn Persistent>], rescue: &Path) -> Result<()> {
    let mut store = Store::open_rescue(rescue)?;
    let transaction = store.write()?;
    let mut changes: Vec<_> = parts
        .iter()
        .filter_map(|part| part.take_changes())
        .collect();
    let written = changes
        .iter_mut()
        .try_for_each(|changes| changes.write(&transaction));
    changes.into_iter().for_each(Changes::failed);
    written.and_then(|()| transaction.commit())
}

/// Answers the receipts, and then pauses to let the next batch gather.
fn announce(receipts: Vec<oneshot::Sender<()>>, runtime: &Handle) {
    let Some(others) = receipts.len().checked_sub(1) else {
        return;
    };
    // One task answers them all, since from this thread each wake-up would be a system call.
    runtime.spawn(async move {
        for receipt in receipts {
            // Its connection may have gone.
            let _ = receipt.send(());
        }
    });
    let pause = GATHERING_EACH.saturating_mul(others as u32);
    std::thread::sleep(pause.min(LONGEST_GATHERING));
}

impl Seen {
    fn of(transaction: &Transaction<'_>) -> Result<Self> {
        Ok(Self {
            data_version: transaction.data_version()?,
            last_change: transaction.last_change()?,
        })
    }

    fn catch_up(
        &mut self,
        parts: &[Arc<dyn Persistent>],
        transaction: &Transaction<'_>,
    ) -> Result<()> {
        if transaction.data_version()? != self.data_version {
            let changed = transaction.changes_after(self.last_change)?;
            parts
                .iter()
                .try_for_each(|part| part.catch_up(transaction, &changed))?;
            *self = Self::of(transaction)?;
            transaction.fill_cache()?;
        }
        Ok(())
    }
}

impl RunningWriter {
    /// Completes when the thread has ended, which before [`RunningWriter::finish`] only a panic can
    /// cause.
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
