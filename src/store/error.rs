//! The reasons why a data file cannot be used, each with advice for the operator.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use super::format;

#[derive(Debug, thiserror::Error)]
#[error("cannot use the data file {}: {cause}", path.display())]
pub struct OpenError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("it does not exist; name the server's file with --data")]
    Missing,
    #[error("it is not a guessd data file; name another with --data")]
    NotGuessd,
    #[error(
        "it is damaged ({0}); put a backup in its place with `guessd restore`, or name another with --data"
    )]
    Corrupt(String),
    #[error("a newer guessd wrote it (format {0}, and this one reads up to {max}); upgrade guessd", max = format::CURRENT)]
    Newer(usize),
    #[error("another guessd server is using it; stop that one, or name another file with --data")]
    InUse,
    #[error("process {0} has it open, and may be another guessd server; stop that first")]
    OpenElsewhere(i32),
    #[error("an older guessd server is using it; restart the server with this version first")]
    OlderServer,
    #[error("it was replaced under a running server; stop the server first")]
    ReplacedInUse,
    #[error("another program has kept it locked; try again when that has finished")]
    Busy,
    #[error("cannot write the copy {}: {}", .0.display(), .1)]
    Copy(PathBuf, String),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Sqlite(rusqlite::Error),
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{
            FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType,
        };
        match (error.sqlite_error_code(), &error) {
            (Some(ErrorCode::NotADatabase), _) => Self::NotGuessd,
            (Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked), _) => Self::Busy,
            (Some(ErrorCode::DatabaseCorrupt), _)
            | (
                _,
                FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..),
            ) => Self::Corrupt(error.to_string()),
            _ => Self::Sqlite(error),
        }
    }
}

impl Cause {
    pub fn of(self, path: &Path) -> OpenError {
        OpenError {
            path: path.into(),
            cause: self,
        }
    }
}

impl OpenError {
    /// The error for a file that opened, but whose rows could not be read.
    pub fn unreadable(path: &Path, error: rusqlite::Error) -> Self {
        Cause::from(error).of(path)
    }
}

#[cfg(test)]
mod tests {
    use rusqlite::ffi;

    use super::*;

    #[test]
    fn only_damage_is_called_damage() {
        let message = |code| {
            let error = rusqlite::Error::SqliteFailure(ffi::Error::new(code), None);
            OpenError::unreadable(Path::new("x"), error).to_string()
        };
        assert!(message(ffi::SQLITE_CORRUPT).contains("damaged"));
        assert!(message(ffi::SQLITE_BUSY).contains("kept it locked"));
        assert!(!message(ffi::SQLITE_IOERR).contains("damaged"));
    }
}
