//! Counts the partner groups as they will be stored. Each member's pass counts for all, so it warns
//! of groups that are probably not partners.

use std::collections::BTreeMap;

use super::Plan;
use crate::course::roster::error::quoted;
use crate::course::roster::{Details, listed};
use crate::protocol::name::Name;

/// A larger group is probably a tutorial and not a team, and draws a warning.
pub const LARGEST_TEAM: usize = 6;

/// The whole roster's groups, by their keys.
pub struct Stored<'a>(BTreeMap<String, Group<'a>>);

#[derive(Default)]
struct Group<'a> {
    members: Vec<&'a Details>,
    /// Whether this import puts somebody in it.
    is_joined: bool,
    /// The members who are not in the file.
    from_before: Vec<&'a Name>,
}

impl<'a> Stored<'a> {
    pub fn after(plan: &'a Plan) -> Self {
        let mut groups = BTreeMap::<String, Group>::new();
        for entry in &plan.entries {
            let Some(key) = entry.details.group_key() else {
                continue;
            };
            let enrolled = entry.stored().filter(|stored| !stored.withdrawn);
            let is_joined = enrolled.and_then(Details::group_key).as_ref() != Some(&key);
            let group = groups.entry(key).or_default();
            group.members.push(&entry.details);
            group.is_joined |= is_joined;
        }
        for student in plan.missing.iter().filter(|m| !m.details.withdrawn) {
            let Some(key) = student.details.group_key() else {
                continue;
            };
            let group = groups.entry(key).or_default();
            group.members.push(&student.details);
            group.from_before.push(&student.login);
        }
        Self(groups)
    }

    pub fn summary(&self) -> Option<String> {
        let largest = self.0.values().max_by_key(|group| group.members.len())?;
        let (count, label, size) = (self.0.len(), largest.label(), largest.members.len());
        Some(format!(
            "groups that share their passes: {count}, the largest {label} with {size}"
        ))
    }

    /// Warns only of the groups that have a member in the file.
    pub fn warnings(&self) -> Vec<String> {
        let (mut merged, mut large, mut spread) = (Vec::new(), Vec::new(), Vec::new());
        let mut lone = Vec::new();
        for (key, group) in &self.0 {
            let (label, size) = (group.label(), group.members.len());
            if size == group.from_before.len() {
                continue;
            }
            if group.is_joined && !group.from_before.is_empty() {
                let others = listed(group.from_before.iter().map(ToString::to_string));
                merged.push(format!("{label} ({size} in all, with {others})"));
            }
            if size == 1 {
                lone.push(label.clone());
            } else if size > LARGEST_TEAM {
                large.push(format!("{} ({size})", quoted(key)));
            }
            if group.spans_sections() {
                spread.push(label);
            }
        }
        let warnings = [
            (
                "these groups also hold students from an earlier import, and all will share their passes",
                listed(merged.into_iter()),
                " If they are different groups, give them different names and import again.",
            ),
            (
                "these groups have only one student",
                listed(lone.into_iter()),
                " Check how their names are spelled.",
            ),
            (
                "one pass will count for everybody in these large groups",
                listed(large.into_iter()),
                " If they are not partners, import again with --no-groups.",
            ),
            (
                "groups with members in several sections, who will all share their passes",
                listed(spread.into_iter()),
                "",
            ),
        ];
        warnings
            .into_iter()
            .filter(|(_, groups, _)| !groups.is_empty())
            .map(|(what, groups, advice)| format!("Warning: {what}: {groups}.{advice}"))
            .collect()
    }
}

impl Group<'_> {
    fn label(&self) -> String {
        quoted(self.members[0].group.as_deref().unwrap_or(""))
    }

    /// Whether the members have no section in common. Two sections' "Group 1" are rarely meant to
    /// be one group.
    fn spans_sections(&self) -> bool {
        let first = self.members[0];
        let is_common = |section| self.members.iter().all(|member| member.is_in(section));
        let differs = |member: &&Details| !member.sections().eq(first.sections());
        self.members.iter().any(differs) && !first.sections().any(is_common)
    }
}
