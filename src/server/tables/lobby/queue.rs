//! The public queue for duels.
//!
//! Players are paired in order of arrival, but a pairing is final only once both have moved.
//! Whoever is kept waiting for a partner's first move can be given another partner. They cannot
//! tell, since names are revealed only after the first move.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use super::{Lobby, Occupant, SeatId, Table, TableId};
use crate::games::seed::Seed;
use crate::games::table::{EarlyEnd, SeatRequest, TableKind};
use crate::protocol::player::Player;

/// How long a first move waits for the partner's before another partner may take over.
const PATIENCE: Duration = Duration::from_secs(1);
/// This replaces [`PATIENCE`] for [`LATELY`] after anybody has left without a move. Strikes alone
/// would not stop a guest, who can reconnect as a new player.
const SHORT_PATIENCE: Duration = Duration::from_millis(50);
const LATELY: Duration = Duration::from_secs(10);
/// A player who leaves this many partners in a row without a move must move before being paired.
const STRIKES: u8 = 3;
const MOST_NO_SHOWS: usize = 1024;
/// A duel between two players uses no randomness.
const UNUSED_SEED: Seed = Seed::Drawn([0; 16]);

/// Only players who asked for the same number of moves are paired, so each key starts with that
/// number.
#[derive(Default)]
pub struct Queue {
    /// The tables that have one player.
    lone: BTreeSet<(u64, TableId)>,
    /// The tables at which only one of the two players has moved, with the time of that move.
    unanswered: BTreeMap<(u64, TableId), Duration>,
    /// Players who have not moved since they last kept a partner waiting, with their strikes.
    no_shows: VecDeque<(Player, u8)>,
    last_no_show: Option<Duration>,
}

/// A player who could be given a partner.
#[derive(Clone, Copy)]
struct Candidate {
    table: TableId,
    seat: SeatId,
    side: usize,
    player: Player,
    has_moved: bool,
    is_alone: bool,
}

impl Queue {
    pub fn remove(&mut self, length: u64, id: TableId) {
        self.lone.remove(&(length, id));
        self.unanswered.remove(&(length, id));
    }

    fn must_move_first(&self, player: Player) -> bool {
        self.no_shows.contains(&(player, STRIKES))
    }

    /// Clears the player's strikes, and returns how many there were.
    fn clear_strikes(&mut self, player: Player) -> u8 {
        let index = self.no_shows.iter().position(|no_show| no_show.0 == player);
        index
            .and_then(|index| self.no_shows.remove(index))
            .map_or(0, |no_show| no_show.1)
    }

    fn add_strikes(&mut self, player: Player, strikes: u8) {
        let strikes = STRIKES.min(self.clear_strikes(player) + strikes);
        self.no_shows.truncate(MOST_NO_SHOWS - 1);
        self.no_shows.push_front((player, strikes));
    }
}

impl Lobby {
    /// Lists the players who wait in the public queue, with what each asked for.
    pub fn queue(&self) -> impl ExactSizeIterator<Item = (Option<&Occupant>, &dyn SeatRequest)> {
        let tables = self.queue.lone.iter().map(|(_, id)| &self.tables[id]);
        tables.map(|table| (table.occupants.iter().flatten().next(), &*table.request))
    }

    /// Whether the player needs no new table, because they would join one or replace their own.
    pub(super) fn queue_makes_room(&self, kind: TableKind<'_>, player: Player) -> bool {
        let TableKind::Queue(length) = kind else {
            return false;
        };
        let can_join = || {
            self.lone_players(length)
                .any(|candidate| self.is_open(&candidate))
        };
        self.queued_table_of(player).is_some() || can_join() && !self.queue.must_move_first(player)
    }

    /// Adds the player's new, empty table to the queue, and ends any older wait of theirs. Returns
    /// the side that they should take.
    pub(super) fn join_queue(
        &mut self,
        length: u64,
        id: TableId,
        player: Player,
        now: Duration,
    ) -> usize {
        if let Some(older) = self.queued_table_of(player) {
            self.end_wait(older, "Your name took a newer place.", now);
        }
        let others = self
            .candidates(length, now)
            .into_iter()
            .chain(self.lone_players(length));
        let side = others
            .filter(|other| other.player != player)
            .map(|other| 1 - other.side)
            .next();
        self.queue.lone.insert((length, id));
        side.unwrap_or(0)
    }

    pub(super) fn note_first_move(&mut self, length: u64, id: TableId, side: usize, now: Duration) {
        let table = &self.tables[&id];
        let (is_answered, is_paired) = (table.referee.moves() > 0, table.is_paired);
        if let Some(occupant) = &table.occupants[side] {
            self.queue.clear_strikes(occupant.player);
        }
        match (is_answered, is_paired) {
            (true, _) => self.queue.remove(length, id),
            (false, true) => _ = self.queue.unanswered.insert((length, id), now),
            (false, false) => self.pair_in_queue(length, now),
        }
    }

