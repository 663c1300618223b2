//! Writes a board as JSON. The web API and `guessd export` share this format.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Board, BoardRow};

pub fn board_json(board: Board, players: u64, rows: &[(Arc<str>, BoardRow)]) -> Value {
    let rows = rows.iter().map(|(name, row)| {
        let mut object = json!({"rank": row.rank, "name": **name, "score": row.record.score()});
        for (key, value) in row.record.details() {
            object[key] = value.into();
        }
        object
    });
    json!({"board": board.to_string(), "players": players, "rows": rows.collect::<Vec<_>>()})
}
