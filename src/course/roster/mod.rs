//! Reads a class list as teachers really save it.
//!
//! `workbook`, or `text` and `delimited`, turn the bytes into a [`table::Table`]. `layout` divides
//! that into titles, a header and a body, `columns` says what each column holds, and `students`
//! turns each row into a student, a reported skip or an error. [`plan`] then compares the students
//! with the accounts that exist.

mod cell;
mod columns;
mod delimited;
mod details;
mod enrolment;
mod error;
mod group_lists;
mod header;
mod heading;
mod layout;
mod login_column;
mod non_student;
mod partners;
pub mod plan;
mod sections;
pub mod source;
mod students;
mod summary;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod workbook;

use encoding_rs::{Encoding, UTF_8};

pub use details::Details;
use error::quoted;
pub use error::{RosterError, listed};
pub use group_lists::Groups;
use layout::Layout;
pub use partners::{Pairing, Skipped, read_pairing};
pub use plan::LARGEST_TEAM;
pub use sections::{Sections, section_key};
use table::Table;

use crate::protocol::name::Name;

/// The largest file that is read. It has room for the largest class with a term of grades beside
/// it.
pub const MAX_BYTES: usize = 20 * 1024 * 1024;
/// Each student costs a password hash, so a wrong file must not start days of work.
const MAX_STUDENTS: usize = 100_000;

#[derive(Debug)]
pub struct Roster {
    pub students: Vec<Student>,
    /// A few lines that tell the teacher how the file was read and which rows were skipped.
    pub understood: String,
    /// The headings of Blackboard's grade columns, which an upload must repeat exactly.
    pub grade_headings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Student {
    /// The row in the file, counted from 1 as a spreadsheet shows it.
    pub row: usize,
    pub login: Name,
    pub details: Details,
}

/// The teacher's flags, which settle what the file leaves ambiguous.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The heading of the column of logins, or its number counted from 1.
    pub login_column: Option<&'a str>,
    pub groups: Groups<'a>,
    /// The encoding of a text file. It is guessed if this is `None`.
    pub encoding: Option<&'static Encoding>,
}

/// A workbook's sheet, or the whole of a text file.
struct Sheet {
    /// The sheet's name, which is empty for a text file.
    name: String,
    /// Describes the file's format to the teacher.
    form: String,
    table: Table,
}

pub fn read(bytes: &[u8], login_column: Option<&str>) -> Result<Roster, RosterError> {
    let options = Options {
        login_column,
        ..Options::default()
    };
    read_with(bytes, options)
}

pub fn read_with(bytes: &[u8], options: Options) -> Result<Roster, RosterError> {
    with_sheets(bytes, options, |mut sheets| {
        let mut chosen = sheets.remove(likeliest(&sheets, options.login_column)?);
        if !sheets.is_empty() {
            chosen.form += &format!(" (not read: {})", names(&sheets));
        }
        class_list(&chosen.table, &chosen.form, options)
    })
}

fn with_sheets<T>(
    bytes: &[u8],
    options: Options,
    read: impl FnOnce(Vec<Sheet>) -> Result<T, RosterError>,
) -> Result<T, RosterError> {
    if bytes.len() > MAX_BYTES {
        return Err(RosterError::TooLarge);
    }
    if let Some(sheets) = workbook::read(bytes) {
        let sheet = |(name, table): (String, _)| Sheet {
            form: format!("workbook, sheet {}", quoted(&name)),
            name,
            table,
        };
        return read(sheets?.into_iter().map(sheet).collect());
    }
    let (text, encoding) = text::decode(bytes, options.encoding)?;
    let mut reading = encoding.name().to_owned();
    // `output_encoding` is UTF-8 for UTF-16 too, which is known by its byte-order mark.
    let is_guess = options.encoding.is_none() && encoding.output_encoding() != UTF_8;
    if is_guess {
        reading +=
            " (a guess: if names are garbled, save it as CSV UTF-8 or import it with --encoding)";
    }
    let table = delimited::split(&text, options.login_column)?;
    let form = format!("text, {reading}, {}", delimited::describe(&table));
    let name = String::new();
    read(vec![Sheet { name, form, table }]).map_err(|error| match is_guess {
        true => RosterError::PerhapsEncoding {
            error: error.into(),
            reading,
        },
        false => error,
    })
}

fn class_list(table: &Table, form: &str, options: Options) -> Result<Roster, RosterError> {
    let layout = Layout::find(table, options.login_column)?;
    let columns = columns::Columns::find(&layout);
    let (mut students, skipped) = students::collect(&layout, &columns)?;
    let group_heading = columns.group.map_or("", |column| layout.heading(column));
    group_lists::settle(&mut students, group_heading, options.groups)?;
    let understood = summary::write(form, &layout, &columns, &students, skipped);
    let tidy_heading = |&column: &usize| cell::tidy(layout.heading(column));
    Ok(Roster {
        students,
        understood,
        grade_headings: columns.grades.iter().map(tidy_heading).collect(),
    })
}

/// The index of the one sheet that looks most like a class list.
fn likeliest(sheets: &[Sheet], login_column: Option<&str>) -> Result<usize, RosterError> {
    let likeness = |Sheet { table, .. }: &Sheet| match Layout::find(table, login_column) {
        Ok(layout) if layout.header.is_some() => 3,
        Err(RosterError::SeveralLoginColumns { .. } | RosterError::StudentAboveHeader { .. }) => 3,
        Ok(_) => 2,
        Err(_) if header::best_score(table, login_column) > 0 => 1,
        Err(_) => 0,
    };
    let scores: Vec<u8> = sheets.iter().map(likeness).collect();
    let best = *scores.iter().max().ok_or(RosterError::NoStudents)?;
    let rivals: Vec<usize> = (0..sheets.len()).filter(|&i| scores[i] == best).collect();
    if best >= 2 && rivals.len() > 1 {
        let rivals = rivals.iter().map(|&i| &sheets[i]);
        return Err(RosterError::SeveralSheets(names(rivals)));
    }
    Ok(rivals[0])
}

fn names<'a>(sheets: impl IntoIterator<Item = &'a Sheet>) -> String {
    listed(sheets.into_iter().map(|sheet| quoted(&sheet.name)))
}
