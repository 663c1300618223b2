//! Seats players at tables and keeps their clocks. It is handed the time, and hands back the mail to deliver.

mod rules;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

pub use self::rules::{Action, Event, Reason, Role, SitError};
use self::rules::{Events, FIRST, Rules, SECOND};
use crate::games::setup::{DEFAULT_DUEL_MOVES, Wish};
use crate::player::Player;

/// Shorter duels are mostly luck.
const RATED_LENGTHS: [u64; 2] = [100, 1000];

/// Tables are numbered in order of arrival, and no number is used twice.
type TableId = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat {
    table: TableId,
    side: usize,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub tables: usize,
    pub move_timeout: Duration,
    pub seat_timeout: Duration,
}

/// `M` is wherever the caller wants this player's events to go.
#[derive(Clone)]
pub struct Sitter<M> {
    pub player: Player,
    pub mailbox: M,
}

/// What one step of one game has to tell its players.
pub struct Mail<M> {
    pub sitters: [Option<Sitter<M>>; 2],
    pub events: Events,
    /// The events end a duel that changes ratings.
    pub rated: bool,
}

struct Table<M> {
    /// In lower case. Tables from the public queue have none.
    name: Option<Arc<str>>,
    rules: Rules,
    sitters: [Option<Sitter<M>>; 2],
    deadline: Duration,
}

impl<M> Table<M> {
    fn taken(&self) -> [bool; 2] {
        self.sitters.each_ref().map(Option::is_some)
    }

    fn is_paired(&self) -> bool {
        self.taken() == [true; 2]
    }

    fn awaits_partner(&self) -> bool {
        !self.is_paired() && self.rules.is_waiting(if self.taken()[FIRST] { FIRST } else { SECOND })
    }

    fn public_length(&self) -> Option<u64> {
        match self.rules {
            Rules::Duel { length, .. } if self.name.is_none() => Some(length),
            _ => None,
        }
    }

    fn is_rated(&self) -> bool {
        self.public_length().is_some_and(|length| RATED_LENGTHS.contains(&length))
            && self.sitters.iter().flatten().all(|sitter| sitter.player.account().is_some())
    }
}

pub struct Lobby<M> {
    limits: Limits,
    tables: HashMap<TableId, Table<M>>,
    names: HashMap<Arc<str>, TableId>,
    /// The public duels that lack a second player, by length.
    queue: BTreeSet<(u64, TableId)>,
    deadlines: BTreeSet<(Duration, TableId)>,
    last_id: TableId,
    playing: u64,
    mail: Vec<Mail<M>>,
}

