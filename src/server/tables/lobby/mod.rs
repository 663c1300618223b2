//! Keeps track of who sits at which table. `play` runs their games, and `queue` pairs strangers.
//!
//! The lobby has no lock, channel or clock. Its caller passes in the time, and collects the replies
//! with [`Lobby::take_deliveries`].

mod play;
mod queue;
mod table;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

pub use self::play::{Delivery, LeagueEnding};
use self::queue::Queue;
use self::table::Table;
pub use self::table::{Occupant, Timing};
use crate::games::seed::Seed;
use crate::games::table::{Referee, SeatRequest, TableKind};
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;

/// The caller numbers the seats, and never uses a number twice. A seat keeps its number if it is
/// moved to another table, which can happen until its first move has been answered.
pub type SeatId = u64;
/// Tables are numbered in order of arrival, and no number is used twice.
type TableId = u64;

#[derive(Clone, Copy)]
pub struct Limits {
    pub tables: usize,
    pub move_timeout: Duration,
    pub seat_timeout: Duration,
}

pub struct Lobby {
    limits: Limits,
    /// A table whose game is over stays for `STATE` and `HISTORY`, until its seats are released.
    tables: HashMap<TableId, Table>,
    /// The table and side of each seat.
    seats: HashMap<SeatId, (TableId, usize)>,
    /// The named tables that are in use. The names are in lower case.
    names: HashMap<String, TableId>,
    queue: Queue,
    last_id: TableId,
    /// The number of tables whose game is not over.
    in_use: usize,
    /// How many of the tables in use have both their players.
    playing: u64,
    deliveries: Vec<Delivery>,
}

impl Lobby {
    pub fn new(limits: Limits) -> Self {
        let (tables, seats, names, queue, deliveries) = Default::default();
        Self {
            limits,
            tables,
            seats,
            names,
            queue,
            last_id: 0,
            in_use: 0,
            playing: 0,
            deliveries,
        }
    }

    /// Seats a player. Their old seat, `leaving`, is given up only if the new one is granted. A
    /// league's entrant gets no reply until [`Lobby::give_role`] or [`Lobby::start_game`].
    pub fn sit(
        &mut self,
        occupant: Occupant,
        request: &Arc<dyn SeatRequest>,
        seed: &Seed,
        leaving: Option<SeatId>,
        now: Duration,
    ) -> Result<(), Refusal> {
        let ending = leaving
            .and_then(|seat| self.position_in_play(seat))
            .map(|(id, _)| id);
        let kind = request.table_kind();
        let named = match kind {
            TableKind::Named(name) => self.names.get(&name.to_ascii_lowercase()),
            _ => None,
        };
        let joined = named.copied().filter(|&id| Some(id) != ending);
        let needs_table = joined.is_none()
            && ending.is_none()
            && !self.queue_makes_room(kind, occupant.player, now);
        if needs_table && self.in_use >= self.limits.tables {
            return Err(
                Code::Busy.because("Every table is in use. Try again soon, or play the server.")
            );
        }
        let (id, mut side) = match joined {
            Some(id) => {
                let table = &self.tables[&id];
                (id, request.side_at(&*table.referee, table.taken())?)
            }
            None => {
                let referee = request.open(seed);
                let side = request.side_at(&*referee, [false; 2])?;
                let table = Table::new(Arc::clone(request), referee, now);
                (self.add_table(table), side)
            }
        };
        if let Some(seat) = leaving {
            self.leave(seat, now);
        }
        match kind {
            TableKind::Named(name) => _ = self.names.insert(name.to_ascii_lowercase(), id),
            TableKind::Queue(length) => side = self.join_queue(length, id, occupant.player, now),
            TableKind::House | TableKind::League(_) => {}
        }
        self.occupy(id, side, occupant, now);
        match kind {
            TableKind::League(_) => self.table_mut(id).owes_role = true,
            _ => self.introduce(id, side),
        }
        if let TableKind::Queue(length) = kind {
            self.pair_in_queue(length, now);
        }
        Ok(())
    }

    /// Answers the `NEW` of an entrant who has no opponent yet.
    pub fn give_role(&mut self, seat: SeatId, side: usize, now: Duration) {
        let Some((id, old_side)) = self.position_in_play(seat) else {
            return;
        };
        let table = self.table_mut(id);
        table.owes_role = false;
        if let Some(occupant) = table.occupants[old_side].take() {
            self.occupy(id, side, occupant, now);
            self.introduce(id, side);
        }
    }

    /// The seat's side, once its player has been told it.
    pub fn role(&self, seat: SeatId) -> Option<usize> {
        self.seats
            .get(&seat)
            .filter(|(id, _)| !self.tables[id].owes_role)
            .map(|&(_, side)| side)
    }

