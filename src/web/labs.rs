//! The labs as the projector shows them: times and counts, and nobody's name.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::course::lab::Lab;
use crate::shared::Shared;

/// From the query string.
#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
pub struct LabFilter {
    lab: Option<String>,
    section: Option<String>,
}

pub fn to_json(shared: &Shared, _filter: &LabFilter) -> Value {
    let labs: Vec<_> = shared.classroom.labs().iter().map(|each| lab(shared, each)).collect();
    json!({"lab": labs.first(), "labs": labs, "lab_error": null})
}

fn lab(shared: &Shared, lab: &Lab) -> Value {
    let now = Timestamp::now();
    let seconds_to = |time: Timestamp| (time.as_second() - now.as_second()).max(0);
    let tasks = lab.tasks.iter().map(|task| {
        json!({
            "name": task.name,
            "points": task.points,
            "extra_credit": task.extra_credit,
            "description": task.to_string(),
            "passed": shared.classroom.pass_count(lab, task),
        })
    });
    json!({
        "name": lab.name,
        "opens_in": lab.opens.map(seconds_to).filter(|&seconds| seconds > 0),
        "closes_in": lab.closes.map(seconds_to),
        "students": shared.accounts.roster_size(),
        "tasks": tasks.collect::<Vec<_>>(),
        "closes": lab.closes.map(|time| time.to_string()),
    })
}
