//! `guessd roster import`.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};

use super::credentials::{self, Credential};
use super::tell;
use crate::course::roster::plan::{self, Entry, Known, Plan};
use crate::course::roster::{self, Student};
use crate::spreadsheet::Sheet;
use crate::store::{Opening, Store};

#[derive(clap::Args)]
pub struct Args {
    /// The class list: CSV, tab-separated, xlsx, or one login a line
    file: PathBuf,
    /// Print what was understood, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// The column that holds the logins, by its header or its number
    #[arg(long, value_name = "COLUMN")]
    login_column: Option<String>,
    /// Give these students no partners, whatever the file's groups are
    #[arg(long)]
    no_groups: bool,
    /// Take only the groups whose names start with this for partners
    #[arg(long, value_name = "TEXT", conflicts_with = "no_groups")]
    group_prefix: Option<String>,
    /// What to do with a login that somebody has already registered [default: refuse the import]
    #[arg(long, value_name = "CHOICE")]
    registered: Option<Registered>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Registered {
    /// It is that student's own account: put it on the roster as it is
    Keep,
    /// It may be somebody else's: delete it, and give the student a new one
    Replace,
}

impl From<Registered> for plan::Registered {
    fn from(choice: Registered) -> Self {
        match choice {
            Registered::Keep => Self::Keep,
            Registered::Replace => Self::Replace,
        }
    }
}

pub fn run(args: &Args, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let (path, mut bytes) = (args.file.display(), Vec::new());
    File::open(&args.file)
        .and_then(|file| file.take(roster::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| anyhow!("cannot read {path}: {error}"))?;
    let groups = match &args.group_prefix {
        Some(prefix) => roster::Groups::StartingWith(prefix),
        None if args.no_groups => roster::Groups::None,
        None => roster::Groups::All,
    };
    let mut roster =
        roster::read_with(&bytes, roster::Options { login_column: args.login_column.as_deref(), groups })
            .map_err(|error| anyhow!("nothing was imported from {path}: {error}"))?;
    if args.no_groups {
        roster.understood += "\ngroups: ignored, as --no-groups asks";
    }

    let mut store = if args.dry_run && !data.exists() {
        None
    } else {
        Some(Store::open(data, if args.dry_run { Opening::Read } else { Opening::Create })?)
    };
    let known: Option<Vec<Known>> = store.as_mut().map(|store| store.read()?.known_accounts()).transpose()?;
    let plan = Plan::new(&roster.students, known.unwrap_or_default(), args.registered.map(Into::into));
    let newcomers: Vec<_> =
        plan.entries.iter().filter(|entry| entry.needs_account).map(|entry| entry.student).collect();

    tell(roster.understood.trim_end());
    if args.dry_run {
        print_understood(&plan.entries, out)?;
    }
    plan.remarks()?.iter().for_each(tell);
    let (new, known) = (newcomers.len(), plan.entries.len() - newcomers.len());
    let Some(mut store) = store.filter(|_| !args.dry_run) else {
        tell(format_args!("This would create {new} and update {known} accounts. Nothing was changed."));
        return Ok(());
    };
    let fresh = credentials::invent(new)?;
    credentials::print(
        out,
        newcomers.iter().map(|student| (&student.login, student.details.full_name.as_deref())),
        &fresh,
    )?;
    save(&mut store, &plan.entries, &fresh).map_err(credentials::void)?;
    tell(format_args!("Created {new} and updated {known} accounts in {}.", data.display()));
    Ok(())
}

fn save(store: &mut Store, entries: &[Entry<'_>], fresh: &[Credential]) -> anyhow::Result<()> {
    let transaction = store.write()?;
    let (mut stored, mut fresh) = (transaction.students()?, fresh.iter());
    for entry @ Entry { student, account, .. } in entries {
        let known_id = account.as_ref().map(|account| account.id);
        let login = account.as_ref().map_or(&student.login, |account| &account.login);
        if transaction.account(login)?.map(|account| account.id) != known_id {
            bail!("{} was registered or removed during the import; run it again", student.login);
        }
        let id = match (known_id, entry.needs_account.then(|| fresh.next()).flatten()) {
            (_, Some(credential)) => {
                known_id.map(|id| transaction.remove_account(id)).transpose()?;
                transaction.add_account(&student.login, &credential.hash)?.id
            }
            (Some(id), None) => id,
            (None, None) => bail!("{} got no password", student.login),
        };
        let mut details = stored.remove(&id).unwrap_or_default();
        details.update(student.details.clone());
        transaction.set_student(id, &details)?;
    }
    Ok(transaction.commit()?)
}

fn print_understood(entries: &[Entry<'_>], out: &mut impl Write) -> std::io::Result<()> {
    let mut sheet = Sheet::new(out)?;
    sheet.row(["name", "full_name", "student_id", "section", "group", "account"])?;
    for entry @ Entry { student: Student { login, details, .. }, account, .. } in entries {
        let status = match account {
            None => "new",
            Some(_) if entry.is_registered_by_somebody() => "registered by somebody",
            Some(_) => "on the roster",
        };
        let details = [&details.full_name, &details.student_id, &details.section, &details.group];
        sheet.row(
            [login.as_str()]
                .into_iter()
                .chain(details.map(|detail| detail.as_deref().unwrap_or_default()))
                .chain([status]),
        )?;
    }
    sheet.finish()
}
