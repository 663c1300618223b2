//! `guessd player`. A running server notices each change by itself.

use std::io::Write;
use std::path::Path;

use anyhow::{anyhow, bail};

use super::credentials::{self, Credential};
use super::tell;
use crate::name::Name;
use crate::spreadsheet::Sheet;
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
    /// Delete an account with its scores and passes, and disconnect it
    Remove {
        /// The login
        name: Name,
    },
}

pub fn run(command: Command, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let mut store =
        Store::open(data, if matches!(command, Command::List) { Opening::Read } else { Opening::Existing })?;
    match command {
        Command::List => list(&mut store, out),
        Command::ResetPassword { names } => reset_passwords(&mut store, &names, out),
        Command::Rename { old, new } => {
            let transaction = store.write()?;
            let account = find(&transaction, &old)?;
            match transaction.account(&new)?.filter(|other| other.id != account.id) {
                Some(other) if other.on_roster => bail!(
                    "{new} is taken by a student. To put {old} in that student's place, remove {new}, rename, and \
                     import the class again with --registered keep"
                ),
                Some(_) => bail!("{new} is taken; rename or remove that account first"),
                None => {}
            }
            transaction.rename(&account, &new)?;
            transaction.commit()?;
            tell(format_args!("Renamed {} to {new}.", account.name));
            Ok(())
        }
        Command::Remove { name } => {
            let transaction = store.write()?;
            transaction.remove_account(find(&transaction, &name)?.id)?;
            transaction.commit()?;
            tell(format_args!("Removed {name}."));
            Ok(())
        }
    }
}

fn find(transaction: &Transaction<'_>, name: &Name) -> anyhow::Result<Account> {
    transaction
        .account(name)?
        .ok_or_else(|| anyhow!("there is no player {name}; `guessd player list` shows them all"))
}

fn list(store: &mut Store, out: &mut impl Write) -> anyhow::Result<()> {
    let (accounts, mut students) =
        store.read().and_then(|transaction| Ok((transaction.accounts()?, transaction.students()?)))?;
    let mut sheet = Sheet::new(out)?;
    sheet.row(["name", "alias", "on_roster", "full_name", "student_id", "section", "group"])?;
    for account in accounts {
        let details = students.remove(&account.id).unwrap_or_default();
        let details = [details.full_name, details.student_id, details.section, details.group]
            .map(Option::unwrap_or_default);
        let own = [account.name.as_str(), &account.alias, if account.on_roster { "yes" } else { "no" }];
        sheet.row(own.into_iter().chain(details.iter().map(String::as_str)))?;
    }
    Ok(sheet.finish()?)
}

fn reset_passwords(store: &mut Store, names: &[Name], out: &mut impl Write) -> anyhow::Result<()> {
    let transaction = store.read()?;
    let mut accounts = names.iter().map(|name| find(&transaction, name)).collect::<Result<Vec<_>, _>>()?;
    let students = transaction.students()?;
    drop(transaction);
    accounts.sort_by_key(|account| account.id);
    accounts.dedup_by_key(|account| account.id);

    let fresh: Vec<Credential> = credentials::invent(accounts.len())?;
    let full_name =
        |account: &Account| students.get(&account.id).and_then(|details| details.full_name.as_deref());
    credentials::print(out, accounts.iter().map(|account| (&account.name, full_name(account))), &fresh)?;
    let save = |transaction: Transaction<'_>| {
        accounts.iter().zip(&fresh).try_for_each(|(account, credential)| {
            transaction.set_password_hash(account.id, &credential.hash)
        })?;
        transaction.commit()
    };
    store.write().and_then(save).map_err(credentials::void)
}
