//! The lobby as connections use it: its lock, its clock, and the delivery of its mail.

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::Instant;

use crate::boards::Boards;
use crate::config::Config;
use crate::games::setup::Wish;
use crate::leaderboard::Rating;
use crate::lobby::{Action, Event, Limits, Lobby, Mail, Role, Seat, SitError, Sitter};
use crate::metrics::{Limit, Metrics};
use crate::player::Player;

/// Never holds more than two letters: the reply to the one command that waits, and the end of the game.
type Mailbox = UnboundedSender<Letter>;

pub struct Letter {
    pub event: Event,
    pub opponent: Option<Player>,
    /// With the end of a rated duel. It has yet to be synced.
    pub rating: Option<Rating>,
}

pub struct Tables {
    lobby: Mutex<Lobby<Mailbox>>,
    started: Instant,
    metrics: Arc<Metrics>,
    boards: Arc<Boards>,
}

/// A seat at a table, given up on drop.
pub struct Chair {
    tables: Arc<Tables>,
    seat: Seat,
    letters: UnboundedReceiver<Letter>,
}

pub struct Overview {
    /// Each with the length of the duel that they asked for.
    pub queue: Vec<(Player, u64)>,
    pub waiting: u64,
    pub playing: u64,
}

impl Tables {
    pub fn new(config: &Config, metrics: Arc<Metrics>, boards: Arc<Boards>) -> Self {
        let limits = Limits {
            tables: config.max_tables,
            move_timeout: config.move_timeout,
            seat_timeout: config.seat_timeout,
        };
        Self { lobby: Mutex::new(Lobby::new(limits)), started: Instant::now(), metrics, boards }
    }

    pub fn close(&self) {
        self.lobby.lock().close();
    }

    /// Gives up `leaving` if, and only if, the new seat is granted.
    pub fn sit(
        self: &Arc<Self>,
        player: Player,
        name: Option<&str>,
        wish: Wish,
        leaving: Option<&Chair>,
    ) -> Result<(Chair, Role), SitError> {
        let (mailbox, letters) = mpsc::unbounded_channel();
        let leaving = leaving.map(|chair| chair.seat);
        let seated =
            self.in_lobby(|lobby, now| lobby.sit(Sitter { player, mailbox }, name, wish, leaving, now));
        if seated == Err(SitError::NoRoom) {
            self.metrics.count_limit(Limit::Tables);
        }
        seated.map(|(seat, role)| (Chair { tables: Arc::clone(self), seat, letters }, role))
    }

    pub fn overview(&self, most_rows: usize) -> Overview {
        let lobby = self.lobby.lock();
        Overview {
            queue: lobby
                .queue()
                .filter_map(|(player, length)| Some((player?, length)))
                .take(most_rows)
                .collect(),
            waiting: lobby.queue().len() as u64,
            playing: lobby.playing(),
        }
    }

    /// The one timer behind every move clock and seat clock. It never returns.
    pub async fn run_clocks(&self) {
        loop {
            tokio::time::sleep_until(self.started + self.in_lobby(Lobby::expire)).await;
        }
    }

    fn in_lobby<T>(&self, step: impl FnOnce(&mut Lobby<Mailbox>, Duration) -> T) -> T {
        let mut lobby = self.lobby.lock();
        let result = step(&mut lobby, self.started.elapsed());
        self.metrics.tables.set(lobby.table_count() as i64);
        // Delivered under the lock to keep their order. A rated ending needs another lock, and nothing follows it.
        let mut mail = lobby.take_mail();
        mail.extract_if(.., |mail| !mail.rated).for_each(|mail| deliver(&mail, None));
        drop(lobby);
        mail.iter().for_each(|mail| deliver(mail, self.rate(mail)));
        result
    }

    fn rate(&self, mail: &Mail<Mailbox>) -> Option<[Rating; 2]> {
        let [Some(first), Some(second)] = &mail.sitters else { return None };
        Some(self.boards.add_duel([first.player, second.player], mail.events[0]?.outcome()?))
    }
}

fn deliver(mail: &Mail<Mailbox>, ratings: Option<[Rating; 2]>) {
    for side in 0..2 {
        if let (Some(sitter), Some(event)) = (&mail.sitters[side], mail.events[side]) {
            let opponent = mail.sitters[1 - side].as_ref().map(|sitter| sitter.player);
            // Whoever has left reads no more letters.
            let _ =
                sitter.mailbox.send(Letter { event, opponent, rating: ratings.map(|ratings| ratings[side]) });
        }
    }
}

/// Each of the first three is answered by exactly one letter.
impl Chair {
    pub fn act(&self, action: Action) {
        self.tables.in_lobby(|lobby, now| lobby.act(self.seat, action, now));
    }

    pub fn leave(&self) {
        self.tables.in_lobby(|lobby, _| lobby.leave(self.seat));
    }

    /// Answers the waiting command now, if there is no partner to wait for.
    pub fn stop_awaiting_partner(&self) {
        self.tables.in_lobby(|lobby, _| lobby.stop_awaiting_partner(self.seat));
    }

    /// Stays pending once the lobby has closed: the connection is then about to be dismissed.
    pub fn poll_letter(&mut self, context: &mut Context<'_>) -> Poll<Letter> {
        std::task::ready!(self.letters.poll_recv(context)).map_or(Poll::Pending, Poll::Ready)
    }

    /// Between commands, a letter can only be the end of the game.
    pub fn has_letter(&self) -> bool {
        !self.letters.is_empty()
    }
}

impl Drop for Chair {
    fn drop(&mut self) {
        self.leave();
    }
}

#[cfg(test)]
mod tests;
