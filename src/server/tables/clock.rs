//! The time as the lobby is told it.

use std::time::Duration;

use tokio::time::Instant;

/// How often the clock is read, at least, while any table is in use.
pub const TICK: Duration = Duration::from_millis(50);
/// Of a longer gap between two readings, only this much counts.
const LONGEST_STEP: Duration = Duration::from_millis(150);

/// It stands still while the server does, so that a pause, a suspended laptop or a swapping machine runs out nobody's
/// time.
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
