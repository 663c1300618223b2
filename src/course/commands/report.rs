//! `guessd report import`: stores the passes in reports of `guessd check` as completions.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use jiff::Timestamp;
use serde::Deserialize;

use super::LabFlag;
use crate::cli::spreadsheet::Sheet;
use crate::cli::tell;
use crate::course::class::{Class, Student};
use crate::course::credit::{Assessment, Reason};
use crate::course::lab::{Lab, answers_to};
use crate::course::storage::{self, Scope};
use crate::course::task::Task;
use crate::protocol::player::AccountId;
use crate::store::{Opening, Store, Transaction};

/// A report of a hundred failed tasks, each with its output, is a fraction of this.
const MAX_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    labs: LabFlag,
    /// When the work was handed in, such as 2030-01-20T23:00, in the lab's zone [default: now]
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    /// Print what would be stored, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Reports from `guessd check --format json`, each named after its student's login
    #[arg(required = true, value_name = "LOGIN.json")]
    files: Vec<PathBuf>,
}

/// The part of a report that matters here.
#[derive(Deserialize)]
pub struct Report {
    pub tasks: Vec<TaskResult>,
}

#[derive(Deserialize)]
pub struct TaskResult {
    pub name: String,
    pub passed: bool,
}

/// One passed task of one report.
struct Pass {
    student: AccountId,
    task: Arc<Task>,
    /// Whether it changes anything that is stored.
    is_new: bool,
}

pub fn run(args: &Args, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let labs = args.labs.open()?.labs();
    let [lab] = &labs[..] else {
        bail!(
            "a report does not say which lab it is for, so give --lab that lab's file, not the folder"
        );
    };
    let at = match &args.at {
        Some(text) => lab
            .policy
            .read_time(text)
            .map_err(|cause| anyhow!("--at: {cause}"))?,
        None => Timestamp::now(),
    };
    // The files are read first, so that a slow one does not keep the data file locked.
    let reports: Vec<_> = args.files.iter().map(|file| (file, read(file))).collect();
    let logins: Vec<_> = args.files.iter().map(|file| login_of(file)).collect();

    let mut store = (!args.dry_run)
        .then(|| Store::open(data, Opening::Existing))
        .transpose()?;
    let transaction = store.as_mut().map(Store::write).transpose()?;
    let load = |file: &Transaction<'_>| {
        let named = logins.iter().map(String::as_str).chain(lab.logins());
        storage::load_class(file, named, Scope::Lab(&lab.name))
    };
    let mut class = match &transaction {
        Some(transaction) => load(transaction)?,
        None => Store::inspect(data, load)?,
    };
    let (mut passes, mut mistakes) = (Vec::new(), Vec::new());
    for ((file, report), login) in reports.into_iter().zip(&logins) {
        match report.and_then(|report| passes_in(&report, login, lab, &class)) {
            Ok(found) => passes.extend(found),
            Err(cause) => mistakes.push(format!("{}: {cause:#}", file.display())),
        }
    }
    ensure!(
        mistakes.is_empty(),
        "nothing was imported.\n{}",
        mistakes.join("\n")
    );

    for pass in &mut passes {
        pass.is_new = add(pass, lab, at, &mut class, transaction.as_ref())?;
    }
    transaction.map(Transaction::commit).transpose()?;
    print(&passes, lab, &class, out)?;
    let (new, reports, at) = (
        passes.iter().filter(|pass| pass.is_new).count(),
        logins.len(),
        lab.policy.show(at),
    );
    let (stored, ending) = if args.dry_run {
        ("This would store", " Nothing was changed.")
    } else {
        ("Stored", "")
    };
    tell(format_args!(
        "{stored} {new} of the {} passes in {reports} reports, as completed {at}.{ending}",
        passes.len()
    ));
    Ok(())
}

