//! `guessd roster import`.

mod groups;

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};

use super::credentials::{self, Credential};
use super::tell;
use crate::course::roster::{self, Details, Student, listed};
use crate::player::AccountId;
use crate::spreadsheet::Sheet;
use crate::store::{Account, Opening, Store};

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

/// A student, and the account that they have now.
struct Entry<'a> {
    student: &'a Student,
    account: Option<Account>,
}

impl Entry<'_> {
    fn is_registered_by_somebody(&self) -> bool {
        self.account.as_ref().is_some_and(|account| !account.on_roster)
    }

    fn needs_account(&self, registered: Option<Registered>) -> bool {
        self.account.is_none() || self.is_registered_by_somebody() && registered == Some(Registered::Replace)
    }
}

pub fn run(args: &Args, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let (path, mut bytes) = (args.file.display(), Vec::new());
    File::open(&args.file)
        .and_then(|file| file.take(roster::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| anyhow!("cannot read {path}: {error}"))?;
    let mut roster = roster::read(&bytes, args.login_column.as_deref())
        .map_err(|error| anyhow!("nothing was imported from {path}: {error}"))?;
    if args.no_groups {
        roster.students.iter_mut().for_each(|student| student.details.group = Some(String::new()));
        roster.understood += "\ngroups: ignored, as --no-groups asks";
    }

    let mut store =
        if args.dry_run && !data.exists() { None } else { Some(Store::open(data, Opening::Create)?) };
    let known = store.as_mut().map(|store| {
        store.read().and_then(|transaction| Ok((transaction.accounts()?, transaction.students()?)))
    });
    let (accounts, details) = known.transpose()?.unwrap_or_default();
    let entries = find_accounts(&roster.students, accounts, &details);
    let newcomers: Vec<_> = entries
        .iter()
        .filter(|entry| entry.needs_account(args.registered))
        .map(|entry| entry.student)
        .collect();

    tell(roster.understood.trim_end());
    if args.dry_run {
        print_understood(&entries, out)?;
    }
    report_registered(&entries, args.registered)?;
    report_renamed(&entries);
    groups::warn_of_doubtful(&roster.students);
    let (new, known) = (newcomers.len(), entries.len() - newcomers.len());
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
    save(&mut store, &entries, args.registered, &fresh).map_err(credentials::void)?;
    tell(format_args!("Created {new} and updated {known} accounts in {}.", data.display()));
    Ok(())
}

/// By login or, so that a renamed student is not made twice, by student id and full name together.
fn find_accounts<'a>(
    students: &'a [Student],
    accounts: Vec<Account>,
    stored: &HashMap<AccountId, Details>,
) -> Vec<Entry<'a>> {
    let identity = |details: &Details| {
        let parts = (details.student_id.clone()?, details.full_name.clone()?);
        (!parts.0.is_empty() && !parts.1.is_empty()).then_some(parts)
    };
    let mut by_login: HashMap<_, _> =
        accounts.into_iter().map(|account| (account.name.key(), account)).collect();
    let mut entries: Vec<_> = students
        .iter()
        .map(|student| Entry { student, account: by_login.remove(&student.login.key()) })
        .collect();
    let mut by_identity: HashMap<_, _> = by_login
        .into_values()
        .filter_map(|account| Some((identity(stored.get(&account.id)?)?, account)))
        .collect();
    for entry in entries.iter_mut().filter(|entry| entry.account.is_none()) {
        entry.account = identity(&entry.student.details).and_then(|identity| by_identity.remove(&identity));
    }
    entries
}

fn save(
    store: &mut Store,
    entries: &[Entry<'_>],
    registered: Option<Registered>,
    fresh: &[Credential],
) -> anyhow::Result<()> {
    let transaction = store.write()?;
    let (mut stored, mut fresh) = (transaction.students()?, fresh.iter());
    for entry @ Entry { student, account } in entries {
        let known_id = account.as_ref().map(|account| account.id);
        let login = account.as_ref().map_or(&student.login, |account| &account.name);
        if transaction.account(login)?.map(|account| account.id) != known_id {
            bail!("{} was registered or removed during the import; run it again", student.login);
        }
        let id = match (known_id, entry.needs_account(registered).then(|| fresh.next()).flatten()) {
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

fn report_registered(entries: &[Entry<'_>], choice: Option<Registered>) -> anyhow::Result<()> {
    let taken = entries.iter().filter(|entry| entry.is_registered_by_somebody());
    let names = listed(taken.map(|entry| format!("{} (row {})", entry.student.login, entry.student.row)));
    if names.is_empty() {
        return Ok(());
    }
    match choice {
        Some(Registered::Keep) => {
            tell(format_args!("Already registered, and keeping their passwords: {names}."))
        }
        Some(Registered::Replace) => {
            tell(format_args!("Already registered, and replaced by new accounts: {names}."))
        }
        None => bail!(
            "nothing was imported, since somebody has already registered {names}. If those are the students' own \
             accounts, add --registered keep; to delete them and make new ones, add --registered replace"
        ),
    }
    Ok(())
}

fn report_renamed(entries: &[Entry<'_>]) {
    let renamed = entries.iter().filter_map(|Entry { student, account }| {
        let account = account.as_ref().filter(|account| account.name.key() != student.login.key())?;
        Some(format!("{} (row {}) is {}", student.login, student.row, account.name))
    });
    let names = listed(renamed);
    if !names.is_empty() {
        tell(format_args!(
            "On the roster under another login, which `guessd player rename` can change: {names}."
        ));
    }
}

fn print_understood(entries: &[Entry<'_>], out: &mut impl Write) -> std::io::Result<()> {
    let mut sheet = Sheet::new(out)?;
    sheet.row(["name", "full_name", "student_id", "section", "group", "account"])?;
    for entry @ Entry { student: Student { login, details, .. }, account } in entries {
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
