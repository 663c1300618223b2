//! Writes one connection's lines to the log, no faster than a disk and the other connections can bear.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tracing::info;

use crate::protocol::name::GUEST_PREFIX;
use crate::server::metrics::{Limit, Metrics};

/// The most that is logged for a client that never stops.
const BYTES_A_SECOND: u32 = 8 * 1024;
/// A client may run this far ahead of that rate, which is enough for a whole run of a task.
const BURST: Duration = Duration::from_secs(24);
/// What the log adds to a line: the time, the level and the connection.
const LINE_OVERHEAD: usize = 78;
/// After skipping lines, printing resumes only when it can go on for this long, so that whole exchanges show.
const STRETCH: Duration = Duration::from_secs(1);

pub struct Printer {
    pub name: Arc<str>,
    connection: u64,
    /// When the lines printed so far would have ended at the steady rate.
    caught_up_at: Instant,
    skipped: u64,
    metrics: Arc<Metrics>,
}

impl Printer {
    pub fn new(connection: u64, metrics: Arc<Metrics>) -> Self {
        Self {
            name: format!("{GUEST_PREFIX}{connection}").into(),
            connection,
            caught_up_at: Instant::now(),
            skipped: 0,
            metrics,
        }
    }

    pub fn print(&mut self, line: &str) {
        let now = Instant::now();
        if self.caught_up_at
            > now
                + if self.skipped > 0 {
                    BURST - STRETCH
                } else {
                    BURST
                }
        {
            if self.skipped == 0 {
                self.metrics.count_limit(Limit::WireLog);
            }
            self.skipped += 1;
            return;
        }
        self.report_skipped();
        self.caught_up_at = self.caught_up_at.max(now)
            + Duration::from_secs((line.len() + LINE_OVERHEAD) as u64) / BYTES_A_SECOND;

        info!(target: "guessd::wire", connection = self.connection, "{} {line}", self.name);
    }

    pub fn report_skipped(&mut self) {
        if let skipped @ 1.. = std::mem::take(&mut self.skipped) {
            info!(target: "guessd::wire", connection = self.connection, "{} [{skipped} lines skipped: they came too fast to log]", self.name);
        }
    }
}
