//! The roster's details.

use std::collections::HashMap;

use super::{Result, Transaction, from_json, to_json};
use crate::course::roster::Details;
use crate::course::roster::plan::Known;
use crate::player::AccountId;

impl Transaction<'_> {
    pub fn students(&self) -> Result<HashMap<AccountId, Details>> {
        let mut select = self
            .0
            .prepare("SELECT player, full_name, student_id, section, partner_group, source FROM students")?;
        let students = select.query_map([], |row| {
            let (full_name, student_id, section, group) =
                (row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?);
            Ok((
                row.get(0)?,
                Details {
                    full_name,
                    student_id,
                    section,
                    group,
                    source: from_json(row, 5)?,
                    ..Details::default()
                },
            ))
        })?;
        students.collect()
    }

    /// Every account with its details, oldest first.
    pub fn known_accounts(&self) -> Result<Vec<Known>> {
        let mut students = self.students()?;
        let accounts = self.accounts()?.into_iter();
        Ok(accounts
            .map(|account| Known {
                id: account.id,
                login: account.name,
                details: students.remove(&account.id),
            })
            .collect())
    }

    pub fn set_student(&self, id: AccountId, details: &Details) -> Result<()> {
        let Details { full_name, student_id, section, group, source, .. } = details;
        let mut save =
            self.0.prepare_cached("INSERT OR REPLACE INTO students VALUES (?1, ?2, ?3, ?4, ?5, ?6)")?;
        save.execute((id, full_name, student_id, section, group, to_json(source)?)).map(drop)
    }
}
