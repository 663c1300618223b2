//! The lobby as connections use it: its lock, its timer, and the delivery of its rulings.

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::Instant;

use crate::boards::Boards;
use crate::config::Config;
use crate::games::table::SeatRequest;
use crate::leaderboard::Rating;
use crate::lobby::{Delivery, Limits, Lobby, Occupant, Seat};
use crate::metrics::{Limit, Metrics};
use crate::player::Player;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;

/// Never holds more than two events: the reply to the one command that waits, and the end of the game.
type Sender = UnboundedSender<SeatEvent>;

pub struct SeatEvent {
    pub reply: Reply,
    pub ends_game: bool,
    /// With the end of a rated game. It has yet to be synced.
    pub rating: Option<Rating>,
}

pub struct Tables {
    lobby: Mutex<Lobby<Sender>>,
    started: Instant,
    metrics: Arc<Metrics>,
    boards: Arc<Boards>,
}

/// A seat at a table, given up on drop. Sitting, `play` and `leave` each produce one [`SeatEvent`] for it.
pub struct SeatHandle {
    tables: Arc<Tables>,
    pub seat: Seat,
    events: UnboundedReceiver<SeatEvent>,
}

pub struct Overview {
    /// For `TABLES`: those in the public queue.
    pub rows: Vec<Reply>,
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
        shown_name: Arc<str>,
        request: &Arc<dyn SeatRequest>,
        leaving: Option<&SeatHandle>,
    ) -> Result<SeatHandle, Refusal> {
        let ((sender, events), leaving) = (mpsc::unbounded_channel(), leaving.map(|handle| &handle.seat));
        let seat = self
            .in_lobby(|lobby, now| lobby.sit(Occupant { player, shown_name, sender }, request, leaving, now));
        if seat.as_ref().is_err_and(|refusal| refusal.code == Code::Busy) {
            self.metrics.count_limit(Limit::Tables);
        }
        Ok(SeatHandle { tables: Arc::clone(self), seat: seat?, events })
    }

    pub fn overview(&self, most_rows: usize) -> Overview {
        let lobby = self.lobby.lock();
        let rows = lobby.queue().take(most_rows).filter_map(|(occupant, request)| {
            Some(request.listing(Reply::new("ROW").key("name", &*occupant?.shown_name)))
        });
        Overview { rows: rows.collect(), waiting: lobby.queue().len() as u64, playing: lobby.playing() }
    }

    /// The one timer behind every move clock and seat clock. It never returns.
    pub async fn run_clocks(&self) {
        loop {
            tokio::time::sleep_until(self.started + self.in_lobby(Lobby::expire)).await;
        }
    }

    fn in_lobby<T>(&self, step: impl FnOnce(&mut Lobby<Sender>, Duration) -> T) -> T {
        let mut lobby = self.lobby.lock();
        let result = step(&mut lobby, self.started.elapsed());
        self.metrics.tables.set(lobby.table_count() as i64);
        // Delivered under the lock to keep their order. A rated ending needs another lock, and nothing follows it.
        let mut deliveries = lobby.take_deliveries();
        deliveries
            .extract_if(.., |delivery| delivery.ruling.rated.is_none())
            .for_each(|delivery| self.deliver(delivery));
        drop(lobby);
        deliveries.into_iter().for_each(|delivery| self.deliver(delivery));
        result
    }

    fn deliver(&self, Delivery { occupants, ruling }: Delivery<Sender>) {
        let ratings =
            match (occupants.each_ref().map(|occupant| occupant.as_ref()?.player.account()), ruling.rated) {
                ([Some(first), Some(second)], Some(outcome)) => {
                    self.boards.add_duel([first, second].map(Player::Account), outcome).map(Some)
                }
                _ => [None; 2],
            };
        for ((occupant, reply), rating) in occupants.into_iter().zip(ruling.replies).zip(ratings) {
            if let (Some(occupant), Some(reply)) = (occupant, reply) {
                // Whoever has left reads no more.
                let _ = occupant.sender.send(SeatEvent { reply, ends_game: ruling.ends_game, rating });
            }
        }
    }
}

impl SeatHandle {
    pub fn play(&self, words: &str) -> Result<(), Refusal> {
        self.tables.in_lobby(|lobby, now| lobby.play(&self.seat, words, now))
    }

    pub fn leave(&self) {
        self.tables.in_lobby(|lobby, _| lobby.leave(&self.seat));
    }

    /// Answers the waiting command now, if there is no partner to wait for.
    pub fn cancel_wait(&self) {
        self.tables.in_lobby(|lobby, _| lobby.cancel_wait(&self.seat));
    }

    /// Stays pending once the lobby has closed: the connection is then about to be closed too.
    pub fn poll_event(&mut self, context: &mut Context<'_>) -> Poll<SeatEvent> {
        std::task::ready!(self.events.poll_recv(context)).map_or(Poll::Pending, Poll::Ready)
    }

    /// Between commands, an event can only be the end of the game.
    pub fn has_event(&self) -> bool {
        !self.events.is_empty()
    }
}

impl Drop for SeatHandle {
    fn drop(&mut self) {
        self.leave();
    }
}
