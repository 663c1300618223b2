//! What the roster holds about a student.

use std::collections::BTreeMap;

use super::{Sections, section_key};

/// Separates the sections of a student who is in several.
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
    /// The cells that the exporting system needs back with the grades, by their headings in
    /// [`super::source`].
    pub source: BTreeMap<String, String>,
    /// Whether the student has left the class. They keep their account and passes, but are in no
    /// gradebook or count.
    pub withdrawn: bool,
}

impl Details {
    /// Takes the details for which the newer file has a column, and keeps the rest. A withdrawn
    /// student who is in that file returns to the class.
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
        let all = self.section.as_deref().unwrap_or("");
        all.split(';').map(str::trim).filter(|one| !one.is_empty())
    }

    /// Whether the student is in `section`, in any letter case.
    pub fn is_in(&self, section: &str) -> bool {
        Sections::new(self.section.as_deref().unwrap_or("")).has(&section_key(section))
    }

    /// The imported address, or else the login if that is one. Empty if there is neither.
    pub fn email_or<'a>(&'a self, login: &'a str) -> &'a str {
        [self.email.as_deref().unwrap_or(""), login]
            .into_iter()
            .find(|text| text.contains('@'))
            .unwrap_or("")
    }

    /// A key that partners share: the group's label, with ASCII letters in lower case. It
    /// is `None` for a student without a group.
    pub fn group_key(&self) -> Option<String> {
        let group = self.group.as_deref()?;
        (!group.is_empty()).then(|| group.to_ascii_lowercase())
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