impl<M: Clone> Lobby<M> {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            tables: HashMap::new(),
            names: HashMap::new(),
            queue: BTreeSet::new(),
            deadlines: BTreeSet::new(),
            last_id: 0,
            playing: 0,
            mail: Vec::new(),
        }
    }

    /// Gives up the seat `leaving` if, and only if, the new one is granted.
    pub fn sit(
        &mut self,
        sitter: Sitter<M>,
        name: Option<&str>,
        wish: Wish,
        leaving: Option<Seat>,
        now: Duration,
    ) -> Result<(Seat, Role), SitError> {
        let name: Option<Arc<str>> = name.map(|name| name.to_ascii_lowercase().into());
        let ending = leaving.map(|seat| seat.table).filter(|id| self.tables.contains_key(id));
        let found = match (&name, wish) {
            (Some(name), _) => self.names.get(name).copied(),
            (None, Wish::Duel(moves)) => {
                self.first_in_queue(moves.unwrap_or(DEFAULT_DUEL_MOVES), sitter.player)
            }
            (None, _) => None,
        };
        let (id, (side, role)) = match found.filter(|&id| Some(id) != ending) {
            Some(id) => (id, self.tables[&id].rules.admit(wish, self.tables[&id].taken())?),
            None if self.tables.len() >= self.limits.tables && ending.is_none() => {
                return Err(SitError::NoRoom);
            }
            None => (self.last_id + 1, Rules::new(wish).admit(wish, [false; 2])?),
        };
        if let Some(seat) = leaving {
            self.leave(seat);
        }
        self.last_id = self.last_id.max(id);
        self.names.extend(name.clone().map(|name| (name, id)));
        let open = || Table { name, rules: Rules::new(wish), sitters: [None, None], deadline: now };
        let table = self.tables.entry(id).or_insert_with(open);
        table.sitters[side] = Some(sitter);
        let place = table.public_length().map(|length| (length, id));
        let events = if table.is_paired() {
            self.playing += 1;
            place.map(|place| self.queue.remove(&place));
            table.rules.on_pairing()
        } else {
            self.queue.extend(place);
            [None; 2]
        };
        self.post(id, events);
        self.wind_clock(id, now);
        Ok((Seat { table: id, side }, role))
    }

    /// If the game has ended, the seat's last event has been posted already and is the answer.
    pub fn act(&mut self, seat: Seat, action: Action, now: Duration) {
        let Some(table) = self.tables.get_mut(&seat.table) else { return };
        let paired = table.is_paired();
        let events = table.rules.act(seat.side, action, paired);
        // The first bit of a duel's move buys the other side no more time.
        if !paired || events != [None; 2] {
            self.wind_clock(seat.table, now);
        }
        self.post(seat.table, events);
    }

    pub fn leave(&mut self, seat: Seat) {
        if let Some(table) = self.tables.get(&seat.table) {
            self.post(
                seat.table,
                table.rules.abandon(Reason::Left, [seat.side == FIRST, seat.side == SECOND]),
            );
        }
    }

    pub fn stop_awaiting_partner(&mut self, seat: Seat) {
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

    pub fn take_mail(&mut self) -> Vec<Mail<M>> {
        std::mem::take(&mut self.mail)
    }

    /// Who waits in the public queue, and for how long a duel.
    pub fn queue(&self) -> impl ExactSizeIterator<Item = (Option<Player>, u64)> {
        self.queue.iter().map(|&(length, id)| (self.opener(id), length))
    }

    pub fn playing(&self) -> u64 {
        self.playing
    }

    pub fn table_count(&self) -> usize {
        self.tables.len()
    }

    fn opener(&self, id: TableId) -> Option<Player> {
        self.tables[&id].sitters[FIRST].as_ref().map(|sitter| sitter.player)
    }

    /// All who wait for one length are the same player, or they would have been paired, so the first decides.
    fn first_in_queue(&self, length: u64, player: Player) -> Option<TableId> {
        let &(_, id) = self.queue.range((length, 0)..(length + 1, 0)).next()?;
        (self.opener(id) != Some(player)).then_some(id)
    }

    fn time_out(&mut self, id: TableId) {
        let table = &self.tables[&id];
        let reason = if table.awaits_partner() { Reason::NoPartner } else { Reason::Timeout };
        self.post(id, table.rules.abandon(reason, [FIRST, SECOND].map(|side| !table.rules.is_waiting(side))));
    }

    fn wind_clock(&mut self, id: TableId, now: Duration) {
        let Some(table) = self.tables.get_mut(&id) else { return };
        self.deadlines.remove(&(table.deadline, id));
        table.deadline =
            now + if table.awaits_partner() { self.limits.seat_timeout } else { self.limits.move_timeout };
        self.deadlines.insert((table.deadline, id));
    }

    /// Queues the events, and clears the table away if they end its game.
    fn post(&mut self, id: TableId, events: Events) {
        let (Some(event), Some(table)) = (events[FIRST].or(events[SECOND]), self.tables.get(&id)) else {
            return;
        };
        let rated = event.outcome().is_some() && table.is_rated();
        self.mail.push(Mail { sitters: table.sitters.clone(), events, rated });
        if event.ends_game() {
            self.playing -= u64::from(table.is_paired());
            self.deadlines.remove(&(table.deadline, id));
            if let Some(length) = table.public_length() {
                self.queue.remove(&(length, id));
            }
            if let Some(name) = &table.name {
                self.names.remove(name);
            }
            self.tables.remove(&id);
        }
    }
}
