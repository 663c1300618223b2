//! Reads and writes the accounts in the data file.

use std::sync::Arc;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{OptionalExtension, Row};

use super::{Result, Transaction, alias};
use crate::protocol::name::Name;
use crate::protocol::player::AccountId;

const SELECT: &str = "SELECT id, name, alias, password_hash FROM players";

#[derive(Clone)]
pub struct Account {
    pub id: AccountId,
    pub name: Name,
    pub alias: Arc<str>,
    pub password_hash: Arc<str>,
}

impl Account {
    fn from_row(row: &Row<'_>) -> Result<Self> {
        let (id, name, alias, password_hash) = row.try_into()?;
        Ok(Self {
            id,
            name,
            alias,
            password_hash,
        })
    }

    /// The name that other people see.
    pub fn shown(&self, aliases: bool) -> Arc<str> {
        if aliases {
            Arc::clone(&self.alias)
        } else {
            self.name.clone().into()
        }
    }
}

impl FromSql for Name {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map_err(FromSqlError::other)
    }
}

impl Transaction<'_> {
    /// Returns every account, oldest first.
    pub fn accounts(&self) -> Result<Vec<Account>> {
        self.0
            .prepare_cached(&format!("{SELECT} ORDER BY id"))?
            .query_map([], Account::from_row)?
            .collect()
    }

    pub fn account(&self, name: &Name) -> Result<Option<Account>> {
        self.0
            .prepare_cached(&format!("{SELECT} WHERE name = ?1"))?
            .query_row([name.as_str()], Account::from_row)
            .optional()
    }

    pub fn account_with_id(&self, id: AccountId) -> Result<Option<Account>> {
        self.0
            .prepare_cached(&format!("{SELECT} WHERE id = ?1"))?
            .query_row([id], Account::from_row)
            .optional()
    }

    /// Adds an account with a new alias. Fails if the name is taken.
    pub fn add_account(&self, name: &Name, password_hash: &str) -> Result<Account> {
        let mut insert = self.0.prepare_cached(
            "INSERT INTO players (name, alias, password_hash) VALUES (?1, ?2, ?3) ON CONFLICT (alias) DO NOTHING",
        )?;
        let mut clashes = 0;
        loop {
            let alias = alias::draw(clashes);
            if insert.execute((name.as_str(), &alias, password_hash))? == 1 {
                let (id, name) = (self.0.last_insert_rowid(), name.clone());
                return Ok(Account {
                    id,
                    name,
                    alias: alias.into(),
                    password_hash: password_hash.into(),
                });
            }
            clashes += 1;
        }
    }

    pub fn set_password_hash(&self, id: AccountId, password_hash: &str) -> Result<()> {
        let update = "UPDATE players SET password_hash = ?2 WHERE id = ?1";
        self.0.execute(update, (id, password_hash)).map(drop)
    }

    pub fn rename(&self, id: AccountId, name: &Name) -> Result<()> {
        let update = "UPDATE players SET name = ?2 WHERE id = ?1";
        self.0.execute(update, (id, name.as_str())).map(drop)
    }

    /// Foreign keys delete its rows in every other table.
    pub fn remove_account(&self, id: AccountId) -> Result<()> {
        self.0
            .execute("DELETE FROM players WHERE id = ?1", [id])
            .map(drop)
    }
}
