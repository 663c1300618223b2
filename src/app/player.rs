//! `guessd player`. A running server notices each change by itself.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::bail;

use crate::cli::output::Output;
use crate::cli::spreadsheet::Sheet;
use crate::cli::{credentials, tell};
use crate::course::commands::password_file::{PasswordFile, Row, unchanged};
use crate::course::roster::Details;
use crate::protocol::name::Name;
use crate::store::{Account, Opening, Store, Transaction};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print every account as CSV
    List,
    /// Give accounts new passwords, and print them as CSV
    ResetPassword {
        /// The logins
        #[arg(required = true, value_name = "NAME")]
        names: Vec<Name>,
    },
    /// Change a login, keeping its password, scores and passes
    Rename {
        /// The login as it is
        old: Name,
        /// The login as it should be
        new: Name,
    },
    /// Delete accounts with their scores and passes, and disconnect them
    Remove {
        /// The logins
        #[arg(required = true, value_name = "NAME")]
        names: Vec<Name>,
    },
}

pub fn run(command: Command, data: &Path, out: &mut Output) -> anyhow::Result<()> {
    let store = || Store::open(data, Opening::Existing);
    match command {
        Command::List => list(data, out),
        Command::ResetPassword { names } => reset_passwords(&mut store()?, &names, out),
        Command::Rename { old, new } => rename(&mut store()?, &old, &new),
        Command::Remove { names } => remove(&mut store()?, &names),
    }
}

fn rename(store: &mut Store, old: &Name, new: &Name) -> anyhow::Result<()> {
    let transaction = store.write()?;
    let Account { id, name, .. } = find_all(&transaction, std::slice::from_ref(old))?.remove(0);
    if let Some(other) = transaction.account(new)?.filter(|other| other.id != id) {
        match transaction.students()?.get(&other.id) {
            Some(student) if !student.withdrawn => bail!(
                "{new} is taken by a student. To put {old} in that student's place, remove {new}, rename, and \
                 import the class again with --registered keep"
            ),
            _ => bail!("{new} is taken; rename or remove that account first"),
        }
    }
    transaction.rename(id, new)?;
    transaction.commit()?;
    tell(format_args!(
        "Renamed {name} to {new}. Change it in any lab file or pair sheet that names it, too."
    ));
    Ok(())
}

fn remove(store: &mut Store, names: &[Name]) -> anyhow::Result<()> {
    let transaction = store.write()?;
    let mut removed = Vec::new();
    for account in find_all(&transaction, names)? {
        transaction.remove_account(account.id)?;
        removed.push(account.name.to_string());
    }
    transaction.commit()?;
    tell(format_args!("Removed {}.", removed.join(", ")));
    Ok(())
}

/// Each account once, oldest first. Fails unless all exist, so that a mistyped name changes nothing.
fn find_all(transaction: &Transaction<'_>, names: &[Name]) -> anyhow::Result<Vec<Account>> {
    let (mut accounts, mut unknown) = (BTreeMap::new(), Vec::new());
    for name in names {
        match transaction.account(name)? {
            Some(account) => _ = accounts.insert(account.id, account),
            None => unknown.push(name.as_str()),
        }
    }
    if !unknown.is_empty() {
        bail!(
            "there is no player {}, so nothing was changed; `guessd player list` shows them all",
            unknown.join(" or ")
        );
    }
    Ok(accounts.into_values().collect())
}

fn list(data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let (accounts, mut students) =
        Store::inspect(data, |file| Ok((file.accounts()?, file.students()?)))?;
    let yes_or_no = |yes| if yes { "yes" } else { "no" };
    let mut sheet = Sheet::new(out)?;
    let header = "name,alias,on_roster,full_name,student_id,section,group,email,withdrawn";
    sheet.row(header.split(','))?;
    for account in accounts {
        let details = students.remove(&account.id);
        let is_enrolled = details.as_ref().is_some_and(|details| !details.withdrawn);
        let (name, details) = (account.name.as_str(), details.unwrap_or_default());
        let own = [name, &account.alias, yes_or_no(is_enrolled)];
        let last = [details.email_or(name), yes_or_no(details.withdrawn)];
        sheet.row(own.into_iter().chain(details.cells()).chain(last))?;
    }
    Ok(sheet.finish()?)
}

fn reset_passwords(store: &mut Store, names: &[Name], out: &mut Output) -> anyhow::Result<()> {
    let password_file = PasswordFile::new(out)?;
    password_file.recover(store)?;
    find_all(&store.read()?, names)?;
    let fresh = credentials::invent(names.len())?;

    // The accounts are looked up again, since one may have been renamed or removed during the
    // hashing.
    let transaction = store.write().map_err(unchanged)?;
    let (accounts, students) = (find_all(&transaction, names)?, transaction.students()?);
    let (mut rows, no_details) = (Vec::new(), Details::default());
    for (account, credential) in accounts.iter().zip(&fresh) {
        transaction
            .set_password_hash(account.id, &credential.hash)
            .map_err(unchanged)?;
        let details = students.get(&account.id).unwrap_or(&no_details);
        rows.push(Row {
            login: &account.name,
            password: &credential.password,
            details,
        });
    }
    password_file.commit(transaction, &rows)
}
