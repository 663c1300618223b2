//! Opens the data file, or refuses it without changing a byte.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, OpenFlags};
use tracing::{info, warn};

use super::copy::{copy_of, save_dated};
use super::error::{Cause, OpenError};
use super::file::identity::FileIdentity;
use super::file::lock::{self, ServerLock};
use super::file::{self, SHM, WAL, draft, read_only, stamp};
use super::{Store, Transaction, format};

/// How long to wait for another process's lock. It outlasts the import of a large roster.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
/// A subcommand waits this many steps for a server to notice that its log was deleted. That is many
/// times the interval at which a server checks its files.
const NOTICE_STEPS: u32 = 40;
const NOTICE_STEP: Duration = Duration::from_millis(50);
/// The names that SQLite is given are absolute paths or URIs, so none is mistaken for the other.
const FLAGS: OpenFlags = OpenFlags::SQLITE_OPEN_READ_WRITE
    .union(OpenFlags::SQLITE_OPEN_URI)
    .union(OpenFlags::SQLITE_OPEN_NO_MUTEX);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    /// The file must exist. An older format is migrated, unless a server is running on it.
    Existing,
    /// As `Existing`, but creates the file if need be.
    Create,
    /// As `Create`, and keeps other servers off the file.
    Server,
}

impl Store {
    /// Opens the data file for writing. A process must not do so while it has the file open already, since
    /// that would drop SQLite's locks.
    pub fn open(path: &Path, opening: Opening) -> Result<Self, OpenError> {
        if opening != Opening::Server {
            await_deleted_log(path);
        }
        open(path, opening).map_err(|cause| cause.of(path))
    }

    /// Gives `read` one moment's data, in the current format, and changes no file. `read` is called
    /// again if the file changes under it.
    pub fn inspect<T>(
        path: &Path,
        mut read: impl FnMut(&Transaction<'_>) -> super::Result<T>,
    ) -> Result<T, OpenError> {
        await_deleted_log(path);
        let result = file::find(path).and_then(|path| {
            // A running server has verified the file.
            let is_verified = lock::other_user(&path).is_some();
            read_only::read(&path, |source| {
                let transaction = Transaction(source.unchecked_transaction()?);
                if format::of(source)? < format::CURRENT {
                    return Ok(read(&copy_in_memory(source)?.read()?)?);
                }
                if !is_verified {
                    format::verify(source)?;
                }
                Ok(read(&transaction)?)
            })
        });
        result.map_err(|cause| cause.of(path))
    }

    /// An empty store that has no file.
    pub fn in_memory() -> Result<Self, OpenError> {
        let opened = Connection::open_in_memory()
            .map_err(Cause::from)
            .and_then(without_file);
        opened.map_err(|cause| cause.of(Path::new("in memory")))
    }
}

/// If a running server's log has just been deleted, the file lacks commits until the server has
/// noticed and folded them in. Reading before that would miss them, and writing would start a rival
/// log.
fn await_deleted_log(path: &Path) {
    let Ok(path) = file::find(path) else { return };
    let lacks_log = || {
        [WAL, SHM]
            .iter()
            .any(|suffix| !file::beside(&path, suffix).exists())
    };
    for _ in 0..NOTICE_STEPS {
        if !lacks_log() || lock::other_user(&path).is_none() {
            return;
        }
        std::thread::sleep(NOTICE_STEP);
    }
}

fn without_file(mut connection: Connection) -> Result<Store, Cause> {
    connection.execute_batch("PRAGMA foreign_keys = ON")?;
    format::migrate(&mut connection)?;
    Ok(Store {
        connection,
        identity: None,
    })
}

/// A private copy in the current format, which takes no writes.
fn copy_in_memory(source: &Connection) -> Result<Store, Cause> {
    format::of(source)?;
    format::verify(source)?;
    let mut copy = Connection::open_in_memory()?;
    // All pages in one step, so that it is one moment's data.
    if Backup::new(source, &mut copy)?.step(-1)? != StepResult::Done {
        return Err(Cause::Busy);
    }
    let store = without_file(copy)?;
    store.connection.execute_batch("PRAGMA query_only = ON")?;
    Ok(store)
}

fn open(path: &Path, opening: Opening) -> Result<Store, Cause> {
    let path = match file::find(path) {
        Err(Cause::Missing) if opening != Opening::Existing => create(path)?,
        found => found?,
    };
    let mut lock = (opening == Opening::Server)
        .then(|| ServerLock::take(&path))
        .transpose()?;
    if stamp::has_foreign_log(&path)? {
        borrow_lock(&mut lock, &path, Cause::ReplacedInUse)?;
        set_log_aside(&path)?;
    }
    let found = read_only::read(&path, format::of)?;
    let is_old = (1..format::CURRENT).contains(&found);
    if is_old {
        borrow_lock(&mut lock, &path, Cause::OlderServer)?;
    }
    // A running server has verified the file, which spares a subcommand the one cost that grows
    // with it.
    if lock.is_some() || lock::other_user(&path).is_none() {
        read_only::read(&path, format::verify)?;
    }

    let mut connection = connect(&path)?;
    if is_old {
        upgrade(&mut connection, &path, found)?;
    } else if format::of(&connection)? == 0 {
        format::migrate(&mut connection)?;
    }
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    draft::remove_abandoned(&path);
    lock.iter_mut().for_each(ServerLock::keep_file);
    let identity = FileIdentity::of(path, lock.filter(|_| opening == Opening::Server))?;
    Ok(Store {
        connection,
        identity: Some(identity),
    })
}

fn create(path: &Path) -> Result<PathBuf, Cause> {
    match file::create_private(path).map(drop) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
        _ => {}
    }
    let path = fs::canonicalize(path)?;
    ServerLock::prepare(&path)?;
    Ok(path)
}

