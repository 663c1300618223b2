//! The grades of one lab or of a term, with a note wherever one needs explaining.

use std::io::{self, Write};
use std::sync::Arc;

use super::class::{Class, Student};
use super::credit::{Assessment, Completion, Reason};
use super::lab::Lab;
use super::points;
use super::roster::Details;
use super::upload::{self, System, Upload};
use crate::cli::spreadsheet::{Sheet, repeated_headings};

const IDENTITY: [&str; 5] = ["name", "full_name", "student_id", "section", "group"];

pub struct Gradebook<'a> {
    labs: &'a [Arc<Lab>],
    class: &'a Class,
    /// The roster, and then anybody else who has passed something.
    students: Vec<&'a Student>,
}

/// Each `write` returns warnings for the teacher.
impl<'a> Gradebook<'a> {
    pub fn new(labs: &'a [Arc<Lab>], class: &'a Class) -> Self {
        let (mut students, mut others): (Vec<_>, Vec<_>) =
            class.students().partition(|each| each.is_enrolled());
        others.retain(|student| {
            labs.iter().any(|lab| {
                let assessment = Assessment::new(lab, class, student);
                lab.tasks
                    .iter()
                    .any(|task| assessment.credit(task).is_pass())
            })
        });
        students.append(&mut others);
        Self {
            labs,
            class,
            students,
        }
    }

    /// Adds those who have withdrawn, after everybody else.
    pub fn add_withdrawn(&mut self) {
        self.students.extend(self.class.withdrawn());
    }

    /// Writes one lab's grades. Each task has the time of its pass, who earned it, and a note.
    pub fn write_lab(&self, lab: &Lab, out: impl Write) -> io::Result<Vec<String>> {
        let headings = |suffix: &str| {
            lab.tasks
                .iter()
                .map(|task| format!("{}{suffix}", task.name))
                .collect()
        };
        let last: [Vec<_>; 2] = [headings("_by"), headings("_note")];
        self.write(out, headings(""), last.concat(), |student| {
            let assessment = Assessment::new(lab, self.class, student);
            let (mut times, mut earners, mut notes) = (Vec::new(), Vec::new(), Vec::new());
            for task in &lab.tasks {
                let credit = assessment.credit(task);
                let (time, earner) = match credit.completion {
                    _ if credit.reason == Reason::Granted => ("granted".into(), String::new()),
                    Some(Completion { at, by, .. }) if credit.is_pass() => {
                        (lab.policy.stamp(at.timestamp()), by.to_string())
                    }
                    _ => Default::default(),
                };
                times.push(time);
                earners.push(earner);
                notes.push(assessment.note(task, &credit));
            }
            (times, assessment.points(), [earners, notes].concat())
        })
    }

    /// Writes a term's grades. Each lab has its points, and its tasks' notes.
    pub fn write_term(&self, out: impl Write) -> io::Result<Vec<String>> {
        let headings = |suffix: &str| {
            self.labs
                .iter()
                .map(|lab| format!("{}{suffix}", lab.name))
                .collect()
        };
        self.write(out, headings(""), headings("_note"), |student| {
            let graded = self
                .labs
                .iter()
                .map(|lab| points_and_notes(&Assessment::new(lab, self.class, student)));
            let (earned, notes): (Vec<_>, Vec<_>) = graded.unzip();
            (
                earned.iter().copied().map(points::text).collect(),
                earned.iter().sum(),
                notes,
            )
        })
    }

    /// Writes a file for a learning platform. [`Upload`] explains the arguments.
    pub fn write_upload(
        &self,
        system: System,
        heading: Option<&str>,
        imported_headings: &[String],
        is_capped: bool,
        out: impl Write,
    ) -> io::Result<Vec<String>> {
        let columns: Vec<_> = self
            .labs
            .iter()
            .map(|lab| upload::Column {
                lab: &lab.name,
                possible: lab.possible(),
            })
            .collect();
        let rows = self.students.iter().map(|student| upload::Row {
            login: student.name(),
            details: student.details(),
            points: self
                .labs
                .iter()
                .map(|lab| Assessment::new(lab, self.class, student).points())
                .collect(),
        });
        Upload {
            system,
            columns: &columns,
            rows: &rows.collect::<Vec<_>>(),
            heading,
            imported_headings,
            is_capped,
        }
        .write(out)
    }

    /// `cells` gives a student's cells before `points`, the points, and the cells after `on_roster`.
    fn write(
        &self,
        out: impl Write,
        before: Vec<String>,
        after: Vec<String>,
        cells: impl Fn(&Student) -> (Vec<String>, f64, Vec<String>),
    ) -> io::Result<Vec<String>> {
        let mut sheet = Sheet::for_excel(out)?;
        let header = joined(IDENTITY, &before, ["points", "on_roster"], &after);
        sheet.row(&header)?;
        let unknown = Details::default();
        for student in &self.students {
            let [full_name, student_id, section, group] =
                student.details().unwrap_or(&unknown).cells();
            let (before, earned, after) = cells(student);
            let earned = points::text(earned);
            let on_roster = match student.details() {
                Some(details) if details.withdrawn => "withdrawn",
                Some(_) => "yes",
                None => "no",
            };
            let totals = [earned.as_str(), on_roster];
            sheet.row(joined(
                [student.name(), full_name, student_id, section, group],
                &before,
                totals,
                &after,
            ))?;
        }
        sheet.finish()?;
        Ok(repeated_headings(&header))
    }
}

fn joined<'a>(
    identity: [&'a str; 5],
    before: &'a [String],
    totals: [&'a str; 2],
    after: &'a [String],
) -> Vec<&'a str> {
    let texts = |cells: &'a [String]| cells.iter().map(String::as_str);
    identity
        .into_iter()
        .chain(texts(before))
        .chain(totals)
        .chain(texts(after))
        .collect()
}

/// Tasks that have the same note share it: `search, framing: by partner ada | outwit: granted`.
fn points_and_notes(assessment: &Assessment<'_>) -> (f64, String) {
    let (mut earned, mut notes) = (0.0, Vec::<(Vec<&str>, String)>::new());
    for task in &assessment.lab.tasks {
        let credit = assessment.credit(task);
        earned += credit.percent.of(task.points);
        let note = assessment.note(task, &credit);
        match notes.iter_mut().find(|(_, other)| *other == note) {
            Some((tasks, _)) => tasks.push(&task.name),
            None if note.is_empty() => {}
            None => notes.push((vec![&task.name], note)),
        }
    }
    let notes: Vec<_> = notes
        .iter()
        .map(|(tasks, note)| format!("{}: {note}", tasks.join(", ")))
        .collect();
    (earned, notes.join(" | "))
}
