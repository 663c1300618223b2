//! File-system helpers for the data file and the side files next to it.
//!
//! Closing any handle of the data file drops all of SQLite's POSIX locks in this process. So
//! whoever opens one closes it before connecting, or keeps it for longer than the connection.

pub mod draft;
pub mod identity;
pub mod lock;
mod private;
pub mod read_only;
pub mod stamp;

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

pub use self::private::create_private;
use super::error::Cause;

/// SQLite's write-ahead log, which holds the commits that have yet to be copied into the file.
pub const WAL: &str = "-wal";
/// SQLite's index of that log.
pub const SHM: &str = "-shm";
/// SQLite's rollback journal, which it uses while a file is not in WAL mode.
pub const JOURNAL: &str = "-journal";

/// SQLite would take some shorter files for empty databases, and write over them.
const SMALLEST_DATABASE: u64 = 512;

/// Returns the canonical path of an existing data file, which SQLite cannot mistake for a URI or
/// for `:memory:`.
pub fn find(path: &Path) -> Result<PathBuf, Cause> {
    match fs::metadata(path) {
        Ok(file) if !file.is_file() || (1..SMALLEST_DATABASE).contains(&file.len()) => {
            Err(Cause::NotGuessd)
        }
        Ok(_) => Ok(fs::canonicalize(path)?),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(Cause::Missing),
        Err(error) => Err(error.into()),
    }
}

pub fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub fn folder(file: &Path) -> &Path {
    file.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Lists the regular files in the folder of `start` whose names begin with its name.
pub fn named_like(start: &Path) -> impl Iterator<Item = PathBuf> {
    let name = start.file_name().unwrap_or_default().as_encoded_bytes();
    let entries = fs::read_dir(folder(start)).into_iter().flatten();
    entries
        .map_while(Result::ok)
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(name))
        .map(|entry| entry.path())
        .filter(|path| path.is_file())
}

/// An unused name such as `guessd.db.rescue-20300114T090000Z`.
pub fn dated(path: &Path, label: &str) -> PathBuf {
    let suffix = format!(".{label}-{}", Timestamp::now().strftime("%Y%m%dT%H%M%SZ"));
    let (mut name, mut number) = (beside(path, &suffix), 1);
    while name.exists() {
        number += 1;
        name = beside(path, &format!("{suffix}.{number}"));
    }
    name
}

pub fn has_log(path: &Path) -> bool {
    fs::metadata(beside(path, WAL)).is_ok_and(|log| log.len() > 0)
}

pub fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Makes the file's name survive a power cut, where the folder can be synced.
pub fn sync_folder(file: &Path) {
    let _ = File::open(folder(file)).and_then(|folder| folder.sync_all());
}

/// Returns the file's modification time and length, which change when it is written.
pub fn revision(path: &Path) -> Option<(std::time::SystemTime, u64)> {
    let file = fs::metadata(path).ok()?;
    Some((file.modified().ok()?, file.len()))
}

/// Returns the file's inode number, which changes if it is replaced, or `None` if it is missing.
pub fn inode_at(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().as_ref().map(inode)
}

#[cfg(unix)]
fn inode(file: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(file)
}

/// Windows lets nobody replace a file that SQLite has open.
#[cfg(not(unix))]
fn inode(_: &Metadata) -> u64 {
    0
}
