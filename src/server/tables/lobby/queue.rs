//! The public queue for duels.
//!
//! Players are paired in order of arrival, but a pairing is final only once both have moved.
//! Whoever is kept waiting for a partner's first move can be given another partner. They cannot
//! tell, since names are revealed only after the first move.
//!
//! A no-show is a player who ends a game without a move. Strikes cannot stop a guest that keeps
//! doing so, since it reconnects as a new player. So for a while after any no-show the queue is
//! wary: it keeps the players who are known to move apart from the rest, and finds another partner
//! for anybody who is left without one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use super::{Lobby, Occupant, SeatId, Table, TableId, Timing};
use crate::games::seed::Seed;
use crate::games::table::{EarlyEnd, SeatRequest, TableKind};
use crate::protocol::player::Player;

/// How long a first move waits for the partner's before another partner may take over.
const PATIENCE: Duration = Duration::from_secs(1);
const PATIENCE_WHEN_WARY: Duration = Duration::from_millis(50);
const WARY_FOR: Duration = Duration::from_secs(10);
/// A player who leaves this many partners in a row without a move must move before being paired.
const STRIKES: u8 = 3;
/// Beyond this many players the queue forgets them all, which costs each one pairing at most.
const MOST_REMEMBERED: usize = 16_384;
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
    /// The strikes that each player has had since they last moved. A newcomer has no entry.
    strikes: HashMap<Player, u8>,
    wary_until: Option<Duration>,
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
    /// Only candidates who are alike in this are paired.
    is_trusted: bool,
}

impl Queue {
    pub fn remove(&mut self, length: u64, id: TableId) {
        self.lone.remove(&(length, id));
        self.unanswered.remove(&(length, id));
    }

    fn must_move_first(&self, player: Player) -> bool {
        self.strikes.get(&player) == Some(&STRIKES)
    }

    /// A wary queue trusts only the players who have moved, and have had no strike since.
    fn trusts(&self, player: Player) -> bool {
        self.wary_until.is_none() || self.strikes.get(&player) == Some(&0)
    }

    fn strikes_mut(&mut self, player: Player) -> &mut u8 {
        if self.strikes.len() >= MOST_REMEMBERED {
            self.strikes.clear();
        }
        self.strikes.entry(player).or_default()
    }

    fn add_strikes(&mut self, player: Player, more: u8) {
        let strikes = self.strikes_mut(player);
        *strikes = STRIKES.min(*strikes + more);
    }
}

impl Lobby {
    /// Lists the players who wait in the public queue, with what each asked for.
    pub fn queue(&self) -> impl ExactSizeIterator<Item = (Option<&Occupant>, &dyn SeatRequest)> {
        let tables = self.queue.lone.iter().map(|(_, id)| &self.tables[id]);
        tables.map(|table| (table.occupants.iter().flatten().next(), &*table.request))
    }

    /// Whether the player needs no new table, because they would join one or replace their own.
    pub(super) fn queue_makes_room(
        &self,
        kind: TableKind<'_>,
        player: Player,
        now: Duration,
    ) -> bool {
        let TableKind::Queue(length) = kind else {
            return false;
        };
        let can_join = || {
            let (side, is_trusted) = (
                self.side_for(length, player, now),
                self.queue.trusts(player),
            );
            let mut others = self.candidates(length, now).into_iter();
            others
                .find(|it| it.player != player && it.side != side && it.is_trusted == is_trusted)
                .is_some_and(|partner| partner.is_alone)
        };
        self.queued_table_of(player).is_some() || !self.queue.must_move_first(player) && can_join()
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
        self.queue.lone.insert((length, id));
        self.side_for(length, player, now)
    }

    /// Picks the side that the queue is short of. A trusted player looks first at the trusted
    /// candidates, and anybody else at all of them, so that no-shows do not upset the balance.
    fn side_for(&self, length: u64, player: Player, now: Duration) -> usize {
        let is_other = |other: &Candidate| other.player != player;
        // A positive sum means that a forecaster is needed.
        let lean = |other: &Candidate| if other.side == 0 { 1 } else { -1 };
        let others = self.candidates(length, now).into_iter().filter(is_other);
        let (mut of_all, mut of_trusted) = (0_i64, 0);
        for other in others {
            of_all += lean(&other);
            of_trusted += lean(&other) * i64::from(other.is_trusted);
        }
        let surpluses = if self.queue.trusts(player) {
            [of_trusted, of_all]
        } else {
            [of_all, of_trusted]
        };
        let of_lone = self
            .lone_players(length)
            .filter(is_other)
            .map(|other| lean(&other));
        let surplus = surpluses
            .into_iter()
            .chain(of_lone)
            .find(|&surplus| surplus != 0);
        usize::from(surplus > Some(0))
    }

    pub(super) fn note_first_move(&mut self, length: u64, id: TableId, side: usize, now: Duration) {
        let table = &self.tables[&id];
        let (is_answered, is_paired) = (table.referee.moves() > 0, table.is_paired);
        if let Some(occupant) = &table.occupants[side] {
            *self.queue.strikes_mut(occupant.player) = 0;
        }
        match (is_answered, is_paired) {
            (true, _) => self.queue.remove(length, id),
            (false, true) => _ = self.queue.unanswered.insert((length, id), now),
            (false, false) => self.pair_in_queue(length, now),
        }
    }

