//! The scoreboard's state as server-sent events. However many watch, it is built twice a second at most.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use futures_util::{Stream, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::hit_rates::HitRates;
use super::site::Site;
use crate::games::GAMES;
use crate::leaderboard::{Board, board_json};
use crate::server::extension::Extension;
use crate::server::shared::Shared;

const TICK: Duration = Duration::from_secs(1);
const LONGEST_REUSE: Duration = Duration::from_millis(500);
/// An unchanged state is sent again after this many ticks, so that the page can tell quiet from stale.
const HEARTBEAT_TICKS: u32 = 4;
/// What a projector can show of one board.
const ROWS: usize = 30;

/// A viewer's query string, by which the extension chooses what to add.
pub type Filter = BTreeMap<String, String>;

pub struct Feed {
    shared: Arc<Shared>,
    extension: Arc<dyn Extension>,
    site: Arc<Site>,
    hit_rates: Mutex<HitRates>,
    latest: Mutex<Option<Snapshot>>,
}

struct Snapshot {
    built: Instant,
    /// The members of the state that no filter changes, as JSON.
    common: String,
    events: HashMap<Filter, Bytes>,
}

impl Feed {
    pub fn new(shared: Arc<Shared>, extension: Arc<dyn Extension>, site: Arc<Site>) -> Self {
        Self {
            shared,
            extension,
            site,
            hit_rates: Mutex::new(HitRates::new()),
            latest: Mutex::new(None),
        }
    }

    /// Never returns.
    pub async fn sample_hit_rates(&self) {
        loop {
            tokio::time::sleep(TICK).await;
            self.hit_rates.lock().tick(&self.shared.metrics);
        }
    }

    /// A slow viewer skips to the latest state, so nothing queues up for it.
    pub fn events(self: Arc<Self>, filter: Filter) -> impl Stream<Item = Bytes> {
        stream::unfold((self, filter, None), async |(feed, filter, sent)| {
            let event = match sent {
                Some(sent) => feed.event_after(sent, &filter).await,
                None => feed.event(&filter),
            };
            Some((event.clone(), (feed, filter, Some(event))))
        })
    }

    async fn event_after(&self, sent: Bytes, filter: &Filter) -> Bytes {
        for _ in 0..HEARTBEAT_TICKS {
            tokio::time::sleep(TICK).await;
            let event = self.event(filter);
            if event != sent {
                return event;
            }
        }
        sent
    }

    fn event(&self, filter: &Filter) -> Bytes {
        let mut latest = self.latest.lock();
        latest.take_if(|snapshot| snapshot.built.elapsed() >= LONGEST_REUSE);
        let Snapshot { common, events, .. } = latest.get_or_insert_with(|| Snapshot {
            built: Instant::now(),
            common: self.common(),
            events: HashMap::new(),
        });
        let build = || {
            match members(&self.extension.scoreboard(filter)).as_str() {
                "" => format!("data: {{{common}}}\n\n"),
                added => format!("data: {{{common},{added}}}\n\n"),
            }
            .into()
        };
        events.entry(filter.clone()).or_insert_with(build).clone()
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
        });
        format!("{},{}", members(&self.site.to_json()), members(&state))
    }
}

/// The text of an object, without its braces.
fn members(object: &Value) -> String {
    let text = object.to_string();
    text[1..text.len() - 1].to_owned()
}

pub fn board(shared: &Shared, board: Board, rows: usize) -> Value {
    let top = shared.leaderboard.lock().top(board, rows);
    board_json(
        board,
        top.players,
        &top.named(|player| shared.accounts.shown_name(player)),
    )
}

/// With its wording, so that the page need know no game.
fn described_board(shared: &Shared, each: Board) -> Value {
    let mut json = board(shared, each, ROWS);
    json["title"] = each.title.as_str().into();
    json["command"] = format!("NEW {}", each.command).into();
    json
}
