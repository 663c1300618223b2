//! A lab: its tasks, and the policy by which they earn credit.

mod description;
mod file;
mod files;
mod policy;
mod terms;
#[cfg(test)]
mod tests;
mod time;
mod typing;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

pub use self::description::Description;
pub use self::file::{EXAMPLE, SERVER_EXAMPLE};
pub use self::files::LabFiles;
pub use self::terms::{Terms, Timing};
pub use self::time::shown;
use super::class::Class;
use super::points::Percent;
use super::roster::{Pairing, Skipped, listed};
use super::task::Task;
use crate::protocol::name::Name;

#[derive(Debug, Default, PartialEq)]
pub struct Lab {
    /// It comes from the file's name, and is 1 to 64 of ASCII letters, digits and `. _ -`.
    pub id: String,
    /// Students' work is filed under this name.
    pub name: String,
    pub description: Description,
    pub tasks: Vec<Arc<Task>>,
    pub policy: Policy,
    /// A lab file with the same tasks and none of the policy, which students may have.
    pub public_file: String,
}

/// Everything in a lab file but its tasks. The default is always open, and the same for everybody.
#[derive(Debug, PartialEq)]
pub struct Policy {
    /// The zone in which times are shown.
    pub zone: TimeZone,
    pub times: Times,
    /// The sections' tables, in the order of their keys.
    pub sections: Vec<Section>,
    /// The students' own tables, keyed by login in lower case.
    pub students: BTreeMap<String, Exceptions>,
    pub partners: Partners,
    /// Warnings about things that the file may not have meant, each with its line.
    pub warnings: Vec<String>,
}

/// One section's table.
#[derive(Debug, PartialEq)]
pub struct Section {
    pub name: String,
    /// The name in the form in which it is compared.
    pub key: String,
    pub times: Times,
}

/// The keys that the lab, a section and a student can each set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Times {
    pub opens: Option<ZonedDateTime>,
    pub closes: Option<ZonedDateTime>,
    pub late: Option<Late>,
}

/// `percent` comes off for each day begun after closing, and nothing is earned after `days`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Late {
    pub percent: Percent,
    pub days: u32,
}

/// One student's table.
#[derive(Debug, Default, PartialEq)]
pub struct Exceptions {
    pub times: Times,
    pub grant: Vec<String>,
    pub revoke: Vec<String>,
    pub note: String,
}

#[derive(Debug, PartialEq)]
pub enum Partners {
    /// Whoever is in the student's roster group at the moment of a completion.
    Roster,
    Nobody,
    Sheet(PairSheet),
}

/// Parsing a lab gives only the sheet's name. Whoever reads that file then calls
/// [`PairSheet::fill`].
#[derive(Debug, Default, PartialEq)]
pub struct PairSheet {
    pub file: String,
    /// The line of the `partners` key.
    pub line: usize,
    /// Everybody's group, themselves included. Logins are in lower case.
    groups: HashMap<String, Arc<[String]>>,
    /// The words that were passed over, and may be logins.
    pub skipped: Vec<Skipped>,
}

impl Lab {
    pub fn has_id(&self, id: &str) -> bool {
        self.id.eq_ignore_ascii_case(id)
    }

    /// The points to be had without extra credit.
    pub fn possible(&self) -> f64 {
        self.tasks
            .iter()
            .filter(|task| !task.extra_credit)
            .map(|task| task.points)
            .sum()
    }

    /// Whether it has opened for anybody. Until then, its descriptions and its file are not served.
    pub fn has_opened(&self, now: Timestamp) -> bool {
        self.policy.times.opens.is_none() || self.policy.openings().any(|opens| opens <= now)
    }

    /// Whether work filed under `name` counts for one of the tasks.
    pub fn claims(&self, name: &str) -> bool {
        self.tasks.iter().any(|task| answers_to(task, name))
    }

    /// The times of each section and then of the rest, with words for whose they are.
    pub fn section_schedule(&self) -> impl Iterator<Item = (String, Terms<'_>)> {
        let policy = &self.policy;
        let rest = if policy.sections.is_empty() {
            "everybody"
        } else {
            "other sections"
        };
        let sections = policy.sections.iter().map(|section| {
            (
                format!("section {:?}", section.name),
                policy.terms(None, [section]),
            )
        });
        sections.chain([(rest.to_owned(), policy.section_terms(None))])
    }

