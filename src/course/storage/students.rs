//! The roster's details.

use std::collections::HashMap;

use crate::course::roster::Details;
use crate::course::roster::plan::Known;
use crate::protocol::player::AccountId;
use crate::store::{Result, Transaction, from_json, to_json};

impl Transaction<'_> {
    /// Every student's details, those of withdrawn students too.
    pub fn students(&self) -> Result<HashMap<AccountId, Details>> {
        let mut select = self.0.prepare_cached(
            "SELECT player, full_name, student_id, email, section, partner_group, withdrawn, source FROM students",
        )?;
        let students = select.query_map([], |row| {
            let (id, full_name, student_id, email, section, group, withdrawn) = row.try_into()?;
            let source = from_json(row, 7)?;
            Ok((
                id,
                Details {
                    full_name,
                    student_id,
                    email,
                    section,
                    group,
                    source,
                    withdrawn,
                },
            ))
        })?;
        students.collect()
    }

    /// Every account with its details, oldest first.
    pub fn known_accounts(&self) -> Result<Vec<Known>> {
        let mut students = self.students()?;
        let mut select = self.0.prepare("SELECT id, name FROM players ORDER BY id")?;
        let accounts = select.query_map([], |row| {
            let (id, login) = row.try_into()?;
            Ok(Known {
                id,
                login,
                details: students.remove(&id),
            })
        })?;
        accounts.collect()
    }

    pub fn set_student(&self, id: AccountId, details: &Details) -> Result<()> {
        let Details {
            full_name,
            student_id,
            email,
            section,
            group,
            source,
            withdrawn,
        } = details;
        let mut save = self.0.prepare_cached(
            "INSERT INTO students (player, full_name, student_id, email, section, partner_group, source, withdrawn)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
             ON CONFLICT DO UPDATE SET
                 (full_name, student_id, email, section, partner_group, source, withdrawn) = (?2, ?3, ?4, ?5, ?6, ?7, ?8)",
        )?;
        save.execute((
            id,
            full_name,
            student_id,
            email,
            section,
            group,
            to_json(source)?,
            withdrawn,
        ))
        .map(drop)
    }

    /// The headings of Blackboard's grade columns, from every import, oldest first.
    pub fn grade_headings(&self) -> Result<Vec<String>> {
        self.0
            .prepare("SELECT heading FROM grade_headings ORDER BY rowid")?
            .query_map([], |row| row.get(0))?
            .collect()
    }

    pub fn add_grade_heading(&self, heading: &str) -> Result<()> {
        self.0
            .prepare_cached("INSERT OR REPLACE INTO grade_headings VALUES (?1)")?
            .execute([heading])
            .map(drop)
    }
}
