//! The staff page's address and secret. They are in the data file, so that a link outlives a restart.

use std::fmt;

use rusqlite::OptionalExtension;
use subtle::ConstantTimeEq;

use crate::store::{Result, Transaction};

/// It has no `Debug`, so that the secret cannot reach a log by accident.
pub struct StaffLink {
    /// 128 random bits in hexadecimal.
    secret: String,
    /// The root of the web side, as the last server to start had it. `None` if it had none.
    pub address: Option<String>,
}

impl StaffLink {
    /// Returns `None` until a server with labs has started on this file, or a link has been made.
    pub fn load(transaction: &Transaction<'_>) -> Result<Option<Self>> {
        let mut select = transaction
            .0
            .prepare_cached("SELECT secret, address FROM staff_link")?;
        select
            .query_row([], |row| {
                Ok(Self {
                    secret: row.get(0)?,
                    address: row.get(1)?,
                })
            })
            .optional()
    }

    pub fn new(address: Option<String>) -> Self {
        Self {
            secret: format!("{:032x}", rand::random::<u128>()),
            address,
        }
    }

    pub fn save(&self, transaction: &Transaction<'_>) -> Result<()> {
        let save = "INSERT OR REPLACE INTO staff_link VALUES (1, ?1, ?2)";
        transaction
            .0
            .execute(save, (&self.secret, &self.address))
            .map(drop)
    }

    /// Compares in constant time.
    pub fn has_secret(&self, secret: &[u8]) -> bool {
        self.secret.as_bytes().ct_eq(secret).into()
    }

    /// Stores the address of a server that is starting, and keeps the secret if there is one.
    pub fn publish(transaction: Transaction<'_>, address: Option<String>) -> Result<()> {
        match Self::load(&transaction)? {
            Some(link) if link.address == address => return Ok(()),
            Some(link) => Self { address, ..link },
            None => Self::new(address),
        }
        .save(&transaction)?;
        transaction.commit()
    }
}

/// The secret is the URL's fragment, which a browser sends to no server, proxy or other site.
impl fmt::Display for StaffLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}/staff#{}",
            self.address.as_deref().unwrap_or("").trim_end_matches('/'),
            self.secret
        )
    }
}
