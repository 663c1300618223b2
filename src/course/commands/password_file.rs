//! Hands new passwords to the teacher, and only if they work.
//!
//! For `--output`, they are synced to `FILE.pending` before the commit, which is renamed after it. So `FILE` never
//! holds void passwords, and a crash in between loses none: the next run finds that file and tries them.
//! On standard output they follow the commit, since nothing printed can be taken back, and a slow reader must
//! not keep the data file locked.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use tempfile::NamedTempFile;

use crate::cli::output::{Output, PASSWORD_FILE_START, cannot_write};
use crate::cli::spreadsheet::Sheet;
use crate::cli::tell;
use crate::course::roster::Details;
use crate::protocol::name::Name;
use crate::server::accounts::password::Hasher;
use crate::store::{Store, Transaction, beside, create_private, folder, sync_folder};

const HEADER: [&str; 5] = ["name", "password", "full_name", "email", "section"];
const PENDING: &str = ".pending";
/// One working password proves that all were committed. Several are tried, since students may have
/// changed theirs.
const PASSWORDS_TO_TRY: usize = 8;

pub struct Row<'a> {
    pub login: &'a Name,
    pub password: &'a str,
    pub details: &'a Details,
}

pub struct PasswordFile<'a> {
    out: &'a mut Output,
    file: Option<PathBuf>,
}

impl<'a> PasswordFile<'a> {
    /// Takes over the file of `--output`, which must not exist, and leaves `out` on standard output.
    pub fn new(out: &'a mut Output) -> anyhow::Result<Self> {
        let file = out.take_file();
        if let Some(file) = &file {
            ensure_missing(file).map_err(|error| cannot_write(file, error))?;
        }
        Ok(Self { out, file })
    }

    /// Finishes or undoes what an interrupted run left under this file's name.
    pub fn recover(&self, store: &mut Store) -> anyhow::Result<()> {
        let Some(file) = &self.file else {
            return Ok(());
        };
        let pending = beside(file, PENDING);
        // Once we hold the lock, whoever wrote the pending file has either committed or given up.
        let Some(transaction) = pending.exists().then(|| store.write()).transpose()? else {
            return Ok(());
        };
        let contents = match fs::read(&pending) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            read => read.map_err(|error| cannot_write(&pending, error))?,
        };
        // A crash may have cut it short anywhere, so only the bytes that it has are compared.
        let mut start = contents.iter().zip(PASSWORD_FILE_START.as_bytes());
        if !start.all(|(found, ours)| found == ours) {
            let cause = format!("{} is in the way", pending.display());
            return Err(cannot_write(file, cause));
        }
        if !has_working_password(&contents, &transaction)? {
            return fs::remove_file(&pending).map_err(|error| cannot_write(&pending, error));
        }
        ensure_missing(file)
            .and_then(|()| fs::rename(&pending, file))
            .map_err(|error| cannot_write(file, error))?;
        sync_folder(file);
        Err(cannot_write(
            file,
            "it now holds the passwords of an earlier run, which was interrupted; they work. Give --output another name",
        ))
    }

    /// Commits the transaction that sets these passwords, unless they cannot be written.
    pub fn commit(self, transaction: Transaction<'_>, rows: &[Row]) -> anyhow::Result<()> {
        let commit = || transaction.commit().map_err(unchanged);
        let Some(file) = &self.file else {
            // Printing the header first shows whether anybody is reading.
            write(Sheet::new(&mut *self.out), Some(HEADER), &[]).map_err(|error| {
                anyhow!("nothing was changed, since the passwords could not be printed: {error}")
            })?;
            commit()?;
            return write(Sheet::new(self.out), None, rows).map_err(|error| unprinted(rows, error));
        };
        let pending = stage(file, rows).map_err(|error| unchanged(cannot_write(file, error)))?;
        commit()?;
        publish(pending, file)?;
        tell(format_args!(
            "New passwords in {}: {}.",
            file.display(),
            rows.len()
        ));
        Ok(())
    }
}

pub fn unchanged(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("nothing was changed: {error}")
}

fn unprinted(rows: &[Row], error: io::Error) -> anyhow::Error {
    let logins: Vec<_> = rows.iter().map(|row| row.login.as_str()).collect();
    anyhow!(
        "the change was saved, but its passwords could not all be printed ({error}). Make new ones with \
         `guessd player reset-password --output FILE` for: {}",
        logins.join(" ")
    )
}

fn ensure_missing(file: &Path) -> io::Result<()> {
    match file.symlink_metadata() {
        Ok(_) => Err(io::Error::other(
            "it exists already, and passwords only go to a new file; give --output another name",
        )),
        Err(_) => Ok(()),
    }
}

fn write(
    sheet: io::Result<Sheet<impl Write>>,
    header: Option<[&str; 5]>,
    rows: &[Row],
) -> io::Result<()> {
    let mut sheet = sheet?;
    if let Some(header) = header {
        sheet.row(header)?;
    }
    for row in rows {
        let (login, details) = (row.login.as_str(), row.details);
        let [name, _, section, _] = details.cells();
        sheet.row([login, row.password, name, details.email_or(login), section])?;
    }
    sheet.finish()
}

/// The pending file, which only its owner can read, and which is deleted if it is dropped.
fn stage(file: &Path, rows: &[Row]) -> io::Result<NamedTempFile> {
    let name = beside(Path::new(file.file_name().unwrap_or_default()), PENDING);
    let mut pending = tempfile::Builder::new()
        .prefix(&name)
        .rand_bytes(0)
        .make_in(folder(file), create_private)?;
    // Checking only after the pending file is made means that a rival run's file is seen under one
    // name or the other.
    ensure_missing(file)?;
    write(Sheet::for_excel(&mut pending), Some(HEADER), rows)?;
    pending.as_file().sync_all()?;
    sync_folder(file);
    Ok(pending)
}

fn publish(mut pending: NamedTempFile, file: &Path) -> anyhow::Result<()> {
    pending.disable_cleanup(true);
    match pending.persist_noclobber(file) {
        // Otherwise another run has recovered it already.
        Err(failure) if failure.file.path().exists() => Err(anyhow!(
            "the change was saved, but its passwords are in {}, since {}",
            failure.file.path().display(),
            cannot_write(file, &failure.error)
        )),
        _ => {
            sync_folder(file);
            Ok(())
        }
    }
}

fn has_working_password(contents: &[u8], transaction: &Transaction<'_>) -> anyhow::Result<bool> {
    let mut hasher = Hasher::default();
    let records = csv::Reader::from_reader(contents).into_records();
    for record in records.map_while(Result::ok).take(PASSWORDS_TO_TRY) {
        let (Some(Ok(login)), Some(password)) = (record.get(0).map(str::parse), record.get(1))
        else {
            continue;
        };
        if let Some(account) = transaction.account(&login)?
            && hasher.verify(password, &account.password_hash) == Ok(true)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
