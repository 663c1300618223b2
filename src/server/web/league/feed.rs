//! What the projector shows of a league, as server-sent events. However many watch, it is built once a second.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use futures_util::{Stream, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::rows_json;
use crate::games::duel::HouseBot;
use crate::server::league::League;
use crate::server::league::{HOUSE, Participant};
use crate::server::shared::Shared;

const TICK: Duration = Duration::from_secs(1);
const ROWS: usize = 256;
/// The leaders, who are in the crosstable.
const CROSSTABLE_ROWS: usize = 48;

#[derive(Default)]
pub struct Feed {
    /// By league.
    latest: Mutex<HashMap<String, (Instant, Bytes)>>,
}

impl Feed {
    /// A slow viewer skips to the latest state. For an unchanged one it gets `null`, to tell quiet from stale.
    pub fn events(self: Arc<Self>, shared: Arc<Shared>, name: String) -> impl Stream<Item = Bytes> {
        stream::unfold(
            (self, shared, name, None),
            async |(feed, shared, name, sent)| {
                if sent.is_some() {
                    tokio::time::sleep(TICK).await;
                }
                let event = feed.event(&shared, &name);
                let news = if sent.as_ref() == Some(&event) {
                    "data: null\n\n".into()
                } else {
                    event.clone()
                };
                Some((news, (feed, shared, name, Some(event))))
            },
        )
    }

    fn event(&self, shared: &Shared, name: &str) -> Bytes {
        let mut latest = self.latest.lock();
        latest.retain(|_, (built, _)| built.elapsed() < TICK);
        let build = || {
            (
                Instant::now(),
                format!("data: {}\n\n", state(shared, name)).into(),
            )
        };
        latest
            .entry(name.to_owned())
            .or_insert_with(build)
            .1
            .clone()
    }
}

/// `cells` has a row for each leader. Its columns are the first `rivals` leaders, and then the house bots.
fn state(shared: &Shared, name: &str) -> Value {
    let copy = |League {
                    results, is_closed, ..
                }: &League| {
        let rows: Vec<_> = results.rows().take(ROWS).collect();
        let leaders = rows
            .iter()
            .take(CROSSTABLE_ROWS)
            .map(|row| Participant::Entrant(row.id));
        let rivals = if name == HOUSE { 0 } else { leaders.len() };
        let cells = leaders.clone().map(|own| {
            let opponents = leaders
                .clone()
                .take(rivals)
                .chain(HouseBot::all().map(Participant::House));
            opponents
                .map(|opponent| Some(results.pair([own, opponent])?.score(own).rounded()))
                .collect()
        });
        (
            cells.collect::<Vec<Vec<_>>>(),
            rivals,
            rows,
            results.row_count(),
            *is_closed,
        )
    };
    let Some((cells, rivals, rows, players, is_closed)) = shared.leagues.read(name, copy) else {
        return json!({"exists": false, "closed": false, "players": 0, "rows": [], "rivals": 0, "bots": [], "cells": []});
    };
    let (rows, bots) = (
        rows_json(shared, &rows),
        HouseBot::all()
            .map(|bot| bot.to_string())
            .collect::<Vec<_>>(),
    );
    json!({"exists": true, "closed": is_closed, "players": players, "rows": rows, "rivals": rivals, "bots": bots, "cells": cells})
}
