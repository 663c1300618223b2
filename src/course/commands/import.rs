//! `guessd roster import`.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use encoding_rs::Encoding;

use super::password_file::{PasswordFile, Row, unchanged};
use crate::cli::credentials::{self, Credential};
use crate::cli::output::Output;
use crate::cli::spreadsheet::Sheet;
use crate::cli::tell;
use crate::course::roster::plan::{Choices, Plan, Registered};
use crate::course::roster::{self, Groups, Options, Roster};
use crate::store::{self, Opening, Store, Transaction};

#[derive(clap::Args)]
pub struct Args {
    /// The class list: CSV, tab-separated, .xlsx, .xls, .ods, or one login a line
    file: PathBuf,
    /// Print what was understood and what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also withdraw the students who are not in the file; a later import brings them back
    ///
    /// The import names everybody that it withdraws, and warns if that empties a section or takes
    /// more than a fifth of the class.
    #[arg(long)]
    sync: bool,
    /// The column that holds the logins, by its header or its number
    ///
    /// Without this, it is the column called Username, Login, SIS Login ID, NetID or the like, or
    /// else Email. A heading is also known among other words, as in "Preferred/First Name", unless
    /// those name somebody else, as in "Parent email". A group's heading must be known as a whole.
    #[arg(long, value_name = "COLUMN")]
    login_column: Option<String>,
    /// The encoding of a text file, such as windows-1250, gbk or utf-16le [default: guessed]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// Give these students no partners, whatever the file's groups are
    #[arg(long)]
    no_groups: bool,
    /// Take only the groups whose names start with this for partners
    ///
    /// Moodle lists all of a student's groups: for "Pair 1, Tuesday", pass "Pair".
    #[arg(long, value_name = "TEXT", conflicts_with = "no_groups")]
    group_prefix: Option<String>,
    /// What to do with a login that somebody has already registered [default: refuse the import]
    #[arg(long, value_name = "CHOICE")]
    registered: Option<Registered>,
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or(
        "it is not a web encoding label, such as utf-8, utf-16le, windows-1252, macintosh or gbk",
    )
}

pub fn run(args: &Args, data: &Path, out: &mut Output) -> anyhow::Result<()> {
    let password_file = PasswordFile::new(out)?;
    let roster = read(args)?;
    let choices = Choices {
        registered: args.registered,
        sync: args.sync,
    };
    if args.dry_run {
        preview(&roster, choices, data, out)
    } else {
        import(&roster, choices, data, password_file)
    }
}

fn read(args: &Args) -> anyhow::Result<Roster> {
    let (path, mut bytes) = (args.file.display(), Vec::new());
    let limit = roster::MAX_BYTES as u64 + 1;
    File::open(&args.file)
        .and_then(|file| file.take(limit).read_to_end(&mut bytes))
        .map_err(|error| anyhow!("cannot read {path}: {error}"))?;
    let groups = match &args.group_prefix {
        Some(prefix) => Groups::StartingWith(prefix),
        None if args.no_groups => Groups::None,
        None => Groups::All,
    };
    let options = Options {
        login_column: args.login_column.as_deref(),
        groups,
        encoding: args.encoding,
    };
    let roster = roster::read_with(&bytes, options)
        .map_err(|error| anyhow!("nothing was imported from {path}: {error}"))?;
    tell(&roster.understood);
    if args.no_groups {
        tell("groups: ignored, as --no-groups asks");
    }
    Ok(roster)
}

fn import(
    roster: &Roster,
    choices: Choices,
    data: &Path,
    password_file: PasswordFile,
) -> anyhow::Result<()> {
    let mut store = Store::open(data, Opening::Create)?;
    password_file.recover(&mut store)?;
    let (mut fresh, mut told) = (Vec::new(), Vec::new());
    // Hashing is slow, so it runs with the data file unlocked. The file may change meanwhile, so
    // the plan is made again afterwards.
    loop {
        let transaction = store.write().map_err(unchanged)?;
        let plan = Plan::new(&roster.students, transaction.known_accounts()?, choices);
        let (mut report, new) = (plan.report()?, plan.new_accounts());
        report.retain(|line| !told.contains(line));
        if fresh.len() < new {
            drop(transaction);
            report.iter().for_each(tell);
            told.extend(report);
            fresh.extend(credentials::invent(new - fresh.len())?);
            continue;
        }
        let rows = apply(&transaction, &plan, &fresh).map_err(unchanged)?;
        for heading in &roster.grade_headings {
            transaction.add_grade_heading(heading).map_err(unchanged)?;
        }
        password_file.commit(transaction, &rows)?;
        report.iter().for_each(tell);
        let (known, withdrawn) = (plan.entries.len() - new, withdrawals(&plan, "withdrew"));
        tell(format_args!(
            "Created {new} and updated {known} accounts in {}{withdrawn}.",
            data.display()
        ));
        return Ok(());
    }
}

/// Stores the plan, and returns the new accounts' rows. `fresh` must hold a credential for each of
/// them.
fn apply<'a>(
    transaction: &Transaction<'_>,
    plan: &'a Plan,
    fresh: &'a [Credential],
) -> store::Result<Vec<Row<'a>>> {
    let mut rows = Vec::new();
    let new = plan.entries.iter().filter(|entry| entry.needs_account);
    for (entry, Credential { password, hash }) in new.zip(fresh) {
        if let Some(replaced) = &entry.account {
            transaction.remove_account(replaced.id)?;
        }
        let account = transaction.add_account(entry.login(), hash)?;
        transaction.set_student(account.id, &entry.details)?;
        rows.push(Row {
            login: entry.login(),
            password,
            details: &entry.details,
        });
    }
    for entry in plan.entries.iter().filter(|entry| !entry.needs_account) {
        if let Some(account) = &entry.account
            && entry.stored() != Some(&entry.details)
        {
            transaction.set_student(account.id, &entry.details)?;
        }
    }
    for student in plan.withdrawals() {
        transaction.set_student(student.id, &student.details)?;
    }
    Ok(rows)
}

fn preview(
    roster: &Roster,
    choices: Choices,
    data: &Path,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let accounts = if data.exists() {
        Store::inspect(data, |file| file.known_accounts())?
    } else {
        Vec::new()
    };
    let plan = Plan::new(&roster.students, accounts, choices);
    let mut sheet = Sheet::new(out)?;
    sheet.row("name,full_name,student_id,section,group,account,email,change".split(','))?;
    for entry in &plan.entries {
        let account = match entry.stored() {
            None if entry.is_registered_by_somebody() => "registered by somebody",
            None => "new",
            Some(stored) if stored.withdrawn => "withdrawn",
            Some(_) => "on the roster",
        };
        let (login, details) = (entry.student.login.as_str(), &entry.student.details);
        let [name, id, section, group] = details.cells();
        let (email, change) = (details.email_or(login), entry.change().to_string());
        sheet.row([login, name, id, section, group, account, email, &change])?;
    }
    sheet.finish()?;
    plan.report()?.iter().for_each(tell);
    let (new, withdrawn) = (plan.new_accounts(), withdrawals(&plan, "withdraw"));
    let known = plan.entries.len() - new;
    tell(format_args!(
        "This would create {new} and update {known} accounts{withdrawn}. Nothing was changed."
    ));
    Ok(())
}

fn withdrawals(plan: &Plan, verb: &str) -> String {
    match plan.withdrawals().count() {
        0 => String::new(),
        count => format!(", and {verb} {count}"),
    }
}