    /// Deals with those who end a queued game without having moved. Call it before the game is
    /// abandoned. Returns the table to abandon, which is a new one if a partner was spared.
    pub(super) fn note_no_shows(
        &mut self,
        id: TableId,
        reason: EarlyEnd,
        at_fault: [bool; 2],
        now: Duration,
    ) -> TableId {
        let (table, is_wary) = (&self.tables[&id], self.queue.wary_until.is_some());
        let TableKind::Queue(length) = table.request.table_kind() else {
            return id;
        };
        let no_shows = [0, 1].map(|side| {
            let is_no_show = at_fault[side] && table.first_moves[side].is_none();
            Some(
                table.occupants[side]
                    .as_ref()
                    .filter(|_| is_no_show)?
                    .player,
            )
        });
        // A no-show that finds no partner is still about, so it keeps the queue wary.
        if no_shows == [None; 2] || !(table.is_paired || is_wary) {
            return id;
        }
        self.queue.wary_until = Some(now + WARY_FOR);
        if !table.is_paired {
            return id;
        }
        let strikes = if reason == EarlyEnd::Left { 1 } else { STRIKES };
        for player in no_shows.into_iter().flatten() {
            self.queue.add_strikes(player, strikes);
        }
        // The limit is exceeded for a moment when somebody leaves for a new table.
        if !is_wary || at_fault == [true; 2] || self.in_use > self.limits.tables {
            return id;
        }
        let (mut old, spared) = (self.remove_table(id), usize::from(at_fault[0]));
        let own = self.seat_alone(&mut old, 1 - spared, now);
        self.return_to_queue(&mut old, spared, length, now);
        self.pair_in_queue(length, now);
        own
    }

    /// Makes the pairings that the passing of time allows.
    pub(super) fn pair_overdue(&mut self, now: Duration) {
        let mut lengths: BTreeSet<_> = self.queue.unanswered.keys().map(|key| key.0).collect();
        if self
            .queue
            .wary_until
            .take_if(|until| now >= *until)
            .is_some()
        {
            lengths.extend(self.queue.lone.iter().map(|key| key.0));
        }
        for length in lengths {
            self.pair_in_queue(length, now);
        }
    }

    pub(super) fn pair_in_queue(&mut self, length: u64, now: Duration) {
        let (mut hiders, mut forecasters): (Vec<_>, Vec<_>) = self
            .candidates(length, now)
            .into_iter()
            .partition(|candidate| candidate.side == 0);
        hiders.retain(|hider| {
            // Each partner who is replaced needs a table.
            let has_room = self.in_use < self.limits.tables;
            let partner = forecasters.iter().position(|other| {
                other.player != hider.player
                    && other.is_trusted == hider.is_trusted
                    && (hider.is_alone || other.is_alone || has_room)
            });
            if let Some(index) = partner {
                let seats = [hider.seat, forecasters.remove(index).seat];
                let referee = self.tables[&hider.table].request.open(&UNUSED_SEED);
                self.start_game(seats.map(Some), referee, Timing::Ignored, now);
            }
            partner.is_none()
        });
        // If two have moved in the same role, only another NEW can bring them together.
        for unpaired in [hiders, forecasters] {
            let mut movers = unpaired.iter().filter(|candidate| candidate.has_moved);
            if let Some(first) = movers.next()
                && let Some(later) = movers.find(|it| it.is_alone && it.player != first.player)
            {
                self.end_wait(later.table, "Somebody is waiting. Type NEW.", now);
            }
        }
    }

    /// Lists who can be paired: first those who have waited too long for a partner's first move,
    /// and then those who have no partner.
    fn candidates(&self, length: u64, now: Duration) -> Vec<Candidate> {
        let patience = self
            .queue
            .wary_until
            .map_or(PATIENCE, |_| PATIENCE_WHEN_WARY);
        let unanswered = self.queue.unanswered.range((length, 0)..(length + 1, 0));
        let stalled = unanswered
            .filter(|(_, since)| now - **since >= patience)
            .filter_map(|((_, id), _)| self.candidate(*id));
        let is_open = |it: &Candidate| it.has_moved || !self.queue.must_move_first(it.player);
        let lone = self.lone_players(length).filter(is_open);
        stalled.chain(lone).collect()
    }

    fn lone_players(&self, length: u64) -> impl Iterator<Item = Candidate> {
        self.queue
            .lone
            .range((length, 0)..(length + 1, 0))
            .filter_map(|&(_, id)| self.candidate(id))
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
            is_trusted: has_moved || self.queue.trusts(player),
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

    /// Puts the occupant of `side`, if there is one, back in the queue at a new table, because
    /// their partner has been seated elsewhere.
    pub(super) fn set_aside(&mut self, old: &mut Table, side: usize, now: Duration) {
        let (Some(idler), TableKind::Queue(length)) =
            (&old.occupants[side], old.request.table_kind())
        else {
            return;
        };
        self.queue.add_strikes(idler.player, STRIKES);
        self.return_to_queue(old, side, length, now);
    }

    fn return_to_queue(&mut self, old: &mut Table, side: usize, length: u64, now: Duration) {
        let id = self.seat_alone(old, side, now);
        self.queue.lone.insert((length, id));
    }

    /// Moves the occupant of `side` to a new table, with their first move if they have made it.
    fn seat_alone(&mut self, old: &mut Table, side: usize, now: Duration) -> TableId {
        let referee = old.request.open(&UNUSED_SEED);
        let id = self.add_table(Table::new(Arc::clone(&old.request), referee, now));
        self.reseat(old, side, (id, side), now);
        if let Some(words) = old.first_moves[side].take() {
            let table = self.table_mut(id);
            // The old table's referee accepted this move, and nobody is here to answer it.
            let _ = table.referee.play(side, &words);
            table.first_moves[side] = Some(words);
        }
        id
    }
}
