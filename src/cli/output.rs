//! Where a subcommand prints: standard output, or the file that `--output` names.
//!
//! A file appears whole or not at all, and never takes the place of something that cannot be printed again.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Read, Stdout, Write};
use std::path::{Path, PathBuf};

use anyhow::anyhow;

use super::tell;
use crate::store::{Draft, beside, folder};

/// What SQLite and the server add to the data file's name for the files beside it.
const DATA_SUFFIXES: [&str; 5] = ["", "-wal", "-shm", "-journal", ".lock"];
pub const PASSWORD_FILE_START: &str = "\u{feff}name,password,";
const PASSWORDS: &str = "it holds passwords, which may be the only copy";
/// The first bytes of files that must never be replaced, each with the reason.
const KEPT: [(&str, &str); 3] = [
    ("SQLite format 3\0", "it is a data file or a backup"),
    ("name,password,", PASSWORDS),
    (PASSWORD_FILE_START, PASSWORDS),
];
/// Output is held in memory up to this size, so that a slow command that is interrupted leaves no
/// draft.
const MOST_HELD_BYTES: usize = 1 << 20;

pub struct Output {
    stdout: BufWriter<Stdout>,
    file: Option<OutputFile>,
    /// Only its owner may read the file.
    pub is_secret: bool,
}

struct OutputFile {
    path: PathBuf,
    is_device: bool,
    /// What has been printed is in the draft, followed by `held`.
    draft: Option<Draft>,
    held: Vec<u8>,
}

impl Output {
    /// Refuses a bad `file` before any work is done. `inputs` gives the files that the command may read,
    /// and is called only if `file` exists.
    pub fn open(
        file: Option<&Path>,
        data: &Path,
        inputs: impl Fn() -> Vec<PathBuf>,
    ) -> anyhow::Result<Self> {
        let checked = |file| check(file, data, &inputs).map_err(|error| cannot_write(file, error));
        let file = file
            .filter(|&file| file != "-" && file != "/dev/stdout")
            .map(checked)
            .transpose()?;
        Ok(Self {
            stdout: BufWriter::new(io::stdout()),
            file: file.map(|path| OutputFile {
                is_device: is_device(&path),
                path,
                draft: None,
                held: Vec::new(),
            }),
            is_secret: false,
        })
    }

    /// Whether a person is reading, rather than a program or a file.
    pub fn is_terminal(&self) -> bool {
        self.file.is_none() && self.stdout.get_ref().is_terminal()
    }

    /// Hands the file's name to a caller that will write it itself. Later output goes to standard
    /// output.
    pub fn take_file(&mut self) -> Option<PathBuf> {
        self.file.take().map(|file| file.path)
    }

    /// Writes the file. Dropped without this, an `Output` leaves it as it was.
    pub fn finish(mut self) -> anyhow::Result<()> {
        match self.file {
            None => self.stdout.flush()?,
            Some(file) if file.draft.is_none() && file.held.is_empty() => {
                tell(format_args!(
                    "Nothing was printed, so {} was not written.",
                    file.path.display()
                ));
            }
            Some(mut file) => file
                .save(self.is_secret)
                .map_err(|error| cannot_write(&file.path, error))?,
        }
        Ok(())
    }
}

impl OutputFile {
    fn save(&mut self, is_secret: bool) -> io::Result<()> {
        if self.is_device {
            return fs::write(&self.path, &self.held);
        }
        self.take_draft(is_secret)?.save_over(&self.path)
    }

    /// Returns a draft with all that has been printed. Unless it is secret, it has the old file's
    /// permissions, as after `>`.
    fn take_draft(&mut self, is_secret: bool) -> io::Result<Draft> {
        let draft = match self.draft.take() {
            Some(draft) => draft,
            None => Draft::beside(&self.path, is_secret)?,
        };
        if !is_secret && let Ok(old) = fs::metadata(&self.path) {
            draft.file().set_permissions(old.permissions())?;
        }
        draft.file().write_all(&self.held)?;
        self.held.clear();
        Ok(draft)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(file) = &mut self.file else {
            return self.stdout.write(bytes);
        };
        if file.held.len() >= MOST_HELD_BYTES && !file.is_device {
            let draft = file.take_draft(self.is_secret);
            let named = |error| io::Error::other(cannot_write(&file.path, error));
            file.draft = Some(draft.map_err(named)?);
        }
        file.held.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

pub fn cannot_write(file: &Path, cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("cannot write {}: {cause}", file.display())
}

/// The path to write to, which is where `file` leads if it is a link.
fn check(file: &Path, data: &Path, inputs: impl Fn() -> Vec<PathBuf>) -> io::Result<PathBuf> {
    let refuse = |why: &str| io::Error::other(format!("{why}; give --output another name"));
    if file.is_dir() || file.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(refuse("it is a folder"));
    }
    if is_device(file) {
        return Ok(file.into());
    }
    let target = resolved(file)?;
    let has_file = |data: PathBuf| DATA_SUFFIXES.iter().any(|end| beside(&data, end) == target);
    if resolved(data).is_ok_and(has_file) {
        return Err(refuse("it belongs to the data file"));
    }
    if target.exists() {
        let is_target = |input| fs::canonicalize(input).is_ok_and(|input| input == target);
        if inputs().into_iter().any(is_target) {
            return Err(refuse("this command may read it"));
        }
        if is_lab(&target) {
            return Err(refuse("it is a lab file that exists already"));
        }
        let mut start = Vec::new();
        let existing = File::options().read(true).write(true).open(&target)?;
        existing.take(32).read_to_end(&mut start)?;
        for (signature, why) in KEPT {
            if start.starts_with(signature.as_bytes()) {
                return Err(refuse(why));
            }
        }
    }
    tempfile::tempfile_in(folder(&target))?;
    Ok(if file.is_symlink() {
        target
    } else {
        file.into()
    })
}

fn is_lab(file: &Path) -> bool {
    file.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Whether it is something like `/dev/null` or a named pipe, which must be written to and not
/// replaced.
fn is_device(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|file| !file.is_file())
}

/// The canonical path of a file that need not exist.
fn resolved(file: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(file)
        .or_else(|error| Ok(fs::canonicalize(folder(file))?.join(file.file_name().ok_or(error)?)))
}
