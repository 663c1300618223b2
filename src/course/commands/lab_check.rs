//! `guessd lab check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::bail;
use jiff::Timestamp;

use super::class_of;
use crate::course::class::Class;
use crate::course::lab::{Lab, LabFiles, Partners};
use crate::course::{points, warnings};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// A lab file, or a folder of them
    #[arg(
        env = "GUESSD_LAB",
        value_name = "FILE|FOLDER",
        required_unless_present = "lab"
    )]
    path: Option<PathBuf>,
    /// The same, as the other commands take it
    #[arg(long, hide = true)]
    lab: Option<PathBuf>,
}

pub fn run(args: &Args, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let path = args
        .lab
        .as_ref()
        .or(args.path.as_ref())
        .expect("clap requires one");
    let files = LabFiles::read(path);
    let labs = files.labs();
    let class = if data.exists() {
        Some(Store::inspect(data, |file| class_of(&labs, file))?)
    } else {
        None
    };
    let nobody = Class::default();
    let known = class.as_ref().unwrap_or(&nobody);
    let mut remarks = Vec::new();
    for lab in &labs {
        describe(lab, known, out)?;
        let against_class = class
            .as_ref()
            .map(|class| warnings::against_class(lab, class))
            .unwrap_or_default();
        let all = [
            warnings::in_file(lab),
            against_class,
            warnings::of_tasks(lab),
        ]
        .concat();
        remarks.extend(
            all.iter()
                .map(|warning| format!("Warning: lab {}: {warning}", lab.id)),
        );
    }
    let shared = warnings::of_shared_names(&labs, known, Timestamp::now());
    remarks.extend(shared.iter().map(|warning| format!("Warning: {warning}")));
    match &class {
        Some(class) if files.mistakes().is_empty() => {
            let warning = warnings::of_other_labs(&labs, files.is_folder(), class);
            remarks.extend(warning.map(|warning| format!("Warning: {warning}")));
        }
        None if !labs.is_empty() => remarks.push(format!(
            "There is no data file {}, so students and sections were not compared with a roster.",
            data.display()
        )),
        _ => {}
    }
    remarks
        .iter()
        .try_for_each(|remark| writeln!(out, "{remark}"))?;
    out.flush()?;
    match files.mistakes() {
        [] if labs.is_empty() => bail!("the folder {} has no *.toml file", path.display()),
        [] => Ok(()),
        mistakes => bail!("{}", mistakes.join("\n")),
    }
}

fn describe(lab: &Lab, class: &Class, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "lab {}: {}, out of {}",
        lab.id,
        lab.name,
        points::text(lab.possible())
    )?;
    if let Some(summary) = lab.description.summary() {
        writeln!(out, "  {summary}")?;
    }
    for task in &lab.tasks {
        let extra = if task.extra_credit { " extra" } else { "" };
        writeln!(
            out,
            "  task {} ({}{extra}): {task}",
            task.name,
            points::text(task.points)
        )?;
        if let Some(summary) = task.description.summary() {
            writeln!(out, "    {summary}")?;
        }
    }
    lab.schedule(class)
        .iter()
        .try_for_each(|line| writeln!(out, "  {line}"))?;
    for (login, student) in &lab.policy.students {
        for (verb, tasks) in [("granted", &student.grant), ("revoked", &student.revoke)] {
            if !tasks.is_empty() {
                writeln!(
                    out,
                    "  student {login}: {verb} {}",
                    tasks.join(", ").escape_debug()
                )?;
            }
        }
    }
    match &lab.policy.partners {
        Partners::Roster => writeln!(out, "  partners: the roster's groups"),
        Partners::Nobody => writeln!(out, "  partners: none"),
        Partners::Sheet(sheet) => {
            let paired = sheet
                .logins()
                .filter(|login| sheet.partners_of(login).next().is_some())
                .count();
            writeln!(
                out,
                "  partners: {}, which gives {paired} students a partner",
                sheet.file.escape_debug()
            )
        }
    }
}