fn login_of(file: &Path) -> String {
    file.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn read(file: &Path) -> anyhow::Result<Report> {
    let mut bytes = Vec::new();
    File::open(file)?
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "it is over 16 MB, which is too large for a report"
    );
    parse(&bytes)
}

pub fn parse(bytes: &[u8]) -> anyhow::Result<Report> {
    // This follows a byte-order mark, since PowerShell's `>` writes UTF-16.
    let text = encoding_rs::UTF_8.decode(bytes).0;
    ensure!(
        !text.trim().is_empty(),
        "it is empty, so `guessd check` could not judge that program"
    );
    serde_json::from_str(&text).context("it is not a report from `guessd check --format json`")
}

/// Fails if the login or any task, passed or not, is unknown.
fn passes_in(report: &Report, login: &str, lab: &Lab, class: &Class) -> anyhow::Result<Vec<Pass>> {
    let is_known = |student: &&Student| student.details().is_some() || !class.has_roster();
    let Some(student) = class.named(login).filter(is_known) else {
        let place = if class.has_roster() {
            "is not on the roster"
        } else {
            "has no account"
        };
        let like = class.logins_like(login);
        let hint = if like.is_empty() {
            String::new()
        } else {
            format!(", perhaps {}", like.join(" or "))
        };
        bail!("{login:?} {place}; name the file after the student's login{hint}");
    };
    let mut passes = Vec::new();
    for TaskResult { name, passed } in &report.tasks {
        let by_name = lab
            .tasks
            .iter()
            .find(|task| task.name.eq_ignore_ascii_case(name));
        let task = by_name.or_else(|| lab.tasks.iter().find(|task| answers_to(task, name)));
        let task = task.with_context(|| format!("the lab {} has no task {name:?}", lab.id))?;
        if *passed {
            passes.push(Pass {
                student: student.id,
                task: Arc::clone(task),
                is_new: false,
            });
        }
    }
    Ok(passes)
}

/// Adds the completion, and returns whether it can change anybody's credit. Only then is it written.
fn add(
    pass: &Pass,
    lab: &Lab,
    at: Timestamp,
    class: &mut Class,
    file: Option<&Transaction<'_>>,
) -> anyhow::Result<bool> {
    let mut is_new = false;
    for id in class
        .add_completion(pass.student, lab, &pass.task, at)
        .unwrap_or_default()
    {
        let Some(student) = class.get_mut(id) else {
            continue;
        };
        let work = student.work_mut(&lab.name, &pass.task.name);
        let Some(unsaved) = work.unsaved.clone() else {
            continue;
        };
        if let Some(transaction) = file {
            storage::save_work(transaction, id, &lab.name, work)?;
            storage::tell_server_of_completions(transaction, id)?;
        }
        work.set_saved(*unsaved);
        is_new = true;
    }
    Ok(is_new)
}

/// Prints each pass with the credit that its student now has for the task.
fn print(passes: &[Pass], lab: &Lab, class: &Class, out: &mut impl Write) -> anyhow::Result<()> {
    let mut sheet = Sheet::new(out)?;
    sheet.row(["name", "task", "change", "credit", "note"])?;
    let mut worthless = 0;
    for (pass, student) in passes
        .iter()
        .filter_map(|pass| Some((pass, class.get(pass.student)?)))
    {
        let assessment = Assessment::new(lab, class, student);
        let credit = assessment.credit(&pass.task);
        worthless += usize::from(!credit.is_pass() && credit.reason != Reason::Revoked);
        let change = if pass.is_new { "new" } else { "none" };
        let (percent, note) = (
            credit.percent.to_string(),
            assessment.note(&pass.task, &credit),
        );
        sheet.row([student.name(), &*pass.task.name, change, &percent, &note])?;
    }
    sheet.finish()?;
    if worthless > 0 {
        tell(format_args!(
            "Warning: {worthless} of these passes earn nothing. If they were handed in on time, import them again with --at."
        ));
    }
    Ok(())
}
