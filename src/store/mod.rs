//! The data file: SQLite, shared between one server and any number of subcommands.

mod alias;
mod file_identity;
mod open;
mod passes;
mod players;
mod records;
mod save_queue;
mod students;
mod writer;

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use self::file_identity::FileIdentity;
pub use self::open::{OpenError, Opening};
pub use self::players::Account;
pub use self::save_queue::{Receipt, SaveQueue};
pub use self::writer::{Changes, Persistent, Writer};

pub type Result<T> = rusqlite::Result<T>;

pub struct Store {
    connection: Connection,
    identity: FileIdentity,
    /// Held by a server for as long as it runs.
    _server_lock: Option<File>,
}

/// One transaction. Dropped without [`Transaction::commit`], it changes nothing.
pub struct Transaction<'a>(pub rusqlite::Transaction<'a>);

impl Store {
    /// A consistent view, which holds up no writer.
    pub fn read(&mut self) -> Result<Transaction<'_>> {
        self.identity.check()?;
        self.connection.transaction().map(Transaction)
    }

    /// Takes the write lock at once, so that what is read stays true until the commit.
    pub fn write(&mut self) -> Result<Transaction<'_>> {
        self.identity.check()?;
        self.connection.transaction_with_behavior(TransactionBehavior::Immediate).map(Transaction)
    }

    /// How long to wait for another process's write lock.
    pub fn set_busy_timeout(&self, timeout: Duration) -> Result<()> {
        self.connection.busy_timeout(timeout)
    }

    /// `target` must be missing or empty.
    pub fn copy_to(&self, target: &Path) -> Result<()> {
        let target = target.to_str().ok_or_else(|| rusqlite::Error::InvalidPath(target.into()))?;
        self.connection.execute("VACUUM INTO ?1", [target]).map(drop)
    }
}

impl Transaction<'_> {
    /// Returns once the changes are synced to disk.
    pub fn commit(self) -> Result<()> {
        self.0.commit()
    }

    /// Makes the commit write to the disk, without changing any data.
    pub fn touch(&self) -> Result<()> {
        self.0.pragma_update(None, "application_id", open::APPLICATION_ID)
    }

    /// Differs from its last value if another process has committed since.
    pub fn outside_changes(&self) -> Result<i64> {
        self.0.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))
    }
}

fn from_json<T: serde::de::DeserializeOwned>(row: &rusqlite::Row<'_>, column: usize) -> Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
    })
}

fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

/// Creates an empty file that only its owner can read. SQLite gives its side files the same mode.
pub fn create_private(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.open(path)
}
