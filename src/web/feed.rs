//! The state of the page, built once a second and shared by all who watch.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::hit_rates::HitRates;
use crate::course::lab::Lab;
use crate::leaderboard::{Board, board_json};
use crate::shared::Shared;

pub const TICK: Duration = Duration::from_secs(1);
/// An unchanged state is sent again after this many ticks, so that the page can tell quiet from stale.
const HEARTBEAT_TICKS: u32 = 4;
/// What a projector can show of one board.
const ROWS: usize = 30;

/// The values are whole server-sent events.
pub fn start(shared: Arc<Shared>, join: String) -> watch::Receiver<Bytes> {
    let mut hit_rates = HitRates::new();
    let (sender, receiver) = watch::channel(event(&shared, &join, &hit_rates));
    tokio::spawn(async move {
        let mut quiet_ticks = 0;
        loop {
            tokio::time::sleep(TICK).await;
            hit_rates.tick(&shared.metrics);
            quiet_ticks += 1;
            let event = event(&shared, &join, &hit_rates);
            if quiet_ticks >= HEARTBEAT_TICKS || event != *sender.borrow() {
                sender.send_replace(event);
                quiet_ticks = 0;
            }
        }
    });
    receiver
}

pub fn board(shared: &Shared, board: Board, rows: usize) -> Value {
    let top = shared.boards.top(board, rows);
    board_json(board, top.players, &top.named(|player| shared.accounts.shown_name(player)))
}

fn event(shared: &Shared, join: &str, hit_rates: &HitRates) -> Bytes {
    let state = json!({
        "join": join,
        "online": shared.metrics.connections.get(),
        "boards": Board::all().map(|each| board(shared, each, ROWS)).collect::<Vec<_>>(),
        "forecasters": hit_rates.to_json(&shared.metrics),
        "lab": shared.classroom.labs().first().map(|first| lab(shared, first)),
    });
    format!("data: {state}\n\n").into()
}

fn lab(shared: &Shared, lab: &Lab) -> Value {
    let now = Timestamp::now();
    let seconds_to = |time: Timestamp| (time.as_second() - now.as_second()).max(0);
    let tasks = lab.tasks.iter().map(|task| {
        json!({
            "name": task.name,
            "points": task.points,
            "extra_credit": task.extra_credit,
            "description": task.to_string(),
            "passed": shared.classroom.pass_count(lab, task),
        })
    });
    json!({
        "name": lab.name,
        "opens_in": lab.opens.map(seconds_to).filter(|&seconds| seconds > 0),
        "closes_in": lab.closes.map(seconds_to),
        "students": shared.accounts.roster_size(),
        "tasks": tasks.collect::<Vec<_>>(),
    })
}
