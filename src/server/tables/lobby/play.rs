//! Passes moves to a table's referee, ends games early, and queues the rulings for delivery.

use std::time::Duration;

use super::{Limits, Lobby, SeatId, Table, TableId, Timing};
use crate::games::table::{EarlyEnd, GameResult, Ruling, TableKind};
use crate::protocol::player::Player;
use crate::protocol::refusal::Refusal;
use crate::server::league::Pace;

/// A socket that was closed before the game answers the first replies with a reset. A player who
/// leaves after more moves than this was therefore still there, and chose to leave.
const MOVES_TO_FIND_A_CLOSE: u64 = 5;

/// A player who leaves after keeping their partner waiting for this long has stalled.
const STALL: Duration = Duration::from_secs(1);

/// A ruling, with the players to whom its replies go.
pub struct Delivery {
    pub players: [Option<(SeatId, Player)>; 2],
    pub ruling: Ruling,
    /// The replies are held back until this time, if it is still to come.
    pub due: Duration,
    pub league: Option<LeagueEnding>,
}

/// How a game or a wait in a league ended.
pub struct LeagueEnding {
    /// The league's name, in lower case.
    pub name: String,
    pub moves: u64,
    /// The sides that ended it early.
    pub at_fault: [bool; 2],
    /// The sides that ran out of time, or that held up the game and then left.
    pub has_stalled: [bool; 2],
    pub paces: Option<[Pace; 2]>,
}

impl Lobby {
    /// Plays a move. If the game has already ended, this does nothing: the reply that ended it
    /// serves as the answer.
    pub fn play(&mut self, seat: SeatId, words: &str, now: Duration) -> Result<(), Refusal> {
        let Some(&(id, side)) = self.seats.get(&seat) else {
            return Ok(());
        };
        let Some(table) = self.tables.get_mut(&id).filter(|table| !table.is_over) else {
            return Ok(());
        };
        let moves = table.referee.moves();
        let ruling = table.referee.play(side, words)?;
        let due = table.stop_clock(side, moves, now);
        table.first_moves[side].get_or_insert_with(|| words.into());
        // In a duel, the clock restarts only when both have moved.
        if !table.is_paired || ruling.replies != [None, None] {
            table.since = due;
        }
        let queue = match table.request.table_kind() {
            TableKind::Queue(length) if moves == 0 => Some(length),
            _ => None,
        };
        self.post(id, ruling);
        if let Some(length) = queue {
            self.note_first_move(length, id, side, now);
        }
        Ok(())
    }

    pub fn leave(&mut self, seat: SeatId, now: Duration) {
        if let Some((id, side)) = self.position_in_play(seat) {
            self.abandon(id, EarlyEnd::Left, [side == 0, side == 1], now);
        }
    }

    /// Answers the seat's waiting command now, if there is no partner to wait for.
    pub fn cancel_wait(&mut self, seat: SeatId, now: Duration) {
        if let Some((id, _)) = self.position_in_play(seat)
            && self.tables[&id].awaits_partner()
        {
            self.abandon(id, EarlyEnd::NoPartner, [false; 2], now);
        }
    }

    /// Notes that the input of a player without a partner has ended. They may have half-closed and
    /// still be reading, or have gone. If an early reset shows that they had gone, it costs no
    /// rating.
    pub fn note_end_of_input(&mut self, seat: SeatId) {
        if let Some((id, side)) = self.position_in_play(seat)
            && !self.tables[&id].is_paired
            && let Some(occupant) = &mut self.table_mut(id).occupants[side]
        {
            occupant.may_be_gone = true;
        }
    }

    /// Ends the games whose time is up. Call it several times a second while any table is in use.
    pub fn expire(&mut self, now: Duration) {
        let ending = |table: &Table, limits: &Limits| {
            if table.is_over {
                None
            } else if table.is_clock_running() {
                let overdue = table.overdue(limits, now);
                overdue
                    .contains(&true)
                    .then_some((EarlyEnd::Timeout, overdue))
            } else {
                (table.elapsed(now) >= limits.seat_timeout)
                    .then_some((EarlyEnd::NoPartner, [false; 2]))
            }
        };
        let is_due = |(&id, table)| ending(table, &self.limits).map(|_| id);
        for id in self.tables.iter().filter_map(is_due).collect::<Vec<_>>() {
            // Ending one game can move the players of another.
            if let Some(table) = self.tables.get(&id)
                && let Some((reason, at_fault)) = ending(table, &self.limits)
            {
                self.abandon(id, reason, at_fault, now);
            }
        }
        self.pair_overdue(now);
    }

    pub fn take_deliveries(&mut self) -> impl Iterator<Item = Delivery> {
        self.deliveries.drain(..)
    }

    /// Ends a game or a wait early.
    pub(super) fn abandon(
        &mut self,
        id: TableId,
        reason: EarlyEnd,
        at_fault: [bool; 2],
        now: Duration,
    ) {
        let id = self.note_no_shows(id, reason, at_fault, now);
        let table = self.table_mut(id);
        let is_late = reason == EarlyEnd::Timeout || table.elapsed(now) >= STALL;
        let has_stalled =
            [0, 1].map(|side| at_fault[side] && is_late && !table.referee.is_waiting(side));
        let mut ruling = table.referee.abandon(reason, at_fault);
        let was_gone = |side: usize| {
            table.occupants[side]
                .as_ref()
                .is_some_and(|occupant| occupant.may_be_gone)
        };
        let is_early = table.referee.moves() <= MOVES_TO_FIND_A_CLOSE;
        if reason == EarlyEnd::Left
            && is_early
            && (0..2).any(|side| at_fault[side] && was_gone(side))
        {
            ruling
                .result
                .take_if(|result| matches!(result, GameResult::Rating(_)));
        }
        self.post(id, ruling);
        if let Some(ending) = self.deliveries.last_mut().and_then(|it| it.league.as_mut()) {
            (ending.at_fault, ending.has_stalled) = (at_fault, has_stalled);
        }
    }

    /// Queues the ruling, and frees the table if it ends the game.
    pub(super) fn post(&mut self, id: TableId, ruling: Ruling) {
        if ruling.replies == [None, None] {
            return;
        }
        let table = self.table_mut(id);
        let due = table.since;
        let players = table
            .occupants
            .each_ref()
            .map(|occupant| occupant.as_ref().map(|it| (it.seat, it.player)));
        let mut league = None;
        if ruling.ends_game {
            let name = table.request.table_kind().league();
            league = name.map(|name| LeagueEnding {
                name,
                moves: table.referee.moves(),
                at_fault: [false; 2],
                has_stalled: [false; 2],
                paces: match std::mem::replace(&mut table.timing, Timing::Ignored) {
                    Timing::Recorded(paces) => Some(paces),
                    _ => None,
                },
            });
            self.take_out_of_use(id);
        }
        self.deliveries.push(Delivery {
            players,
            ruling,
            due,
            league,
        });
    }
}
