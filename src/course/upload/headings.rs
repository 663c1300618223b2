//! Chooses a grade column's heading, so that each system puts the grades where the teacher expects.

use super::{Column, System, Upload};
use crate::course::points::text;
use crate::course::roster::listed;
use crate::course::roster::source::GradeHeading;

/// Canvas drops a column as one of its own totals if the heading holds one of these, in this letter case.
const CANVAS_TOTALS: [&str; 9] = [
    "Current Score",
    "Current Points",
    "Current Grade",
    "Final Score",
    "Final Points",
    "Final Grade",
    "Override Score",
    "Override Grade",
    "Override Status",
];
const BRIGHTSPACE_SUFFIX: &str = " Points Grade";

pub fn of(upload: &Upload, column: Column, warnings: &mut Vec<String>) -> String {
    let lab = column.lab;
    match upload.system {
        System::Canvas if CANVAS_TOTALS.iter().any(|total| lab.contains(total)) => {
            warnings.push(format!(
                "Canvas takes a column named {lab:?} for one of its totals, and drops it: export this lab alone, \
                 with another heading in --column"
            ));
            lab.into()
        }
        System::Blackboard => blackboard(upload.imported_headings, column, warnings).into(),
        System::Brightspace if !lab.contains(BRIGHTSPACE_SUFFIX) => {
            format!("{lab}{BRIGHTSPACE_SUFFIX}")
        }
        System::Canvas | System::Moodle | System::Brightspace => lab.into(),
    }
}

/// Finds the imported heading with the lab's name, since Blackboard matches a column only by the id
/// in it.
fn blackboard<'a>(
    imported: &'a [String],
    column: Column<'a>,
    warnings: &mut Vec<String>,
) -> &'a str {
    let Column { lab, possible } = column;
    let title = lab.trim().to_lowercase();
    let namesakes = imported
        .iter()
        .rev()
        .filter_map(|heading| Some((heading.as_str(), GradeHeading::parse(heading)?)));
    let mut namesakes = namesakes.filter(|(_, parsed)| parsed.title.to_lowercase() == title);
    let Some((heading, parsed)) = GradeHeading::parse(lab)
        .map(|parsed| (lab, parsed))
        .or_else(|| namesakes.next())
    else {
        warnings.push(format!(
            "Blackboard will make {lab:?} a text column that is worth nothing, since the heading has no column id. \
             Create the column in Blackboard and download the Grade Center; then import that file, or pass the \
             column's whole heading to --column"
        ));
        return lab;
    };
    let others = listed(
        namesakes
            .filter(|(_, other)| other.id != parsed.id)
            .map(|(other, _)| format!("{other:?}")),
    );
    if !others.is_empty() {
        warnings.push(format!(
            "the grades go to {heading:?}, which was imported last; --column can choose {others}"
        ));
    }
    if parsed
        .possible
        .is_some_and(|theirs| text(theirs) != text(possible))
    {
        warnings.push(format!(
            "the points are out of {}, but go to {heading:?}",
            text(possible)
        ));
    }
    heading
}
