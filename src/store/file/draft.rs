//! Writes a file under a temporary name, so that half a file never passes for a whole one.
//!
//! A draft has an empty lock file beside it, which its process keeps locked. That tells a draft that
//! is being written from one that a crash left. The draft itself is not locked, since SQLite may be
//! what writes it.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

use super::{JOURNAL, beside, create_private, folder, named_like, sync_folder};

const PREFIX: &str = "guessd-partial-";

/// Dropping it deletes the file.
pub struct Draft {
    file: NamedTempFile,
    /// This must be dropped after the file, so it is declared after it.
    lock: NamedTempFile,
}

impl Draft {
    /// Starts an empty file in the folder of `target`, after removing the abandoned drafts there.
    pub fn beside(target: &Path, is_private: bool) -> io::Result<Self> {
        remove_abandoned(target);
        let create = |path: &Path| File::create_new(path);
        let lock = Builder::new()
            .prefix(PREFIX)
            .suffix(".lock")
            .make_in(folder(target), create)?;
        // Where the file system has no locks, nobody can take this one to remove the draft either.
        let _ = lock.as_file().lock();
        let file = Builder::new()
            .prefix(lock.path().file_stem().unwrap_or_default())
            .rand_bytes(0)
            .make_in(
                folder(target),
                if is_private { create_private } else { create },
            )?;
        Ok(Self { file, lock })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Names the file `target`, which must not exist. Once this returns it survives a power cut.
    pub fn save_new(self, target: &Path) -> io::Result<()> {
        self.save(target, |file| Ok(file.persist_noclobber(target)?))
    }

    /// Like [`Self::save_new`], but replaces `target` atomically if it exists.
    pub fn save_over(self, target: &Path) -> io::Result<()> {
        self.save(target, |file| Ok(file.persist(target)?))
    }

    fn save(
        self,
        target: &Path,
        rename: impl FnOnce(NamedTempFile) -> io::Result<File>,
    ) -> io::Result<()> {
        self.file().sync_all()?;
        rename(self.file)?;
        drop(self.lock);
        sync_folder(target);
        Ok(())
    }
}

/// Removes, as far as it can, the drafts in the folder of `file` whose processes have ended.
pub fn remove_abandoned(file: &Path) {
    for lock in named_like(&folder(file).join(PREFIX)) {
        // A shared lock needs only read access, even over NFS.
        if lock.extension() == Some("lock".as_ref())
            && let Ok(held) = File::open(&lock)
            && held.try_lock_shared().is_ok()
        {
            let draft = lock.with_extension("");
            for path in [beside(&draft, JOURNAL), draft, lock] {
                let _ = fs::remove_file(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_draft_that_is_being_written_is_not_taken_for_abandoned() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("grades.csv");
        let draft = Draft::beside(&target, false).unwrap();
        draft.file().write_all(b"whole").unwrap();
        drop(Draft::beside(&target, true).unwrap());
        draft.save_new(&target).unwrap();
        assert_eq!(fs::read(target).unwrap(), b"whole");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
