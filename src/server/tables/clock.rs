//! The clock against which moves and waits are timed.

use std::time::Duration;

use tokio::time::Instant;

/// The clock is read at least this often while any table is in use.
pub const TICK: Duration = Duration::from_millis(50);
/// Of a longer gap between two readings, only this much counts.
const LONGEST_STEP: Duration = Duration::from_millis(150);

/// A clock that stops while the server is not running, so that no player runs out of time because
/// the machine was suspended or swapping.
pub struct PlayClock {
    now: Duration,
    read_at: Instant,
}

impl PlayClock {
    pub fn new() -> Self {
        Self {
            now: Duration::ZERO,
            read_at: Instant::now(),
        }
    }

    pub fn read(&mut self) -> Duration {
        let earlier = std::mem::replace(&mut self.read_at, Instant::now());
        self.now += LONGEST_STEP.min(self.read_at - earlier);
        self.now
    }
}
