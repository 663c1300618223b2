//! Makes whole copies of the data file: to back it up, to restore it, and to rescue the data when
//! the file is deleted or overwritten under a running server.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::error::{Cause, OpenError};
use super::file::draft::Draft;
use super::file::identity::Fault;
use super::file::lock::{self, ServerLock};
use super::file::{self, JOURNAL, SHM, WAL, read_only};
use super::{Store, Transaction, format};

/// This many pages fit in SQLite's default cache of 2 MB.
const CACHED_PAGES: u32 = 450;

/// Copies `data` to a new file, in the format that it has, so that the release that wrote it can
/// read the copy.
pub fn back_up(data: &Path, target: &Path) -> Result<(), OpenError> {
    file::find(data)
        .and_then(|data| copy_file(&data, target))
        .and_then(|(_, copy)| save(copy, target))
        .map_err(|cause| cause.of(data))
}

/// Puts a copy of `backup` in the place of `data`. Returns where the file that was there has been
/// kept.
pub fn restore(backup: &Path, data: &Path) -> Result<Option<PathBuf>, OpenError> {
    let source = file::find(backup).map_err(|cause| cause.of(backup))?;
    let path = fs::canonicalize(data).or_else(|_| std::path::absolute(data));
    let path = path.map_err(|error| Cause::from(error).of(data))?;
    let mut lock = ServerLock::take(&path).map_err(|cause| cause.of(data))?;
    if let Some(process) = lock::other_user(&path) {
        return Err(Cause::OpenElsewhere(process).of(data));
    }
    let restored = match copy_file(&source, &path) {
        Ok((0, _)) => Err(Cause::NotGuessd.of(backup)),
        Ok((_, copy)) => replace(&path, copy).map_err(|cause| cause.of(data)),
        Err(cause) => Err(cause.of(backup)),
    };
    restored.inspect(|_| lock.keep_file())
}

/// Renames `copy` to `path`, and returns where the earlier file was kept. A crash at any point
/// leaves one of the two files whole under that name.
fn replace(path: &Path, copy: Draft) -> Result<Option<PathBuf>, Cause> {
    let kept = path.exists().then(|| keep_earlier(path)).transpose()?;
    // The server's user must be able to open what root restores.
    #[cfg(unix)]
    if let Ok(earlier) = fs::metadata(path).or_else(|_| fs::metadata(file::folder(path))) {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(copy.file(), Some(earlier.uid()), Some(earlier.gid()));
    }
    // A journal that a crash left would be rolled back into the copy. The log goes last, since the
    // earlier file needs it and the copy is known not to.
    file::remove_if_present(&file::beside(path, JOURNAL))?;
    copy.save_over(path)?;
    for suffix in [WAL, SHM] {
        file::remove_if_present(&file::beside(path, suffix))?;
    }
    file::sync_folder(path);
    Ok(kept)
}

/// Copies the file that a restore is about to replace. If SQLite cannot read it, it is copied byte
/// for byte, with its log.
fn keep_earlier(path: &Path) -> Result<PathBuf, Cause> {
    const LABEL: &str = "before-restore";
    let kept = file::dated(path, LABEL);
    if let Ok((_, copy)) = copy_file(path, &kept) {
        return save_dated(copy, path, LABEL).map(|(kept, _)| kept);
    }
    for suffix in ["", WAL] {
        let source = file::beside(path, suffix);
        if source.exists() {
            let copy = Draft::beside(path, true)?;
            io::copy(&mut File::open(source)?, &mut copy.file())?;
            save(copy, &file::beside(&kept, suffix))?;
        }
    }
    Ok(kept)
}

/// Verifies a data file, and returns its format and a copy of it beside `target`.
fn copy_file(source: &Path, target: &Path) -> Result<(usize, Draft), Cause> {
    read_only::read(source, |connection| {
        let found = format::of(connection)?;
        format::verify(connection)?;
        Ok((found, copy_of(connection, target)?))
    })
}

/// Copies what `connection` sees to a private draft beside `target`.
pub(super) fn copy_of(connection: &Connection, target: &Path) -> Result<Draft, Cause> {
    let write = || -> Result<_, Box<dyn Error>> {
        let copy = Draft::beside(&std::path::absolute(target)?, true)?;
        connection.execute("VACUUM INTO ?1", [read_only::uri(copy.path())])?;
        Ok(copy)
    };
    write().map_err(|error| Cause::Copy(target.into(), error.to_string()))
}

/// Fails if `target` exists.
fn save(copy: Draft, target: &Path) -> Result<(), Cause> {
    copy.save_new(target).map_err(|error| {
        let cause = match error.kind() {
            ErrorKind::AlreadyExists => {
                "it exists already; pick a new name, or delete it first".to_owned()
            }
            _ => error.to_string(),
        };
        Cause::Copy(target.into(), cause)
    })
}

/// Saves `copy` as `PATH.LABEL-TIME`, unless such a file has the same bytes, as one from an
/// interrupted run does. Returns the file's name, and whether it is new.
pub(super) fn save_dated(copy: Draft, path: &Path, label: &str) -> Result<(PathBuf, bool), Cause> {
    let length = copy.file().metadata()?.len();
    for other in file::named_like(&file::beside(path, &format!(".{label}-"))) {
        if other.metadata().is_ok_and(|other| other.len() == length)
            && fs::read(&other).ok() == Some(fs::read(copy.path())?)
        {
            file::sync_folder(&other);
            return Ok((other, false));
        }
    }
    let target = file::dated(path, label);
    save(copy, &target).map(|()| (target, true))
}

impl Transaction<'_> {
    /// Reads a small file into SQLite's cache, from which it can be rescued even after it has been
    /// overwritten. Another process's commit empties that cache.
    pub(super) fn fill_cache(&self) -> rusqlite::Result<()> {
        let pages: u32 = self
            .0
            .pragma_query_value(None, "page_count", |row| row.get(0))?;
        if pages <= CACHED_PAGES {
            self.0.query_row("PRAGMA quick_check(1)", [], |_| Ok(()))
        } else {
            Ok(())
        }
    }
}

impl Store {
    /// After a fault, copies what this connection can still read to a file beside the data file, or
    /// else in the temporary folder. Returns its path.
    pub(super) fn rescue(&self, fault: Fault) -> Result<PathBuf, Cause> {
        let identity = self.identity.as_ref().ok_or(Cause::Missing)?;
        // The file itself is still good, wherever it is, but a restart would not find its log.
        if matches!(fault, Fault::Moved | Fault::LogDeleted) && !identity.has_rival_log() {
            self.checkpoint();
        }
        let rescue_beside = |path: &Path| {
            let target = file::dated(path, "rescue");
            let copy = copy_of(&self.connection, &target)?;
            // The pages of an overwritten file may be a mixture.
            read_only::read(copy.path(), format::verify)?;
            save(copy, &target).map(|()| target)
        };
        let elsewhere = std::env::temp_dir().join("guessd.db");
        rescue_beside(identity.path()).or_else(|cause| rescue_beside(&elsewhere).or(Err(cause)))
    }

    /// Opens what [`Store::rescue`] wrote, leaving it a single file.
    pub(super) fn open_rescue(path: &Path) -> rusqlite::Result<Self> {
        let connection =
            Connection::open_with_flags(path, rusqlite::OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        connection.execute_batch("PRAGMA foreign_keys = ON")?;
        Ok(Self {
            connection,
            identity: None,
        })
    }
}