    /// Moves these seats to a new table. None of their moves may have been answered yet, and
    /// whoever has been told a role must keep it. Where a side has no seat, `referee` has a house
    /// bot.
    pub fn start_game(
        &mut self,
        seats: [Option<SeatId>; 2],
        referee: Box<dyn Referee>,
        timing: Timing,
        now: Duration,
    ) {
        let positions = seats.map(|seat| self.seats.get(&seat?).copied());
        let Some(&(old_id, _)) = positions.iter().flatten().next() else {
            return;
        };
        let mut table = Table::new(Arc::clone(&self.tables[&old_id].request), referee, now);
        (table.is_paired, table.timing) = (true, timing);
        let id = self.add_table(table);
        let first_moves = [0, 1].map(|side| {
            let (old_id, old_side) = positions[side]?;
            let mut old = self.remove_table(old_id);
            self.reseat(&mut old, old_side, (id, side), now);
            self.set_aside(&mut old, 1 - old_side, now);
            old.first_moves[old_side].take()
        });
        for side in 0..2 {
            if let (Some(seat), Some(words)) = (seats[side], &first_moves[side]) {
                // The old table's referee accepted this move, so the new one does too.
                let _ = self.play(seat, words, now);
            }
        }
    }

    /// Leaves the seat, and forgets it.
    pub fn release(&mut self, seat: SeatId, now: Duration) {
        self.leave(seat, now);
        let Some((id, side)) = self.seats.remove(&seat) else {
            return;
        };
        let table = self.table_mut(id);
        table.occupants[side] = None;
        if table.taken() == [false; 2] {
            self.tables.remove(&id);
        }
    }

    /// Forgets every game, without results or replies, and refuses new ones.
    pub fn close(&mut self) {
        *self = Self::new(Limits {
            tables: 0,
            ..self.limits
        });
    }

    /// The seat's referee and side, unless the lobby has closed.
    pub fn view(&self, seat: SeatId) -> Option<(&dyn Referee, usize)> {
        self.seats
            .get(&seat)
            .map(|&(id, side)| (&*self.tables[&id].referee, side))
    }

    /// Appends the keys of `STATE` that tell who is at the seat's table, and how much time there is.
    pub fn add_state(&self, seat: SeatId, reply: Reply, now: Duration) -> Reply {
        let Some(&(id, side)) = self.seats.get(&seat) else {
            return reply;
        };
        let table = &self.tables[&id];
        let seconds = |time: Duration| time.as_millis().div_ceil(1000) as u64;
        let clock = (!table.is_over && table.is_clock_running())
            .then(|| seconds(table.time_to_move(side, &self.limits, now)));
        let successor = match table.request.table_kind() {
            TableKind::Named(name) if table.is_over => self.names.get(&name.to_ascii_lowercase()),
            _ => None,
        };
        let is_awaited = successor.is_some_and(|id| !self.tables[id].is_paired);
        reply
            .key("partner", table.is_paired)
            .key("move_seconds", seconds(self.limits.move_timeout))
            .key("seat_seconds", seconds(self.limits.seat_timeout))
            .key_if("clock", clock)
            .key_if("rematch", is_awaited.then_some(true))
    }

    pub fn playing(&self) -> u64 {
        self.playing
    }

    pub fn tables_in_use(&self) -> usize {
        self.in_use
    }

    /// The seat's table and side, unless its game is over.
    fn position_in_play(&self, seat: SeatId) -> Option<(TableId, usize)> {
        self.seats
            .get(&seat)
            .copied()
            .filter(|(id, _)| !self.tables[id].is_over)
    }

    fn table_mut(&mut self, id: TableId) -> &mut Table {
        self.tables
            .get_mut(&id)
            .expect("a table stays while anything refers to it")
    }

    fn add_table(&mut self, table: Table) -> TableId {
        self.last_id += 1;
        self.in_use += 1;
        self.playing += u64::from(table.is_paired);
        self.tables.insert(self.last_id, table);
        self.last_id
    }

    /// Removes a table whose occupants are about to be seated elsewhere.
    fn remove_table(&mut self, id: TableId) -> Table {
        self.take_out_of_use(id);
        self.tables
            .remove(&id)
            .expect("a table stays while anything refers to it")
    }

    fn take_out_of_use(&mut self, id: TableId) {
        let table = &self.tables[&id];
        self.in_use -= 1;
        self.playing -= u64::from(table.is_paired);
        match table.request.table_kind() {
            TableKind::Named(name) => _ = self.names.remove(&name.to_ascii_lowercase()),
            TableKind::Queue(length) => self.queue.remove(length, id),
            TableKind::House | TableKind::League(_) => {}
        }
        self.table_mut(id).is_over = true;
    }

    fn occupy(&mut self, id: TableId, side: usize, occupant: Occupant, now: Duration) {
        self.seats.insert(occupant.seat, (id, side));
        let table = self.table_mut(id);
        (table.occupants[side], table.since) = (Some(occupant), now);
        if table.taken() == [true; 2] && !table.is_paired {
            table.is_paired = true;
            self.playing += 1;
        }
    }

    /// Moves an occupant of `from` to another table. They get a reply only if their `NEW` is still
    /// unanswered.
    fn reseat(
        &mut self,
        from: &mut Table,
        old_side: usize,
        (id, side): (TableId, usize),
        now: Duration,
    ) {
        let Some(occupant) = from.occupants[old_side].take() else {
            return;
        };
        self.occupy(id, side, occupant, now);
        let limits = self.limits;
        let ruling = self.table_mut(id).introduce(side, &limits);
        if from.owes_role {
            self.post(id, ruling);
        }
    }

    fn introduce(&mut self, id: TableId, side: usize) {
        let limits = self.limits;
        let ruling = self.table_mut(id).introduce(side, &limits);
        self.post(id, ruling);
    }
}
