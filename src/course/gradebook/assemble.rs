//! Joins a lab's tasks, the roster and the stored passes.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Column, Entry, Pass};
use crate::course::lab::Lab;
use crate::course::roster::Details;
use crate::name::Name;
use crate::player::AccountId;

pub struct Assembled {
    pub columns: Vec<Column>,
    pub entries: Vec<Entry>,
    /// Tasks that have passes but are not in the lab.
    pub strays: BTreeSet<String>,
}

/// Each pass is its owner, its task, its time and who earned it.
pub fn assemble(
    lab: &Lab,
    accounts: impl Iterator<Item = (AccountId, Name)>,
    mut students: HashMap<AccountId, Details>,
    passes: impl Iterator<Item = (AccountId, String, Timestamp, String)>,
    zone: &TimeZone,
) -> Assembled {
    let mut passes: HashMap<_, _> =
        passes.map(|(id, task, at, by)| ((id, task.to_ascii_lowercase()), (task, at, by))).collect();
    let entries = accounts.filter_map(|(id, name)| {
        let passes = lab.tasks.iter().map(|task| {
            let (_, at, by) = passes.remove(&(id, task.name.to_ascii_lowercase()))?;
            Some(Pass { at: at.display_with_offset(zone.to_offset(at)).to_string(), by })
        });
        let entry = Entry { name: name.to_string(), passes: passes.collect(), details: students.remove(&id) };
        (entry.details.is_some() || entry.passes.iter().any(Option::is_some)).then_some(entry)
    });
    let entries = entries.collect();
    let columns = lab.tasks.iter().map(|task| Column {
        task: task.name.clone(),
        points: task.points,
        extra_credit: task.extra_credit,
    });
    Assembled {
        columns: columns.collect(),
        entries,
        strays: passes.into_values().map(|(task, ..)| task).collect(),
    }
}
