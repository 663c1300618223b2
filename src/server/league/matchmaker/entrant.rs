//! What the matchmaker knows of one entrant.

use std::collections::HashMap;
use std::time::Duration;

use super::{LEAGUE_MOVES, Pace, Participant};

/// A client may be slow to start, so this much of a game's time is ignored in judging its pace.
const STARTING_TIME: Duration = Duration::from_secs(1);
/// An entrant that has been away for longer than this is no longer expected back.
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// No stall costs more games against house bots than this.
const MOST_GAMES_OWED: u8 = 12;

#[derive(Clone, Copy)]
pub enum Activity {
    /// It has been given a role, and gets an opponent once it has moved.
    Seated,
    Waiting,
    Playing(Participant),
    Away,
}

/// `S` identifies a seat.
pub struct Entrant<S> {
    pub seat: S,
    pub activity: Activity,
    /// When `activity` began.
    pub since: Duration,
    pub meetings: HashMap<Participant, u64>,
    /// How long a whole game takes at the pace of its last one, or `None` if it skipped that game.
    pub game_time: Option<Duration>,
    /// The opponent and the entrant's own side in a game that it skipped. Playing a game clears it.
    pub skipped: Option<(Participant, usize)>,
    pub stalls: u8,
    /// Its pace in the last game that recorded one, if a house bot may borrow it.
    pub pace: Option<Pace>,
    /// How many games it must play without a stall before it meets another entrant.
    pub house_games_owed: u8,
}

impl<S> Entrant<S> {
    /// Whether it has been away for too long to be expected back.
    pub fn has_gone(&self, now: Duration) -> bool {
        matches!(self.activity, Activity::Away) && now - self.since > LONGEST_PAUSE
    }

    pub fn meets_entrants(&self) -> bool {
        !self.meetings.is_empty() && self.house_games_owed == 0
    }

    /// Each stall costs one more game than the last. An entrant that stalled once is soon back,
    /// and one that often does is kept away.
    pub fn note_game(&mut self, has_stalled: bool) {
        if has_stalled {
            self.stalls = MOST_GAMES_OWED.min(self.stalls + 1);
            self.house_games_owed = self.stalls;
        } else {
            self.house_games_owed = self.house_games_owed.saturating_sub(1);
        }
    }

    pub fn met(&self, opponent: Participant) -> u64 {
        self.meetings.get(&opponent).copied().unwrap_or(0)
    }
}

/// Estimates how long a whole game takes, if `moves` moves took `elapsed`.
pub fn game_time(elapsed: Duration, moves: u64) -> Duration {
    elapsed
        .saturating_sub(STARTING_TIME)
        .mul_f64(LEAGUE_MOVES as f64 / moves.max(1) as f64)
}
