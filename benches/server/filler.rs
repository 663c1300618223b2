//! Writes players straight into a data file: registering 100,000 would take an hour of hashing.

use std::path::Path;

use anyhow::Result;
use argon2::{Argon2, Params, PasswordHasher};
use rusqlite::{Connection, Transaction, params};

use crate::client::PASSWORD;
use crate::rig::Rig;

/// A score is the sum of this many results.
const WINDOW: usize = 20;
/// The most that a game of forecast can earn.
const MAX_POINTS: usize = 100;

/// Of the account with that index, whose id is one more.
pub fn name(index: usize) -> String {
    format!("filler-{index}")
}

/// Makes a data file of `players` accounts. `add` may write more to it.
pub fn fill<T>(
    rig: &Rig,
    data: &Path,
    players: usize,
    add: impl FnOnce(&Transaction<'_>) -> Result<T>,
) -> Result<T> {
    drop(rig.guessd_on(data)?);
    let mut database = Connection::open(data)?;
    let transaction = database.transaction()?;
    let hash = cheap_hash()?;
    let mut add_player = transaction.prepare(
        "INSERT INTO players (id, name, alias, password_hash) VALUES (?1 + 1, ?2, 'alias-' || ?2, ?3)",
    )?;
    for index in 0..players {
        add_player.execute(params![index as i64, name(index), hash])?;
    }
    drop(add_player);
    let added = add(&transaction)?;
    transaction.commit()?;
    Ok(added)
}

pub fn add_scores(transaction: &Transaction<'_>, board: &str, players: usize) -> Result<()> {
    let mut add = transaction
        .prepare("INSERT INTO scores (player, board, recent, rounds) VALUES (? + 1, ?, ?, ?)")?;
    for index in 0..players {
        // Takes every possible score in turn.
        let score = index % (WINDOW * MAX_POINTS + 1);
        let recent: [usize; WINDOW] = std::array::from_fn(|result| (score + result) / WINDOW);
        add.execute(params![
            index as i64,
            board,
            format!("{recent:?}"),
            WINDOW as i64
        ])?;
    }
    Ok(())
}

/// A hash carries its own cost, so logging in to these accounts takes no time. It is about as long as a real one.
fn cheap_hash() -> Result<String> {
    let cheapest = Params::new(
        Params::MIN_M_COST,
        Params::MIN_T_COST,
        Params::MIN_P_COST,
        None,
    )?;
    Ok(Argon2::from(cheapest)
        .hash_password_with_salt(PASSWORD.as_bytes(), &[0; 16])?
        .to_string())
}
