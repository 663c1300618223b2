//! Divides a table into titles, a header and the rows below it.

use std::collections::HashSet;

use super::error::quoted;
use super::heading::{self, Field};
use super::login_column::{self, Choice};
use super::table::{Row, Table};
use super::{RosterError, cell};

/// Far more filled rows than any title block has.
pub const HEADER_SEARCH_ROWS: usize = 100;
/// Headings that are also people's names. Alone in a row they are taken for logins.
const ALSO_NAMES: [&str; 5] = ["mel", "sid", "klas", "nimi", "naam"];

pub struct Layout<'a> {
    pub separator: Option<char>,
    pub titles: Vec<Row<'a>>,
    pub header: Option<Row<'a>>,
    pub body: Vec<Row<'a>>,
    /// `None` for one row of addresses, as copied from a mail's To line.
    pub login: Option<usize>,
}

/// How much the best row looks like a header; 0 if none does.
pub fn header_score(table: &Table, login_column: Option<&str>) -> usize {
    best_header(table, login_column.map(Choice::parse)).map_or(0, |(_, score)| score)
}

/// The index and score of the first row with the most known headings.
fn best_header(table: &Table, choice: Option<Choice>) -> Option<(usize, usize)> {
    let score = |row: Row| {
        let fields: HashSet<Field> = heading::fields(row).map(|(_, field)| field).collect();
        let names_logins = fields.contains(&Field::Login) || fields.contains(&Field::Email);
        match choice {
            Some(Choice::Heading(name)) if !heading::columns_named(row, name).is_empty() => {
                fields.len() + 2
            }
            // A known word beside an address is a student called Mel, or a line such as "Email: me@x".
            _ if fields.len() == 1 && row.cells().any(|(_, text)| text.contains('@')) => 0,
            _ if row.filled() == 1 && is_remark(&row) && !names_logins => 0,
            _ if row.filled() == 1
                && ALSO_NAMES.contains(&row.first().1.to_lowercase().as_str()) =>
            {
                0
            }
            _ => fields.len() + usize::from(names_logins),
        }
    };
    let scores: Vec<usize> = table.rows().take(HEADER_SEARCH_ROWS).map(score).collect();
    scores
        .into_iter()
        .enumerate()
        .rev()
        .max_by_key(|&(_, score)| score)
        .filter(|&(_, score)| score > 0)
}

impl<'a> Layout<'a> {
    pub fn find(table: &'a Table, login_column: Option<&str>) -> Result<Self, RosterError> {
        let choice = login_column.map(Choice::parse);
        let rows: Vec<Row> = table.rows().collect();
        // A lone "team" or "user" among logins is data.
        let among_logins = |index: usize| {
            rows[index].filled() == 1
                && rows[..index]
                    .iter()
                    .any(|row| is_login(row.get(rows[index].first().0)))
        };
        // So is a word that comes again below, like the role "student".
        let recurs = |index: usize| {
            heading::fields(rows[index]).any(|(column, _)| {
                rows[index + 1..]
                    .iter()
                    .any(|row| row.get(column) == rows[index].get(column))
            })
        };
        let header = best_header(table, choice)
            .filter(|&(index, score)| score > 1 || !(among_logins(index) || recurs(index)));
        let (titles, header, body) = match header {
            Some((index, _)) => (&rows[..index], Some(rows[index]), &rows[index + 1..]),
            None => {
                let (titles, body) = rows.split_at(title_count(&rows));
                (titles, None, body)
            }
        };
        let top = header
            .or(body.first().copied())
            .ok_or(RosterError::NoStudents)?;
        let login = match header {
            Some(header) => Some(login_column::under(header, body, choice)?),
            None => login_column::without_header(top, body, choice)?,
        };
        if let (Some(header), Some(login)) = (header, login)
            && let Some(row) = titles
                .iter()
                .find(|&&row| resembles_student(row, header, login))
        {
            let text = quoted(row.get(login));
            return Err(RosterError::StudentAboveHeader {
                row: row.number,
                text,
                header: header.number,
            });
        }
        Ok(Self {
            separator: table.separator,
            titles: titles.to_vec(),
            header,
            body: body.to_vec(),
            login,
        })
    }

    /// As in `2 "Username"`, or just the number where there is no heading.
    pub fn label(&self, column: usize) -> String {
        match self.header {
            Some(header) if !header.get(column).is_empty() => login_column::label(header, column),
            _ => (column + 1).to_string(),
        }
    }
}

fn is_login(text: &str) -> bool {
    cell::login(text).is_ok()
}

fn is_remark(row: &Row) -> bool {
    row.first().1.starts_with("# ") || row.first().1.starts_with("```")
}

/// In a list without a header: comments, and lines without a login that an empty row sets apart.
fn title_count(rows: &[Row]) -> usize {
    let remarks = rows.iter().take_while(|row| is_remark(row)).count();
    let has_login =
        |row: &Row| row.cells().any(|(_, text)| text.contains('@')) || is_login(row.first().1);
    let prose = rows
        .iter()
        .take(HEADER_SEARCH_ROWS)
        .take_while(|row| !has_login(row))
        .count();
    let set_apart = rows.get(prose).is_some_and(|first| {
        prose > 0 && has_login(first) && first.number > rows[prose - 1].number.saturating_add(1)
    });
    if set_apart { prose } else { remarks }
}

/// Sorting a sheet can move its header below some students, who must not pass for titles.
fn resembles_student(row: Row, header: Row, login: usize) -> bool {
    let text = row.get(login);
    // "Course,CS101" is a label with its value.
    let filled = row.texts().count();
    let is_label = header.filled() > 1 && filled <= 2 && cell::is_capitalised_word(text);
    let is_caption = row.number == 1 && row.filled() == 1 && !text.starts_with(char::is_lowercase);
    let is_title = is_label || row.first().1.ends_with(':') || (is_caption && header.number > 2);
    is_login(text) && text != header.get(login) && !is_title && 2 * filled > header.filled()
}
