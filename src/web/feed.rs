//! The state of the page, built once a second and shared by all who watch.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::hit_rates::HitRates;
use crate::hub::{Classroom, Hub};
use crate::leaderboard::{Board, board_json};

pub const TICK: Duration = Duration::from_secs(1);
/// An unchanged state is sent again after this many ticks, so that the page can tell quiet from stale.
const HEARTBEAT_TICKS: u32 = 4;
/// What a projector can show of one board.
const ROWS: usize = 30;

/// The values are whole server-sent events.
pub fn start(hub: Arc<Hub>, join: String) -> watch::Receiver<Bytes> {
    let mut hit_rates = HitRates::new();
    let (sender, receiver) = watch::channel(event(&hub, &join, &hit_rates));
    tokio::spawn(async move {
        let mut quiet_ticks = 0;
        loop {
            tokio::time::sleep(TICK).await;
            hit_rates.tick(&hub.metrics);
            quiet_ticks += 1;
            let event = event(&hub, &join, &hit_rates);
            if quiet_ticks >= HEARTBEAT_TICKS || event != *sender.borrow() {
                sender.send_replace(event);
                quiet_ticks = 0;
            }
        }
    });
    receiver
}

pub fn board(hub: &Hub, board: Board, rows: usize) -> Value {
    let top = hub.top(board, rows);
    board_json(board, top.players, &top.rows)
}

fn event(hub: &Hub, join: &str, hit_rates: &HitRates) -> Bytes {
    let state = json!({
        "join": join,
        "online": hub.metrics.connections.get(),
        "boards": Board::all().map(|each| board(hub, each, ROWS)).collect::<Vec<_>>(),
        "forecasters": hit_rates.to_json(&hub.metrics),
        "lab": hub.classroom.as_ref().map(|classroom| lab(hub, classroom)),
    });
    format!("data: {state}\n\n").into()
}

fn lab(hub: &Hub, classroom: &Classroom) -> Value {
    let (lab, now) = (&classroom.lab, Timestamp::now());
    let seconds_to = |time: Timestamp| (time.as_second() - now.as_second()).max(0);
    let tasks = lab.tasks.iter().enumerate().map(|(index, task)| {
        json!({
            "name": task.name,
            "points": task.points,
            "extra_credit": task.extra_credit,
            "description": task.to_string(),
            "passed": classroom.pass_count(hub, index),
        })
    });
    json!({
        "name": lab.name,
        "opens_in": lab.opens.map(seconds_to).filter(|&seconds| seconds > 0),
        "closes_in": lab.closes.map(seconds_to),
        "students": hub.roster_size(),
        "tasks": tasks.collect::<Vec<_>>(),
    })
}
