//! Writes a lab's results as CSV, for a teacher or for the system that the roster came from.

mod assemble;
mod plain;
#[cfg(test)]
mod tests;
mod upload;

use std::collections::HashSet;
use std::io::{self, Write};

pub use self::assemble::{Assembled, assemble};
use crate::course::roster::Details;
use crate::spreadsheet::Sheet;

/// Totals are rounded to millionths, so that 0.1 + 0.2 prints as 0.3.
const POINT_FRACTIONS: f64 = 1e6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Plain,
    Canvas,
    Blackboard,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub task: String,
    pub points: f64,
    /// Adds to a student's points but not to the points possible.
    pub extra_credit: bool,
}

#[derive(Clone, Debug)]
pub struct Pass {
    /// The time, already formatted.
    pub at: String,
    /// The login that earned it, which may be a partner's.
    pub by: String,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    /// `None` for somebody who is not on the roster.
    pub details: Option<Details>,
    /// One for each column.
    pub passes: Vec<Option<Pass>>,
}

#[derive(Debug, thiserror::Error)]
pub enum GradebookError {
    #[error("cannot write the gradebook: {0}")]
    Io(#[from] io::Error),
    #[error("{name} has results for {found} tasks, but the lab has {expected}")]
    TaskCount { name: String, found: usize, expected: usize },
}

/// Returns warnings for the teacher, such as who was left out.
pub fn write(
    out: impl Write,
    format: Format,
    lab_name: &str,
    columns: &[Column],
    entries: &[Entry],
) -> Result<Vec<String>, GradebookError> {
    if let Some(entry) = entries.iter().find(|entry| entry.passes.len() != columns.len()) {
        let (found, expected) = (entry.passes.len(), columns.len());
        return Err(GradebookError::TaskCount { name: entry.name.clone(), found, expected });
    }
    let mut sheet = Sheet::for_excel(out)?;
    let warnings = match format {
        Format::Plain => plain::write(&mut sheet, columns, entries)?,
        Format::Canvas => upload::CANVAS.write(&mut sheet, lab_name, columns, entries)?,
        Format::Blackboard => upload::BLACKBOARD.write(&mut sheet, lab_name, columns, entries)?,
    };
    sheet.finish()?;
    Ok(warnings)
}

impl Entry {
    fn points(&self, columns: &[Column]) -> String {
        total(columns.iter().zip(&self.passes).filter(|(_, pass)| pass.is_some()).map(|(column, _)| column))
    }
}

fn total<'a>(columns: impl Iterator<Item = &'a Column>) -> String {
    // `sum` would print "-0" for a student without a pass.
    let points = columns.fold(0.0, |points, column| points + column.points);
    ((points * POINT_FRACTIONS).round() / POINT_FRACTIONS).to_string()
}

/// A warning for each heading that comes twice, since programs that read the file pick either.
fn repeated_headings(header: &[&str]) -> Vec<String> {
    let mut seen = HashSet::new();
    let repeated = header.iter().filter(|heading| !seen.insert(heading.to_lowercase()));
    repeated.map(|heading| format!("two columns are named {heading:?}: rename one before use")).collect()
}
