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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registered {
    Keep,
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
        self.account
            .as_ref()
            .filter(|_| !self.needs_account)
            .map_or(&self.student.login, |account| &account.login)
    }
}

impl<'a> Plan<'a> {
    /// Matches each student to an account by login, or else by student id and full name together,
    /// so that a renamed student does not get a second account.
    pub fn new(students: &'a [Student], accounts: Vec<Known>, choices: Choices) -> Self {
        let mut unclaimed: HashMap<_, _> = accounts
            .into_iter()
            .map(|account| (account.login.key(), account))
            .collect();
        let found: Vec<_> = students
            .iter()
            .map(|student| unclaimed.remove(&student.login.key()))
            .collect();
        let logins: HashMap<_, _> = unclaimed
            .iter()
            .filter_map(|(login, account)| {
                Some((identity(account.details.as_ref()?)?, login.clone()))
            })
            .collect();
        let entries = students.iter().zip(found).map(|(student, account)| {
            let account =
                account.or_else(|| unclaimed.remove(logins.get(&identity(&student.details)?)?));
            let replaces = |account: &Known| {
                account.details.is_none() && choices.registered == Some(Registered::Replace)
            };
            let mut details = account
                .as_ref()
                .and_then(|account| account.details.clone())
                .unwrap_or_default();
            details.update(student.details.clone());
            Entry {
                student,
                needs_account: account.as_ref().is_none_or(replaces),
                account,
                details,
            }
        });
        let entries = entries.collect();
        let missing = unclaimed
            .into_values()
            .filter_map(|Known { id, login, details }| {
                let details = details.filter(|details| !details.withdrawn)?;
                Some(Missing {
                    id,
                    login,
                    details: Details {
                        withdrawn: choices.sync,
                        ..details
                    },
                })
            });
        let mut missing: Vec<_> = missing.collect();
        missing.sort_by_key(|student| student.id);
        Self {
            entries,
            missing,
            choices,
        }
    }

    pub fn new_accounts(&self) -> usize {
        self.entries
            .iter()
            .filter(|entry| entry.needs_account)
            .count()
    }

    pub fn withdrawals(&self) -> impl Iterator<Item = &Missing> {
        self.missing
            .iter()
            .filter(|student| student.details.withdrawn)
    }
}

fn identity(details: &Details) -> Option<(String, String)> {
    let parts = (details.student_id.clone()?, details.full_name.clone()?);
    (!parts.0.is_empty() && !parts.1.is_empty()).then_some(parts)
}
