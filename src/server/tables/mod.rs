//! Two-player games: duels, league games, and number games between friends.
//!
//! A connection calls [`Tables::sit`], and then plays and gets its replies through the
//! [`SeatHandle`]. This file has the lock, the timer and the channels. Behind the lock, `lobby`
//! keeps track of who sits where, and `pairing` finds opponents for the leagues' entrants.

mod clock;
mod lobby;
mod pairing;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use self::clock::{PlayClock, TICK};
use self::lobby::{Delivery, Limits, Lobby, Occupant, SeatId};
use self::pairing::LeaguePairing;
use crate::games::Board;
use crate::games::seed::Seed;
use crate::games::table::{GameResult, Referee, SeatRequest};
use crate::leaderboard::Leaderboard;
use crate::protocol::player::Player;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::server::config::Config;
use crate::server::league::Leagues;
use crate::server::metrics::{Limit, Metrics};

/// A reply for the player in one seat.
pub struct SeatEvent {
    pub reply: Reply,
    pub ends_game: bool,
    /// Whether the reply announces a result, and so must wait until that has been saved.
    pub is_recorded: bool,
    /// How long the reply is held back, for a house bot that takes its time.
    delay: Duration,
}

/// A timer fires about this late. Shorter delays are put off until they add up to more.
const TIMER_ERROR: Duration = Duration::from_millis(1);

/// The boards and the leagues are locked inside this lock, and never the other way round. So a
/// result is recorded before anybody can learn that its game is over.
struct State {
    lobby: Lobby,
    /// A seat's channel never holds more than two events: the reply to the one command that waits,
    /// and the end of the game.
    senders: HashMap<SeatId, UnboundedSender<SeatEvent>>,
    pairing: LeaguePairing,
    clock: PlayClock,
    last_seat: SeatId,
}

pub struct Tables {
    state: Mutex<State>,
    /// Wakes the timer, which sleeps while no table is in use.
    seated: Notify,
    metrics: Arc<Metrics>,
    leaderboard: Arc<Mutex<Leaderboard>>,
}

/// A seat at a table, given up on drop. Sitting, `play` and `leave` each produce one [`SeatEvent`]
/// for it.
pub struct SeatHandle {
    tables: Arc<Tables>,
    seat: SeatId,
    events: UnboundedReceiver<SeatEvent>,
    delayed: Option<Pin<Box<dyn Future<Output = SeatEvent> + Send + Sync>>>,
}

pub struct Overview {
    /// The rows of `TABLES`, one for each player in the public queue.
    pub rows: Vec<Reply>,
    pub waiting: u64,
    pub playing: u64,
}

impl Tables {
    pub fn new(
        config: &Config,
        metrics: Arc<Metrics>,
        leaderboard: Arc<Mutex<Leaderboard>>,
        leagues: Arc<Leagues>,
    ) -> Self {
        let lobby = Lobby::new(Limits {
            tables: config.max_tables,
            move_timeout: config.move_timeout,
            seat_timeout: config.seat_timeout,
        });
        let state = State {
            lobby,
            senders: HashMap::new(),
            pairing: LeaguePairing::new(leagues),
            clock: PlayClock::new(),
            last_seat: 0,
        };
        Self {
            state: Mutex::new(state),
            seated: Notify::new(),
            metrics,
            leaderboard,
        }
    }

    pub fn close(&self) {
        self.state.lock().lobby.close();
    }

    /// Seats a player. Their old seat, `leaving`, is given up only if the new one is granted.
    pub fn sit(
        self: &Arc<Self>,
        player: Player,
        shown_name: Arc<str>,
        request: &Arc<dyn SeatRequest>,
        seed: &Seed,
        leaving: Option<&SeatHandle>,
    ) -> Result<SeatHandle, Refusal> {
        let (sender, events) = mpsc::unbounded_channel();
        let leaving = leaving.map(|handle| handle.seat);
        let league = request.table_kind().league();
        let seat = self.step(|state, now| {
            let entrant = match &league {
                Some(name) => Some(state.pairing.check_entry(name, player, leaving)?),
                None => None,
            };
            state.last_seat += 1;
            let seat = state.last_seat;
            let occupant = Occupant {
                seat,
                player,
                shown_name,
                is_interactive: request.is_interactive(),
                may_be_gone: false,
            };
            if let Err(refusal) = state.lobby.sit(occupant, request, seed, leaving, now) {
                if refusal.code == Code::Busy {
                    self.metrics.count_limit(Limit::Tables);
                }
                return Err(refusal);
            }
            state.senders.insert(seat, sender);
            if let Some((name, id)) = league.zip(entrant) {
                // The game that was left may have been in the same league.
                self.deliver(state, now);
                state.pairing.enter(&name, id, seat, &mut state.lobby, now);
            }
            Ok(seat)
        })?;
        self.seated.notify_one();
        Ok(SeatHandle {
            tables: Arc::clone(self),
            seat,
            events,
            delayed: None,
        })
    }

    pub fn overview(&self, most_rows: usize) -> Overview {
        let lobby = &self.state.lock().lobby;
        let rows = lobby
            .queue()
            .take(most_rows)
            .filter_map(|(occupant, request)| {
                Some(request.listing(Reply::new("ROW").key("name", &*occupant?.shown_name)))
            });
        Overview {
            rows: rows.collect(),
            waiting: lobby.queue().len() as u64,
            playing: lobby.playing(),
        }
    }

