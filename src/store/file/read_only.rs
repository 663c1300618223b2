//! Reads the data file without creating or changing any file, which works in a read-only folder
//! too.

use std::path::Path;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, OpenFlags};

use super::{SHM, WAL, beside, has_log, lock, revision, stamp};
use crate::store::error::Cause;

/// A read is tried this often, since each process that opens or closes the file may spoil one try.
const TRIES: usize = 10;

/// Gives `work` the file's committed data, whether or not a server runs on it. It may be called
/// several times.
pub fn read<T>(
    path: &Path,
    mut work: impl FnMut(&Connection) -> Result<T, Cause>,
) -> Result<T, Cause> {
    let revisions = || ["", WAL].map(|suffix| revision(&beside(path, suffix)));
    for _ in 0..TRIES {
        let before = revisions();
        let uses_log = has_log(path) && !stamp::has_foreign_log(path)?;
        let has_locks = uses_log && is_shared(path);
        let connection = if uses_log {
            connect_with_log(path, has_locks)
        } else {
            without_log(path)
        };
        let result = connection
            .map_err(Cause::from)
            .and_then(|connection| work(&connection));
        // What was read without locks can be trusted only if the files did not change meanwhile.
        if has_locks && result.is_ok() || revisions() == before {
            return result;
        }
    }
    Err(Cause::Busy)
}

/// Connects to the file alone, ignoring its log and taking no locks.
pub fn without_log(path: &Path) -> rusqlite::Result<Connection> {
    connect(path, "immutable=1")
}

/// Connects to the file with its log. It takes locks only if another process is connected.
pub fn with_log(path: &Path) -> rusqlite::Result<Connection> {
    connect_with_log(path, is_shared(path))
}

/// Whether another process may be using the `-shm` file. One left by a crash cannot be used without
/// rewriting it.
fn is_shared(path: &Path) -> bool {
    beside(path, SHM).exists() && (cfg!(not(unix)) || lock::other_user(path).is_some())
}

fn connect_with_log(path: &Path, has_locks: bool) -> rusqlite::Result<Connection> {
    if has_locks {
        return connect(path, "mode=ro");
    }
    // Only in exclusive mode does SQLite index the log in memory, and only without locks may a
    // reader be in that mode.
    let system = if cfg!(windows) { "win32" } else { "unix" };
    let connection = connect(path, &format!("vfs={system}-none"))?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok(connection)
}

fn connect(path: &Path, options: &str) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(format!("{}?{options}", uri(path)), flags)?;
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(connection)
}

/// SQLite's name for a file, whatever bytes its path has.
pub fn uri(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
    format!("file:{escaped}")
}
