//! Which columns hold a student's details, and how to read them from a row.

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
    pub source: Vec<(&'static str, usize)>,
    pub system: Option<System>,
    /// Blackboard's grade columns.
    pub grades: Vec<usize>,
    /// Whether logins and ids start with `#`, which is how Brightspace protects leading zeros.
    has_hash_marks: bool,
}

impl Columns {
    pub fn find(layout: &Layout) -> Self {
        let Some(header) = layout.header else {
            return Self::default();
        };
        let fields = heading::header_fields(header);
        let all = |wanted| {
            let found = fields.iter().filter(move |&&(_, field)| field == wanted);
            found.map(|&(column, _)| column)
        };
        let of = |wanted| all(wanted).next();
        let name_part = |wanted| all(wanted).find(|&column| Some(column) != layout.login);
        let name = match [
            Field::FullName,
            Field::FirstName,
            Field::LastName,
            Field::Name,
        ]
        .map(name_part)
        {
            [Some(full), ..] => vec![full],
            [_, Some(first), Some(last), _]
            | [_, Some(first), _, Some(last)]
            | [_, _, Some(last), Some(first)] => {
                vec![first, last]
            }
            [_, first, last, name] => name.or(last).or(first).into_iter().collect(),
        };

        let named = |name| heading::columns_named(header, name).first().copied();
        let has_points_row = layout
            .body
            .iter()
            .take(2)
            .any(|row| is_points_possible(row.first().1));
        let from_canvas = named(source::SIS_LOGIN_ID)
            .or(named(source::SIS_USER_ID))
            .is_some()
            || has_points_row;
        let blackboard = [
            Field::LastName,
            Field::FirstName,
            Field::Login,
            Field::StudentId,
        ]
        .map(of);
        let (system, source) = if from_canvas {
            (
                Some(System::Canvas),
                present(source::CANVAS_COLUMNS, source::CANVAS_COLUMNS.map(named)),
            )
        } else if named(source::ORG_DEFINED_ID)
            .or(named(source::END_OF_LINE))
            .is_some()
        {
            let ids = [named(source::ORG_DEFINED_ID), of(Field::Login)];
            (
                Some(System::Brightspace),
                present(source::BRIGHTSPACE_COLUMNS, ids),
            )
        } else if let [Some(_), Some(_), Some(_), _] = blackboard {
            (
                Some(System::Blackboard),
                present(source::BLACKBOARD_COLUMNS, blackboard),
            )
        } else {
            (None, Vec::new())
        };
        let student_id = of(Field::StudentId).or(of(Field::Id).filter(|_| !from_canvas));
        let email = of(Field::Email);
        // Beside a "Section", a "Class" or a "Cohort" is the student's year.
        let section = all(Field::Section)
            .min_by_key(|&column| !heading::key(header.get(column)).contains("sec"));
        let group =
            all(Field::Group).find(|&column| !holds_marks(layout, header.get(column), column));
        let grades = header
            .cells()
            .filter(|(_, text)| GradeHeading::parse(text).is_some())
            .map(|cell| cell.0)
            .collect();
        let is_marked = |login| {
            layout
                .body
                .iter()
                .all(|row| row.get(login).starts_with('#'))
        };
        let has_hash_marks =
            system == Some(System::Brightspace) || layout.login.is_some_and(is_marked);
        Self {
            name,
            student_id,
            email,
            section,
            group,
            on_roster: named("on_roster"),
            source,
            system,
            grades,
            has_hash_marks,
        }
    }

    /// Every column that [`Self::details`] reads.
    pub fn kept(&self) -> impl Iterator<Item = usize> {
        let single = [self.student_id, self.email, self.section, self.group]
            .into_iter()
            .flatten();
        self.name
            .iter()
            .copied()
            .chain(single)
            .chain(self.source.iter().map(|&(_, column)| column))
    }

    /// The row's cell under one of the exporting system's headings, or an empty string if there is
    /// no such column.
    pub fn exported<'a>(&self, row: Row<'a>, heading: &str) -> &'a str {
        self.source
            .iter()
            .find(|&&(name, _)| name == heading)
            .map_or("", |&(_, column)| row.get(column))
    }

    /// The text of a login or an id, without Brightspace's `#`.
    pub fn id<'a>(&self, row: Row<'a>, column: usize) -> &'a str {
        let text = row.get(column);
        text.strip_prefix('#')
            .filter(|_| self.has_hash_marks)
            .unwrap_or(text)
    }

    pub fn details(&self, row: Row) -> Details {
        Details {
            full_name: self.full_name(row),
            student_id: self
                .student_id
                .map(|column| cell::identifier(self.id(row, column))),
            email: self.email.map(|column| cell::address(row.get(column))),
            section: self.section.map(|column| cell::identifier(row.get(column))),
            group: self.group.map(|column| cell::group(row.get(column))),
            source: self
                .source
                .iter()
                .map(|&(name, column)| (name.into(), self.id(row, column).into()))
                .collect(),
            withdrawn: false,
        }
    }

    fn full_name(&self, row: Row) -> Option<String> {
        let parts: Vec<String> = self
            .name
            .iter()
            .map(|&column| cell::tidy(row.get(column)))
            .collect();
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
fn holds_marks(layout: &Layout, heading: &str, column: usize) -> bool {
    let has_decimals = |text: &str| {
        text.split_once(['.', ',']).is_some_and(|(whole, part)| {
            cell::is_digits(whole) && cell::is_digits(part) && part.len() == 2
        })
    };
    let mut values = layout
        .body
        .iter()
        .map(|row| row.get(column))
        .filter(|text| !cell::is_placeholder(text))
        .peekable();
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
    names
        .into_iter()
        .zip(columns)
        .filter_map(|(name, column)| Some((name, column?)))
        .collect()
}
