//! Detects a write-ahead log that belongs to another file. SQLite applies a log to whatever file
//! has the name, which would corrupt a backup that has been put there.
//!
//! Each of a server's commits raises `serial`, and records as `base` the serial that the file alone
//! last showed. A file's own serial only rises, so one that is below the base is an older copy.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use rusqlite::Connection;

use super::{has_log, read_only};

/// Serials start at random, so a file that is further ahead than this has another origin.
const MOST_COMMITS_IN_A_LOG: i64 = 1 << 32;

#[derive(Default)]
pub struct Stamp {
    pub serial: i64,
    /// This is 0 until a server has committed.
    pub base: i64,
}

pub fn advance(connection: &Connection, base: i64) -> rusqlite::Result<()> {
    connection
        .prepare_cached("UPDATE stamp SET serial = serial + 1, base = ?1")?
        .execute([base])
        .map(drop)
}

/// Whether a file that shows `serial` is the one that once showed `base`.
pub fn follows(base: i64, serial: i64) -> bool {
    base == 0 || (0..MOST_COMMITS_IN_A_LOG).contains(&serial.wrapping_sub(base))
}

/// Reads the serial from the file alone, ignoring its log.
pub fn serial_in_file(path: &Path) -> rusqlite::Result<i64> {
    let connection = read_only::without_log(path)?;
    // Halfway through a checkpoint the header counts pages that are not there yet. This makes
    // SQLite overlook that.
    connection.execute_batch("PRAGMA writable_schema = ON")?;
    Ok(read(&connection)?.serial)
}

/// Whether the file's header says that it is in WAL mode. A backup's header does not.
pub fn expects_log(mut file: &File) -> io::Result<bool> {
    let mut header = Vec::new();
    file.rewind()?;
    file.take(20).read_to_end(&mut header)?;
    Ok(header.get(18..) == Some(&[2, 2]))
}

/// Whether the log certainly belongs to another file. In doubt it is kept, since it may hold
/// results that players were told of. Call this before connecting.
pub fn has_foreign_log(path: &Path) -> io::Result<bool> {
    // The log is read before the file, since a running server can only move the file forward.
    if !has_log(path) {
        return Ok(false);
    } else if !expects_log(&File::open(path)?)? {
        return Ok(true);
    }
    let in_log = read_only::with_log(path).and_then(|connection| read(&connection));
    Ok(match (in_log, serial_in_file(path)) {
        (Ok(stamp), Ok(serial)) => !follows(stamp.base, serial),
        _ => false,
    })
}

/// Reads the stamp. A file of format 1 has none, and gives zeros.
fn read(connection: &Connection) -> rusqlite::Result<Stamp> {
    let table = "SELECT 1 FROM sqlite_schema WHERE name = 'stamp'";
    if !connection.prepare(table)?.exists([])? {
        return Ok(Stamp::default());
    }
    connection.query_row("SELECT serial, base FROM stamp", [], |row| {
        Ok(Stamp {
            serial: row.get(0)?,
            base: row.get(1)?,
        })
    })
}
