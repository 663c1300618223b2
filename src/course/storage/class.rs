//! Loads the class, or as much of it as a command needs.

use serde_json::json;

use super::visits::load_visits;
use super::work::WorkReader;
use crate::course::class::Class;
use crate::store::{Result, Transaction};

/// How much of the students' work to load.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope<'a> {
    Everything,
    /// The work under one lab's name, which is quick enough to load under the write lock.
    Lab(&'a str),
    /// No attempts, which grades do not need. Saving such work would erase them.
    Completions,
}

/// Loads the roster, and every other account that has come to a lab or is among `logins`.
pub fn load_class<'a>(
    transaction: &Transaction<'_>,
    logins: impl Iterator<Item = &'a str>,
    scope: Scope<'_>,
) -> Result<Class> {
    let mut class = Class::default();
    let mut details = transaction.students()?;
    let mut reader = WorkReader::new(transaction, scope)?;
    let mut select = transaction.0.prepare(
        "SELECT id, name FROM players WHERE id IN (SELECT player FROM students)
         OR EXISTS (SELECT 1 FROM visits WHERE player = id) OR EXISTS (SELECT 1 FROM work WHERE player = id)
         OR name IN (SELECT value FROM json_each(?1))",
    )?;
    let mut rows = select.query([json!(logins.collect::<Vec<_>>()).to_string()])?;
    while let Some(row) = rows.next()? {
        let id = row.get(0)?;
        let student = class.set(id, row.get(1)?, details.remove(&id));
        for (lab, work) in reader.work_of(student)? {
            student.set_work(lab, work);
        }
    }
    load_visits(transaction, &mut class)?;
    Ok(class)
}
