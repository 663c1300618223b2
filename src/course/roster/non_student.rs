//! Recognises the rows below the header that are not students. Any other row must have a usable login.

use super::columns::{Columns, is_points_possible};
use super::layout::Layout;
use super::source::System;
use super::table::Row;
use super::{heading, source};

/// Canvas puts the posting policy and the points possible under the header, in the course's language.
const CANVAS_EXTRA_ROWS: usize = 2;
/// The length of the hash that Canvas makes up as its test student's login.
const CANVAS_TEST_LOGIN_LEN: usize = 40;
/// Only this many rows at the end may be totals, such as a sum, an average and a count.
const FOOTER_ROWS: usize = 3;
const TOTALS: &str = "total totals grandtotal sum count average mean summe gesamt moyenne totale";

/// Says why the body's row at `index` is not a student, or returns `None` if it is one.
pub fn reason(layout: &Layout, columns: &Columns, index: usize) -> Option<&'static str> {
    let row = layout.body[index];
    let column = layout.login?;
    let login = row.get(column);
    let from_canvas = columns.system == Some(System::Canvas);
    let is_rule = |text: &str| text.chars().all(|c| "-=_:`*".contains(c));
    let on_roster_is = |word: &str| {
        columns
            .on_roster
            .is_some_and(|column| row.get(column).eq_ignore_ascii_case(word))
    };
    if row.texts().all(is_rule) {
        Some("a ruled line")
    } else if layout.header.is_some_and(|top| repeats(top, row, column)) {
        Some("the header again")
    } else if on_roster_is("no") {
        Some("on_roster is no")
    } else if on_roster_is("withdrawn") {
        Some("on_roster is withdrawn")
    } else if from_canvas && login.is_empty() && is_canvas_setting(columns, row, index) {
        Some("Canvas's assignment settings")
    } else if from_canvas && is_canvas_test_student(columns, row) {
        Some("Canvas's test student")
    } else if columns.system == Some(System::Blackboard) && login.ends_with("_previewuser") {
        Some("Blackboard's preview user")
    } else if index + FOOTER_ROWS >= layout.body.len() && is_total(row, login) {
        Some("a total")
    } else if login.is_empty() && is_note(columns, row) {
        Some("a note, with no login, name or id")
    } else {
        None
    }
}

/// Whether `row` repeats the header. That includes the second row of a two-row header, over which a
/// workbook has merged the login's heading.
fn repeats(header: Row, row: Row, login: usize) -> bool {
    let is_merged = !row.get(login).is_empty() && row.get(login) == header.get(login);
    let is_second_tier = row.number == header.number.saturating_add(1) && is_merged;
    is_second_tier || header.cells().eq(row.cells())
}

fn is_canvas_setting(columns: &Columns, row: Row, index: usize) -> bool {
    let is_empty = |column: usize| row.get(column).is_empty();
    let mut kept = columns.kept();
    let anonymous = kept.all(|column| columns.name.contains(&column) || is_empty(column));
    let nameless = columns.name.iter().all(|&column| is_empty(column));
    let in_place = index < CANVAS_EXTRA_ROWS && (nameless || row.filled() > 1);
    anonymous && (in_place || row.texts().any(is_points_possible))
}

/// Canvas's test student has a set name, a hash for a login and no SIS id. Two of those are enough,
/// since the name may be translated, and a real student may show one.
fn is_canvas_test_student(columns: &Columns, row: Row) -> bool {
    let parts = columns.name.iter().map(|&column| row.get(column));
    let name: String = parts.map(heading::key).collect();
    let login = columns.exported(row, source::SIS_LOGIN_ID);
    let marks = [
        name == "studenttest" || name == "teststudent",
        login.len() == CANVAS_TEST_LOGIN_LEN && login.bytes().all(|byte| byte.is_ascii_hexdigit()),
        columns.exported(row, source::SIS_USER_ID).is_empty(),
    ];
    marks.into_iter().filter(|&mark| mark).count() >= 2
}

/// Whether the row has no details of a student. Without a column of names this is never so, since
/// the text could be a name.
fn is_note(columns: &Columns, row: Row) -> bool {
    !columns.name.is_empty()
        && columns.kept().all(|column| row.get(column).is_empty())
        && !row.has_address()
}

/// Whether the row is a capitalised label such as "Total" with only numbers beside it. A student
/// whose login is `sum` does not match.
fn is_total(row: Row, login: &str) -> bool {
    let mut words = row
        .texts()
        .filter(|text| text.contains(char::is_alphabetic));
    let (Some(label), None) = (words.next(), words.next()) else {
        return false;
    };
    label.starts_with(char::is_uppercase)
        && heading::is_among(&heading::key(label), TOTALS)
        && (login.is_empty() || login == label)
}
