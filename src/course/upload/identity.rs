//! The columns by which a system knows whose grade a row holds.

use super::System;
use crate::course::roster::source::{
    self, BLACKBOARD_COLUMNS, BRIGHTSPACE_COLUMNS, CANVAS_COLUMNS, ORG_DEFINED_ID, USERNAME,
};
use crate::course::roster::{Details, listed};

const EMAIL: &str = "Email address";
const ID_NUMBER: &str = "ID number";
const FULL_NAME: &str = "Full name";

/// A login and its details.
type Student<'a> = (&'a str, &'a Details);

pub fn headings(system: System, students: &[Student]) -> Vec<&'static str> {
    match system {
        System::Canvas => CANVAS_COLUMNS.into(),
        System::Blackboard => BLACKBOARD_COLUMNS.into(),
        System::Moodle => vec![USERNAME, EMAIL, ID_NUMBER, FULL_NAME],
        // Brightspace needs only one of its two id columns, and may reject an empty one.
        System::Brightspace if students.is_empty() => vec![USERNAME],
        System::Brightspace => {
            let is_used = |heading: &&str| {
                students
                    .iter()
                    .any(|&student| !cell(system, heading, student).is_empty())
            };
            BRIGHTSPACE_COLUMNS.into_iter().filter(is_used).collect()
        }
    }
}

/// The student's value under `heading` as the system exported it, or else the roster's closest
/// equivalent.
pub fn cell<'a>(system: System, heading: &str, (login, details): Student<'a>) -> &'a str {
    let nearest = match heading {
        // A guessed username could contradict the id.
        USERNAME if system == System::Brightspace && has(details, ORG_DEFINED_ID) => None,
        source::SIS_LOGIN_ID | USERNAME => Some(login),
        source::STUDENT => details
            .full_name
            .as_deref()
            .filter(|name| !name.is_empty())
            .or(Some(login)),
        // Blackboard ignores names on upload, and splitting one would be a guess.
        source::LAST_NAME | FULL_NAME => details.full_name.as_deref(),
        source::SIS_USER_ID | source::STUDENT_ID | ID_NUMBER => details.student_id.as_deref(),
        source::SECTION => details.section.as_deref(),
        EMAIL => Some(details.email_or(login)),
        _ => None,
    };
    details
        .source
        .get(heading)
        .map(String::as_str)
        .or(nearest)
        .unwrap_or("")
}

/// Names the students whom the system may not recognise.
pub fn warnings(system: System, students: &[Student]) -> Vec<String> {
    let warning = |text: String, is_known: &dyn Fn(Student) -> bool| {
        let unknown = students.iter().filter(|&&student| !is_known(student));
        let names = listed(unknown.map(|student| student.0.to_owned()));
        (!names.is_empty()).then(|| format!("{text}: {names}"))
    };
    let blank = |heading: &str| {
        let text = format!(
            "Moodle refuses the whole file if it cannot match one row, so map another column, or import an \
             export that has them all. These have no {heading}"
        );
        warning(text, &|student| !cell(system, heading, student).is_empty())
    };
    let guessed = |heading: &str, is_imported: fn(&Details) -> bool| {
        let text = format!(
            "not imported from a {system} export, so the login stands in for {heading} and {system} may not \
             match them (import its export to be sure)"
        );
        Vec::from_iter(warning(text, &|(_, details)| is_imported(details)))
    };
    match system {
        System::Canvas => guessed(source::SIS_LOGIN_ID, |details| {
            details.source.contains_key(source::CANVAS_ID)
        }),
        System::Blackboard => guessed(USERNAME, |details| has(details, USERNAME)),
        System::Brightspace => guessed(USERNAME, |details| {
            has(details, USERNAME) || has(details, ORG_DEFINED_ID)
        }),
        System::Moodle => [EMAIL, ID_NUMBER].into_iter().filter_map(blank).collect(),
    }
}

fn has(details: &Details, heading: &str) -> bool {
    details
        .source
        .get(heading)
        .is_some_and(|value| !value.is_empty())
}
