//! How long an entrant took over each move of a league game. A house bot borrows the pace of one
//! of its opponent's rivals, so that instant replies do not give it away.

use std::time::Duration;

/// A pace with a longer mean is not lent, so that a slow entrant does not slow everybody's games.
const SLOWEST_LENT: Duration = Duration::from_millis(10);

/// The times are in microseconds, and a longer one than 65 ms counts as that.
#[derive(Clone, Default)]
pub struct Pace(Vec<u16>);

impl Pace {
    pub fn push(&mut self, time: Duration) {
        self.0.push(time.as_micros().try_into().unwrap_or(u16::MAX));
    }

    pub fn can_be_lent(&self) -> bool {
        let total = self.0.iter().copied().map(u64::from).sum();
        !self.0.is_empty() && Duration::from_micros(total) <= SLOWEST_LENT * self.0.len() as u32
    }

    /// The time to take after `moves` moves. The pace of a short game repeats.
    pub fn time_after(&self, moves: u64) -> Duration {
        let index = (moves as usize).checked_rem(self.0.len());
        Duration::from_micros(index.map_or(0, |index| self.0[index].into()))
    }
}
