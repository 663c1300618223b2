//! Reads `--lab`, a file or a folder of them, with the pair sheets that they name.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use jiff::tz::TimeZone;

use super::file::{LabError, partners_in};
use crate::course::lab::{Lab, Partners};
use crate::course::roster;

const MAX_LAB_BYTES: usize = 1 << 20;
const MAX_ID_BYTES: usize = 64;

pub struct LabFiles {
    path: PathBuf,
    is_folder: bool,
    /// The last good version of each file.
    labs: Vec<(PathBuf, Arc<Lab>)>,
    mistakes: Vec<String>,
    /// Each file's stamp from just before it was last read.
    stamps: Stamps,
}

/// Two sets of stamps differ if a file has been edited, replaced, added or removed.
pub type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

#[derive(Clone, PartialEq)]
pub struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// Catches a copy that keeps its times, and a change of permissions.
    #[cfg(unix)]
    changed: (u64, i64, i64),
}

impl LabFiles {
    /// Fails with every mistake, one a line.
    pub fn open(path: &Path) -> Result<Self, String> {
        let files = Self::read(path);
        if files.mistakes.is_empty() {
            Ok(files)
        } else {
            Err(files.mistakes.join("\n"))
        }
    }

    /// Leaves out the files that have [mistakes](Self::mistakes).
    pub fn read(path: &Path) -> Self {
        let (labs, mistakes, stamps) = Default::default();
        let mut files = Self {
            path: path.into(),
            is_folder: path.is_dir(),
            labs,
            mistakes,
            stamps,
        };
        files.read_again();
        files
    }

    /// Reads only a file's tasks, as a lab that is always open and has no partners. So it needs no
    /// pair sheet and no time zone.
    pub fn read_tasks(path: &Path) -> Result<Lab, String> {
        parse(path, Lab::parse_tasks)
    }

    /// The labs, in the order of their files' names, with `lab2` before `lab10`.
    pub fn labs(&self) -> Vec<Arc<Lab>> {
        self.labs.iter().map(|(_, lab)| Arc::clone(lab)).collect()
    }

    pub fn is_folder(&self) -> bool {
        self.is_folder
    }

    /// The mistakes in the files. Each names its file, and its line if it has one.
    pub fn mistakes(&self) -> &[String] {
        &self.mistakes
    }

    /// The pair sheets that the lab files at `path` name, even those with mistakes.
    pub fn pair_sheets(path: &Path) -> Vec<PathBuf> {
        let sheet = |lab: PathBuf| {
            let name = partners_in(&read_at_most(&lab, MAX_LAB_BYTES).ok()?)?;
            Some(lab.with_file_name("").join(name))
        };
        let labs = lab_paths(path, path.is_dir()).unwrap_or_default();
        labs.into_iter().filter_map(sheet).collect()
    }

    /// The files' stamps, if they are not those that were read.
    pub fn changes(&self) -> Option<Stamps> {
        let paths = self
            .stamps
            .keys()
            .cloned()
            .chain(lab_paths(&self.path, self.is_folder).unwrap_or_default());
        Some(paths.map(|path| (path.clone(), stamp(&path))).collect())
            .filter(|stamps| *stamps != self.stamps)
    }

    /// Reads every file again. An unchanged lab stays the same `Arc`, and one with a mistake keeps
    /// its last good version.
    pub fn read_again(&mut self) {
        self.mistakes.clear();
        self.stamps = [(self.path.clone(), stamp(&self.path))].into();
        let paths = match lab_paths(&self.path, self.is_folder) {
            Ok(paths) => paths,
            Err(error) => {
                return self.mistakes.push(format!(
                    "cannot read the folder {}: {error}",
                    self.path.display()
                ));
            }
        };
        let earlier: BTreeMap<_, _> = std::mem::take(&mut self.labs).into_iter().collect();
        let mut read: Vec<_> = paths
            .into_iter()
            .map(|path| (self.read_lab(&path), path))
            .collect();
        // If two files have the same `name`, the one that had it before keeps it.
        read.sort_by_key(|(lab, path)| {
            earlier
                .get(path)
                .is_none_or(|earlier| lab.as_ref().is_ok_and(|lab| lab.name != earlier.name))
        });
        for (lab, path) in read {
            let earlier = earlier.get(&path).cloned();
            let lab = match lab.and_then(|lab| self.check_unique(&lab, &path).map(|()| lab)) {
                Ok(lab) => earlier
                    .filter(|earlier| **earlier == lab)
                    .or_else(|| Some(lab.into())),
                Err(mistake) => {
                    self.mistakes.push(mistake);
                    earlier.filter(|earlier| self.check_unique(earlier, &path).is_ok())
                }
            };
            self.labs.extend(lab.map(|lab| (path, lab)));
        }
        self.labs
            .sort_by_cached_key(|(_, lab)| natural_order(&lab.id));
    }