    /// Who gets which times: a line for each section, for the rest, and for the students whose times differ.
    pub fn schedule(&self, class: &Class) -> Vec<String> {
        let policy = &self.policy;
        let mut lines: Vec<_> = self
            .section_schedule()
            .map(|(whose, terms)| format!("{whose}: {terms:#}"))
            .collect();
        let has_own_times = |login: &str| {
            policy
                .students
                .get(login)
                .is_some_and(|own| own.times != Times::default())
        };
        for login in policy.students.keys().filter(|login| has_own_times(login)) {
            lines.push(format!(
                "student {login}: {:#}",
                class.terms_of(login, self)
            ));
        }
        let mut in_several = BTreeMap::<_, Vec<_>>::new();
        for student in class
            .students()
            .filter(|student| !has_own_times(student.key()))
        {
            if student.sections_in(self).count() > 1 {
                in_several
                    .entry(format!("{:#}", student.terms(self)))
                    .or_default()
                    .push(student.name().to_string());
            }
        }
        for (terms, logins) in in_several {
            lines.push(format!(
                "in several sections ({}): {terms}",
                listed(logins.into_iter())
            ));
        }
        lines
    }

    /// The logins in its tables and its pair sheet.
    pub fn logins(&self) -> impl Iterator<Item = &str> {
        let sheet = if let Partners::Sheet(sheet) = &self.policy.partners {
            Some(sheet)
        } else {
            None
        };
        self.policy
            .students
            .keys()
            .map(String::as_str)
            .chain(sheet.into_iter().flat_map(PairSheet::logins))
    }

    #[cfg(test)]
    pub fn without_policy(self) -> Self {
        Self {
            policy: Policy::default(),
            ..self
        }
    }
}

/// Whether `name` is the task's, or was.
#[inline(always)]
pub fn answers_to(task: &Task, name: &str) -> bool {
    task.name.eq_ignore_ascii_case(name)
        || task.was.iter().any(|was| was.eq_ignore_ascii_case(name))
}

impl Policy {
    /// The times of the lab, of each section and of each student.
    pub fn all_times(&self) -> impl Iterator<Item = &Times> {
        let sections = self.sections.iter().map(|section| &section.times);
        let students = self.students.values().map(|student| &student.times);
        [&self.times].into_iter().chain(sections).chain(students)
    }

    /// Every moment at which the lab opens for somebody.
    pub fn openings(&self) -> impl Iterator<Item = Timestamp> {
        self.all_times()
            .filter_map(|times| Some(times.opens.as_ref()?.timestamp()))
    }

    /// Reads a time as the lab's file would have it.
    pub fn read_time(&self, text: &str) -> Result<Timestamp, String> {
        Ok(time::read(text.trim(), &self.zone)?.time.timestamp())
    }

    pub fn show(&self, time: Timestamp) -> String {
        shown(&time.to_zoned_datetime(self.zone.clone()))
    }

    /// Writes the time in RFC 3339, to the second.
    pub fn stamp(&self, time: Timestamp) -> String {
        format!("{:.0}", time.display_with_offset(self.zone.to_offset(time)))
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            zone: TimeZone::UTC,
            times: Times::default(),
            sections: Vec::new(),
            students: BTreeMap::new(),
            partners: Partners::Roster,
            warnings: Vec::new(),
        }
    }
}

impl PairSheet {
    pub fn fill(&mut self, Pairing { groups, skipped }: Pairing) {
        self.skipped = skipped;
        self.groups.clear();
        for group in groups {
            let group: Arc<[String]> = group.iter().map(Name::key).collect();
            self.groups.extend(
                group
                    .iter()
                    .map(|login| (login.clone(), Arc::clone(&group))),
            );
        }
    }

    /// The others in the student's group. Logins are in lower case, `login` too.
    pub fn partners_of<'a>(&'a self, login: &'a str) -> impl Iterator<Item = &'a str> {
        let group = self
            .groups
            .get(login)
            .into_iter()
            .flat_map(|group| group.iter());
        group
            .map(String::as_str)
            .filter(move |&partner| partner != login)
    }

    pub fn logins(&self) -> impl Iterator<Item = &str> {
        self.groups.keys().map(String::as_str)
    }
}
