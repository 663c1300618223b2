//! The labs as the projector shows them: times and counts, and nobody's name.

use std::collections::BTreeMap;

use jiff::Timestamp;

use serde_json::{Value, json};

use crate::course::Course;
use crate::course::lab::Terms;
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
    let labs = overview.iter().flatten().map(|each| {
        let times = |section| times_json(&each.lab.policy.section_terms(section), now);
        let section_times = each.timed_sections.iter().map(|name| {
            let mut json = times(Some(name.as_str()));
            json["section"] = name.as_str().into();
            json
        });
        let tasks = each.lab.tasks.iter().zip(&each.passed);
        let mut json = times(section);
        json["name"] = json!(each.lab.name);
        json["students"] = each.students.into();
        json["tasks"] = tasks
            .map(|(task, &passed)| task_json(task, passed, each.lab.has_opened(now)))
            .collect();
        json["section_times"] = section_times.collect();
        json
    });
    let labs: Vec<_> = labs.collect();
    json!({"lab": labs.first(), "labs": labs, "lab_error": overview.err(), "sections": course.sections()})
}

fn times_json(terms: &Terms<'_>, now: Timestamp) -> Value {
    let [opens, closes] = [terms.opens, terms.closes].map(|time| time.map(|time| time.timestamp()));
    let late_until = terms.late_until().map(|time| time.timestamp());
    let seconds_to = |time: Timestamp| (time.as_second() - now.as_second()).max(0);
    json!({
        "opens_in": opens.map(seconds_to).filter(|&seconds| seconds > 0),
        "closes_in": closes.map(seconds_to),
        "opens": opens.map(|time| time.to_string()),
        "closes": closes.map(|time| time.to_string()),
        "late_until": late_until.filter(|&time| time > now).map(|time| time.to_string()),
    })
}

fn task_json(task: &Task, passed: usize, has_opened: bool) -> Value {
    let summary = task.description.summary().filter(|_| has_opened);
    json!({
        "name": task.name,
        "points": task.points,
        "extra_credit": task.extra_credit,
        "description": summary.map_or_else(|| task.to_string(), |summary| format!("{summary} — {task}")),
        "passed": passed,
    })
}
