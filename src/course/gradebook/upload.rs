//! Files that Canvas and Blackboard take back: the columns they match students by, then one grade.

use std::io::{self, Write};

use super::{Column, Entry, repeated_headings, total};
use crate::course::roster::source::{self, BLACKBOARD_COLUMNS, CANVAS_COLUMNS};
use crate::course::roster::{Details, listed};
use crate::spreadsheet::Sheet;

pub struct System {
    name: &'static str,
    headings: &'static [&'static str],
    /// A student without this column came from somewhere else.
    exported_key: &'static str,
    login_heading: &'static str,
    has_points_row: bool,
}

pub const CANVAS: System = System {
    name: "Canvas",
    headings: &CANVAS_COLUMNS,
    exported_key: source::CANVAS_ID,
    login_heading: source::SIS_LOGIN_ID,
    has_points_row: true,
};

pub const BLACKBOARD: System = System {
    name: "Blackboard",
    headings: &BLACKBOARD_COLUMNS,
    exported_key: source::USERNAME,
    login_heading: source::USERNAME,
    has_points_row: false,
};

impl System {
    pub fn write(
        &self,
        sheet: &mut Sheet<impl Write>,
        lab_name: &str,
        columns: &[Column],
        entries: &[Entry],
    ) -> io::Result<Vec<String>> {
        let header = [self.headings, &[lab_name]].concat();
        sheet.row(&header)?;
        if self.has_points_row {
            let possible = total(columns.iter().filter(|column| !column.extra_credit));
            let mut row = vec!["    Points Possible"];
            row.resize(self.headings.len(), "");
            row.push(&possible);
            sheet.row(row)?;
        }

        let (mut left_out, mut from_elsewhere) = (Vec::new(), Vec::new());
        for entry in entries {
            let Some(details) = &entry.details else {
                left_out.push(entry.name.clone());
                continue;
            };
            if !details.source.contains_key(self.exported_key) {
                from_elsewhere.push(entry.name.clone());
            }
            let points = entry.points(columns);
            let identity = self.headings.iter().map(|heading| cell(heading, &entry.name, details));
            sheet.row(identity.chain([points.as_str()]))?;
        }

        let mut warnings = repeated_headings(&header);
        if !left_out.is_empty() {
            let names = listed(left_out.into_iter());
            warnings.push(format!("not on the roster, so left out (the plain format has them): {names}"));
        }
        if !from_elsewhere.is_empty() {
            let (system, heading, names) =
                (self.name, self.login_heading, listed(from_elsewhere.into_iter()));
            warnings.push(format!(
                "not imported from a {system} export, so the login stands in for {heading} and {system} may \
                 not match them (import its export to be sure): {names}"
            ));
        }
        Ok(warnings)
    }
}

/// The value as it was exported, or else the nearest thing that the roster has.
fn cell<'a>(heading: &str, login: &'a str, details: &'a Details) -> &'a str {
    let nearest = match heading {
        source::STUDENT => details.full_name.as_deref().filter(|name| !name.is_empty()).or(Some(login)),
        // Blackboard ignores names on upload, and splitting one would be a guess.
        source::LAST_NAME => details.full_name.as_deref(),
        source::SIS_USER_ID | source::STUDENT_ID => details.student_id.as_deref(),
        source::SIS_LOGIN_ID | source::USERNAME => Some(login),
        source::SECTION => details.section.as_deref(),
        _ => None,
    };
    details.source.get(heading).map(String::as_str).or(nearest).unwrap_or("")
}
