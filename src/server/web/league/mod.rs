//! Serves the leagues: their JSON API, and the page that shows one on a projector.

mod projector;

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};

use self::projector::LatestEvents;
use super::feed::{Cache, TICK};
use crate::games::duel::HouseBot;
use crate::protocol::player::{AccountId, Player};
use crate::server::league::{League, LeagueRow, Pair, Participant, pair_json, row_json};
use crate::server::shared::Shared;

pub const PAGE: &str = include_str!("index.html");
const FILES: &[(&str, &str)] = &[
    ("/league/league.css", include_str!("league.css")),
    ("/league/main.js", include_str!("main.js")),
    ("/league/crosstable.js", include_str!("crosstable.js")),
    ("/league/game.js", include_str!("game.js")),
];

/// An answer has at most this many rows. By default only `house` can have more entrants, and
/// `guessd export` gives a whole league.
const MOST_ROWS: usize = 1000;
/// An answer with more pairs than this is streamed, and so has no `Content-Length`.
const MOST_PAIRS_AT_ONCE: usize = 256;
const PAIRS_A_CHUNK: usize = 16;

pub fn routes() -> Router<Arc<Shared>> {
    let latest = LatestEvents::new(Cache::new(TICK));
    let events = get(projector::events).layer(Extension(latest));
    Router::new()
        .route("/api/leagues", get(list))
        .route("/api/leagues/{name}", get(league))
        .route("/api/leagues/{name}/pair", get(pair))
        .route("/api/leagues/{name}/events", events)
        .merge(super::assets::routes(FILES))
}

async fn list(State(shared): State<Arc<Shared>>) -> Json<Value> {
    Json(json!({"leagues": summaries(&shared)}))
}

/// Each league's name and size, and whether it is closed.
pub fn summaries(shared: &Shared) -> Vec<Value> {
    let describe = |name: String| {
        let (players, is_closed) = shared.leagues.read(&name, |league| {
            (league.results.row_count(), league.is_closed)
        })?;
        Some(json!({"league": name, "players": players, "closed": is_closed}))
    };
    let names = shared.leagues.names();
    names.into_iter().filter_map(describe).collect()
}

/// The pairs of 256 entrants take 70 MB as text, so they are written as the client reads them.
async fn league(State(shared): State<Arc<Shared>>, Path(name): Path<String>) -> Response {
    let copy = |League { results, .. }: &League| {
        let rows: Vec<_> = results.rows().take(MOST_ROWS).collect();
        let pairs = rows
            .iter()
            .flat_map(|row| results.pairs_listed_under(row.id))
            .cloned();
        (pairs.collect::<Vec<_>>(), rows)
    };
    let Some((pairs, rows)) = shared.leagues.read(&name.to_ascii_lowercase(), copy) else {
        return not_found("There is no such league. /api/leagues lists them.");
    };
    let head = format!(r#"{{"rows":{},"pairs":["#, rows_json(&shared, &rows));
    let is_short = pairs.len() <= MOST_PAIRS_AT_ONCE;
    let pairs = stream::iter(pairs).enumerate().map(move |(index, pair)| {
        let comma = if index == 0 { "" } else { "," };
        format!("{comma}{}", named_pair(&shared, &pair))
    });
    let pairs = pairs.chunks(PAIRS_A_CHUNK).then(async |chunk| {
        // The web side has only one thread, so other requests must get a turn.
        tokio::task::yield_now().await;
        chunk.concat()
    });
    let text = stream::iter([head])
        .chain(pairs)
        .chain(stream::iter(["]}".to_owned()]));
    let body = match is_short {
        true => Body::from(text.collect::<String>().await),
        false => Body::from_stream(text.map(Ok::<_, Infallible>)),
    };
    ([(header::CONTENT_TYPE, "application/json")], body).into_response()
}

/// An entrant's name, and an opponent's, as the league shows them.
#[derive(Deserialize)]
struct Between {
    a: String,
    b: String,
}

async fn pair(
    State(shared): State<Arc<Shared>>,
    Path(name): Path<String>,
    Query(between): Query<Between>,
) -> Response {
    let name = name.to_ascii_lowercase();
    let rows: Vec<_> = shared
        .leagues
        .read(&name, |league| {
            league.results.rows().take(MOST_ROWS).collect()
        })
        .unwrap_or_default();
    let participant = |shown: &str| {
        let row = rows
            .iter()
            .find(|row| shown.eq_ignore_ascii_case(&shown_name(&shared, row.id)));
        row.map(|row| Participant::Entrant(row.id))
            .or_else(|| HouseBot::named(shown).map(Participant::House))
    };
    let find = |(a, b): (Participant, Participant)| {
        shared.leagues.read(&name, |league| {
            league.results.pair([a.min(b), a.max(b)]).cloned()
        })?
    };
    match participant(&between.a)
        .zip(participant(&between.b))
        .and_then(find)
    {
        Some(pair) => {
            let mut answer = named_pair(&shared, &pair);
            answer["recent"] = json!(pair.recent);
            Json(answer).into_response()
        }
        None => not_found("Those two have not met in that league."),
    }
}

fn shown_name(shared: &Shared, id: AccountId) -> Arc<str> {
    shared.accounts.shown_name(Player::Account(id))
}

fn rows_json(shared: &Shared, rows: &[LeagueRow]) -> Value {
    rows.iter()
        .map(|row| row_json(row, &shown_name(shared, row.id)))
        .collect()
}

fn named_pair(shared: &Shared, pair: &Pair) -> Value {
    pair_json(pair, |id| shown_name(shared, id))
}

fn not_found(why: &str) -> Response {
    (StatusCode::NOT_FOUND, Json(json!({"error": why}))).into_response()
}
