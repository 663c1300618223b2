//! Recognises the data file's format, and migrates older formats to the current one.

use rusqlite::{Connection, TransactionBehavior};

use super::error::Cause;

/// A file of format N has had the first N applied. A released entry never changes.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/001.sql"),
    concat!(
        include_str!("migrations/002_accounts.sql"),
        include_str!("migrations/002_students.sql"),
        include_str!("migrations/002_course.sql"),
        include_str!("migrations/002_leagues.sql"),
        include_str!("migrations/002_forecasts.sql"),
    ),
    include_str!("migrations/003.sql"),
];
pub const CURRENT: usize = MIGRATIONS.len();
/// "gues" in ASCII.
const APPLICATION_ID: i32 = 0x6775_6573;

/// The file's format, which is 0 if it is empty. Fails unless this program can read it.
pub fn of(connection: &Connection) -> Result<usize, Cause> {
    let query = "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
    match connection.query_row(query, [], |row| <(i32, i64, i64)>::try_from(row))? {
        (0, 0, 0) => Ok(0),
        (APPLICATION_ID, format @ 1.., _) if format as usize > CURRENT => {
            Err(Cause::Newer(format as usize))
        }
        (APPLICATION_ID, format @ 1.., _) => Ok(format as usize),
        _ => Err(Cause::NotGuessd),
    }
}

/// Checks the file for damage. It reads every page, so its cost grows with the file.
pub fn verify(connection: &Connection) -> Result<(), Cause> {
    let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" {
        Ok(())
    } else {
        Err(Cause::Corrupt(verdict.replace('\n', " ")))
    }
}

/// Brings the file to the current format, or changes nothing.
pub fn migrate(connection: &mut Connection) -> Result<(), Cause> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read under the write lock, since another process may have got here first.
    for migration in &MIGRATIONS[of(&transaction)?..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", CURRENT as i64)?;
    Ok(transaction.commit()?)
}
