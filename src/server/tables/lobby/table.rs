//! One table: its referee, its players and the time that each has left.

use std::sync::Arc;
use std::time::Duration;

use super::{Limits, SeatId};
use crate::games::table::{Arrival, Referee, Ruling, SeatRequest, TableKind};
use crate::protocol::player::Player;
use crate::server::league::Pace;

/// A player in a seat.
pub struct Occupant {
    pub seat: SeatId,
    pub player: Player,
    pub shown_name: Arc<str>,
    pub is_interactive: bool,
    /// Their input ended before they had a partner, so they may have gone long ago.
    pub may_be_gone: bool,
}

/// What a table does about the time that moves take.
pub enum Timing {
    Ignored,
    /// Each side's pace is recorded, for house bots to borrow.
    Recorded([Pace; 2]),
    /// The house bot takes this long. Its opponent's pace is not recorded, since the timer's error
    /// would be part of it.
    Borrowed(Pace),
}

pub struct Table {
    /// The request of the player who sat down first.
    pub request: Arc<dyn SeatRequest>,
    pub referee: Box<dyn Referee>,
    pub occupants: [Option<Occupant>; 2],
    /// Whether it has two players, or one player and a house bot.
    pub is_paired: bool,
    pub is_over: bool,
    /// Whether its lone player is a league's entrant whose `NEW` has had no reply yet.
    pub owes_role: bool,
    /// The words of each side's first move, which is made again if the player is seated elsewhere.
    pub first_moves: [Option<Box<str>>; 2],
    /// When the move clock last started, or will start once a house bot has taken its time.
    pub since: Duration,
    pub timing: Timing,
    /// What each side has left of its time for the whole game, not counting the move under way.
    time_left: [Duration; 2],
}

impl Table {
    pub fn new(request: Arc<dyn SeatRequest>, referee: Box<dyn Referee>, now: Duration) -> Self {
        let time_left = [referee.time_limit().unwrap_or(Duration::MAX); 2];
        Self {
            is_paired: matches!(request.table_kind(), TableKind::House),
            request,
            referee,
            occupants: [None, None],
            is_over: false,
            owes_role: false,
            first_moves: [None, None],
            since: now,
            timing: Timing::Ignored,
            time_left,
        }
    }

    pub fn taken(&self) -> [bool; 2] {
        self.occupants.each_ref().map(Option::is_some)
    }

    /// Introduces the occupant of `side` to the referee.
    pub fn introduce(&mut self, side: usize, limits: &Limits) -> Ruling {
        let Some(occupant) = &self.occupants[side] else {
            return Ruling::default();
        };
        let arrival = Arrival {
            name: Arc::clone(&occupant.shown_name),
            is_guest: occupant.player.account().is_none(),
            move_timeout: limits.move_timeout,
        };
        self.referee.seat(side, arrival)
    }

    /// Whether a lone player is owed a reply.
    pub fn awaits_partner(&self) -> bool {
        !self.is_paired && (self.owes_role || self.referee.is_waiting(usize::from(self.taken()[1])))
    }

    /// Whether the move clock runs. Otherwise the limit on a wait for a partner applies.
    ///
    /// A person may hold a seat while they are away, inviting a friend. At a named table, only a
    /// move from each side shows that both are there.
    pub fn is_clock_running(&self) -> bool {
        let has_person = self.occupants.iter().flatten().any(|it| it.is_interactive);
        let has_begun = match self.request.table_kind() {
            TableKind::Named(_) => self.referee.moves() > 0,
            _ => self.is_paired,
        };
        !self.awaits_partner() && (has_begun || !has_person)
    }

    /// What `side` has left for the move under way.
    pub fn time_to_move(&self, side: usize, limits: &Limits, now: Duration) -> Duration {
        let allowed = limits.move_timeout.min(self.time_left[side]);
        allowed.saturating_sub(self.elapsed(now))
    }

    pub fn elapsed(&self, now: Duration) -> Duration {
        now.saturating_sub(self.since)
    }

    /// Charges `side` for the move that it has made after `moves` moves. Returns when the other
    /// side's move comes, if that is a house bot which takes its time, and otherwise `now`.
    pub fn stop_clock(&mut self, side: usize, moves: u64, now: Duration) -> Duration {
        let elapsed = self.elapsed(now);
        self.time_left[side] = self.time_left[side].saturating_sub(elapsed);
        match &mut self.timing {
            Timing::Ignored => {}
            Timing::Recorded(paces) => paces[side].push(elapsed),
            Timing::Borrowed(pace) => return now.max(self.since + pace.time_after(moves)),
        }
        now
    }

    /// Which sides have let their time run out.
    pub fn overdue(&self, limits: &Limits, now: Duration) -> [bool; 2] {
        [0, 1].map(|side| {
            self.time_to_move(side, limits, now).is_zero() && !self.referee.is_waiting(side)
        })
    }
}
