//! Compares a class list with the accounts that exist, and says what importing it would do.

mod groups;
mod report;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use groups::LARGEST_TEAM;

use super::{Details, Student};
use crate::protocol::name::Name;
use crate::protocol::player::AccountId;

/// An account that exists before the import.
#[derive(Clone, Debug)]
pub struct Known {
    pub id: AccountId,
    pub login: Name,
    /// This is `None` if somebody registered the account and no import has put it on the roster.
    pub details: Option<Details>,
}

/// What to do with a student's login that somebody has already registered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Registered {
    /// It is that student's own account: put it on the roster as it is
    Keep,
    /// It may be somebody else's: delete it, and give the student a new one
    Replace,
}

#[derive(Clone, Copy, Default)]
pub struct Choices {
    /// If this is `None`, a login that is already registered stops the import.
    pub registered: Option<Registered>,
    /// Withdraws the students who are missing from the file.
    pub sync: bool,
}

/// A student in the file.
pub struct Entry<'a> {
    pub student: &'a Student,
    /// The account that they have now.
    pub account: Option<Known>,
    /// Whether they get a new account, in place of `account` if there is one.
    pub needs_account: bool,
    /// The details as they will be stored.
    pub details: Details,
}

/// A student on the roster who is not in the file.
pub struct Missing {
    pub id: AccountId,
    pub login: Name,
    /// The details as they will be stored.
    pub details: Details,
}

pub struct Plan<'a> {
    pub entries: Vec<Entry<'a>>,
    /// The students who are not in the file, apart from those already withdrawn.
    pub missing: Vec<Missing>,
    choices: Choices,
}

impl Entry<'_> {
    /// The details before the import, if they were ever on the roster.
    pub fn stored(&self) -> Option<&Details> {
        self.account.as_ref()?.details.as_ref()
    }

    pub fn is_registered_by_somebody(&self) -> bool {
        self.account.is_some() && self.stored().is_none()
    }

    /// The login that the student will use. It differs from the file's if the account was renamed.
    pub fn login(&self) -> &Name {
        match &self.account {
            Some(account) if !self.needs_account => &account.login,
            _ => &self.student.login,
        }
    }
}

impl<'a> Plan<'a> {
    /// Matches each student to an account by login, or else by student id and full name together,
    /// so that a renamed student does not get a second account.
    pub fn new(students: &'a [Student], accounts: Vec<Known>, choices: Choices) -> Self {
        let mut unclaimed = HashMap::new();
        unclaimed.extend(accounts.into_iter().map(|known| (known.login.key(), known)));
        let claim = |student: &Student| unclaimed.remove(&student.login.key());
        let found: Vec<_> = students.iter().map(claim).collect();
        let mut logins = HashMap::new();
        for (login, account) in &unclaimed {
            if let Some(identity) = account.details.as_ref().and_then(identity) {
                logins.insert(identity, login.clone());
            }
        }

        let replaces = choices.registered == Some(Registered::Replace);
        let mut entries = Vec::new();
        for (student, account) in students.iter().zip(found) {
            let account =
                account.or_else(|| unclaimed.remove(logins.get(&identity(&student.details)?)?));
            let stored = account.as_ref().and_then(|known| known.details.clone());
            let needs_account = account.is_none() || stored.is_none() && replaces;
            let mut details = stored.unwrap_or_default();
            details.update(student.details.clone());
            entries.push(Entry {
                student,
                account,
                needs_account,
                details,
            });
        }

        let mut missing = Vec::new();
        for Known { id, login, details } in unclaimed.into_values() {
            if let Some(mut details) = details.filter(|details| !details.withdrawn) {
                details.withdrawn = choices.sync;
                missing.push(Missing { id, login, details });
            }
        }
        missing.sort_by_key(|student| student.id);
        Self {
            entries,
            missing,
            choices,
        }
    }

    pub fn new_accounts(&self) -> usize {
        self.entries.iter().filter(|e| e.needs_account).count()
    }

    pub fn withdrawals(&self) -> impl Iterator<Item = &Missing> {
        self.missing.iter().filter(|m| m.details.withdrawn)
    }
}

fn identity(details: &Details) -> Option<(String, String)> {
    let parts = (details.student_id.clone()?, details.full_name.clone()?);
    (!parts.0.is_empty() && !parts.1.is_empty()).then_some(parts)
}
