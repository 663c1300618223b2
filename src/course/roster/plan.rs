//! Compares a class list with the accounts that exist, and says what importing it would do.

use std::collections::HashMap;

use super::{Details, Student, groups, listed};
use crate::name::Name;
use crate::player::AccountId;

/// An account that exists before the import.
#[derive(Clone, Debug)]
pub struct Known {
    pub id: AccountId,
    pub login: Name,
    /// `None` if somebody registered it, and no import has claimed it.
    pub details: Option<Details>,
}

/// What to do with a student's login that somebody has already registered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Registered {
    Keep,
    Replace,
}

/// A student in the file, and the account that they have now.
pub struct Entry<'a> {
    pub student: &'a Student,
    pub account: Option<Known>,
    /// Whether they get a new account, in place of `account` if there is one.
    pub needs_account: bool,
}

pub struct Plan<'a> {
    pub entries: Vec<Entry<'a>>,
    students: &'a [Student],
    registered: Option<Registered>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "nothing was imported, since somebody has already registered {0}. If those are the students' own \
     accounts, add --registered keep; to delete them and make new ones, add --registered replace"
)]
pub struct AlreadyRegistered(String);

impl Entry<'_> {
    pub fn is_registered_by_somebody(&self) -> bool {
        self.account.as_ref().is_some_and(|account| account.details.is_none())
    }
}

impl<'a> Plan<'a> {
    /// Matches by login or, so that a renamed student is not made twice, by student id and full name together.
    pub fn new(students: &'a [Student], accounts: Vec<Known>, registered: Option<Registered>) -> Self {
        let mut by_login: HashMap<_, _> =
            accounts.into_iter().map(|account| (account.login.key(), account)).collect();
        let found: Vec<_> = students.iter().map(|student| by_login.remove(&student.login.key())).collect();
        let mut by_identity: HashMap<_, _> = by_login
            .into_values()
            .filter_map(|account| Some((identity(account.details.as_ref()?)?, account)))
            .collect();
        let entries = students.iter().zip(found).map(|(student, account)| {
            let account = account.or_else(|| by_identity.remove(&identity(&student.details)?));
            let needs_account = account
                .as_ref()
                .is_none_or(|account| account.details.is_none() && registered == Some(Registered::Replace));
            Entry { student, account, needs_account }
        });
        Self { entries: entries.collect(), students, registered }
    }

    /// Lines for the teacher, or the reason why the import must not go ahead.
    pub fn remarks(&self) -> Result<Vec<String>, AlreadyRegistered> {
        let remarks = [self.registered()?, self.renamed()].into_iter().flatten();
        Ok(remarks.chain(groups::warnings(self.students)).collect())
    }

    fn registered(&self) -> Result<Option<String>, AlreadyRegistered> {
        let taken = self.entries.iter().filter(|entry| entry.is_registered_by_somebody());
        let names = listed(taken.map(|entry| format!("{} (row {})", entry.student.login, entry.student.row)));
        let outcome = match self.registered {
            _ if names.is_empty() => return Ok(None),
            Some(Registered::Keep) => "keeping their passwords",
            Some(Registered::Replace) => "replaced by new accounts",
            None => return Err(AlreadyRegistered(names)),
        };
        Ok(Some(format!("Already registered, and {outcome}: {names}.")))
    }

    fn renamed(&self) -> Option<String> {
        let names = listed(self.entries.iter().filter_map(|Entry { student, account, .. }| {
            let account = account.as_ref().filter(|account| account.login.key() != student.login.key())?;
            Some(format!("{} (row {}) is {}", student.login, student.row, account.login))
        }));
        let remark = "On the roster under another login, which `guessd player rename` can change";
        (!names.is_empty()).then(|| format!("{remark}: {names}."))
    }
}

fn identity(details: &Details) -> Option<(String, String)> {
    let parts = (details.student_id.clone()?, details.full_name.clone()?);
    (!parts.0.is_empty() && !parts.1.is_empty()).then_some(parts)
}
