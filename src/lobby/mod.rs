//! Seats players at tables and keeps their clocks. It is handed the time, and hands back the rulings to deliver.

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::games::table::{Place, Reason, Referee, Ruling, SeatRequest};
use crate::player::Player;
use crate::protocol::refusal::{Code, Refusal};

/// Tables are numbered in order of arrival, and no number is used twice.
type TableId = u64;

#[derive(Clone)]
pub struct Seat {
    table: TableId,
    pub side: usize,
    /// It outlives the table, for `STATE` and `HISTORY`. Only the lobby changes it.
    pub referee: Arc<Mutex<Box<dyn Referee>>>,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub tables: usize,
    pub move_timeout: Duration,
    pub seat_timeout: Duration,
}

/// `S` is wherever the caller wants this player's replies to go.
#[derive(Clone)]
pub struct Occupant<S> {
    pub player: Player,
    pub shown_name: Arc<str>,
    pub sender: S,
}

/// A ruling, and who it is for.
pub struct Delivery<S> {
    pub occupants: [Option<Occupant<S>>; 2],
    pub ruling: Ruling,
}

struct Table<S> {
    /// That of whoever sat first.
    request: Arc<dyn SeatRequest>,
    referee: Arc<Mutex<Box<dyn Referee>>>,
    occupants: [Option<Occupant<S>>; 2],
    deadline: Duration,
}

impl<S> Table<S> {
    fn taken(&self) -> [bool; 2] {
        self.occupants.each_ref().map(Option::is_some)
    }

    fn is_paired(&self) -> bool {
        self.taken() == [true; 2]
    }

    fn awaits_partner(&self) -> bool {
        !self.is_paired() && self.referee.lock().is_waiting(usize::from(self.taken()[1]))
    }

    fn first_occupant(&self) -> Option<&Occupant<S>> {
        self.occupants.iter().flatten().next()
    }
}

pub struct Lobby<S> {
    limits: Limits,
    tables: HashMap<TableId, Table<S>>,
    /// In lower case.
    names: HashMap<String, TableId>,
    /// The public tables that lack a second player, by their number of moves.
    queue: BTreeSet<(u64, TableId)>,
    deadlines: BTreeSet<(Duration, TableId)>,
    last_id: TableId,
    playing: u64,
    deliveries: Vec<Delivery<S>>,
}

