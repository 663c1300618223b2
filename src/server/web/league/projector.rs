//! The state that a league's projector page shows. However many watch, it is built once a second.

use std::sync::Arc;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::response::Response;
use serde_json::{Value, json};

use super::{rows_json, summaries};
use crate::games::duel::HouseBot;
use crate::server::league::{HOUSE, League, Participant};
use crate::server::shared::Shared;
use crate::server::web::feed::{self, Cache, Heartbeat};

const ROWS: usize = 256;
/// The crosstable shows only this many of the best entrants.
const CROSSTABLE_ROWS: usize = 48;

/// The latest event of each league that somebody is watching.
pub type LatestEvents = Arc<Cache<String, Bytes>>;

pub async fn events(
    State(shared): State<Arc<Shared>>,
    Extension(latest): Extension<LatestEvents>,
    Path(name): Path<String>,
) -> Response {
    let name = name.to_ascii_lowercase();
    feed::respond(Heartbeat::Null, move || {
        // Every unknown league shares the empty name, so that viewers cannot fill the cache.
        let name = shared
            .leagues
            .read(&name, |_| name.as_str())
            .unwrap_or_default();
        Some(latest.get_or_build(name.to_owned(), || {
            let mut state = state(&shared, name);
            state["leagues"] = summaries(&shared).into();
            feed::event(state)
        }))
    })
}

/// Builds the page's state. `cells` is the crosstable, which has a row for each leader. Its columns
/// are the first `rivals` leaders, and then the house bots. `forfeits` has the row and column of
/// each cell that counts a game in which somebody lost the unplayed moves.
fn state(shared: &Shared, name: &str) -> Value {
    let copy = |league: &League| {
        let results = &league.results;
        let rows: Vec<_> = results.rows().take(ROWS).collect();
        let leaders = rows
            .iter()
            .take(CROSSTABLE_ROWS)
            .map(|row| Participant::Entrant(row.id));
        let rivals = if name == HOUSE { 0 } else { leaders.len() };
        let mut forfeits = Vec::new();
        let cells = leaders.clone().enumerate().map(|(row, own)| {
            let opponents = leaders
                .clone()
                .take(rivals)
                .chain(HouseBot::all().map(Participant::House));
            let cell = |(column, opponent)| {
                let pair = results.pair([own, opponent])?;
                if pair.recent.iter().any(|[a, b]| a + b != 0) {
                    forfeits.push([row, column]);
                }
                Some(pair.score(own).rounded())
            };
            opponents.enumerate().map(cell).collect()
        });
        let cells: Vec<Vec<_>> = cells.collect();
        (
            cells,
            forfeits,
            rivals,
            rows,
            results.row_count(),
            league.is_closed,
        )
    };
    let Some((cells, forfeits, rivals, rows, players, is_closed)) = shared.leagues.read(name, copy)
    else {
        return json!({"exists": false, "closed": false, "players": 0, "rows": [], "rivals": 0, "bots": [], "cells": [], "forfeits": []});
    };
    let rows = rows_json(shared, &rows);
    let bots: Vec<_> = HouseBot::all().map(|bot| bot.to_string()).collect();
    json!({"exists": true, "closed": is_closed, "players": players, "rows": rows, "rivals": rivals, "bots": bots, "cells": cells, "forfeits": forfeits})
}
