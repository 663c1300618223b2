//! Writes players straight into a data file: registering 100,000 would take an hour of hashing.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, params};

/// As long as a real hash, so the file is as large. No password matches it.
const DUMMY_HASH: &str =
    "$argon2id$v=19$m=19456,t=2,p=1$AAAAAAAAAAAAAAAAAAAAAA$AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
/// A score is the sum of this many results.
const WINDOW: usize = 20;
/// The most that a game of forecast can earn.
const MAX_POINTS: usize = 100;

/// `data` is a file that a server created, with no players yet, and that no server is using.
pub fn fill(data: &Path, board: &str, players: usize) -> Result<()> {
    let mut database = Connection::open(data)?;
    let transaction = database.transaction()?;
    {
        let mut add_player = transaction
            .prepare("INSERT INTO players (name, alias, password_hash) VALUES (?1, 'alias-' || ?1, ?2)")?;
        let mut add_score =
            transaction.prepare("INSERT INTO scores (player, board, recent, rounds) VALUES (?, ?, ?, ?)")?;
        for index in 0..players {
            let id = add_player.insert(params![format!("filler-{index}"), DUMMY_HASH])?;
            // Takes every possible score in turn.
            let score = index % (WINDOW * MAX_POINTS + 1);
            let recent: [usize; WINDOW] = std::array::from_fn(|result| (score + result) / WINDOW);
            add_score.execute(params![id, board, format!("{recent:?}"), WINDOW as i64])?;
        }
    }
    Ok(transaction.commit()?)
}
