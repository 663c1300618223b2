//! Who passed which task of which lab.

use jiff::Timestamp;

use super::{Result, Transaction};
use crate::player::AccountId;

pub struct Pass {
    pub player: AccountId,
    pub task: String,
    pub at: Timestamp,
    pub earned_by: String,
}

impl Transaction<'_> {
    pub fn passes(&self, lab: &str) -> Result<Vec<Pass>> {
        let mut select =
            self.0.prepare_cached("SELECT player, task, passed_at, earned_by FROM passes WHERE lab = ?1")?;
        let passes = select.query_map([lab], |row| {
            let (player, task, seconds, earned_by) = row.try_into()?;
            let at = Timestamp::from_second(seconds)
                .map_err(|_| rusqlite::Error::IntegralValueOutOfRange(2, seconds))?;
            Ok(Pass { player, task, at, earned_by })
        })?;
        passes.collect()
    }

    pub fn labs_with_passes(&self) -> Result<Vec<String>> {
        self.0
            .prepare("SELECT DISTINCT lab FROM passes ORDER BY lab")?
            .query_map([], |row| row.get(0))?
            .collect()
    }

    /// Credits `earner` and today's partners, so that next week's groups cannot change this week's grades.
    /// Returns those for whom it is the first pass.
    pub fn add_pass(
        &self,
        lab: &str,
        task: &str,
        earner: AccountId,
        at: Timestamp,
    ) -> Result<Vec<AccountId>> {
        let mut insert = self.0.prepare_cached(
            "WITH credited (id) AS (
                 SELECT ?3 UNION SELECT player FROM students
                 WHERE partner_group = (SELECT partner_group FROM students WHERE player = ?3 AND partner_group != ''))
             INSERT OR IGNORE INTO passes
             SELECT credited.id, ?1, ?2, ?4, earner.name FROM credited, players AS earner WHERE earner.id = ?3
             RETURNING player",
        )?;
        insert.query_map((lab, task, earner, at.as_second()), |row| row.get(0))?.collect()
    }
}