    fn read_lab(&mut self, path: &Path) -> Result<Lab, String> {
        self.stamps.insert(path.into(), stamp(path));
        let mut lab = parse(path, |bytes| Lab::parse(bytes, &local_zone()))?;
        if let Partners::Sheet(sheet) = &mut lab.policy.partners {
            let file = path.with_file_name("").join(&sheet.file);
            self.stamps.insert(file.clone(), stamp(&file));
            let pairing = match fs::metadata(&file) {
                // Opening a pipe could block for ever.
                Ok(metadata) if !metadata.is_file() => Err("it is not a file".to_owned()),
                _ => read_at_most(&file, roster::MAX_BYTES + 1)
                    .map_err(|error| error.to_string())
                    .and_then(|bytes| {
                        roster::read_pairing(&bytes).map_err(|error| error.to_string())
                    }),
            };
            let advice = match cfg!(unix) && sheet.file.contains('\\') {
                true => "; write / between folders, which works on every system",
                false => "",
            };
            let (path, line, file) = (path.display(), sheet.line, file.display());
            sheet.fill(pairing.map_err(|cause| {
                format!("{path}, line {line}: cannot read the pair sheet {file}: {cause}{advice}")
            })?);
        }
        Ok(lab)
    }

    fn check_unique(&self, lab: &Lab, path: &Path) -> Result<(), String> {
        for (other_path, other) in &self.labs {
            let (path, other_path) = (path.display(), other_path.display());
            if other.name == lab.name {
                let name = &lab.name;
                return Err(format!(
                    "{path} and {other_path} both have name = {name:?}, and so would share passes"
                ));
            } else if other.has_id(&lab.id) {
                return Err(format!(
                    "{path} and {other_path} both have the id {}; rename one file",
                    lab.id
                ));
            }
        }
        Ok(())
    }
}

/// The lab files. It skips the hidden files and lock files that editors leave beside them.
fn lab_paths(path: &Path, is_folder: bool) -> io::Result<Vec<PathBuf>> {
    if !is_folder {
        return Ok(vec![path.into()]);
    }
    let mut paths = Vec::new();
    for entry in fs::read_dir(path)? {
        let path = entry?.path();
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let is_special = fs::metadata(&path).is_ok_and(|metadata| !metadata.is_file());
        if name.ends_with(".toml") && !name.starts_with(['.', '~']) && !is_special {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

fn parse(path: &Path, read: impl FnOnce(&[u8]) -> Result<Lab, LabError>) -> Result<Lab, String> {
    let shown = path.display();
    let bytes = read_at_most(path, MAX_LAB_BYTES + 1)
        .map_err(|error| format!("cannot read the lab file {shown}: {error}"))?;
    if bytes.len() > MAX_LAB_BYTES {
        return Err(format!("{shown} is too large to be a lab file"));
    }
    Ok(Lab {
        id: id(path),
        ..read(&bytes).map_err(|error| format!("{shown}, {error}"))?
    })
}

fn read_at_most(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(most as u64)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The file's name without `.toml`, and with `-` for each character that cannot stand in a reply.
fn id(path: &Path) -> String {
    let has_suffix = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let name = if has_suffix {
        path.file_stem()
    } else {
        path.file_name()
    }
    .unwrap_or_default()
    .to_string_lossy();
    let safe = |c: char| {
        if c.is_ascii_alphanumeric() || "._-".contains(c) {
            c
        } else {
            '-'
        }
    };
    name.chars().map(safe).take(MAX_ID_BYTES).collect()
}

fn natural_order(id: &str) -> Vec<String> {
    let runs = id
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .map(String::from_utf8_lossy);
    let is_number = |run: &str| run.starts_with(|c: char| c.is_ascii_digit());
    runs.map(|run| {
        if is_number(&run) {
            format!("{run:0>MAX_ID_BYTES$}")
        } else {
            run.to_lowercase()
        }
    })
    .collect()
}

/// The machine's time zone. It is unknown if `TZ` is mistyped, and UTC if the machine has no
/// setting.
fn local_zone() -> TimeZone {
    TimeZone::try_system().unwrap_or(match std::env::var_os("TZ") {
        Some(name) if !name.is_empty() => TimeZone::unknown(),
        _ => TimeZone::UTC,
    })
}

/// A pipe gets no stamp, so it is read only once.
fn stamp(path: &Path) -> Option<Stamp> {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;
    let metadata = fs::metadata(path)
        .ok()
        .filter(|metadata| metadata.is_file() || metadata.is_dir())?;
    Some(Stamp {
        length: metadata.len(),
        modified: metadata.modified().ok(),
        #[cfg(unix)]
        changed: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
    })
}
