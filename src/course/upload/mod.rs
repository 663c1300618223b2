//! Writes grade files for Canvas, Blackboard, Moodle and Brightspace. Each has the columns that the
//! system matches students by, and then a grade for each lab.

mod headings;
mod identity;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

use super::points::text;
use super::roster::source::END_OF_LINE;
pub use super::roster::source::System;
use super::roster::{Details, listed};
use crate::cli::spreadsheet::{Sheet, repeated_headings};

pub struct Upload<'a> {
    pub system: System,
    pub columns: &'a [Column<'a>],
    pub rows: &'a [Row<'a>],
    /// Asks for one grade column under this heading, which holds the sum if there are several labs.
    pub heading: Option<&'a str>,
    /// The grade headings of the Blackboard files that were imported, oldest first.
    pub imported_headings: &'a [String],
    /// Whether a grade is cut to its column's points possible.
    pub is_capped: bool,
}

#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub lab: &'a str,
    pub possible: f64,
}

pub struct Row<'a> {
    pub login: &'a str,
    /// This is `None` for a player who is not on the roster.
    pub details: Option<&'a Details>,
    /// The points in each of the upload's columns.
    pub points: Vec<f64>,
}

impl Upload<'_> {
    /// Writes the roster's students only, since a system may refuse the whole file for one stranger.
    /// Returns warnings for the teacher.
    pub fn write(&self, out: impl Write) -> io::Result<Vec<String>> {
        let rows = self.rows.iter().filter_map(|row| Some((row, row.details?)));
        let (rows, students): (Vec<_>, Vec<_>) = rows
            .map(|(row, details)| (row, (row.login, details)))
            .unzip();
        let identity = identity::headings(self.system, &students);
        let total = self.heading.map(|lab| {
            [Column {
                lab,
                possible: self.columns.iter().map(|column| column.possible).sum(),
            }]
        });
        let columns = total.as_ref().map_or(self.columns, |total| total);
        let last = (self.system == System::Brightspace).then_some((END_OF_LINE, "#"));

        let mut warnings = Vec::new();
        let grades: Vec<_> = columns
            .iter()
            .map(|&column| headings::of(self, column, &mut warnings))
            .collect();
        let mut header = identity.clone();
        header.extend(
            grades
                .iter()
                .map(String::as_str)
                .chain(last.map(|last| last.0)),
        );
        warnings.extend(repeated_headings(&header));

        let mut sheet = match self.system {
            System::Blackboard => Sheet::quoted(out)?,
            _ => Sheet::for_excel(out)?,
        };
        sheet.row(&header)?;
        if self.system == System::Canvas {
            let mut cells = vec!["    Points Possible".to_owned()];
            cells.resize(identity.len(), String::new());
            sheet.row(
                cells
                    .into_iter()
                    .chain(columns.iter().map(|column| text(column.possible))),
            )?;
        }
        let mut excesses = Vec::new();
        for (row, &student) in rows.iter().zip(&students) {
            let earned = match total {
                Some(_) => &vec![row.points.iter().sum()],
                None => &row.points,
            };
            let mut points = Vec::new();
            for (&earned, Column { lab, possible }) in earned.iter().zip(columns) {
                let (whole, capped) = (text(earned), text(earned.min(*possible)));
                if whole != capped && !self.is_capped {
                    excesses.push(format!("{} has {whole} of {capped} in {lab:?}", row.login));
                }
                points.push(if self.is_capped { capped } else { whole });
            }
            let cells = identity
                .iter()
                .map(|heading| identity::cell(self.system, heading, student));
            sheet.row(
                cells
                    .chain(points.iter().map(String::as_str))
                    .chain(last.map(|last| last.1)),
            )?;
        }
        sheet.finish()?;

        let strangers = listed(
            self.rows
                .iter()
                .filter(|row| row.details.is_none())
                .map(|row| row.login.to_owned()),
        );
        if !strangers.is_empty() {
            warnings.push(format!(
                "not on the roster, so left out (the plain format has them): {strangers}"
            ));
        }
        warnings.extend(excess_warning(self.system, excesses));
        warnings.extend(identity::warnings(self.system, &students));
        Ok(warnings)
    }
}

/// Says what the system will do with the grades that extra credit has put above the maximum.
fn excess_warning(system: System, excesses: Vec<String>) -> Option<String> {
    let effect = match system {
        System::Moodle => "refuses the whole file for one grade above the item's maximum",
        System::Brightspace => "cuts a grade to the item's maximum, unless the item allows more",
        System::Canvas | System::Blackboard => return None,
    };
    (!excesses.is_empty()).then(|| {
        let excesses = listed(excesses.into_iter());
        format!("{system} {effect}. Allow for extra credit there, or add --cap: {excesses}")
    })
}
