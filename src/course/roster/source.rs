//! The systems that export class lists, and the headings of the columns that they need back with
//! the grades. Those headings are the keys of [`super::Details::source`].

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum System {
    Canvas,
    Blackboard,
    Moodle,
    Brightspace,
}

pub const STUDENT: &str = "Student";
pub const CANVAS_ID: &str = "ID";
pub const SIS_USER_ID: &str = "SIS User ID";
pub const SIS_LOGIN_ID: &str = "SIS Login ID";
pub const SECTION: &str = "Section";
pub const CANVAS_COLUMNS: [&str; 5] = [STUDENT, CANVAS_ID, SIS_USER_ID, SIS_LOGIN_ID, SECTION];

pub const LAST_NAME: &str = "Last Name";
pub const FIRST_NAME: &str = "First Name";
pub const USERNAME: &str = "Username";
pub const STUDENT_ID: &str = "Student ID";
pub const BLACKBOARD_COLUMNS: [&str; 4] = [LAST_NAME, FIRST_NAME, USERNAME, STUDENT_ID];

pub const ORG_DEFINED_ID: &str = "OrgDefinedId";
pub const BRIGHTSPACE_COLUMNS: [&str; 2] = [ORG_DEFINED_ID, USERNAME];
/// The last column of a Brightspace file.
pub const END_OF_LINE: &str = "End-of-Line Indicator";

/// A grade column as Blackboard exports it: `Sockets 1 [Total Pts: 2 Score] |4711`.
pub struct GradeHeading<'a> {
    pub title: &'a str,
    pub possible: Option<f64>,
    pub id: &'a str,
}

impl<'a> GradeHeading<'a> {
    /// Returns `None` if the heading does not end in an id. The words in the brackets are in the
    /// course's language, so only the number among them is read.
    pub fn parse(heading: &'a str) -> Option<Self> {
        let (rest, id) = heading
            .rsplit_once('|')
            .filter(|(_, id)| super::cell::is_digits(id))?;
        let (title, remark) = rest.rsplit_once('[').unwrap_or((rest, ""));
        let possible = remark
            .split(' ')
            .filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))
            .find_map(|word| word.parse().ok());
        Some(Self {
            title: title.trim(),
            possible,
            id,
        })
    }
}
