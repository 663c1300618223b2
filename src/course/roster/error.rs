//! Why a file was refused, and what the teacher can do about it.

use super::table::Row;
use super::{MAX_BYTES, MAX_STUDENTS};

/// A message lists this many items, which shows the pattern of a fault without scrolling.
pub const MAX_LISTED: usize = 20;
/// A quotation is cut here, a little past the longest login.
const MAX_QUOTED_CHARS: usize = 70;
const PAIR_SHEET_FORMS: &str = "name its columns \"login\" and \"group\", or write each group's logins in one row, one to a cell";

/// Text from the file is already [`quoted`] in every variant.
#[derive(Debug, thiserror::Error)]
pub enum RosterError {
    #[error("the file is larger than {} MB: remove columns or split the class", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the file lists more than {MAX_STUDENTS} students: split it and import each part")]
    TooManyStudents,
    #[error("the file holds too much for a class list ({0}): save only the list, as CSV")]
    TooMuch(&'static str),
    #[error("the file lists no students: it is empty, or has nothing below its header")]
    NoStudents,
    #[error(
        "everybody in the file is marked as staff or as dropped: {0}. To enrol them, delete that column"
    )]
    NobodyEnrolled(String),
    #[error("the file is {0}: save the class list as CSV or .xlsx")]
    Unsupported(&'static str),
    #[error("the workbook has a password: save a copy without one")]
    Password,
    #[error(
        "the file is not text, or is UTF-16 without a byte-order mark: save it as CSV UTF-8 or .xlsx, \
         or import it with --encoding utf-16le or utf-16be"
    )]
    NotText,
    #[error(
        "the file is not valid {0} text: save it again as CSV UTF-8, or import it with another --encoding"
    )]
    DamagedText(&'static str),
    #[error("{error}\nThe file was read as {reading}")]
    PerhapsEncoding {
        error: Box<RosterError>,
        reading: String,
    },
    #[error("the workbook is damaged ({0}): save it again, as .xlsx or CSV")]
    DamagedWorkbook(String),
    #[error(
        "several sheets look like class lists ({0}): save each one that you want as CSV and import that"
    )]
    SeveralSheets(String),
    #[error(
        "row {0} opens a quotation mark (\") that takes in the rows below it: close or remove it"
    )]
    OpenQuote(usize),
    #[error(
        "cannot tell which column holds the logins: row {row} has {columns}. \
         Name that column \"username\", or choose it with --login-column NAME or NUMBER"
    )]
    NoLoginColumn { row: usize, columns: String },
    #[error(
        "cannot tell which column holds the logins: row {0} has several addresses. If each address is a student, \
         put each on a line of its own. If each row is one student, pass --login-column NUMBER"
    )]
    SeveralAddresses(usize),
    #[error(
        "column {0} is empty: fill it in, or choose another with --login-column NAME or NUMBER"
    )]
    EmptyLoginColumn(String),
    #[error("--login-column {wanted} matches no column with logins: row {row} has {columns}")]
    NoSuchColumn {
        wanted: String,
        row: usize,
        columns: String,
    },
    #[error(
        "the logins could be in any of {columns}: choose one with --login-column NAME or NUMBER"
    )]
    SeveralLoginColumns { columns: String },
    #[error(
        "{text} in row {row} could be a heading or a login. If it is a heading, pass --login-column {text}; \
         if it is a login, add a first row that names its column \"username\""
    )]
    HeadingOrLogin { row: usize, text: String },
    #[error(
        "{text} in row {row} looks like a student, but the header is below it in row {header}: \
         move the header to the top, or delete row {row} if it is a title"
    )]
    StudentAboveHeader {
        row: usize,
        text: String,
        header: usize,
    },
    #[error(
        "{count} of the rows cannot be imported. Correct or delete them, or pass --login-column \
         if the logins are not in column {column}:\n  {}", problems.join("\n  ")
    )]
    BadRows {
        count: usize,
        column: String,
        problems: Vec<String>,
    },
    #[error(
        "row {row} puts a student in several groups, {first} and {second}, so it is ambiguous who their partners \
         are. Leave one group for each student, choose those whose names start alike with --group-prefix TEXT, or \
         give nobody partners with --no-groups"
    )]
    SeveralGroups {
        row: usize,
        first: String,
        second: String,
    },
    #[error(
        "no group's name starts with {0}: correct --group-prefix, or give nobody partners with --no-groups"
    )]
    NoSuchGroups(String),
    #[error("the file names no partners: {PAIR_SHEET_FORMS}")]
    NoPartners,
    #[error("row {row}: {problem}. If that is not the mistake, {PAIR_SHEET_FORMS}")]
    BadPartners { row: usize, problem: String },
    #[error("{}", .0.join("; "))]
    BadPartnerRows(Vec<String>),
}

impl RosterError {
    pub(super) fn above_header(row: Row, login: &str, header: Row) -> Self {
        Self::StudentAboveHeader {
            row: row.number,
            text: quoted(login),
            header: header.number,
        }
    }
}

/// Quotes text from the file, cut short and escaped so that it is safe to print on a terminal.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Joins the first [`MAX_LISTED`] items with commas, and counts the rest. No items give an empty
/// string.
pub fn listed(mut items: impl Iterator<Item = String>) -> String {
    let shown: Vec<_> = items.by_ref().take(MAX_LISTED).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
