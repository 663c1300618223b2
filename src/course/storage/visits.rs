//! The table `visits`.

use super::columns::{failure_columns, microsecond, read_failure, text};
use crate::course::activity::{Visit, Visits};
use crate::course::class::Class;
use crate::protocol::player::AccountId;
use crate::store::{Result, Transaction, from_json, to_json};

pub fn load_visits(transaction: &Transaction<'_>, class: &mut Class) -> Result<()> {
    let mut select = transaction
        .0
        .prepare("SELECT player, kind, since, seen_at, labs, why, message FROM visits")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        if let Some((student, kind)) = class.get_mut(row.get(0)?).zip(text(row, 1)?.parse().ok()) {
            let (since, at) = (microsecond(row.get(2)?)?, microsecond(row.get(3)?)?);
            student.visits.set(Visit {
                kind,
                since,
                at,
                labs: from_json(row, 4)?,
                failure: read_failure(row, 5)?,
            });
        }
    }
    Ok(())
}

/// Does nothing if the account has been removed meanwhile.
pub fn save_visits(transaction: &Transaction<'_>, id: AccountId, visits: &Visits) -> Result<()> {
    transaction
        .0
        .prepare_cached("DELETE FROM visits WHERE player = ?1")?
        .execute([id])?;
    let mut save = transaction.0.prepare_cached(
        "INSERT INTO visits SELECT id, ?2, ?3, ?4, ?5, ?6, ?7 FROM players WHERE id = ?1",
    )?;
    for visit in visits.iter() {
        let (since, at) = (visit.since.as_microsecond(), visit.at.as_microsecond());
        let (why, message) = failure_columns(visit.failure.as_ref());
        save.execute((
            id,
            <&str>::from(visit.kind),
            since,
            at,
            to_json(&visit.labs)?,
            why,
            message,
        ))?;
    }
    Ok(())
}
