//! Tells the server what other processes have changed in the data file. Triggers log changes to
//! players, students and leagues, even those made with `sqlite3`. A subcommand that adds completions
//! logs them itself.

use std::collections::HashMap;

use super::{Result, Transaction};

/// The things that were inserted, updated or deleted, by topic. For `players`, `students` and
/// `completions`, the ids are those of accounts.
pub struct ChangeLog(HashMap<String, Vec<i64>>);

impl ChangeLog {
    pub fn ids(&self, topic: &str) -> &[i64] {
        self.0.get(topic).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, topic: &str) -> bool {
        !self.ids(topic).is_empty()
    }
}

impl Transaction<'_> {
    /// The serial of the latest change.
    pub(super) fn last_change(&self) -> Result<i64> {
        self.0
            .prepare_cached("SELECT ifnull(max(serial), 0) FROM change_log")?
            .query_row([], |row| row.get(0))
    }

    pub(super) fn changes_after(&self, serial: i64) -> Result<ChangeLog> {
        let mut select = self
            .0
            .prepare_cached("SELECT topic, id FROM change_log WHERE serial > ?1")?;
        let mut topics = HashMap::<_, Vec<_>>::new();
        for change in select.query_map([serial], |row| row.try_into())? {
            let (topic, id) = change?;
            topics.entry(topic).or_default().push(id);
        }
        Ok(ChangeLog(topics))
    }
}
