//! The labs as the projector shows them: times and counts, and nobody's name.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::course::task::Task;
use crate::server::shared::Shared;

/// From the query string.
#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
pub struct LabFilter {
    lab: Option<String>,
    section: Option<String>,
}

/// `lab` is the first of `labs`.
pub fn to_json(shared: &Shared, filter: &LabFilter) -> Value {
    let now = Timestamp::now();
    let [lab, section] =
        [&filter.lab, &filter.section].map(|word| word.as_deref().filter(|word| !word.is_empty()));
    let overview = shared.classroom.overview(lab, section, now);
    let seconds_to = |time: Timestamp| (time.as_second() - now.as_second()).max(0);
    let labs = overview.iter().flatten().map(|each| {
        let late_until = each.lab.policy.section_terms(section).late_until().map(|time| time.timestamp());
        json!({
            "name": each.lab.name,
            "opens_in": each.opens.map(seconds_to).filter(|&seconds| seconds > 0),
            "closes_in": each.closes.map(seconds_to),
            "students": each.students,
            "tasks": each.lab.tasks.iter().zip(&each.passed).map(|(task, &passed)| task_json(task, passed)).collect::<Vec<_>>(),
            "closes": each.closes.map(|time| time.to_string()),
            "late_until": late_until.filter(|&time| time > now).map(|time| time.to_string()),
        })
    });
    let labs: Vec<_> = labs.collect();
    json!({"lab": labs.first(), "labs": labs, "lab_error": overview.err()})
}

fn task_json(task: &Task, passed: usize) -> Value {
    json!({
        "name": task.name,
        "points": task.points,
        "extra_credit": task.extra_credit,
        "description": task.to_string(),
        "passed": passed,
    })
}
