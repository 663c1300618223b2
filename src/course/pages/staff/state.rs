//! The staff page's JSON. Moments are Unix seconds, and `now` lets the page ignore its own clock.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::Filter;
use crate::course::class::{Class, Student};
use crate::course::credit::Assessment;
use crate::course::lab::Lab;
use crate::course::live::Course;
use crate::course::status::{Progress, TaskStatus};
use crate::course::{points, warnings};

#[derive(Serialize)]
struct Row {
    name: String,
    full_name: Option<String>,
    section: Option<String>,
    on_roster: bool,
    online: bool,
    stage: &'static str,
    passed: usize,
    last_seen: Option<i64>,
    stuck: Option<Stuck>,
    /// The roster's logins that this one may be a mistyping of.
    typo: Option<String>,
    student_id: Option<String>,
    /// The points so far, written as in the gradebook.
    points: String,
}

#[derive(Serialize)]
struct Stuck {
    /// It is empty if the student did not get as far as a round.
    task: String,
    why: &'static str,
    message: String,
    since: i64,
}

/// The choices and the mistakes are of use even when the lab that was asked for has gone.
#[derive(Serialize)]
pub struct ClassView {
    now: i64,
    labs: Vec<Value>,
    sections: Vec<String>,
    mistakes: Vec<String>,
    #[serde(flatten)]
    chosen: Chosen,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Chosen {
    Found { lab: Value, students: Vec<Row> },
    Missing { error: String },
}

/// Everybody in one lab, or in one section of it.
pub fn class(course: &Course, filter: &Filter, now: Timestamp) -> Result<ClassView, String> {
    let labs = course.labs();
    Ok(ClassView {
        now: now.as_second(),
        labs: labs
            .iter()
            .map(|lab| json!({"id": lab.id, "name": lab.name}))
            .collect(),
        sections: course.sections(),
        mistakes: course.mistakes(),
        chosen: chosen(course, filter, now).unwrap_or_else(|error| Chosen::Missing { error }),
    })
}

fn chosen(course: &Course, filter: &Filter, now: Timestamp) -> Result<Chosen, String> {
    let (lab, section) = (chosen_lab(course, filter, now)?, filter.section.as_deref());
    if let Some(section) = section {
        course.read(|class, _| class.check_section(section))?;
    }
    let students = course.read(|class, is_online| {
        // Somebody who has mistyped their login is online under a name that is on no list.
        let students = class.students().filter(|student| {
            student.belongs_in(&lab, section) || section.is_none() && is_online(student.id)
        });
        let rows = students.map(|student| {
            let progress = Assessment::new(&lab, class, student).progress(now);
            row(class, student, &progress, is_online(student.id))
        });
        rows.collect()
    });
    let mut warnings = warnings::in_file(&lab);
    warnings.extend(course.read(|class, _| warnings::against_class(&lab, class)));
    warnings.extend(course.read(|class, _| course.warning_of_other_labs(class)));
    let lab = json!({
        "id": lab.id,
        "tasks": lab.tasks.len(),
        "possible": points::text(lab.possible()),
        "times": lab.policy.section_terms(section).to_string(),
        "sections": Vec::from_iter(lab.policy.sections.iter().map(|section| &section.name)),
        "warnings": warnings,
    });
    Ok(Chosen::Found { lab, students })
}

/// One student's tasks in one lab, and their last lines.
pub fn student(course: &Course, filter: &Filter, now: Timestamp) -> Result<Value, String> {
    let lab = chosen_lab(course, filter, now)?;
    let found = course.read(|class, is_online| {
        let student = class.named(filter.name.as_deref()?)?;
        let assessment = Assessment::new(&lab, class, student);
        let progress = assessment.progress(now);
        let tasks = progress.tasks.iter().map(
            |TaskStatus {
                 task,
                 state,
                 credit,
                 attempts,
             }| {
                json!({
                    "name": task.name,
                    "state": <&str>::from(*state),
                    "rounds": attempts.rounds,
                    "best_run": attempts.best_run,
                    "needed": task.rounds(),
                    "why": attempts.failure.as_ref().map(|failure| <&str>::from(failure.why)),
                    "message": attempts.failure.as_ref().map(|failure| &failure.message),
                    "note": assessment.explain_to_staff(task, credit),
                })
            },
        );
        let state = json!({
            "now": now.as_second(),
            "student": row(class, student, &progress, is_online(student.id)),
            "times": assessment.terms.to_string(),
            "tasks": tasks.collect::<Vec<_>>(),
        });
        Some((student.id, state))
    });
    let (id, mut state) = found.ok_or("No such student.")?;
    let lines = course.lines_of(id).into_iter().map(
        |line| json!({"sent": line.is_from_student, "at": line.at.as_second(), "text": line.text}),
    );
    state["lines"] = lines.collect();
    Ok(state)
}

fn chosen_lab(course: &Course, filter: &Filter, now: Timestamp) -> Result<Arc<Lab>, String> {
    match &filter.lab {
        Some(id) => course.lab(id),
        None => {
            let current = course.current_labs(filter.section.as_deref(), now);
            current
                .into_iter()
                .next()
                .ok_or_else(|| "No lab is running.".into())
        }
    }
}

fn row(class: &Class, student: &Student, progress: &Progress<'_>, online: bool) -> Row {
    let earned = progress
        .tasks
        .iter()
        .map(|status| status.credit.percent.of(status.task.points));
    Row {
        name: student.name().to_string(),
        full_name: student
            .details()
            .and_then(|details| details.full_name.clone()),
        section: student
            .details()
            .and_then(|details| details.section.clone()),
        on_roster: student.is_enrolled(),
        online,
        stage: progress.stage.into(),
        passed: progress
            .tasks
            .iter()
            .filter(|status| status.credit.is_pass())
            .count(),
        last_seen: progress.last_seen.map(|time| time.as_second()),
        stuck: progress.obstacle.as_ref().map(|obstacle| Stuck {
            task: obstacle
                .task
                .map(|task| task.name.clone())
                .unwrap_or_default(),
            why: obstacle.failure.why.into(),
            message: obstacle.failure.message.clone(),
            since: obstacle.since.as_second(),
        }),
        typo: class.suspected_typo(student),
        student_id: student
            .details()
            .and_then(|details| details.student_id.clone()),
        points: points::text(earned.sum()),
    }
}
