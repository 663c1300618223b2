//! Makes whole copies of the data file: to back it up, to restore it, and to rescue the data when
//! the file is deleted or overwritten under a running server.

use std::error::Error;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tempfile::NamedTempFile;

use super::error::{Cause, OpenError};
use super::file::identity::Fault;
use super::file::lock::{self, ServerLock};
use super::file::{self, SHM, WAL, read_only};
use super::{Store, Transaction, format};

/// This many pages fit in SQLite's default cache of 2 MB.
const CACHED_PAGES: u32 = 450;

/// Copies `data` to a new file, in the format that it has, so that the release that wrote it can
/// read the copy.
pub fn back_up(data: &Path, target: &Path) -> Result<(), OpenError> {
    file::find(data)
        .and_then(|data| copy_file(&data, target))
        .map(drop)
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
    let incoming = file::dated(&path, "incoming");
    let restored = match copy_file(&source, &incoming) {
        Ok(0) => Err(Cause::NotGuessd.of(backup)),
        Ok(_) => replace(&path, &incoming).map_err(|cause| cause.of(data)),
        Err(cause) => Err(cause.of(backup)),
    };
    let _ = fs::remove_file(&incoming);
    restored.inspect(|_| lock.keep_file())
}

/// Renames `incoming` to `path`, and returns where the earlier file was kept. A crash at any point
/// leaves one of the two files whole under that name.
fn replace(path: &Path, incoming: &Path) -> Result<Option<PathBuf>, Cause> {
    let kept = path.exists().then(|| keep_earlier(path)).transpose()?;
    // The server's user must be able to open what root restores.
    #[cfg(unix)]
    if let Ok(earlier) = fs::metadata(path).or_else(|_| fs::metadata(path.with_file_name("."))) {
        use std::os::unix::fs::{MetadataExt, chown};
        let _ = chown(incoming, Some(earlier.uid()), Some(earlier.gid()));
    }
    fs::rename(incoming, path)?;
    file::sync_folder(path);
    for suffix in [WAL, SHM] {
        file::remove_if_present(&file::beside(path, suffix))?;
    }
    Ok(kept)
}

/// Copies the file that a restore is about to replace. If SQLite cannot read it, it is copied byte
/// for byte, with its log.
fn keep_earlier(path: &Path) -> Result<PathBuf, Cause> {
    let kept = file::dated(path, "before-restore");
    if copy_file(path, &kept).is_err() {
        for suffix in ["", WAL] {
            let (source, target) = (file::beside(path, suffix), file::beside(&kept, suffix));
            if source.exists() {
                let mut source = File::open(source)?;
                let mut target = file::create_private(&target)?;
                std::io::copy(&mut source, &mut target)?;
                target.sync_all()?;
            }
        }
    }
    Ok(kept)
}

/// Verifies and copies a data file, and returns its format.
fn copy_file(source: &Path, target: &Path) -> Result<usize, Cause> {
    let (found, draft) = read_only::read(source, |connection| {
        let found = format::of(connection)?;
        format::verify(connection)?;
        Ok((found, Draft::write(connection, target)?))
    })?;
    draft.finish().map(|()| found)
}

/// A whole copy, private and synced, under a temporary name, so that half a copy never passes for
/// one.
pub(super) struct Draft<'a> {
    file: NamedTempFile,
    target: &'a Path,
}

impl<'a> Draft<'a> {
    /// Copies what `connection` sees.
    pub fn write(connection: &Connection, target: &'a Path) -> Result<Self, Cause> {
        let write = || -> Result<_, Box<dyn Error>> {
            let folder = std::path::absolute(target)?.with_file_name("");
            let file = tempfile::Builder::new()
                .prefix("guessd.db.partial-")
                .make_in(folder, file::create_private)?;
            connection.execute("VACUUM INTO ?1", [read_only::uri(file.path())])?;
            // SQLite does not sync the copy.
            file.as_file().sync_all()?;
            Ok(Self { file, target })
        };
        write().map_err(|error| Cause::Copy(target.into(), error.to_string()))
    }

    /// Gives the copy its final name. Fails if a file of that name exists.
    pub fn finish(self) -> Result<(), Cause> {
        if let Err(failure) = self.file.persist_noclobber(self.target) {
            let cause = match failure.error.kind() {
                ErrorKind::AlreadyExists => {
                    "it exists already; pick a new name, or delete it first".to_owned()
                }
                _ => failure.error.to_string(),
            };
            return Err(Cause::Copy(self.target.into(), cause));
        }
        file::sync_folder(self.target);
        Ok(())
    }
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
            let draft = Draft::write(&self.connection, &target)?;
            // The pages of an overwritten file may be a mixture.
            read_only::read(draft.file.path(), format::verify)?;
            draft.finish().map(|()| target)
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
