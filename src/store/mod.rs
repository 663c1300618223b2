//! The data file: SQLite, shared between one server and any number of subcommands.

mod alias;
mod change_log;
mod copy;
mod error;
mod file;
mod format;
mod open;
mod players;
mod records;
mod save_queue;
mod writer;

use std::time::Duration;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, TransactionBehavior};

pub use self::change_log::ChangeLog;
pub use self::copy::{back_up, restore};
pub use self::error::OpenError;
pub use self::file::draft::Draft;
use self::file::identity::{Fault, FileIdentity};
pub use self::file::{beside, create_private, folder, sync_folder};
pub use self::open::Opening;
pub use self::players::Account;
pub use self::save_queue::{Receipt, SaveQueue};
pub use self::writer::{Changes, CommitMetrics, Persistent, Writer};

pub type Result<T> = rusqlite::Result<T>;

/// An open data file.
pub struct Store {
    connection: Connection,
    /// This is `None` if there is no file to watch. It must be dropped after the connection, so it
    /// is declared after it.
    identity: Option<FileIdentity>,
}

/// One transaction. Dropped without [`Transaction::commit`], it changes nothing.
pub struct Transaction<'a>(pub rusqlite::Transaction<'a>);

impl Store {
    /// Starts a read, which sees one moment's data and holds up no writer.
    pub fn read(&mut self) -> Result<Transaction<'_>> {
        self.begin(TransactionBehavior::Deferred)
    }

    /// Starts a write. It takes the write lock at once, so what it reads stays true until the
    /// commit.
    pub fn write(&mut self) -> Result<Transaction<'_>> {
        self.begin(TransactionBehavior::Immediate)
    }

    fn begin(&mut self, behavior: TransactionBehavior) -> Result<Transaction<'_>> {
        self.check()?;
        let transaction = self.connection.transaction_with_behavior(behavior)?;
        let found: u32 = transaction
            .prepare_cached("PRAGMA user_version")?
            .query_row([], |row| row.get(0))?;
        if found as usize > format::CURRENT {
            return Err(Fault::FormatRaised.into());
        }
        if matches!(behavior, TransactionBehavior::Immediate)
            && let Some(base) = self.identity.as_ref().and_then(FileIdentity::base)
        {
            file::stamp::advance(&transaction, base)?;
        }
        Ok(Transaction(transaction))
    }

    /// Fails if the files under the data file's name are no longer those that are open.
    fn check(&mut self) -> std::result::Result<(), Fault> {
        self.identity.as_mut().map_or(Ok(()), FileIdentity::check)
    }

    /// How long to wait for another process's write lock.
    fn set_busy_timeout(&self, timeout: Duration) -> Result<()> {
        self.connection.busy_timeout(timeout)
    }

    /// Copies as much of the log into the file as it can without waiting.
    fn checkpoint(&self) {
        let _ = self
            .connection
            .execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // Closing folds the log into the file and deletes it, and either may be somebody else's by
        // now.
        if self.check().is_err() {
            let _ = self
                .connection
                .set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
        }
    }
}

impl Transaction<'_> {
    /// Returns once the changes are synced to disk.
    pub fn commit(self) -> Result<()> {
        self.0.commit()
    }

    /// Returns a number that changes whenever another process commits.
    fn data_version(&self) -> Result<i64> {
        self.0
            .prepare_cached("PRAGMA data_version")?
            .query_row([], |row| row.get(0))
    }
}

pub fn from_json<'a, T: serde::Deserialize<'a>>(
    row: &'a rusqlite::Row<'_>,
    column: usize,
) -> Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
    })
}

pub fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}
