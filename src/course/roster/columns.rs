//! Which columns hold a student's details, and how to read them from a row.

use super::enrolment::Enrolment;
use super::heading::{self, Field};
use super::layout::Layout;
use super::source::{GradeHeading, System};
use super::table::Row;
use super::{Details, cell, source};

#[derive(Default)]
pub struct Columns {
    /// The column of full names, or the columns of first and last names.
    pub name: Vec<usize>,
    pub student_id: Option<usize>,
    pub email: Option<usize>,
    pub section: Option<usize>,
    pub group: Option<usize>,
    /// The `on_roster` column of guessd's own gradebook and list of players.
    pub on_roster: Option<usize>,
    pub enrolment: Enrolment,
    pub source: Vec<(&'static str, usize)>,
    pub system: Option<System>,
    /// Blackboard's grade columns.
    pub grades: Vec<usize>,
    /// Whether logins and ids start with `#`, which is how Brightspace protects leading zeros.
    has_hash_marks: bool,
}

impl Columns {
    pub fn find(layout: &Layout) -> Self {
        use Field::*;

        let Some(header) = layout.header else {
            return Self::default();
        };
        let fields = heading::header_fields(header);
        let all = |wanted| heading::columns_of(&fields, wanted);
        let of = |wanted| all(wanted).next();
        let name_part = |wanted| all(wanted).find(|&column| Some(column) != layout.login);
        let name = match [FullName, FirstName, LastName, Name].map(name_part) {
            [Some(full), ..] => vec![full],
            [_, Some(first), Some(last), _]
            | [_, Some(first), _, Some(last)]
            | [_, _, Some(last), Some(first)] => {
                vec![first, last]
            }
            [_, first, last, name] => name.or(last).or(first).into_iter().collect(),
        };

        let named = |name| heading::columns_named(header, name).first().copied();
        let has = |name| named(name).is_some();
        let mut top_rows = layout.body.iter().take(2);
        let has_points_row = top_rows.any(|row| is_points_possible(row.first()));
        let from_canvas = has(source::SIS_LOGIN_ID) || has(source::SIS_USER_ID) || has_points_row;
        let blackboard = [LastName, FirstName, Login, StudentId].map(of);
        let (system, source) = if from_canvas {
            let found = source::CANVAS_COLUMNS.map(named);
            (Some(System::Canvas), present(source::CANVAS_COLUMNS, found))
        } else if has(source::ORG_DEFINED_ID) || has(source::END_OF_LINE) {
            let found = [named(source::ORG_DEFINED_ID), of(Login)];
            let kept = present(source::BRIGHTSPACE_COLUMNS, found);
            (Some(System::Brightspace), kept)
        } else if let [Some(_), Some(_), Some(_), _] = blackboard {
            let kept = present(source::BLACKBOARD_COLUMNS, blackboard);
            (Some(System::Blackboard), kept)
        } else {
            (None, Vec::new())
        };

        // Beside a "Section", a "Class" or a "Cohort" is the student's year.
        let is_year = |&column: &usize| !heading::key(header.get(column)).contains("sec");
        let grades = header
            .cells()
            .filter(|(_, text)| GradeHeading::parse(text).is_some());
        let is_marked = |login| layout.body.iter().all(|r| r.get(login).starts_with('#'));
        Self {
            name,
            student_id: of(StudentId).or(of(Id).filter(|_| !from_canvas)),
            email: of(Email),
            section: all(Section).min_by_key(is_year),
            group: all(Group).find(|&column| !holds_marks(layout, column)),
            on_roster: named("on_roster"),
            enrolment: Enrolment::find(layout, header),
            source,
            system,
            grades: grades.map(|(column, _)| column).collect(),
            has_hash_marks: system == Some(System::Brightspace)
                || layout.login.is_some_and(is_marked),
        }
    }

    /// Every column that [`Self::details`] reads.
    pub fn kept(&self) -> impl Iterator<Item = usize> {
        let single = [self.student_id, self.email, self.section, self.group];
        let source = self.source.iter().map(|&(_, column)| column);
        let name = self.name.iter().copied();
        name.chain(single.into_iter().flatten()).chain(source)
    }

    /// The row's cell under one of the exporting system's headings, or an empty string if there is
    /// no such column.
    pub fn exported<'a>(&self, row: Row<'a>, heading: &str) -> &'a str {
        let found = self.source.iter().find(|&&(name, _)| name == heading);
        found.map_or("", |&(_, column)| row.get(column))
    }

    /// The text of a login or an id, without Brightspace's `#`.
    pub fn id<'a>(&self, row: Row<'a>, column: usize) -> &'a str {
        let text = row.get(column);
        text.strip_prefix('#')
            .filter(|_| self.has_hash_marks)
            .unwrap_or(text)
    }

    pub fn details(&self, row: Row) -> Details {
        let id = |column| self.id(row, column);
        let exported = |&(name, column): &(&str, usize)| (name.into(), id(column).into());
        Details {
            full_name: self.full_name(row),
            student_id: self.student_id.map(id).map(cell::identifier),
            email: self.email.map(|column| cell::address(row.get(column))),
            section: self.section.map(|column| cell::identifier(row.get(column))),
            group: self.group.map(|column| cell::group(row.get(column))),
            source: self.source.iter().map(exported).collect(),
            withdrawn: false,
        }
    }

    fn full_name(&self, row: Row) -> Option<String> {
        let part = |&column: &usize| cell::tidy(row.get(column));
        let parts: Vec<String> = self.name.iter().map(part).collect();
        let joined = match parts.as_slice() {
            [] => return None,
            // Canvas exports names as "Last, First".
            [name] if self.system == Some(System::Canvas) && name.matches(',').count() == 1 => {
                name.rsplit(',').collect::<Vec<_>>().join(" ")
            }
            // A "Name" beside a first or last name may already be the whole name.
            [first, whole] if whole.starts_with(&format!("{first} ")) => whole.clone(),
            [whole, last] if whole.ends_with(&format!(" {last}")) => whole.clone(),
            parts => parts.join(" "),
        };
        Some(cell::tidy(&joined))
    }
}

/// Whether a column called "Team", say, holds marks and not groups. A group may be called `1.2`, so
/// marks must end in a percent sign, or have two decimals under a heading that ends in brackets, as
/// Moodle's do in every language.
fn holds_marks(layout: &Layout, column: usize) -> bool {
    let heading = layout.heading(column);
    let has_decimals = |text: &str| {
        text.split_once(['.', ',']).is_some_and(|(whole, part)| {
            cell::is_digits(whole) && cell::is_digits(part) && part.len() == 2
        })
    };
    let cells = layout.body.iter().map(|row| row.get(column));
    let mut values = cells.filter(|text| !cell::is_placeholder(text)).peekable();
    let is_percentage = |text: &str| text.ends_with('%') && !text.contains(char::is_alphabetic);
    values.peek().is_some()
        && values.all(|text| is_percentage(text) || heading.ends_with(')') && has_decimals(text))
}

pub fn is_points_possible(text: &str) -> bool {
    heading::key(text) == "pointspossible"
}

fn present<const N: usize>(
    names: [&'static str; N],
    columns: [Option<usize>; N],
) -> Vec<(&'static str, usize)> {
    let pairs = names.into_iter().zip(columns);
    pairs
        .filter_map(|(name, column)| Some((name, column?)))
        .collect()
}
