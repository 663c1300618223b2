//! The scoreboard's state, as `/events` sends it. However many watch, it is built at most twice a
//! second.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::response::Response;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::feed::{self, Cache, Heartbeat, TICK};
use super::hit_rates::HitRates;
use super::league;
use super::site::Site;
use crate::games::GAMES;
use crate::leaderboard::{Board, board_json};
use crate::server::extension::Extension;
use crate::server::shared::Shared;

const LONGEST_REUSE: Duration = Duration::from_millis(500);
/// A projector can show about this many rows of one board.
const ROWS: usize = 30;
/// One snapshot is built for this many filters at most, since viewers can invent any number.
const MOST_FILTERS: usize = 256;

/// The parameters of a viewer's URL by which the extension chooses what to add.
type Filter = BTreeMap<String, String>;

pub struct Scoreboard {
    shared: Arc<Shared>,
    extension: Arc<dyn Extension>,
    site: Arc<Site>,
    hit_rates: Mutex<HitRates>,
    latest: Cache<(), Arc<Snapshot>>,
}

struct Snapshot {
    /// The members of the state that no filter changes, as JSON.
    common: String,
    events: Mutex<HashMap<Filter, Bytes>>,
}

pub async fn events(
    State(scoreboard): State<Arc<Scoreboard>>,
    Query(mut filter): Query<Filter>,
) -> Response {
    let known = scoreboard.extension.scoreboard_parameters();
    filter.retain(|key, _| known.contains(&key.as_str()));
    feed::respond(Heartbeat::Repeat(4), move || scoreboard.event(&filter))
}

impl Scoreboard {
    pub fn new(shared: Arc<Shared>, extension: Arc<dyn Extension>, site: Arc<Site>) -> Self {
        Self {
            shared,
            extension,
            site,
            hit_rates: Mutex::new(HitRates::new()),
            latest: Cache::new(LONGEST_REUSE),
        }
    }

    /// Samples the forecasters' hit rates for the chart. It never returns.
    pub async fn sample_hit_rates(&self) {
        loop {
            tokio::time::sleep(TICK).await;
            self.hit_rates.lock().tick(&self.shared.metrics);
        }
    }

    fn event(&self, filter: &Filter) -> Option<Bytes> {
        let snapshot = self.latest.get_or_build((), || {
            let (common, events) = (self.common(), Mutex::default());
            Arc::new(Snapshot { common, events })
        });
        snapshot.event(filter, &*self.extension)
    }

    fn common(&self) -> String {
        let games = GAMES.iter().filter(|game| game.variant.is_none());
        let games = games
            .map(|game| json!({"command": format!("NEW {}", game.name), "summary": game.summary}));
        let state = json!({
            "online": self.shared.metrics.connections.get(),
            "boards": Board::all().map(|board| described_board(&self.shared, board)).collect::<Vec<_>>(),
            "forecasters": self.hit_rates.lock().to_json(&self.shared.metrics),
            "games": games.collect::<Vec<_>>(),
            "leagues": league::summaries(&self.shared),
            "aliases": self.shared.config.aliases,
        });
        format!("{},{}", members(&self.site.to_json()), members(&state))
    }
}

impl Snapshot {
    /// Returns `None` for a new filter beyond [`MOST_FILTERS`]. The empty filter is always served.
    fn event(&self, filter: &Filter, extension: &dyn Extension) -> Option<Bytes> {
        let (common, mut events) = (&self.common, self.events.lock());
        if !events.contains_key(filter) && (events.len() < MOST_FILTERS || filter.is_empty()) {
            let event = match members(&extension.scoreboard(filter)).as_str() {
                "" => feed::event(format_args!("{{{common}}}")),
                added => feed::event(format_args!("{{{common},{added}}}")),
            };
            events.insert(filter.clone(), event);
        }
        events.get(filter).cloned()
    }
}

/// The text of an object, without its braces.
fn members(object: &Value) -> String {
    let text = object.to_string();
    text[1..text.len() - 1].to_owned()
}

pub fn board(shared: &Shared, board: Board, rows: usize) -> Value {
    let top = shared.leaderboard.lock().top(board, rows);
    let rows = top.named(|player| shared.accounts.shown_name(player));
    board_json(board, top.players, &rows)
}

/// Adds the board's title and command, so that the page needs no knowledge of the games.
fn described_board(shared: &Shared, board: Board) -> Value {
    let mut json = self::board(shared, board, ROWS);
    json["title"] = board.title.as_str().into();
    json["command"] = format!("NEW {}", board.command).into();
    json["short_names"] = board.short_names().into();
    json
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invented_filters_neither_grow_a_snapshot_nor_shut_out_other_viewers() {
        let (common, events) = (r#""online":1"#.to_owned(), Mutex::default());
        let snapshot = Snapshot { common, events };
        let is_served = |number: &usize| {
            let filter = Filter::from([("key".to_owned(), number.to_string())]);
            snapshot.event(&filter, &()).is_some()
        };
        assert_eq!((0..1000).filter(is_served).count(), MOST_FILTERS);
        assert!(is_served(&0));
        assert_eq!(
            snapshot.event(&Filter::new(), &()).unwrap(),
            "data: {\"online\":1}\n\n"
        );
    }
}
