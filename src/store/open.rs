//! Opens the data file, or refuses it without changing a byte.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::{FileIdentity, Store};

/// A file at version N has had the first N applied. A released entry never changes.
const MIGRATIONS: &[&str] = &[include_str!("001.sql")];
/// "gues" in ASCII.
pub const APPLICATION_ID: i32 = 0x6775_6573;
/// SQLite would take some shorter files for empty databases, and write over them.
const SMALLEST_DATABASE: u64 = 512;
/// Outlasts the import of a large roster.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    /// Creates the file if need be, and keeps other servers off it.
    Server,
    Create,
    Existing,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot use the data file {}: {cause}", path.display())]
pub struct OpenError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("it does not exist; name the server's file with --data")]
    Missing,
    #[error("it is not a guessd data file; name another with --data")]
    Foreign,
    #[error("it is damaged ({0}); restore a backup, or name another with --data")]
    Corrupt(String),
    #[error("a newer guessd wrote it (format {0}, and this one reads up to {max}); upgrade guessd", max = MIGRATIONS.len())]
    Newer(u32),
    #[error("another guessd server is using it; stop that one, or name another file with --data")]
    InUse,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Sqlite(rusqlite::Error),
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::Foreign,
            Some(ErrorCode::DatabaseCorrupt) => Self::Corrupt(error.to_string()),
            _ => Self::Sqlite(error),
        }
    }
}

impl OpenError {
    /// For a file that opened, but whose rows could not be read.
    pub fn unreadable(path: &Path, error: rusqlite::Error) -> Self {
        Self { path: path.into(), cause: Cause::Corrupt(error.to_string()) }
    }
}

impl Store {
    pub fn open(path: &Path, opening: Opening) -> Result<Self, OpenError> {
        open(path, opening, MIGRATIONS).map_err(|cause| OpenError { path: path.into(), cause })
    }
}

fn open(path: &Path, opening: Opening, migrations: &[&str]) -> Result<Store, Cause> {
    // The file is never opened here if it exists: closing it would drop SQLite's locks for the whole process.
    match fs::metadata(path) {
        Ok(file) if !file.is_file() || (1..SMALLEST_DATABASE).contains(&file.len()) => {
            return Err(Cause::Foreign);
        }
        Ok(_) => {}
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
        Err(_) if opening == Opening::Existing => return Err(Cause::Missing),
        Err(_) => drop(super::create_private(path)?),
    }
    // Also makes sure that no name is read as a URI or as `:memory:`.
    let path = fs::canonicalize(path)?;
    let mut connection = Connection::open_with_flags(
        &path,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // A file that is refused must not have a log folded into it on the way out.
    let has_log = fs::metadata(beside(&path, "-wal")).is_ok_and(|log| log.len() > 0);
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
    let version = version(&connection, migrations)?;
    let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        return Err(Cause::Corrupt(verdict.replace('\n', " ")));
    }
    let server_lock = (opening == Opening::Server).then(|| lock(&path)).transpose()?;
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    // In WAL mode only FULL survives a power cut, and on macOS only with fullfsync.
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON")?;
    if version < migrations.len() {
        migrate(&mut connection, migrations)?;
    }
    Ok(Store { connection, identity: FileIdentity::of(path), _server_lock: server_lock })
}

fn version(connection: &Connection, migrations: &[&str]) -> Result<usize, Cause> {
    let query =
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
    match connection.query_row(query, [], |row| <(i32, i64, i64)>::try_from(row))? {
        (0, 0, 0) => Ok(0),
        (APPLICATION_ID, version @ 1.., _) if version as usize > migrations.len() => {
            Err(Cause::Newer(version as u32))
        }
        (APPLICATION_ID, version @ 1.., _) => Ok(version as usize),
        _ => Err(Cause::Foreign),
    }
}

fn migrate(connection: &mut Connection, migrations: &[&str]) -> Result<(), Cause> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read again under the lock, since another process may have got here first.
    for migration in &migrations[version(&transaction, migrations)?..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", migrations.len() as i64)?;
    Ok(transaction.commit()?)
}

fn lock(path: &Path) -> Result<File, Cause> {
    let file = File::options().append(true).create(true).open(beside(path, ".lock"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Cause::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_migration_keeps_the_rows_or_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("guessd.db");
        let mut store = Store::open(&path, Opening::Create).unwrap();
        let transaction = store.write().unwrap();
        transaction.add_account(&"ada".parse().unwrap(), "hash").unwrap();
        transaction.commit().unwrap();

        let added = "ALTER TABLE players ADD COLUMN motto TEXT;";
        let broken = format!("{added} SELECT * FROM nowhere");
        assert!(open(&path, Opening::Existing, &[MIGRATIONS, &[&broken]].concat()).is_err());
        let mut newer = open(&path, Opening::Existing, &[MIGRATIONS, &[added]].concat()).unwrap();
        assert_eq!(newer.read().unwrap().accounts().unwrap()[0].name.as_str(), "ada");
        assert!(matches!(open(&path, Opening::Existing, MIGRATIONS), Err(Cause::Newer(_))));
    }
}
