//! Warns of partner groups that are probably something else, since each member's pass counts for all.

use std::collections::{BTreeMap, HashMap};

use super::{Student, listed};

/// More than this is a tutorial rather than a team.
pub const LARGEST_TEAM: usize = 6;

pub fn warnings(students: &[Student]) -> impl Iterator<Item = String> {
    large(students).into_iter().chain(across_sections(students))
}

fn large(students: &[Student]) -> Option<String> {
    let mut sizes = BTreeMap::<String, usize>::new();
    for group in students.iter().filter_map(|student| student.details.group.as_ref()) {
        *sizes.entry(group.to_ascii_lowercase()).or_default() += 1;
    }
    let large = sizes.iter().filter(|&(group, &size)| !group.is_empty() && size > LARGEST_TEAM);
    let groups = listed(large.map(|(group, size)| format!("{group:?} ({size})")));
    (!groups.is_empty()).then(|| {
 format!(
            "Warning: one pass will count for everybody in these large groups: {groups}. If they are not partners, \
             import again with --no-groups."
        )
    })
}

/// "Group 1" of two sections is rarely meant to share its passes.
fn across_sections(students: &[Student]) -> Option<String> {
    let mut sections = HashMap::new();
    let mut shared: Vec<_> = students
        .iter()
        .filter_map(|student| {
            Some((
                student.details.group.as_ref().filter(|group| !group.is_empty())?,
                &student.details.section,
            ))
        })
        .filter(|&(group, section)| *sections.entry(group.to_ascii_lowercase()).or_insert(section) != section)
        .map(|(group, _)| format!("{group:?}"))
        .collect();
    shared.sort();
    shared.dedup();
    let groups = listed(shared.into_iter());
    (!groups.is_empty()).then(|| {
        format!(
            "Warning: groups with members in several sections, who will all share their passes: {groups}."
        )
    })
}
