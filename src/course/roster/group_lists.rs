//! Gives each student one partner group where the file lists several, or says why it cannot.

use std::collections::HashSet;

use super::error::quoted;
use super::{RosterError, Student, cell, heading};

/// Separates the groups of a student who has several rows. A tidied cell never contains it.
pub const ROW_SEPARATOR: &str = "\n";
const LIST_SEPARATORS: [char; 2] = [',', ';'];

/// Which of the file's groups are partners.
#[derive(Clone, Copy, Default)]
pub enum Groups<'a> {
    #[default]
    All,
    /// Only the groups whose labels start with this, in any letter case.
    StartingWith(&'a str),
    None,
}

/// Leaves each student in at most one group. `heading` is the heading of the column of groups, or
/// empty if there is none.
pub fn settle(students: &mut [Student], heading: &str, wanted: Groups) -> Result<(), RosterError> {
    let prefix = match wanted {
        Groups::All => String::new(),
        Groups::StartingWith(prefix) => prefix.to_lowercase(),
        Groups::None => {
            for student in students {
                student.details.group = Some(String::new());
            }
            return Ok(());
        }
    };
    let has_lists =
        !prefix.is_empty() || is_plural(heading) || has_part_that_stands_alone(students);
    for student in students.iter_mut() {
        let Some(listed) = &student.details.group else {
            continue;
        };
        let labels = listed
            .split(ROW_SEPARATOR)
            .flat_map(|cell| cell.split(|c| has_lists && LIST_SEPARATORS.contains(&c)));
        let mut labels = labels
            .map(cell::group)
            .filter(|label| !label.is_empty() && label.to_lowercase().starts_with(&prefix));
        let first = labels.next().unwrap_or_default();
        if let Some(second) = labels.find(|label| !label.eq_ignore_ascii_case(&first)) {
            return Err(RosterError::SeveralGroups {
                row: student.row,
                first: quoted(&first),
                second: quoted(&second),
            });
        }
        student.details.group = Some(first);
    }
    let has_group = |student: &Student| student.details.group_key().is_some();
    if !prefix.is_empty() && !students.iter().any(has_group) {
        return Err(RosterError::NoSuchGroups(quoted(&prefix)));
    }
    Ok(())
}

/// A plural heading, like Moodle's "Groups", means that commas separate groups. Under "Team",
/// "Park, Lee" is one name.
fn is_plural(heading: &str) -> bool {
    let key = heading::key(heading);
    key.ends_with('s') || key == "gruppen"
}

/// Whether part of one cell is the whole of another. "Tuesday" in one row shows that "Pair 1,
/// Tuesday" is a list.
fn has_part_that_stands_alone(students: &[Student]) -> bool {
    let group = |student: &Student| student.details.group_key();
    let cells: HashSet<String> = students.iter().filter_map(group).collect();
    let lists = cells.iter().filter(|cell| cell.contains(LIST_SEPARATORS));
    let mut parts = lists.flat_map(|list| list.split(LIST_SEPARATORS));
    parts.any(|part| cells.contains(part.trim()))
}
