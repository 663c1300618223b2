//! The one thread that touches the data file. Whatever piles up during one commit goes into the next.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tracing::{error, info};

use super::Hub;
use super::save_queue::Batch;
use crate::leaderboard::Stored;
use crate::store::{self, Store, Transaction};

/// How often to look for a subcommand's changes, and to try a failing disk again.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// The longest that a reply waits for another process's write lock before it says `saved=no`.
const LOCK_PATIENCE: Duration = Duration::from_millis(1500);

/// After a commit for several players, the next one gathers for this long a player. Syncing as often as the disk
/// allows would cost a third of a core. A lone player never waits.
const GATHERING_EACH: Duration = Duration::from_micros(100);
const LONGEST_GATHERING: Duration = Duration::from_millis(5);

pub struct Writer {
    hub: Arc<Hub>,
    store: Store,
    outside_changes: Option<i64>,
}

/// Stops the thread when dropped.
pub struct RunningWriter {
    hub: Arc<Hub>,
    finished: oneshot::Receiver<()>,
}

impl Writer {
    /// Loads the accounts and passes into `hub`.
    pub fn new(hub: Arc<Hub>, mut store: Store) -> store::Result<Self> {
        store.set_busy_timeout(LOCK_PATIENCE)?;
        let mut outside_changes = None;
        catch_up(&hub, &store.read()?, &mut outside_changes)?;
        Ok(Self { hub, store, outside_changes })
    }

    pub fn start(mut self) -> std::io::Result<RunningWriter> {
        let (done, finished) = oneshot::channel();
        let (hub, runtime) = (Arc::clone(&self.hub), Handle::current());
        std::thread::Builder::new().name("writer".into()).spawn(move || {
            while self.save_next_batch(&runtime) {}
            // Closing folds the log into the data file, which can then be copied alone.
            drop(self);
            drop(done);
        })?;
        Ok(RunningWriter { hub, finished })
    }

    fn save_next_batch(&mut self, runtime: &Handle) -> bool {
        // In this order: a receipt vouches for every record changed before it was asked for.
        let mut batch = self.hub.saves.take(POLL_INTERVAL);
        let records = self.hub.leaderboard.lock().take_unsaved();
        let saved = if records.is_empty() && batch.passes.is_empty() && batch.registrations.is_empty() {
            self.poll()
        } else {
            self.commit(&mut batch, &records)
        };
        match saved {
            Ok(()) => {
                if self.hub.saves.set_trouble(None).is_some() {
                    info!("saving works again, and has caught up");
                }
                announce(batch.receipts, runtime);
            }
            Err(error) => self.keep_for_later(&batch, &records, error.to_string()),
        }
        !batch.is_last
    }

    /// After a failure, only a write can show that the disk works again.
    fn poll(&mut self) -> store::Result<()> {
        if self.hub.saves.trouble().is_some() {
            let transaction = self.store.write()?;
            transaction.touch()?;
            transaction.commit()?;
        }
        catch_up(&self.hub, &self.store.read()?, &mut self.outside_changes)
    }

    fn commit(&mut self, batch: &mut Batch, records: &[Stored]) -> store::Result<()> {
        let (hub, started) = (&self.hub, Instant::now());
        let transaction = self.store.write()?;
        catch_up(hub, &transaction, &mut self.outside_changes)?;
        transaction.save_records(records)?;
        let mut accounts = Vec::new();
        for registration in &batch.registrations {
            let has_room = hub.account_count() + accounts.len() < hub.config.max_accounts;
            if has_room && transaction.account(&registration.name)?.is_none() {
                accounts.push(transaction.add_account(&registration.name, &registration.password_hash)?);
            }
        }
        let mut credits = Vec::new();
        if let Some(classroom) = &hub.classroom {
            let mut passes: Vec<_> = batch.passes.iter().collect();
            passes.sort_by_key(|(_, at)| **at);
            for (&(id, task), &at) in passes {
                credits.push((
                    classroom,
                    task,
                    transaction.add_pass(&classroom.lab.name, &classroom.lab.tasks[task].name, id, at)?,
                ));
            }
        }
        transaction.commit()?;
        hub.metrics.commit_seconds.observe(started.elapsed().as_secs_f64());

        credits.into_iter().for_each(|(classroom, task, ids)| classroom.credit(task, ids));
        accounts.into_iter().for_each(|account| hub.add_account(account));
        for registration in batch.registrations.drain(..) {
            // Its connection may have gone.
            let _ = registration.settled.send(());
        }
        Ok(())
    }

    fn keep_for_later(&self, batch: &Batch, records: &[Stored], cause: String) {
        self.hub.metrics.commit_failures.inc();
        self.hub.leaderboard.lock().keep_unsaved(records);
        batch.passes.iter().for_each(|(&(id, task), &at)| self.hub.saves.add_pass(id, task, at));
        if self.hub.saves.set_trouble(Some(cause.clone())).as_ref() != Some(&cause) {
            error!(
                "cannot save: {cause}. Play goes on, and results are kept in memory until saving works again"
            );
        }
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

fn catch_up(hub: &Hub, transaction: &Transaction<'_>, seen: &mut Option<i64>) -> store::Result<()> {
    let current = Some(transaction.outside_changes()?);
    if current != *seen {
        hub.replace_accounts(transaction.accounts()?);
        if let Some(classroom) = &hub.classroom {
            classroom.replace_passes(&transaction.passes(&classroom.lab.name)?);
        }
        *seen = current;
    }
    Ok(())
}

impl RunningWriter {
    /// Saves what is left, and closes the file.
    pub async fn finish(&mut self) {
        self.hub.saves.close();
        // The thread's end drops the sender.
        let _ = (&mut self.finished).await;
    }
}

impl Drop for RunningWriter {
    fn drop(&mut self) {
        self.hub.saves.close();
    }
}