    /// Gives strikes to those who end a queued game without having moved. Call it before the game
    /// is abandoned.
    pub(super) fn note_no_shows(
        &mut self,
        id: TableId,
        reason: EarlyEnd,
        at_fault: [bool; 2],
        now: Duration,
    ) {
        let table = &self.tables[&id];
        if !table.is_paired || !matches!(table.request.table_kind(), TableKind::Queue(_)) {
            return;
        }
        let strikes = if reason == EarlyEnd::Left { 1 } else { STRIKES };
        for side in (0..2).filter(|&side| at_fault[side] && table.first_moves[side].is_none()) {
            if let Some(occupant) = &table.occupants[side] {
                self.queue.add_strikes(occupant.player, strikes);
                self.queue.last_no_show = Some(now);
            }
        }
    }

    /// Finds new partners for the players who have waited too long for a first move.
    pub(super) fn replace_idlers(&mut self, now: Duration) {
        let lengths: BTreeSet<_> = self.queue.unanswered.keys().map(|key| key.0).collect();
        for length in lengths {
            self.pair_in_queue(length, now);
        }
    }

    pub(super) fn pair_in_queue(&mut self, length: u64, now: Duration) {
        let mut candidates = self.candidates(length, now);
        while !candidates.is_empty() {
            let first = candidates.remove(0);
            // Each partner who is replaced needs a table.
            let has_room = self.in_use < self.limits.tables;
            let fits = |other: &Candidate| {
                other.player != first.player && (first.is_alone || other.is_alone || has_room)
            };
            let is_partner = |other: &Candidate| fits(other) && other.side != first.side;
            let is_stuck = |other: &Candidate| fits(other) && other.is_alone && other.has_moved;
            if let Some(index) = candidates.iter().position(is_partner) {
                self.pair([first, candidates.remove(index)], now);
            } else if first.has_moved
                && let Some(other) = candidates.iter().find(|other| is_stuck(other))
            {
                // Both have been told the same role, so only another NEW can bring them together.
                self.end_wait(other.table, "Somebody is waiting. Type NEW.", now);
                return;
            }
        }
    }

    /// Lists who can be paired: first those who have waited too long for a partner's first move,
    /// and then those who have no partner.
    fn candidates(&self, length: u64, now: Duration) -> Vec<Candidate> {
        let is_wary = self.queue.last_no_show.is_some_and(|at| now - at < LATELY);
        let patience = if is_wary { SHORT_PATIENCE } else { PATIENCE };
        let unanswered = self.queue.unanswered.range((length, 0)..(length + 1, 0));
        let stalled = unanswered
            .filter(|(_, since)| now - **since >= patience)
            .filter_map(|((_, id), _)| self.candidate(*id));
        let lone = self.lone_players(length).filter(|it| self.is_open(it));
        stalled.chain(lone).collect()
    }

    fn lone_players(&self, length: u64) -> impl Iterator<Item = Candidate> {
        self.queue
            .lone
            .range((length, 0)..(length + 1, 0))
            .filter_map(|&(_, id)| self.candidate(id))
    }

    fn is_open(&self, candidate: &Candidate) -> bool {
        candidate.has_moved || !self.queue.must_move_first(candidate.player)
    }

    /// Returns the table's lone player or, at a full table, the one who has moved.
    fn candidate(&self, id: TableId) -> Option<Candidate> {
        let table = &self.tables[&id];
        let side = usize::from(if table.is_paired {
            table.first_moves[1].is_some()
        } else {
            table.taken()[1]
        });
        let &Occupant { seat, player, .. } = table.occupants[side].as_ref()?;
        let has_moved = table.first_moves[side].is_some();
        Some(Candidate {
            table: id,
            seat,
            side,
            player,
            has_moved,
            is_alone: !table.is_paired,
        })
    }

    fn queued_table_of(&self, player: Player) -> Option<TableId> {
        player.account()?;
        let mut tables = self.queue.lone.iter().map(|&(_, id)| id);
        tables.find(|&id| {
            self.candidate(id)
                .is_some_and(|candidate| candidate.player == player)
        })
    }

    fn end_wait(&mut self, id: TableId, why: &str, now: Duration) {
        self.abandon(id, EarlyEnd::NoPartner, [false; 2], now);
        if let Some(delivery) = self.deliveries.last_mut() {
            for reply in &mut delivery.ruling.replies {
                *reply = reply.take().map(|reply| reply.comment(why));
            }
        }
    }

    fn pair(&mut self, candidates: [Candidate; 2], now: Duration) {
        let mut seats = candidates.map(|candidate| Some(candidate.seat));
        seats.swap(0, candidates[0].side);
        let referee = self.tables[&candidates[0].table].request.open(&UNUSED_SEED);
        self.start_game(seats, referee, now);
    }

    /// Puts the occupant of `side`, if there is one, back in the queue at a new table, because
    /// their partner has been seated elsewhere.
    pub(super) fn set_aside(&mut self, old: &mut Table, side: usize, now: Duration) {
        let (Some(idler), TableKind::Queue(length)) =
            (&old.occupants[side], old.request.table_kind())
        else {
            return;
        };
        self.queue.add_strikes(idler.player, STRIKES);
        let referee = old.request.open(&UNUSED_SEED);
        let id = self.add_table(Table::new(Arc::clone(&old.request), referee, now));
        self.reseat(old, side, (id, side), now);
        self.queue.lone.insert((length, id));
    }
}
