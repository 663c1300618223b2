//! What every subcommand needs.

pub mod credentials;
pub mod output;
pub mod signal;
pub mod spreadsheet;

use std::io::{self, Write};

/// Writes a line to standard error. Unlike `eprintln!`, it survives a closed pipe.
pub fn tell(text: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{text}");
}
