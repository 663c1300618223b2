//! Connections that create and change no file, and so work in a read-only folder.

use std::path::Path;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, OpenFlags};

use super::{SHM, beside, has_log, revision, stamp};
use crate::store::error::Cause;

/// A server that starts or stops meanwhile spoils one try.
const TRIES: usize = 3;

/// Gives `work` the file's committed data, whether or not a server runs on it. It may be called several times.
pub fn read<T>(path: &Path, mut work: impl FnMut(&Connection) -> Result<T, Cause>) -> Result<T, Cause> {
    for _ in 0..TRIES {
        let before = (revision(path), has_log(path));
        let uses_log = before.1 && !stamp::has_foreign_log(path)?;
        let connection = if uses_log { with_log(path) } else { without_log(path) };
        let result = connection.map_err(Cause::from).and_then(|connection| work(&connection));
        // Without the log there are no locks, so only an unchanged file vouches for what was read.
        if uses_log && result.is_ok() || (revision(path), has_log(path)) == before {
            return result;
        }
    }
    Err(Cause::Busy)
}

/// Sees the file alone, and takes no locks.
pub fn without_log(path: &Path) -> rusqlite::Result<Connection> {
    connect(path, "immutable=1")
}

pub fn with_log(path: &Path) -> rusqlite::Result<Connection> {
    if beside(path, SHM).exists() {
        return connect(path, "readonly_shm=1");
    }
    // Only in exclusive mode does SQLite index the log in memory, and only without locks may a reader be in that mode.
    let connection = connect(path, if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" })?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    Ok(connection)
}

fn connect(path: &Path, options: &str) -> rusqlite::Result<Connection> {
    let flags =
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(format!("{}?{options}", uri(path)), flags)?;
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(connection)
}

/// SQLite's name for a file, whatever bytes its path has.
pub fn uri(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}"));
    format!("file:{}", bytes.collect::<String>())
}
