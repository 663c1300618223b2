//! The lock that a server holds while it runs. Migrating or replacing the data file needs it too.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tracing::warn;

use super::{beside, inode, inode_at};
use crate::store::error::Cause;

const LOCK: &str = ".lock";

pub struct ServerLock {
    path: PathBuf,
    file: File,
    /// Whether to remove the lock file on drop. A new one starts so, in order that nothing is left
    /// beside a data file that was refused.
    is_tentative: bool,
    is_lost: bool,
}

impl ServerLock {
    /// Takes the lock, or fails if a server has it. Call it before connecting to `data`.
    pub fn take(data: &Path) -> Result<Self, Cause> {
        let path = beside(data, LOCK);
        let is_tentative = !path.exists();
        // The lock file may have been deleted under a server.
        if is_tentative && let Some(process) = other_user(data) {
            return Err(Cause::OpenElsewhere(process));
        }
        Ok(Self {
            file: lock(&path)?,
            path,
            is_tentative,
            is_lost: false,
        })
    }

    /// Gives a new data file its lock file, so that a missing one means a deleted one.
    pub fn prepare(data: &Path) -> io::Result<()> {
        open(&beside(data, LOCK)).map(drop)
    }

    pub fn keep_file(&mut self) {
        self.is_tentative = false;
    }

    /// Locks a new file if this one has been deleted. Returns false, from then on, if another
    /// process has locked a new one first.
    pub fn renew(&mut self) -> bool {
        if !self.is_lost && inode_at(&self.path) != self.file.metadata().ok().as_ref().map(inode) {
            match lock(&self.path) {
                Ok(file) => {
                    warn!(
                        "{} was deleted or replaced, and has been locked again",
                        self.path.display()
                    );
                    self.file = file;
                }
                Err(cause) => self.is_lost = matches!(cause, Cause::InUse),
            }
        }
        !self.is_lost
    }
}

impl Drop for ServerLock {
    fn drop(&mut self) {
        if self.is_tentative {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn lock(path: &Path) -> Result<File, Cause> {
    let file = open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Cause::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Opens the lock file, but not for appending, since Windows cannot lock such a file. If another
/// user owns it, read access is enough.
fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    match options.open(path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            File::open(path).or(Err(error))
        }
        opened => opened,
    }
}

/// The id of another process that is connected to `data`, since each holds a shared lock on it.
/// Call it before connecting.
#[cfg(unix)]
pub fn other_user(data: &Path) -> Option<i32> {
    use rustix::process::{FlockType, Pid, fcntl_getlk};
    let holder = fcntl_getlk(File::open(data).ok()?, &FlockType::WriteLock.into()).ok()??;
    Some(Pid::as_raw(holder.pid))
}

#[cfg(not(unix))]
pub fn other_user(_: &Path) -> Option<i32> {
    None
}
