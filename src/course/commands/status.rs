//! `guessd status`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{anyhow, bail};
use jiff::Timestamp;

use super::LabFlag;
use crate::cli::output::Output;
use crate::cli::spreadsheet::Sheet;
use crate::course::class::Student;
use crate::course::credit::Assessment;
use crate::course::lab::Policy;
use crate::course::roster::Details;
use crate::course::status::{LabStage, Progress, TaskStatus};
use crate::course::storage::{Scope, load_class};
use crate::store::Store;

/// A terminal gets the columns up to `last_seen`, and the rest in words below the table.
const COLUMNS: [&str; 16] = [
    "name",
    "full_name",
    "section",
    "lab",
    "task",
    "state",
    "rounds",
    "best_run",
    "why",
    "last_seen",
    "message",
    "credit",
    "completed",
    "closes",
    "note",
    "stage",
];
const TABLE_COLUMNS: usize = 10;

type Row = [String; COLUMNS.len()];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    labs: LabFlag,
    /// Only this section
    #[arg(long)]
    section: Option<String>,
    /// Only this student
    name: Option<String>,
}

pub fn run(args: &Args, data: &Path, out: &mut Output) -> anyhow::Result<()> {
    let (labs, section) = (args.labs.open()?.labs(), args.section.as_deref());
    let class = Store::inspect(data, |file| {
        let logins = labs.iter().flat_map(|lab| lab.logins());
        load_class(file, logins.chain(args.name.as_deref()), Scope::Everything)
    })?;
    section
        .map(|section| class.check_section(section))
        .transpose()
        .map_err(anyhow::Error::msg)?;
    let students: Vec<&Student> = match &args.name {
        Some(name) => match class
            .named(name)
            .ok_or_else(|| anyhow!("there is no account {name:?}"))?
        {
            student if section.is_some_and(|section| !student.is_in(section)) => {
                bail!("{name} is not in that section")
            }
            student => vec![student],
        },
        None => class.students().collect(),
    };

    let (class, is_terminal) = (&class, out.is_terminal());
    let write_time = if is_terminal {
        Policy::show
    } else {
        Policy::stamp
    };
    let now = Timestamp::now();
    let rows = students.iter().flat_map(|student| {
        let typo = class.suspected_typo(student);
        let labs = labs
            .iter()
            .filter(|lab| args.name.is_some() || student.belongs_in(lab, section));
        labs.flat_map(move |lab| {
            let assessment = Assessment::new(lab, class, student);
            let Progress { stage, tasks, .. } = assessment.progress(now);
            let typo = typo.clone();
            tasks
                .into_iter()
                .map(move |status| row(&assessment, status, stage, typo.as_deref(), write_time))
        })
    });
    if is_terminal {
        return Ok(write_table(
            &rows.collect::<Vec<_>>(),
            args.name.is_some(),
            out,
        )?);
    }
    let mut sheet = Sheet::new(out)?;
    sheet.row(COLUMNS)?;
    rows.into_iter().try_for_each(|row| sheet.row(row))?;
    Ok(sheet.finish()?)
}

fn row(
    assessment: &Assessment<'_>,
    status: TaskStatus<'_>,
    stage: LabStage,
    typo: Option<&str>,
    write_time: fn(&Policy, Timestamp) -> String,
) -> Row {
    let last_seen = status.last_seen().or(assessment.last_visit());
    let TaskStatus {
        task,
        state,
        credit,
        attempts,
    } = status;
    let student = assessment.student;
    let [full_name, _, section, _] = student.details().map(Details::cells).unwrap_or_default();
    let mut note = assessment.note(task, &credit);
    if let Some(typo) = typo {
        note += &format!(
            "{}not on the roster: {typo}",
            if note.is_empty() { "" } else { "; " }
        );
    }
    let time = |time: Option<_>| {
        time.map(|time| write_time(&assessment.lab.policy, time))
            .unwrap_or_default()
    };
    let (why, message) = attempts
        .failure
        .map(|failure| (failure.why.to_string(), failure.message))
        .unwrap_or_default();
    [
        student.name().to_string(),
        full_name.into(),
        section.into(),
        assessment.lab.id.clone(),
        task.name.clone(),
        <&str>::from(state).into(),
        attempts.rounds.to_string(),
        attempts.best_run.to_string(),
        why,
        time(last_seen),
        message,
        credit.percent.to_string(),
        time(credit.completed_at()),
        time(assessment.terms.closes.map(|closes| closes.timestamp())),
        note,
        <&str>::from(stage).into(),
    ]
}

/// Prints a table, with the notes below it. For one student, those also give each completion's time
/// and its deadline.
fn write_table(rows: &[Row], is_one_student: bool, out: &mut impl Write) -> io::Result<()> {
    let mut table = comfy_table::Table::new();
    table
        .load_style(comfy_table::presets::NOTHING)
        .set_header(&COLUMNS[..TABLE_COLUMNS]);
    table.add_rows(rows.iter().map(|row| &row[..TABLE_COLUMNS]));
    table
        .column_iter_mut()
        .for_each(|column| _ = column.set_padding((0, 2)));
    writeln!(out, "{}", table.trim_fmt())?;
    let mut gap = "\n";
    for [
        name,
        _,
        _,
        lab,
        task,
        ..,
        message,
        _,
        completed,
        closes,
        note,
        _,
    ] in rows
    {
        let times = match (completed.as_str(), closes.as_str()) {
            _ if !is_one_student || completed.is_empty() || note.contains(completed.as_str()) => {
                String::new()
            }
            (completed, "") => format!("completed {completed}"),
            (completed, closes) => format!("completed {completed}, deadline {closes}"),
        };
        let parts: Vec<_> = [&times, note, message]
            .into_iter()
            .filter(|part| !part.is_empty())
            .cloned()
            .collect();
        if !parts.is_empty() {
            writeln!(
                out,
                "{}{name} {lab} {task}: {}",
                std::mem::take(&mut gap),
                parts.join("; ")
            )?;
        }
    }
    Ok(())
}
