//! Limits how fast one client's lines are logged, however often it reconnects.
//!
//! Each open connection has an allowance of its own, since a class shares one address. When it
//! closes or logs in, it leaves that allowance to the next connection of the same sender.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// The most that is logged for a client that never stops.
const BYTES_A_SECOND: u32 = 8 * 1024;
/// A client may run this far ahead of that rate, which is enough for a whole run of a task.
const BURST: Duration = Duration::from_secs(24);
/// What the log adds to a line: the time, the level and the connection.
const LINE_OVERHEAD: usize = 78;
/// After skipping lines, printing resumes only when it can go on for this long, so that whole exchanges show.
const STRETCH: Duration = Duration::from_secs(1);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Sender {
    Guest(IpAddr),
    Account(Arc<str>),
}

#[derive(Clone, Copy)]
pub struct Allowance {
    /// When the lines printed so far would have ended at the steady rate.
    caught_up_at: Instant,
    is_used_up: bool,
}

/// The allowances that no connection holds, and that may not have recovered yet.
#[derive(Default)]
pub struct Allowances(Mutex<HashMap<Sender, Vec<Allowance>>>);

impl Allowance {
    /// Whether another line may be printed.
    pub fn check(&mut self, now: Instant) -> bool {
        let lead = if self.is_used_up {
            BURST - STRETCH
        } else {
            BURST
        };
        self.is_used_up = self.caught_up_at > now + lead;
        !self.is_used_up
    }

    pub fn spend(&mut self, line: &str, now: Instant) {
        let bytes = (line.len() + LINE_OVERHEAD) as u64;
        self.caught_up_at =
            self.caught_up_at.max(now) + Duration::from_secs(bytes) / BYTES_A_SECOND;
    }
}

impl Allowances {
    pub fn take(&self, sender: &Sender, now: Instant) -> Allowance {
        let left = self.0.lock().get_mut(sender).and_then(Vec::pop);
        left.unwrap_or(Allowance {
            caught_up_at: now,
            is_used_up: false,
        })
    }

    pub fn give_back(&self, sender: Sender, allowance: Allowance, now: Instant) {
        let mut left = self.0.lock();
        // Sweeping only when the map would otherwise grow keeps it small.
        if left.len() == left.capacity() {
            left.retain(|_, allowances| allowances.iter().any(|it| it.caught_up_at > now));
        }
        left.entry(sender).or_default().push(allowance);
    }
}
