//! What the roster holds about a student.

use std::collections::BTreeMap;

/// Stands between the sections of a student who is in several.
pub const SECTION_SEPARATOR: &str = "; ";

/// `None` means that the file has no such column; an empty cell is an empty string.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    pub full_name: Option<String>,
    pub student_id: Option<String>,
    pub email: Option<String>,
    /// All of the student's sections, as one text to show. See [`Self::sections`] and [`Self::is_in`].
    pub section: Option<String>,
    pub group: Option<String>,
    /// What the system that exported the list needs back, under the headings in [`super::source`].
    pub source: BTreeMap<String, String>,
    /// Has left the class: keeps the account and its passes, but is in no gradebook or count.
    pub withdrawn: bool,
}

impl Details {
    /// Takes every column that the newer file has and keeps the rest. Being in that file ends a withdrawal.
    pub fn update(&mut self, newer: Details) {
        self.full_name = newer.full_name.or(self.full_name.take());
        self.student_id = newer.student_id.or(self.student_id.take());
        self.email = newer.email.or(self.email.take());
        self.section = newer.section.or(self.section.take());
        self.group = newer.group.or(self.group.take());
        self.source.extend(newer.source);
        self.withdrawn = newer.withdrawn;
    }

    /// The full name, student id, section and group, as lists of students show them.
    pub fn cells(&self) -> [&str; 4] {
        [
            &self.full_name,
            &self.student_id,
            &self.section,
            &self.group,
        ]
        .map(|text| text.as_deref().unwrap_or(""))
    }

    pub fn sections(&self) -> impl Iterator<Item = &str> {
        self.section
            .iter()
            .flat_map(|all| all.split(';'))
            .map(str::trim)
            .filter(|one| !one.is_empty())
    }

    /// In any letter case. Canvas writes several sections as "A, B, and C", which cannot be split unaided, since
    /// a section's own name may hold a comma or an "and". So this also looks for `section` inside such a list.
    pub fn is_in(&self, section: &str) -> bool {
        // A term asks this millions of times, and nearly always the name does not occur at all.
        let (all, wanted) = (
            self.section.as_deref().unwrap_or("").as_bytes(),
            section.trim().as_bytes(),
        );
        if all.is_ascii()
            && wanted.is_ascii()
            && !all
                .windows(wanted.len().max(1))
                .any(|part| part.eq_ignore_ascii_case(wanted))
        {
            return false;
        }
        let (all, wanted) = (
            self.section.as_deref().unwrap_or("").to_lowercase(),
            section.trim().to_lowercase(),
        );
        let stands_alone = |(start, _)| {
            let (before, after) = (
                all[..start].trim_end(),
                all[start + wanted.len()..].trim_start(),
            );
            (start == 0 || before.ends_with([';', ',']) || all[..start].ends_with(" and "))
                && (after.is_empty()
                    || after.starts_with([';', ','])
                    || all[start + wanted.len()..].starts_with(" and "))
        };
        !wanted.is_empty() && all.match_indices(&wanted).any(stands_alone)
    }

    /// The imported address, or else the login if that is one. Empty if there is neither.
    pub fn email_or<'a>(&'a self, login: &'a str) -> &'a str {
        [self.email.as_deref().unwrap_or(""), login]
            .into_iter()
            .find(|text| text.contains('@'))
            .unwrap_or("")
    }

    /// The same for partners, as the data file compares labels. `None` for a student without a group.
    pub fn group_key(&self) -> Option<String> {
        self.group
            .as_deref()
            .filter(|group| !group.is_empty())
            .map(str::to_ascii_lowercase)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn student(section: &str) -> Details {
        Details {
            section: Some(section.into()),
            ..Details::default()
        }
    }

    #[test]
    fn sections_are_listed_one_by_one() {
        assert_eq!(
            student("Lecture 1; Lab 3").sections().collect::<Vec<_>>(),
            ["Lecture 1", "Lab 3"]
        );
        assert_eq!(
            student("").sections().count() + Details::default().sections().count(),
            0
        );
    }

    #[test]
    fn a_section_is_found_in_any_list_but_not_in_another_name() {
        for all in [
            "LAB 3",
            "Lecture 1; Lab 3",
            "Lab 3 and Lecture 1",
            "A, B, and Lab 3",
            "Lab 30, Lab 3",
        ] {
            assert!(student(all).is_in("Lab 3"), "{all}");
        }
        assert!(student("Nets and Systems and Lab 3").is_in("nets and systems"));
        for all in ["Lab 30", "Old Lab 3", "Lab 3 evening", "Grand Lab 3", ""] {
            assert!(
                !student(all).is_in("Lab 3") && !student(all).is_in(""),
                "{all}"
            );
        }
    }
}
