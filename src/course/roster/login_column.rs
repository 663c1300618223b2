//! Finds the column of logins, or says why that would be a guess.

use super::error::{listed, quoted};
use super::heading::{self, Field};
use super::table::Row;
use super::{RosterError, cell};

/// With fewer logins than this, what they have in common may be chance.
const LOGINS_FOR_A_PATTERN: usize = 3;
/// A login column may be repeated, but comparing hundreds of copies would take seconds.
const MAX_COPIES: usize = 3;

/// The value of `--login-column`.
#[derive(Clone, Copy)]
pub enum Choice<'a> {
    Column(usize),
    Heading(&'a str),
}

impl<'a> Choice<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text.trim().parse::<usize>() {
            Ok(number @ 1..) => Self::Column(number - 1),
            _ => Self::Heading(text.trim()),
        }
    }
}

pub fn under(header: Row, body: &[Row], choice: Option<Choice>) -> Result<usize, RosterError> {
    if body.is_empty() {
        return Err(RosterError::NoStudents);
    }
    let candidates = match choice {
        Some(Choice::Column(column)) => vec![column],
        Some(Choice::Heading(name)) => heading::columns_named(header, name),
        None => likeliest(header, body),
    };
    let candidates: Vec<usize> = candidates
        .into_iter()
        .filter(|&column| is_used(body, column))
        .collect();
    let (&first, others) = candidates
        .split_first()
        .ok_or_else(|| not_found(header, choice))?;
    let agrees = |row: &Row| {
        others
            .iter()
            .all(|&other| row.get(first).eq_ignore_ascii_case(row.get(other)))
    };
    if others.len() > MAX_COPIES || !body.iter().all(agrees) {
        let columns = listed(candidates.iter().map(|&column| label(header, column)));
        return Err(RosterError::SeveralLoginColumns { columns });
    }
    Ok(first)
}

/// The filled columns that most probably hold the logins. `kinds` lists the candidates from best to
/// worst.
fn likeliest(header: Row, body: &[Row]) -> Vec<usize> {
    let fields: Vec<_> = heading::fields(header)
        .filter(|&(column, _)| is_used(body, column))
        .collect();
    let of = |wanted| {
        fields
            .iter()
            .filter(move |&&(_, field)| field == wanted)
            .map(|&(column, _)| column)
    };
    let holds_logins = |&column: &usize| {
        let logins =
            values(body, column).filter(|text| !cell::is_digits(text) && cell::is_login(text));
        2 * logins.count() > values(body, column).count()
    };
    // guessd's own output calls the login "name", beside "full_name".
    let is_ours =
        |&column: &usize| header.get(column) == "name" && of(Field::FullName).next().is_some();
    let kinds: [Vec<usize>; 6] = [
        of(Field::Login).collect(),
        of(Field::User).filter(holds_logins).collect(),
        of(Field::Email).collect(),
        of(Field::User).collect(),
        of(Field::Name).filter(is_ours).collect(),
        of(Field::Name)
            .chain(of(Field::StudentId))
            .chain(of(Field::Id))
            .filter(|_| header.filled() == 1)
            .collect(),
    ];
    kinds
        .into_iter()
        .find(|columns| !columns.is_empty())
        .unwrap_or_default()
}

/// Finds the column in a file with no header. Returns `None` if the file is a single row of
/// addresses.
pub fn without_header(
    top: Row,
    body: &[Row],
    choice: Option<Choice>,
) -> Result<Option<usize>, RosterError> {
    let one_column = body.iter().filter(|row| row.filled() == 1).count() * 2 > body.len();
    let addresses: Vec<usize> = top
        .cells()
        .filter(|(_, text)| text.contains('@'))
        .map(|cell| cell.0)
        .collect();
    // In "ada,ada@example.edu" either could be the login; in "Ada,Example,ada@example.edu" only one.
    let has_rival = top.cells().any(|(_, text)| {
        text.starts_with(|c: char| c.is_ascii_lowercase())
            && !text.contains('@')
            && cell::is_login(text)
    });
    let column = match (choice, addresses.as_slice()) {
        (Some(Choice::Column(column)), _) if is_used(body, column) => column,
        (None, [_, _, ..]) if body.len() == 1 && addresses.len() == top.filled() => {
            return Ok(None);
        }
        (None, _) if one_column => top.first().0,
        (None, &[column]) if !has_rival => column,
        _ => return Err(not_found(top, choice)),
    };
    let settled = choice.is_some() && one_column;
    if !settled && stands_out(top.get(column), values(&body[1..], column).collect()) {
        return Err(RosterError::HeadingOrLogin {
            row: top.number,
            text: quoted(top.get(column)),
        });
    }
    Ok(Some(column))
}

/// Whether the first login is so unlike the others that it may be a heading we don't know.
fn stands_out(first: &str, others: Vec<&str>) -> bool {
    let lacks = |mark: fn(char) -> bool| {
        !first.contains(mark)
            && others.len() >= LOGINS_FOR_A_PATTERN
            && others.iter().all(|text| text.contains(mark))
    };
    let only_capital = first.starts_with(char::is_uppercase)
        && others.len() > 1
        && !others
            .iter()
            .any(|text| text.starts_with(char::is_uppercase));
    let is_word = cell::is_login(first) && !first.contains(['@', '.']);
    is_word && (only_capital || lacks(|c| c == '@') || lacks(|c| c.is_ascii_digit()))
}

fn values<'a>(body: &[Row<'a>], column: usize) -> impl Iterator<Item = &'a str> {
    body.iter()
        .map(move |row| row.get(column))
        .filter(|text| !text.is_empty())
}

fn is_used(body: &[Row], column: usize) -> bool {
    values(body, column).next().is_some()
}

pub fn label(row: Row, column: usize) -> String {
    format!("{} {}", column + 1, quoted(row.get(column)))
}

fn not_found(top: Row, choice: Option<Choice>) -> RosterError {
    let (row, columns) = (
        top.number,
        listed(top.cells().map(|(column, _)| label(top, column))),
    );
    let unfilled =
        heading::fields(top).find(|(_, field)| matches!(field, Field::Login | Field::Email));
    match choice {
        None => match unfilled {
            Some((column, _)) => RosterError::EmptyLoginColumn(label(top, column)),
            _ => RosterError::NoLoginColumn { row, columns },
        },
        Some(Choice::Heading(name)) => RosterError::NoSuchColumn {
            wanted: quoted(name),
            row,
            columns,
        },
        Some(Choice::Column(column)) => RosterError::NoSuchColumn {
            wanted: (column + 1).to_string(),
            row,
            columns,
        },
    }
}
