//! `guessd league`. A running server notices each change by itself.

use std::io::Write;
use std::path::Path;

use anyhow::ensure;

use crate::cli::spreadsheet::Sheet;
use crate::cli::tell;
use crate::server::league::HOUSE;
use crate::store::{self, Opening, Store, Transaction};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List, close or remove leagues
    ///
    /// These work while the server runs, which notices within a second.
    #[command(subcommand)]
    League(Action),
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Print every league as CSV
    List,
    /// Refuse further games, and keep the standings as they are
    Close(Named),
    /// Let a closed league go on
    Reopen(Named),
    /// Delete a league with its results
    Remove(Named),
}

#[derive(clap::Args)]
pub struct Named {
    /// The league's name, as in NEW duel league=WORD
    word: String,
}

pub fn run(
    Command::League(action): Command,
    data: &Path,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    match action {
        Action::List => list(data, out),
        Action::Close(named) => change(data, &named, "Closed", |file, name| {
            file.set_league_closed(name, true)
        }),
        Action::Reopen(named) => change(data, &named, "Reopened", |file, name| {
            file.set_league_closed(name, false)
        }),
        Action::Remove(named) => change(data, &named, "Removed", |file, name| {
            file.remove_league(name)
        }),
    }
}

fn list(data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let leagues = Store::inspect(data, |file| file.leagues())?;
    let mut sheet = Sheet::new(out)?;
    sheet.row(["league", "state", "entrants", "games"])?;
    for (name, league) in leagues {
        let state = if league.is_closed { "closed" } else { "open" };
        let games: u64 = league.results.pairs().map(|pair| pair.games).sum();
        let entrants = league.results.row_count();
        sheet.row([&name, state, &entrants.to_string(), &games.to_string()])?;
    }
    Ok(sheet.finish()?)
}

/// Applies `edit`, which returns whether it found the league, and reports that it is `done`.
fn change(
    data: &Path,
    Named { word }: &Named,
    done: &str,
    edit: impl FnOnce(&Transaction<'_>, &str) -> store::Result<bool>,
) -> anyhow::Result<()> {
    let name = word.to_ascii_lowercase();
    ensure!(
        name != HOUSE,
        "the league {HOUSE} always exists and is always open"
    );
    let mut store = Store::open(data, Opening::Existing)?;
    let transaction = store.write()?;
    ensure!(
        edit(&transaction, &name)?,
        "there is no league {word:?}; `guessd league list` shows them all"
    );
    transaction.commit()?;
    tell(format_args!("{done} the league {name}."));
    Ok(())
}