impl<S: Clone> Lobby<S> {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            tables: HashMap::new(),
            names: HashMap::new(),
            queue: BTreeSet::new(),
            deadlines: BTreeSet::new(),
            last_id: 0,
            playing: 0,
            deliveries: Vec::new(),
        }
    }

    /// Gives up the seat `leaving` if, and only if, the new one is granted.
    pub fn sit(
        &mut self,
        occupant: Occupant<S>,
        request: &Arc<dyn SeatRequest>,
        leaving: Option<&Seat>,
        now: Duration,
    ) -> Result<Seat, Refusal> {
        let ending = leaving.map(|seat| seat.table).filter(|id| self.tables.contains_key(id));
        let found = match request.place() {
            Place::Named(name) => self.names.get(&name.to_ascii_lowercase()).copied(),
            Place::Queue(length) => self.first_in_queue(length, occupant.player),
        };
        let (id, referee, taken) = match found.filter(|&id| Some(id) != ending) {
            Some(id) => (id, Arc::clone(&self.tables[&id].referee), self.tables[&id].taken()),
            None if self.tables.len() >= self.limits.tables && ending.is_none() => {
                return Err(Code::Busy.because("Every table is in use. Try again soon, or play the server."));
            }
            None => (self.last_id + 1, Arc::new(Mutex::new(request.open())), [false; 2]),
        };
        let side = request.side_at(&**referee.lock(), taken)?;
        if let Some(seat) = leaving {
            self.leave(seat);
        }
        self.last_id = self.last_id.max(id);
        let ruling = referee.lock().seat(side, Arc::clone(&occupant.shown_name));
        let open = || Table {
            request: Arc::clone(request),
            referee: Arc::clone(&referee),
            occupants: [None, None],
            deadline: now,
        };
        let table = self.tables.entry(id).or_insert_with(open);
        table.occupants[side] = Some(occupant);
        self.playing += u64::from(table.is_paired());
        match request.place() {
            Place::Named(name) => _ = self.names.insert(name.to_ascii_lowercase(), id),
            Place::Queue(length) if table.is_paired() => _ = self.queue.remove(&(length, id)),
            Place::Queue(length) => _ = self.queue.insert((length, id)),
        }
        self.restart_clock(id, now);
        self.post(id, ruling);
        Ok(Seat { table: id, side, referee })
    }

    /// If the game has ended, the seat's last reply has been posted already and is the answer.
    pub fn play(&mut self, seat: &Seat, words: &str, now: Duration) -> Result<(), Refusal> {
        let Some(table) = self.tables.get(&seat.table) else { return Ok(()) };
        let ruling = table.referee.lock().play(seat.side, words)?;
        // The first bit of a duel's move buys the other side no more time.
        if !table.is_paired() || ruling.replies != [None, None] {
            self.restart_clock(seat.table, now);
        }
        self.post(seat.table, ruling);
        Ok(())
    }

    pub fn leave(&mut self, seat: &Seat) {
        if self.tables.contains_key(&seat.table) {
            let ruling = seat.referee.lock().abandon(Reason::Left, [0, 1].map(|side| side == seat.side));
            self.post(seat.table, ruling);
        }
    }

    /// Answers the seat's waiting command now, if there is no partner to wait for.
    pub fn cancel_wait(&mut self, seat: &Seat) {
        if self.tables.get(&seat.table).is_some_and(Table::awaits_partner) {
            self.time_out(seat.table);
        }
    }

    /// Ends the games whose time is up, and returns the earliest time at which another can be.
    pub fn expire(&mut self, now: Duration) -> Duration {
        while let Some(&(_, id)) = self.deadlines.first().filter(|(deadline, _)| *deadline <= now) {
            self.time_out(id);
        }
        let soonest_new = now + self.limits.move_timeout.min(self.limits.seat_timeout);
        self.deadlines.first().map_or(soonest_new, |(deadline, _)| soonest_new.min(*deadline))
    }

    /// Forgets every game, with no result and no word to anybody.
    pub fn close(&mut self) {
        *self = Self { last_id: self.last_id, ..Self::new(Limits { tables: 0, ..self.limits }) };
    }

    pub fn take_deliveries(&mut self) -> Vec<Delivery<S>> {
        std::mem::take(&mut self.deliveries)
    }

    /// Who waits in the public queue, and for what.
    pub fn queue(&self) -> impl ExactSizeIterator<Item = (Option<&Occupant<S>>, &dyn SeatRequest)> {
        self.queue.iter().map(|(_, id)| (self.tables[id].first_occupant(), &*self.tables[id].request))
    }

    pub fn playing(&self) -> u64 {
        self.playing
    }

    pub fn table_count(&self) -> usize {
        self.tables.len()
    }

    /// All who wait for one length are the same player, or they would have been paired, so the first decides.
    fn first_in_queue(&self, length: u64, player: Player) -> Option<TableId> {
        let &(_, id) = self.queue.range((length, 0)..(length + 1, 0)).next()?;
        (self.tables[&id].first_occupant()?.player != player).then_some(id)
    }

    fn time_out(&mut self, id: TableId) {
        let table = &self.tables[&id];
        let reason = if table.awaits_partner() { Reason::NoPartner } else { Reason::Timeout };
        let at_fault = [0, 1].map(|side| !table.referee.lock().is_waiting(side));
        let ruling = table.referee.lock().abandon(reason, at_fault);
        self.post(id, ruling);
    }

    fn restart_clock(&mut self, id: TableId, now: Duration) {
        let Some(table) = self.tables.get_mut(&id) else { return };
        self.deadlines.remove(&(table.deadline, id));
        table.deadline =
            now + if table.awaits_partner() { self.limits.seat_timeout } else { self.limits.move_timeout };
        self.deadlines.insert((table.deadline, id));
    }

    /// Queues the ruling, and clears the table away if it ends the game.
    fn post(&mut self, id: TableId, ruling: Ruling) {
        let Some(table) = self.tables.get(&id).filter(|_| ruling.replies != [None, None]) else { return };
        let occupants = table.occupants.clone();
        if ruling.ends_game {
            self.playing -= u64::from(table.is_paired());
            self.deadlines.remove(&(table.deadline, id));
            match table.request.place() {
                Place::Named(name) => _ = self.names.remove(&name.to_ascii_lowercase()),
                Place::Queue(length) => _ = self.queue.remove(&(length, id)),
            }
            self.tables.remove(&id);
        }
        self.deliveries.push(Delivery { occupants, ruling });
    }
}
