//! Why a server could not start, or had to stop.

use std::fmt::Display;

type Source = Box<dyn std::error::Error + Send + Sync>;

/// Why a server could not start, or had to stop. It displays as one line for its operator, the cause included.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    source: Option<Source>,
}

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value in [`Config`](crate::Config) is outside its bounds.
    Config,
    /// A lab file is unreadable, or has a mistake.
    Lab,
    /// An address could not be bound.
    Listen,
    /// The TLS certificate or its key is unusable.
    Tls,
    /// The data file could not be opened or read.
    Data,
    /// The last results could not be saved.
    Save,
    /// One of the server's own threads or tasks failed.
    Internal,
}

impl Error {
    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn caused_by(self, source: impl Into<Source>) -> Self {
        Self {
            source: Some(source.into()),
            ..self
        }
    }
}

impl ErrorKind {
    pub(crate) fn because(self, message: impl Display) -> Error {
        Error {
            kind: self,
            message: message.to_string(),
            source: None,
        }
    }

    /// Makes an error whose message is that of its source.
    pub(crate) fn wrap(self, source: impl Into<Source>) -> Error {
        let source = source.into();
        self.because(&source).caused_by(source)
    }
}
