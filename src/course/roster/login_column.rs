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
    let mut candidates = match choice {
        Some(Choice::Column(column)) => vec![column],
        Some(Choice::Heading(name)) => heading::columns_named(header, name),
        None => likeliest(header, body),
    };
    candidates.retain(|&column| is_used(body, column));
    let Some((&first, others)) = candidates.split_first() else {
        return Err(not_found(header, choice));
    };
    let agrees = |row: &Row, other| row.get(first).eq_ignore_ascii_case(row.get(other));
    let is_copy = |&other: &usize| body.iter().all(|row| agrees(row, other));
    if others.len() > MAX_COPIES || !others.iter().all(is_copy) {
        let columns = listed(candidates.iter().map(|&column| label(header, column)));
        return Err(RosterError::SeveralLoginColumns { columns });
    }
    Ok(first)
}

/// The filled columns that most probably hold the logins. `kinds` lists the candidates from best to
/// worst.
fn likeliest(header: Row, body: &[Row]) -> Vec<usize> {
    let mut fields = heading::fields(header);
    fields.retain(|&(column, _)| is_used(body, column));
    let of = |wanted| heading::columns_of(&fields, wanted);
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
    let best = kinds.into_iter().find(|columns| !columns.is_empty());
    best.unwrap_or_default()
}

/// Finds the column in a file with no header. Returns `None` if the file is a list of addresses,
/// as copied from an email's To line.
pub fn without_header(
    top: Row,
    body: &[Row],
    choice: Option<Choice>,
    is_text: bool,
) -> Result<Option<usize>, RosterError> {
    let one_column = body.iter().filter(|row| row.filled() == 1).count() * 2 > body.len();
    let addresses: Vec<_> = top.cells().filter(|(_, text)| text.contains('@')).collect();
    // In "ada,ada@example.edu" either could be the login; in "Ada,Example,ada@example.edu" only one.
    let has_rival = top.texts().any(|text| {
        text.starts_with(|c: char| c.is_ascii_lowercase())
            && !text.contains('@')
            && cell::is_login(text)
    });
    let column = match (choice, addresses.as_slice()) {
        (Some(Choice::Column(column)), _) if is_used(body, column) => column,
        (None, _) if is_address_list(body, is_text) => return Ok(None),
        (None, _) if one_column => top.first_column(),
        (None, &[(column, _)]) if !has_rival => column,
        (None, [_, _, ..]) => return Err(RosterError::SeveralAddresses(top.number)),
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

/// Whether the rows are one line of addresses, or such a line wrapped after its separators. Other rows
/// of addresses may be a table with a student's own and private ones.
fn is_address_list(body: &[Row], is_text: bool) -> bool {
    let Some((last, wrapped)) = body.split_last() else {
        return false;
    };
    let has_several = |row: &Row| row.filled() > 1;
    let is_one_line = match wrapped {
        [] => has_several(last),
        _ => {
            let runs_on = |row: &Row| row.get(row.width.saturating_sub(1)).is_empty();
            is_text && wrapped.iter().all(runs_on) && wrapped.iter().any(has_several)
        }
    };
    let only_addresses = |row: &Row| row.texts().all(|text| text.contains('@'));
    is_one_line && body.iter().all(only_addresses)
}

/// Whether the first login is so unlike the others that it may be a heading we don't know.
fn stands_out(first: &str, others: Vec<&str>) -> bool {
    let lacks = |mark: fn(char) -> bool| {
        !first.contains(mark)
            && others.len() >= LOGINS_FOR_A_PATTERN
            && others.iter().all(|text| text.contains(mark))
    };
    let is_capital = |text: &&str| text.starts_with(char::is_uppercase);
    let only_capital = is_capital(&first) && others.len() > 1 && !others.iter().any(is_capital);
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
    let row = top.number;
    let columns = listed(top.cells().map(|(column, _)| label(top, column)));
    let wanted = match choice {
        Some(Choice::Heading(name)) => quoted(name),
        Some(Choice::Column(column)) => (column + 1).to_string(),
        None => {
            let mut fields = heading::fields(top).into_iter();
            return match fields.find(|(_, field)| matches!(field, Field::Login | Field::Email)) {
                Some((column, _)) => RosterError::EmptyLoginColumn(label(top, column)),
                None => RosterError::NoLoginColumn { row, columns },
            };
        }
    };
    RosterError::NoSuchColumn {
        wanted,
        row,
        columns,
    }
}
