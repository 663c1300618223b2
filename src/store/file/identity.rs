//! Notices when the files are deleted, replaced or overwritten, since SQLite would go on committing
//! as if they were not.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::ffi;

use super::lock::ServerLock;
use super::{SHM, WAL, beside, has_log, inode_at, revision, stamp};

/// Something that happened to the files, after which nothing may be committed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the data file has been deleted, moved or replaced; put it back, or restart")]
    Moved,
    #[error("the data file has been overwritten; restart to use it as it is")]
    Overwritten,
    #[error("the data file's -wal or -shm has been deleted or replaced; restart")]
    LogDeleted,
    #[error(
        "the data file's .lock was deleted, and another server has started on it; stop this one"
    )]
    LockLost,
    #[error("a newer guessd has raised the data file's format; restart with that version")]
    FormatRaised,
}

impl From<Fault> for rusqlite::Error {
    fn from(fault: Fault) -> Self {
        Self::SqliteFailure(
            ffi::Error::new(ffi::SQLITE_READONLY_DBMOVED),
            Some(fault.to_string()),
        )
    }
}

/// Identifies the files that a connection has open. It must outlive the connection, since closing
/// its handle would drop SQLite's locks.
pub struct FileIdentity {
    path: PathBuf,
    file: File,
    /// The inode numbers of the data file, its `-wal` and its `-shm`.
    inodes: [Option<u64>; 3],
    /// The data file's time and length when `serial` was last read from it.
    revision: Option<(SystemTime, u64)>,
    serial: i64,
    server_lock: Option<ServerLock>,
}

impl FileIdentity {
    pub fn of(path: PathBuf, server_lock: Option<ServerLock>) -> io::Result<Self> {
        Ok(Self {
            // Windows syncs only a file that is open for writing.
            file: File::options()
                .read(true)
                .write(true)
                .open(&path)
                .or_else(|_| File::open(&path))?,
            inodes: inodes(&path),
            revision: None,
            serial: 0,
            server_lock,
            path,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The base that a server's commit records in its [`stamp`]. It is `None` in a subcommand.
    pub fn base(&self) -> Option<i64> {
        self.server_lock.as_ref().map(|_| self.serial)
    }

    pub fn check(&mut self) -> Result<(), Fault> {
        let inodes = inodes(&self.path);
        if inodes[0] != self.inodes[0] {
            Err(Fault::Moved)
        } else if self.is_overwritten() {
            Err(Fault::Overwritten)
        } else if inodes != self.inodes {
            Err(Fault::LogDeleted)
        } else if self.server_lock.as_mut().is_some_and(|lock| !lock.renew()) {
            Err(Fault::LockLost)
        } else {
            Ok(())
        }
    }

    /// Whether another process has begun a log of its own for the file, in place of ours.
    pub fn has_rival_log(&self) -> bool {
        has_log(&self.path) && inodes(&self.path)[1] != self.inodes[1]
    }

    /// Checkpoints also change the file's time and length, so the stamp decides.
    fn is_overwritten(&mut self) -> bool {
        let revision = revision(&self.path);
        if revision == self.revision {
            return false;
        } else if stamp::expects_log(&self.file).is_ok_and(|expects| !expects) {
            return true;
        }
        match stamp::serial_in_file(&self.path) {
            Ok(serial) if stamp::follows(self.serial, serial) => {
                // A checkpoint may have left this serial unsynced. If it became a commit's base and
                // a power cut then undid it, the log would be taken for another file's.
                if self.server_lock.is_none() || self.file.sync_data().is_ok() {
                    (self.serial, self.revision) = (serial, revision);
                }
                false
            }
            // The process may be out of descriptors. The next check looks again.
            Err(error) if error.sqlite_error_code() == Some(ffi::ErrorCode::CannotOpen) => false,
            // A power cut during the checkpoint of a migration leaves the file unreadable without its log.
            Err(_) if self.revision.is_none() => false,
            _ => true,
        }
    }
}

fn inodes(path: &Path) -> [Option<u64>; 3] {
    ["", WAL, SHM].map(|suffix| inode_at(&beside(path, suffix)))
}
