//! The scoreboard's state as server-sent events. However many watch, it is built twice a second at most.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use futures_util::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::hit_rates::HitRates;
use super::labs::{self, LabFilter};
use super::site::Site;
use crate::games::GAMES;
use crate::leaderboard::{Board, board_json};
use crate::shared::Shared;

const TICK: Duration = Duration::from_secs(1);
const LONGEST_REUSE: Duration = Duration::from_millis(500);
/// An unchanged state is sent again after this many ticks, so that the page can tell quiet from stale.
const HEARTBEAT_TICKS: u32 = 4;
/// What a projector can show of one board.
const ROWS: usize = 30;

/// One event in two parts: what all viewers share, then what depends on their filter.
type Event = [Bytes; 2];

pub struct Feed {
    shared: Arc<Shared>,
    site: Arc<Site>,
    hit_rates: Mutex<HitRates>,
    latest: Mutex<Option<Snapshot>>,
}

struct Snapshot {
    built: Instant,
    head: Bytes,
    tails: HashMap<LabFilter, Bytes>,
}

impl Feed {
    pub fn new(shared: Arc<Shared>, site: Arc<Site>) -> Self {
        Self { shared, site, hit_rates: Mutex::new(HitRates::new()), latest: Mutex::new(None) }
    }

    /// Never returns.
    pub async fn sample_hit_rates(&self) {
        loop {
            tokio::time::sleep(TICK).await;
            self.hit_rates.lock().tick(&self.shared.metrics);
        }
    }

    /// A slow viewer skips to the latest state, so nothing queues up for it.
    pub fn events(self: Arc<Self>, filter: LabFilter) -> impl Stream<Item = Bytes> {
        let events = stream::unfold((self, filter, None), async |(feed, filter, sent)| {
            let event = match sent {
                Some(sent) => feed.event_after(sent, &filter).await,
                None => feed.event(&filter),
            };
            Some((event.clone(), (feed, filter, Some(event))))
        });
        events.flat_map(stream::iter)
    }

    async fn event_after(&self, sent: Event, filter: &LabFilter) -> Event {
        for _ in 0..HEARTBEAT_TICKS {
            tokio::time::sleep(TICK).await;
            let event = self.event(filter);
            if event != sent {
                return event;
            }
        }
        sent
    }

    fn event(&self, filter: &LabFilter) -> Event {
        let mut latest = self.latest.lock();
        latest.take_if(|snapshot| snapshot.built.elapsed() >= LONGEST_REUSE);
        let snapshot = latest.get_or_insert_with(|| Snapshot {
            built: Instant::now(),
            head: self.head(),
            tails: HashMap::new(),
        });
        let tail = snapshot
            .tails
            .entry(filter.clone())
            .or_insert_with(|| format!("{}}}\n\n", members(&labs::to_json(&self.shared, filter))).into());
        [snapshot.head.clone(), tail.clone()]
    }

    fn head(&self) -> Bytes {
        let state = json!({
            "online": self.shared.metrics.connections.get(),
            "boards": Board::all().map(|board| described_board(&self.shared, board)).collect::<Vec<_>>(),
            "forecasters": self.hit_rates.lock().to_json(&self.shared.metrics),
        });
        format!("data: {{{},{},", members(&self.site.to_json()), members(&state)).into()
    }
}

/// The text of an object, without its braces.
fn members(object: &Value) -> String {
    let text = object.to_string();
    text[1..text.len() - 1].to_owned()
}

pub fn board(shared: &Shared, board: Board, rows: usize) -> Value {
    let top = shared.boards.top(board, rows);
    board_json(board, top.players, &top.named(|player| shared.accounts.shown_name(player)))
}

/// With its wording, so that the page need know no game.
fn described_board(shared: &Shared, each: Board) -> Value {
    let game = GAMES.iter().find(|game| each.command.split(' ').next() == Some(game.name));
    let mut json = board(shared, each, ROWS);
    json["kind"] = game.map(|game| game.name).into();
    json["title"] = each.title.as_str().into();
    json["description"] = game.map(|game| game.summary).into();
    json["command"] = format!("NEW {}", each.command).into();
    json
}