/// Takes the server's lock for the rest of the opening, unless it is held already.
fn borrow_lock(lock: &mut Option<ServerLock>, path: &Path, if_in_use: Cause) -> Result<(), Cause> {
    if lock.is_none() {
        *lock = match ServerLock::take(path) {
            Err(Cause::InUse) => return Err(if_in_use),
            taken => Some(taken?),
        };
    }
    Ok(())
}

fn set_log_aside(path: &Path) -> Result<(), Cause> {
    let aside = file::dated(path, "old-wal");
    file::remove_if_present(&file::beside(path, SHM))?;
    fs::rename(file::beside(path, WAL), &aside)?;
    warn!(
        "the data file has been replaced; the log of the earlier one is set aside as {}",
        aside.display()
    );
    Ok(())
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, FLAGS)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // A file that is refused must not have a log folded into it on the way out.
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, file::has_log(path))?;
    // In WAL mode only FULL survives a power cut, and on macOS only with fullfsync.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON",
    )?;
    Ok(connection)
}

fn upgrade(connection: &mut Connection, path: &Path, found: usize) -> Result<(), Cause> {
    let label = format!("format-{found}");
    let copy = copy_of(connection, &file::dated(path, &label))?;
    let (earlier, is_new) = save_dated(copy, path, &label)?;
    // A migration that fails leaves the folder as it was.
    format::migrate(connection).inspect_err(|_| {
        if is_new {
            let _ = fs::remove_file(&earlier);
        }
    })?;
    info!(
        "the data file now has format {}; a copy from before is {}",
        format::CURRENT,
        earlier.display()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_writer_syncs_each_commit_to_the_disk() {
        let folder = tempfile::tempdir().unwrap();
        for opening in [Opening::Create, Opening::Existing, Opening::Server] {
            let store = Store::open(&folder.path().join("guessd.db"), opening).unwrap();
            let setting = |name| {
                store
                    .connection
                    .pragma_query_value(None, name, |row| row.get::<_, i64>(0))
            };
            // 2 is FULL.
            assert_eq!(
                (setting("synchronous"), setting("fullfsync")),
                (Ok(2), Ok(1))
            );
        }
    }

    #[test]
    fn a_store_for_reading_takes_no_writes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("odd name?#%.db");
        drop(Store::open(&path, Opening::Create).unwrap());
        let add =
            |file: &Transaction<'_>| Ok(file.add_account(&"ada".parse().unwrap(), "hash").is_ok());
        assert!(!Store::inspect(&path, add).unwrap());
    }
}
