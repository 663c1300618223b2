//! The teacher's own gradebook: everybody, with the time of each pass and who earned it.

use std::io::{self, Write};

use super::{Column, Entry, repeated_headings};
use crate::course::roster::Details;
use crate::spreadsheet::Sheet;

pub fn write(
    sheet: &mut Sheet<impl Write>,
    columns: &[Column],
    entries: &[Entry],
) -> io::Result<Vec<String>> {
    let earned_by: Vec<_> = columns.iter().map(|column| format!("{}_by", column.task)).collect();
    let mut header = vec!["name", "full_name", "student_id", "section", "group"];
    header.extend(columns.iter().map(|column| column.task.as_str()));
    header.extend(["points", "on_roster"]);
    header.extend(earned_by.iter().map(String::as_str));
    sheet.row(&header)?;

    let unknown = Details::default();
    let (students, others): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.details.is_some());
    for entry in students.into_iter().chain(others) {
        let Details { full_name, student_id, section, group, .. } =
            entry.details.as_ref().unwrap_or(&unknown);
        let points = entry.points(columns);
        let mut row = vec![entry.name.as_str()];
        row.extend([full_name, student_id, section, group].map(|detail| detail.as_deref().unwrap_or("")));
        row.extend(entry.passes.iter().map(|pass| pass.as_ref().map_or("", |pass| &pass.at)));
        row.extend([points.as_str(), if entry.details.is_some() { "yes" } else { "no" }]);
        row.extend(entry.passes.iter().map(|pass| pass.as_ref().map_or("", |pass| &pass.by)));
        sheet.row(row)?;
    }
    Ok(repeated_headings(&header))
}
