//! Tells the teacher who is new, changed and missing, and what looks like a mistake.

use std::collections::BTreeSet;

use super::{Entry, Plan, Registered, groups};
use crate::course::roster::error::quoted;
use crate::course::roster::{Details, listed};

/// `--sync` warns if it withdraws more than one student in this many.
const USUAL_WITHDRAWALS: usize = 5;

#[derive(Debug, thiserror::Error)]
#[error(
    "nothing was imported, since somebody has already registered {0}. If those are the students' own \
     accounts, add --registered keep; to delete them and make new ones, add --registered replace"
)]
pub struct AlreadyRegistered(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Change {
    New,
    /// The student had been withdrawn.
    Returning,
    Changed,
    Unchanged,
}

impl Entry<'_> {
    pub fn change(&self) -> Change {
        match self.stored() {
            None => Change::New,
            Some(stored) if stored.withdrawn => Change::Returning,
            Some(_) if self.differences().is_empty() => Change::Unchanged,
            Some(_) => Change::Changed,
        }
    }

    /// Names the student as the file does.
    fn in_file(&self) -> String {
        format!("{} (row {})", self.student.login, self.student.row)
    }

    fn differences(&self) -> Vec<String> {
        let Some(stored) = self.stored() else {
            return Vec::new();
        };
        shown(stored)
            .into_iter()
            .zip(shown(&self.details))
            .filter(|(old, new)| old != new)
            .map(|((what, old), (_, new))| format!("{what} {} to {}", quoted(old), quoted(new)))
            .collect()
    }
}

fn shown(details: &Details) -> [(&'static str, &str); 5] {
    let [name, id, section, group] = details.cells();
    let email = details.email.as_deref().unwrap_or("");
    [
        ("name", name),
        ("id", id),
        ("email", email),
        ("section", section),
        ("group", group),
    ]
}

impl Plan<'_> {
    /// Lines for the teacher, or the reason why the import must not go ahead.
    pub fn report(&self) -> Result<Vec<String>, AlreadyRegistered> {
        let groups = groups::Stored::after(self);
        let mut lines = Vec::from_iter(groups.summary());
        lines.extend(self.changes());
        lines.extend(self.registered()?);
        lines.extend(self.renamed());
        lines.extend(self.doubtful_sync());
        lines.extend(groups.warnings());
        Ok(lines)
    }

    fn changes(&self) -> Vec<String> {
        let names = |change| {
            let entries = self.entries.iter().filter(|entry| entry.change() == change);
            let name = |entry: &Entry| match entry.differences().join(", ") {
                differences if differences.is_empty() => entry.login().to_string(),
                differences => format!("{} ({differences})", entry.login()),
            };
            entries.map(name).collect::<Vec<_>>()
        };
        let absent = self.missing.iter().map(|student| student.login.to_string());
        let missing = if self.choices.sync {
            "missing, so withdrawn"
        } else {
            "missing, and kept without --sync"
        };
        let lists = [
            ("new", names(Change::New)),
            ("returning", names(Change::Returning)),
            ("changed", names(Change::Changed)),
            (missing, absent.collect()),
        ];
        // Only a first import's list is cut short, since it just repeats the file.
        let is_first = self.missing.is_empty() && lists[0].1.len() == self.entries.len();
        let mut lines = Vec::new();
        for (what, names) in lists.into_iter().filter(|(_, names)| !names.is_empty()) {
            let count = names.len();
            let names = if is_first {
                listed(names.into_iter())
            } else {
                names.join(", ")
            };
            lines.push(format!("{what} ({count}): {names}"));
        }
        lines
    }

    fn registered(&self) -> Result<Option<String>, AlreadyRegistered> {
        let taken = |entry: &&Entry| entry.is_registered_by_somebody();
        let names = listed(self.entries.iter().filter(taken).map(Entry::in_file));
        let outcome = match self.choices.registered {
            _ if names.is_empty() => return Ok(None),
            Some(Registered::Keep) => "keeping their passwords",
            Some(Registered::Replace) => "replaced by new accounts",
            None => return Err(AlreadyRegistered(names)),
        };
        Ok(Some(format!("Already registered, and {outcome}: {names}.")))
    }

    fn renamed(&self) -> Option<String> {
        let is_renamed = |entry: &&Entry| entry.login().key() != entry.student.login.key();
        let renamed = self.entries.iter().filter(is_renamed);
        let names = listed(renamed.map(|e| format!("{} is {}", e.in_file(), e.login())));
        let remark = "On the roster under another login, which `guessd player rename` can change";
        (!names.is_empty()).then(|| format!("{remark}: {names}."))
    }

    /// Warns if `--sync` would withdraw much of the class, as it does when given one section's
    /// list, a pair sheet or the wrong column of logins.
    fn doubtful_sync(&self) -> Option<String> {
        let leaving = self.withdrawals().count();
        let stored = self.entries.iter().filter_map(Entry::stored);
        let before = leaving + stored.filter(|stored| !stored.withdrawn).count();
        let left = BTreeSet::from_iter(self.withdrawals().flat_map(|m| m.details.sections()));
        let kept = BTreeSet::from_iter(self.entries.iter().flat_map(|e| e.details.sections()));
        let emptied = listed(left.difference(&kept).map(|section| quoted(section)));
        let whole = if emptied.is_empty() {
            String::new()
        } else {
            format!(", and leaves nobody in section {emptied}")
        };
        (!whole.is_empty() || leaving > 1 && leaving * USUAL_WITHDRAWALS > before).then(|| {
            format!(
                "Warning: --sync withdraws {leaving} of {before} students{whole}. If this file is only a part of the \
                 class, leave out --sync; importing the whole class brings everybody back, with their passes."
            )
        })
    }
}
