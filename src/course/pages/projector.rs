//! The labs as the projector shows them: times and counts, and nobody's name.

use std::collections::BTreeMap;

use jiff::Timestamp;

use serde_json::{Value, json};

use crate::course::Course;
use crate::course::task::Task;

/// The labs that the query's `lab` and `section` choose. The member `lab` repeats the first of `labs`.
pub fn projector(course: &Course, query: &BTreeMap<String, String>) -> Value {
    let now = Timestamp::now();
    let [lab, section] = ["lab", "section"].map(|key| {
        query
            .get(key)
            .map(String::as_str)
            .filter(|word| !word.is_empty())
    });
    let overview = course.overview(lab, section, now);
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
