//! Reads a class list as teachers really save it.
//!
//! Bytes become a [`table::Table`] (by `delimited` or `xlsx`), `layout` finds its header and login column,
//! `columns` the other columns, and `students` turns each row into a student, a reported skip or an error.
//! [`plan`] then compares the students with the accounts that exist.

mod cell;
mod columns;
mod delimited;
mod encoding;
mod error;
mod groups;
mod heading;
mod layout;
mod login_column;
mod non_student;
pub mod plan;
pub mod source;
mod students;
mod summary;
mod table;
#[cfg(test)]
mod tests;
mod xlsx;

use std::collections::BTreeMap;

use error::quoted;
pub use error::{RosterError, listed};
use layout::Layout;
use table::Table;

use crate::name::Name;

/// Room for the largest class with a term of grades beside it.
pub const MAX_BYTES: usize = 20 * 1024 * 1024;
/// Each student costs a password hash, so a wrong file must not start days of work.
const MAX_STUDENTS: usize = 100_000;

#[derive(Debug)]
pub struct Roster {
    pub students: Vec<Student>,
    /// A few lines that tell the teacher how the file was read and which rows were skipped.
    pub understood: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Student {
    /// The row in the file, counted from 1 as a spreadsheet shows it.
    pub row: usize,
    pub login: Name,
    pub details: Details,
}

/// `None` means that the file has no such column; an empty cell is an empty string.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    pub full_name: Option<String>,
    pub student_id: Option<String>,
    pub section: Option<String>,
    pub group: Option<String>,
    /// What Canvas and Blackboard need back, as exported, under the headings in [`source`].
    pub source: BTreeMap<String, String>,
}

impl Details {
    /// Takes every column that the newer file has and keeps the rest.
    pub fn update(&mut self, newer: Details) {
        self.full_name = newer.full_name.or(self.full_name.take());
        self.student_id = newer.student_id.or(self.student_id.take());
        self.section = newer.section.or(self.section.take());
        self.group = newer.group.or(self.group.take());
        self.source.extend(newer.source);
    }
}

/// `login_column` is a heading or a column number from 1.
pub fn read(bytes: &[u8], login_column: Option<&str>) -> Result<Roster, RosterError> {
    if bytes.len() > MAX_BYTES {
        return Err(RosterError::TooLarge);
    }
    let (table, form) = if bytes.starts_with(xlsx::SIGNATURE) {
        class_list_among(xlsx::sheets(bytes)?, login_column)?
    } else {
        let (text, encoding) = encoding::decode(bytes)?;
        let table = delimited::split(&text, login_column)?;
        let form = format!("text, {encoding}, {}", delimited::describe(&table));
        (table, form)
    };
    let layout = Layout::find(&table, login_column)?;
    let columns = columns::Columns::find(&layout);
    let (students, skipped) = students::collect(&layout, &columns)?;
    let understood = summary::write(&form, &layout, &columns, &students, &skipped);
    Ok(Roster { students, understood })
}

/// The one sheet that looks most like a class list, and a line that says so.
fn class_list_among(
    mut sheets: Vec<(String, Table)>,
    login_column: Option<&str>,
) -> Result<(Table, String), RosterError> {
    let likeness = |(_, table): &(String, Table)| match Layout::find(table, login_column) {
        Ok(Layout { header: Some(_), .. }) => 3,
        Err(RosterError::SeveralLoginColumns { .. } | RosterError::StudentAboveHeader { .. }) => 3,
        Ok(_) => 2,
        Err(_) if layout::header_score(table, login_column) > 0 => 1,
        Err(_) => 0,
    };
    let scores: Vec<u8> = sheets.iter().map(likeness).collect();
    let best = *scores.iter().max().ok_or(RosterError::NoStudents)?;
    let rivals: Vec<usize> = (0..sheets.len()).filter(|&index| scores[index] == best).collect();
    if best >= 2 && rivals.len() > 1 {
        return Err(RosterError::SeveralSheets(listed(rivals.iter().map(|&index| quoted(&sheets[index].0)))));
    }
    let (name, table) = sheets.remove(rivals[0]);
    let mut form = format!("Excel workbook, sheet {}", quoted(&name));
    if !sheets.is_empty() {
        form += &format!(" (not read: {})", listed(sheets.iter().map(|(name, _)| quoted(name))));
    }
    Ok((table, form))
}