    /// Enforces the time limits and pairs the leagues' waiting entrants. It never returns.
    pub async fn run_clocks(&self) {
        loop {
            let is_idle = self.step(|state, now| {
                state.lobby.expire(now);
                self.deliver(state, now);
                state.pairing.pair_all(&mut state.lobby, now);
                state.lobby.tables_in_use() == 0 && state.pairing.is_idle()
            });
            if is_idle {
                self.seated.notified().await;
            }
            tokio::time::sleep(TICK).await;
        }
    }

    /// Runs `change` under the lock, and then delivers the replies that it caused.
    fn step<T>(&self, change: impl FnOnce(&mut State, Duration) -> T) -> T {
        let mut state = self.state.lock();
        let now = state.clock.read();
        let result = change(&mut state, now);
        self.metrics.tables.set(state.lobby.tables_in_use() as i64);
        self.deliver(&mut state, now);
        result
    }

    /// Records the results in the lobby's pending rulings, and sends their replies.
    fn deliver(&self, state: &mut State, now: Duration) {
        for mut delivery in state.lobby.take_deliveries() {
            let standings = self.record(&mut delivery, &mut state.pairing, now);
            let Delivery {
                players,
                ruling,
                due,
                ..
            } = delivery;
            for (side, reply) in ruling.replies.into_iter().enumerate() {
                let sender = players[side].and_then(|(seat, _)| state.senders.get(&seat));
                let (Some(sender), Some(mut reply)) = (sender, reply) else {
                    continue;
                };
                if let Some((key, score, rank)) = standings[side] {
                    reply = reply.key(key, score).key("rank", rank);
                }
                // This cannot fail, since a handle removes its sender before its receiver goes.
                let _ = sender.send(SeatEvent {
                    reply,
                    ends_game: ruling.ends_game,
                    is_recorded: standings[side].is_some(),
                    delay: due.saturating_sub(now + TIMER_ERROR),
                });
            }
        }
    }

    /// Records the delivery's result, if it has one, in its league or on the board of duels. For each
    /// side whose result counts, returns the reply's key for the new score, that score, and the rank.
    fn record(
        &self,
        delivery: &mut Delivery,
        pairing: &mut LeaguePairing,
        now: Duration,
    ) -> [Option<(&'static str, i64, u64)>; 2] {
        let accounts = delivery.players.map(|player| player?.1.account());
        let result = delivery.ruling.result.take();
        if let Some(ending) = delivery.league.take() {
            let had_result = result.is_some();
            if let Some(rows) = pairing.finish(ending, accounts, result, now) {
                return rows.map(|row| row.map(|row| ("league_score", row.score, row.rank)));
            }
            if had_result {
                for reply in &mut delivery.ruling.replies {
                    *reply = reply
                        .take()
                        .map(|it| it.comment("This game does not count."));
                }
            }
        } else if let (Some(GameResult::Rating(outcome)), [Some(first), Some(second)]) =
            (result, accounts)
        {
            let players = [first, second].map(Player::Account);
            self.metrics.count_result(Board::rated());
            let ratings = self.leaderboard.lock().add_duel(players, outcome);
            return ratings.map(|new| Some(("rating", new.rating, new.rank)));
        }
        [None; 2]
    }
}

impl SeatHandle {
    pub fn play(&self, words: &str) -> Result<(), Refusal> {
        self.tables
            .step(|state, now| state.lobby.play(self.seat, words, now))
    }

    pub fn leave(&self) {
        self.tables
            .step(|state, now| state.lobby.leave(self.seat, now));
    }

    /// Answers the waiting command now, if there is no partner to wait for.
    pub fn cancel_wait(&self) {
        self.tables
            .step(|state, now| state.lobby.cancel_wait(self.seat, now));
    }

    pub fn note_end_of_input(&self) {
        self.tables.state.lock().lobby.note_end_of_input(self.seat);
    }

    /// Calls `look` with the referee and the seat's side, even after the game. Returns `None` once
    /// the tables have closed.
    pub fn view<T>(&self, look: impl FnOnce(&dyn Referee, usize) -> T) -> Option<T> {
        let state = self.tables.state.lock();
        let (referee, side) = state.lobby.view(self.seat)?;
        Some(look(referee, side))
    }

    /// Appends the table's own keys to a reply to `STATE`.
    pub fn add_state(&self, reply: Reply) -> Reply {
        let mut state = self.tables.state.lock();
        let now = state.clock.read();
        state.lobby.add_state(self.seat, reply, now)
    }

    /// Polls for the next reply. Once the tables have closed it stays pending, since the connection
    /// is about to be closed too.
    pub fn poll_event(&mut self, context: &mut Context<'_>) -> Poll<SeatEvent> {
        loop {
            if let Some(delayed) = &mut self.delayed {
                let event = ready!(delayed.as_mut().poll(context));
                self.delayed = None;
                return Poll::Ready(event);
            }
            let Some(event) = ready!(self.events.poll_recv(context)) else {
                return Poll::Pending;
            };
            if event.delay.is_zero() {
                return Poll::Ready(event);
            }
            self.delayed = Some(Box::pin(async move {
                tokio::time::sleep(event.delay).await;
                event
            }));
        }
    }

    /// Between commands, an event can only be the end of the game.
    pub fn has_event(&self) -> bool {
        !self.events.is_empty()
    }
}

impl Drop for SeatHandle {
    fn drop(&mut self) {
        self.tables.step(|state, now| {
            state.senders.remove(&self.seat);
            state.lobby.release(self.seat, now);
        });
    }
}
