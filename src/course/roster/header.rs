//! Finds the header of a class list or a pair sheet.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::cell::{self, is_login};
use super::heading::{self, Field};
use super::login_column::Choice;
use super::table::{Row, Table};

/// The header must be among this many filled rows, which is far more than any block of titles has.
pub const SEARCH_ROWS: usize = 100;
/// These headings are also people's names, so alone in a row they are taken for logins.
const ALSO_NAMES: [&str; 5] = ["mel", "sid", "klas", "nimi", "naam"];
/// A heading with one of these words is over a member of the row's group.
const ROLES: [&str; 5] = ["partner", "member", "teammate", "driver", "navigator"];
/// These words name a member only when they are numbered, as in "Student 2" and "Login B".
const PEOPLE: [&str; 8] = [
    "student", "person", "player", "login", "username", "user", "netid", "email",
];

#[derive(Clone, Copy)]
pub enum FileKind<'a> {
    /// A class list, with the value of `--login-column`.
    ClassList(Option<Choice<'a>>),
    PairSheet,
}

pub struct Header {
    /// The header's index among the filled rows.
    pub index: usize,
    /// How much it looks like a header. A row with a single known word scores 1.
    pub score: usize,
    /// The columns that each hold a member of the row's group. Empty unless a pair sheet has one group a row.
    pub members: Vec<usize>,
}

pub fn find(rows: &[Row], kind: FileKind) -> Option<Header> {
    let header = best(rows.iter().copied(), kind)?;
    let row = rows[header.index];
    let (above, below) = (&rows[..header.index], &rows[header.index + 1..]);
    // A lone "team" or "user" below a login is a login too.
    let has_login = |other: &Row| is_login(other.get(row.first_column()));
    let among_logins = || row.filled() == 1 && above.iter().any(has_login);
    // A word that comes again in its column is a value, like the role "student".
    let recurs_in = |column| below.iter().any(|r| r.get(column) == row.get(column));
    let recurs = || heading::fields(row).iter().any(|&(i, _)| recurs_in(i));
    let is_data = match header.members.len() {
        0 => header.score == 1 && (among_logins() || recurs()),
        members => is_group(row, members, above, below),
    };
    (!is_data).then_some(header)
}

/// Whether a row such as `student1,student2`, with this many headings for members, is a group of students with
/// those logins. The rows around it decide.
fn is_group(row: Row, members: usize, above: &[Row], below: &[Row]) -> bool {
    let all_logins = |row: Row| {
        row.texts()
            .all(|text| is_login(text) || cell::is_placeholder(text))
    };
    let only_members = members == row.filled();
    // "Pairs" is a title, and so is "Course,CS101" above a header with other columns.
    let is_title = |other: Row| {
        cell::is_capitalised_word(other.first()) && (other.filled() == 1 || !only_members)
    };
    let follows_a_group = above
        .iter()
        .any(|&other| other.texts().any(is_login) && all_logins(other) && !is_title(other));
    let others = || below.iter().flat_map(|other| other.texts());
    let stem = |text| str::trim_end_matches(text, |c: char| c.is_ascii_digit());
    // A student is in only one group, so a login that comes again below was a heading here.
    let starts_a_series = || {
        others().any(|other| stem(other) == stem(row.first()))
            && !others().any(|other| row.texts().any(|text| text == other))
    };
    all_logins(row) && (follows_a_group || only_members && starts_a_series())
}

/// How much the best row looks like the header of a class list, or 0 if no row does.
pub fn best_score(table: &Table, login_column: Option<&str>) -> usize {
    let kind = FileKind::ClassList(login_column.map(Choice::parse));
    best(table.rows(), kind).map_or(0, |header| header.score)
}

/// The first row with the highest score. Headings for a group's members outscore all others.
fn best<'a>(rows: impl Iterator<Item = Row<'a>>, kind: FileKind) -> Option<Header> {
    let candidates = rows.take(SEARCH_ROWS).enumerate().map(|(index, row)| {
        let (score, members) = match kind {
            FileKind::ClassList(choice) => (score(row, choice), Vec::new()),
            FileKind::PairSheet => match member_columns(row) {
                members if members.len() > 1 => (usize::MAX, members),
                _ => (score(row, None), Vec::new()),
            },
        };
        Header {
            index,
            score,
            members,
        }
    });
    candidates
        .filter(|header| header.score > 0)
        .min_by_key(|header| Reverse(header.score))
}

/// Counts the different known headings in a row, and one more if one of them names the logins.
fn score(row: Row, choice: Option<Choice>) -> usize {
    let fields: HashSet<Field> = heading::fields(row).iter().map(|&(_, f)| f).collect();
    let names_logins = fields.contains(&Field::Login) || fields.contains(&Field::Email);
    let (first, is_alone) = (row.first(), row.filled() == 1);
    match choice {
        Some(Choice::Heading(name)) if !heading::columns_named(row, name).is_empty() => {
            fields.len() + 2
        }
        // A known word beside an address is a student called Mel, or a line such as "Email: me@x".
        _ if fields.len() == 1 && row.has_address() => 0,
        _ if is_alone && cell::is_remark(first) && !names_logins => 0,
        _ if is_alone && ALSO_NAMES.contains(&first.to_lowercase().as_str()) => 0,
        _ => fields.len() + usize::from(names_logins),
    }
}

/// The columns of a group's members, under headings such as "Partner 1, Partner 2", "Student A, Student B" or "Username, Partner".
fn member_columns(row: Row) -> Vec<usize> {
    let mut columns = heading::columns_where(row, names_member);
    if columns.len() == 1 {
        let fields = heading::fields(row);
        let of = |wanted| heading::columns_of(&fields, wanted).next();
        let student = [Field::Login, Field::User, Field::Email, Field::Name];
        columns.extend(student.into_iter().find_map(of));
    }
    columns
}

fn names_member(heading: &str) -> bool {
    let key = heading::key(heading).replace('#', "");
    let mut words: Vec<_> = ROLES.iter().chain(&PEOPLE).collect();
    words.sort_by_key(|word| Reverse(word.len()));
    let mut rest = key.clone();
    for word in words {
        rest = rest.replacen(word, "", 1);
    }
    let is_numbered = matches!(rest.as_bytes(), [b'1'..=b'9' | b'a'..=b'f']) && rest != key;
    is_numbered || matches!(rest.as_str(), "" | "s") && ROLES.iter().any(|role| key.contains(role))
}
