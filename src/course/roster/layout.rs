//! Divides a table into titles, a header and the rows below it.

use super::RosterError;
use super::cell::{self, is_login};
use super::header::{self, FileKind, Header};
use super::login_column::{self, Choice};
use super::table::{Row, Table};

pub struct Layout<'a> {
    pub separator: Option<char>,
    pub titles: Vec<Row<'a>>,
    pub header: Option<Row<'a>>,
    pub body: Vec<Row<'a>>,
    /// The column of logins. It is `None` if the file is a list of addresses, copied from an
    /// email's To line.
    pub login: Option<usize>,
}

impl<'a> Layout<'a> {
    pub fn find(table: &'a Table, login_column: Option<&str>) -> Result<Self, RosterError> {
        let choice = login_column.map(Choice::parse);
        let rows: Vec<Row> = table.rows().collect();
        let (titles, header, body) = match header::find(&rows, FileKind::ClassList(choice)) {
            Some(Header { index, .. }) => (&rows[..index], Some(rows[index]), &rows[index + 1..]),
            None => {
                let (titles, body) = rows.split_at(title_count(&rows));
                (titles, None, body)
            }
        };
        let login = match (header, body.first()) {
            (Some(header), _) => {
                let login = login_column::under(header, body, choice)?;
                if let Some(&row) = titles.iter().find(|&&row| is_student(row, header, login)) {
                    return Err(RosterError::above_header(row, row.get(login), header));
                }
                Some(login)
            }
            (None, Some(&top)) => {
                login_column::without_header(top, body, choice, table.separator.is_some())?
            }
            (None, None) => return Err(RosterError::NoStudents),
        };
        Ok(Self {
            separator: table.separator,
            titles: titles.to_vec(),
            header,
            body: body.to_vec(),
            login,
        })
    }

    /// The column's heading, which is empty if it has none.
    pub fn heading(&self, column: usize) -> &'a str {
        self.header.map_or("", |header| header.get(column))
    }

    /// Names a column for the teacher, as `2 "Username"`, or by its number alone if it has no
    /// heading.
    pub fn label(&self, column: usize) -> String {
        match self.header {
            Some(header) if !header.get(column).is_empty() => login_column::label(header, column),
            _ => (column + 1).to_string(),
        }
    }
}

/// Counts the titles above a list with no header. They are comments, or rows without a login that
/// an empty row separates from the list.
fn title_count(rows: &[Row]) -> usize {
    let is_remark = |row: &&Row| cell::is_remark(row.first());
    let remarks = rows.iter().take_while(is_remark).count();
    let has_login = |row: &Row| row.has_address() || is_login(row.first());
    let searched = rows.iter().take(header::SEARCH_ROWS);
    let prose = searched.take_while(|row| !has_login(row)).count();
    let set_apart = rows.get(prose).is_some_and(|first| {
        prose > 0 && has_login(first) && first.number > rows[prose - 1].number.saturating_add(1)
    });
    if set_apart { prose } else { remarks }
}

/// Whether a row above the header looks like a student and not a title. Sorting a sheet can move
/// its header down.
fn is_student(row: Row, header: Row, login: usize) -> bool {
    let text = row.get(login);
    // "Course,CS101" is a label with its value.
    let filled = row.texts().count();
    let is_label = header.filled() > 1 && filled <= 2 && cell::is_capitalised_word(text);
    let is_caption = row.number == 1 && row.filled() == 1 && !text.starts_with(char::is_lowercase);
    let is_title = is_label || row.first().ends_with(':') || (is_caption && header.number > 2);
    is_login(text) && text != header.get(login) && !is_title && 2 * filled > header.filled()
}
