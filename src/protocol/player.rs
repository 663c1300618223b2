//! Identifies a player by number, since names can change.

/// The key of an account in the data file. It is never used twice.
pub type AccountId = i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Player {
    Account(AccountId),
    /// A player who has not logged in, with their connection's number.
    Guest(u64),
}

impl Player {
    pub fn account(self) -> Option<AccountId> {
        match self {
            Self::Account(id) => Some(id),
            Self::Guest(_) => None,
        }
    }
}
