//! Players who keep a steady pace while something else happens, and note how long their replies take.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use hdrhistogram::Histogram;

use crate::client::Client;
use crate::report;

/// Often enough for a p99 within a second, and too seldom to be a load.
const PACE: Duration = Duration::from_millis(10);

/// Has each client repeat `command` for as long as `event` lasts.
pub fn watch<T>(
    clients: &mut [Client],
    command: &str,
    replies: &[&str],
    event: impl FnOnce() -> Result<T>,
) -> Result<(T, Histogram<u64>)> {
    let over = AtomicBool::new(false);
    let keep_pace = |client: &mut Client| -> Result<Histogram<u64>> {
        let mut latency = report::latency_histogram();
        loop {
            let sent_at = Instant::now();
            client.ask(command, replies)?;
            // A stall also counts for the commands that it kept from being sent.
            latency.record_correct(
                sent_at.elapsed().as_micros() as u64,
                PACE.as_micros() as u64,
            )?;
            if over.load(Ordering::Relaxed) {
                return Ok(latency);
            }
            thread::sleep(PACE.saturating_sub(sent_at.elapsed()));
        }
    };
    thread::scope(|scope| {
        let watchers: Vec<_> = clients
            .iter_mut()
            .map(|client| scope.spawn(|| keep_pace(client)))
            .collect();
        let outcome = event();
        over.store(true, Ordering::Relaxed);
        let mut latency = report::latency_histogram();
        for watcher in watchers {
            latency.add(watcher.join().expect("a bystander panicked")?)?;
        }
        Ok((outcome?, latency))
    })
}
