//! Notices when the data file is deleted or replaced, since SQLite would go on committing to the old one.

use std::fs;
use std::path::PathBuf;

use rusqlite::ffi;

pub struct FileIdentity {
    path: PathBuf,
    file: Option<u64>,
}

impl FileIdentity {
    pub fn of(path: PathBuf) -> Self {
        Self { file: fs::metadata(&path).ok().map(number), path }
    }

    pub fn check(&self) -> rusqlite::Result<()> {
        if fs::metadata(&self.path).ok().map(number) == self.file {
            return Ok(());
        }
        let cause = "the data file has been deleted, moved or replaced; put it back, or restart";
        Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_READONLY_DBMOVED), Some(cause.into())))
    }
}

#[cfg(unix)]
fn number(file: fs::Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(&file)
}

/// Windows lets nobody replace a file that SQLite has open.
#[cfg(not(unix))]
fn number(_: fs::Metadata) -> u64 {
    0
}
