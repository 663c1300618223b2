//! Sends a changing state to a page as server-sent events.
//!
//! Each viewer's stream asks for the latest state once a second, so a slow viewer skips states and
//! nothing queues up for it. A [`Cache`] lets all the viewers share the work of building a state.

use std::collections::HashMap;
use std::convert::Infallible;
use std::fmt::Display;
use std::hash::Hash;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;

pub const TICK: Duration = Duration::from_secs(1);

/// What to send while the state is unchanged, so that a page can tell quiet from a lost connection.
#[derive(Clone, Copy)]
pub enum Heartbeat {
    /// The same state again, after this many ticks.
    Repeat(u32),
    /// `null`, at every tick.
    Null,
}

/// Formats one line of JSON as an event.
pub fn event(json: impl Display) -> Bytes {
    format!("data: {json}\n\n").into()
}

/// Sends the event that `latest` returns at once, and then each one that differs from the last. If
/// it returns `None`, the viewer waits for the next tick.
pub fn respond(
    heartbeat: Heartbeat,
    latest: impl Fn() -> Option<Bytes> + Send + 'static,
) -> Response {
    let first = latest().unwrap_or_default();
    let later = stream::unfold((latest, first.clone()), move |(latest, sent)| async move {
        let (ticks, beat) = match heartbeat {
            Heartbeat::Repeat(ticks) => (ticks, sent.clone()),
            Heartbeat::Null => (1, event("null")),
        };
        for _ in 0..ticks {
            tokio::time::sleep(TICK).await;
            if let Some(event) = latest().filter(|event| *event != sent) {
                return Some((event.clone(), (latest, event)));
            }
        }
        Some((beat, (latest, sent)))
    });
    let events = stream::iter([first]).chain(later);
    let body = Body::from_stream(events.map(Ok::<_, Infallible>));
    ([(header::CONTENT_TYPE, "text/event-stream")], body).into_response()
}

/// Keeps each value for a short time after it was built. Each look-up visits every key, so the
/// caller must keep them few.
pub struct Cache<K, V> {
    lifetime: Duration,
    values: Mutex<HashMap<K, (Instant, V)>>,
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    pub fn new(lifetime: Duration) -> Self {
        let values = Mutex::default();
        Self { lifetime, values }
    }

    pub fn get_or_build(&self, key: K, build: impl FnOnce() -> V) -> V {
        let mut values = self.values.lock();
        values.retain(|_, (built, _)| built.elapsed() < self.lifetime);
        let (_, value) = values
            .entry(key)
            .or_insert_with(|| (Instant::now(), build()));
        value.clone()
    }
}
