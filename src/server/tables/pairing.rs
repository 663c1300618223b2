//! Runs league games at the tables: asks each league's matchmaker who plays whom, starts those
//! games in the lobby, and records their results.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use super::lobby::{LeagueEnding, Lobby, SeatId, Timing};
use crate::games::duel::Duel;
use crate::games::seed::{Dice, Seed};
use crate::games::table::GameResult;
use crate::protocol::player::{AccountId, Player};
use crate::protocol::refusal::{Code, Refusal};
use crate::server::league::matchmaker::{Fault, Matchmaker, Pairing};
use crate::server::league::{HOUSE, LeagueRow, Leagues, Participant};

/// Every method takes a league's name in lower case.
pub struct LeaguePairing {
    leagues: Arc<Leagues>,
    /// There is one for each league in which somebody is playing or is expected back.
    matchmakers: HashMap<String, Matchmaker<SeatId>>,
    chance: Chance,
}

/// The randomness that picks opponents and roles.
struct Chance {
    dice: Dice,
    /// A role is a keyed hash of the entrant and its number of games, so that leaving and entering
    /// again gives the same role.
    roles: RandomState,
}

impl LeaguePairing {
    pub fn new(leagues: Arc<Leagues>) -> Self {
        Self {
            leagues,
            matchmakers: HashMap::new(),
            chance: Chance {
                dice: Seed::Drawn(rand::random()).dice(),
                roles: RandomState::new(),
            },
        }
    }

    /// Returns the player's account if they may enter the league after giving up the seat
    /// `leaving`.
    pub fn check_entry(
        &self,
        name: &str,
        player: Player,
        leaving: Option<SeatId>,
    ) -> Result<AccountId, Refusal> {
        let for_guests =
            || Code::NotAllowed.because("Leagues need a name. Type LOGIN NAME PASSWORD first.");
        let id = player.account().ok_or_else(for_guests)?;
        let seat = self
            .matchmakers
            .get(name)
            .and_then(|matchmaker| matchmaker.seat_of(id));
        if seat.is_some() && seat != leaving {
            return Err(Code::Busy.because(
                "Your name is in that league on another connection. It plays one game at a time.",
            ));
        }
        self.leagues.check_entry(name, id).map(|()| id)
    }

    /// The entrant waits in `seat`, and is paired now or at a later `pair_all`.
    pub fn enter(
        &mut self,
        name: &str,
        id: AccountId,
        seat: SeatId,
        lobby: &mut Lobby,
        now: Duration,
    ) {
        self.leagues.enter(name, id);
        let matchmaker = self
            .matchmakers
            .entry(name.to_owned())
            .or_insert_with(|| Matchmaker::new(name != HOUSE));
        if matchmaker.arrive(id, seat, || self.leagues.games_of(name, id), now) {
            self.chance
                .start_games(name, matchmaker, Some(id), lobby, now);
        } else {
            lobby.give_role(seat, self.chance.side(name, matchmaker, id), now);
        }
    }

    pub fn pair_all(&mut self, lobby: &mut Lobby, now: Duration) {
        self.matchmakers.retain(|name, matchmaker| {
            let has_moved = |seat| {
                lobby
                    .view(seat)
                    .is_some_and(|(referee, side)| referee.is_waiting(side))
            };
            matchmaker.notice_first_moves(has_moved, now);
            self.chance.start_games(name, matchmaker, None, lobby, now);
            matchmaker.tidy(now)
        });
    }

    pub fn is_idle(&self) -> bool {
        self.matchmakers.is_empty()
    }

    /// Ends the wait or the game of the entrants on each side. Returns their rows, if the game
    /// counts.
    pub fn finish(
        &mut self,
        ending: LeagueEnding,
        entrants: [Option<AccountId>; 2],
        result: Option<GameResult>,
        now: Duration,
    ) -> Option<[Option<LeagueRow>; 2]> {
        let name = &ending.name;
        let matchmaker = self.matchmakers.get_mut(name)?;
        let opponents = [0, 1].map(|side| {
            let fault = ending.at_fault[side].then_some(Fault {
                side,
                is_stall: ending.has_stalled[side],
            });
            matchmaker.finish(entrants[side]?, ending.moves, fault, now)
        });
        for (id, pace) in entrants.into_iter().zip(ending.paces.into_iter().flatten()) {
            if let Some(id) = id
                && ending.moves > 0
            {
                matchmaker.note_pace(id, pace);
            }
        }
        let seated = |side: usize| {
            entrants[side]
                .map(Participant::Entrant)
                .or(opponents[1 - side])
        };
        let rows = match (result, seated(0), seated(1)) {
            (Some(GameResult::League(game)), Some(hider), Some(forecaster)) => {
                self.leagues.add_game(name, [hider, forecaster], *game)
            }
            _ => None,
        };
        for id in entrants.into_iter().flatten() {
            self.leagues.leave(name, id);
        }
        if self.leagues.read(name, |_| ()).is_none() && matchmaker.is_empty() {
            self.matchmakers.remove(name);
        }
        rows
    }
}

impl Chance {
    fn side(&self, name: &str, matchmaker: &Matchmaker<SeatId>, id: AccountId) -> usize {
        let draw = |games| (self.roles.hash_one((name, id, games)) % 2) as usize;
        matchmaker.side_of(id, draw)
    }

    /// Starts the games that the matchmaker finds for all who wait, or for `only` one of them.
    fn start_games(
        &mut self,
        name: &str,
        matchmaker: &mut Matchmaker<SeatId>,
        only: Option<AccountId>,
        lobby: &mut Lobby,
        now: Duration,
    ) {
        let moves_at = |seat| lobby.view(seat).map_or(0, |(referee, _)| referee.moves());
        for (id, pairing) in matchmaker.pair(only, moves_at, &mut self.dice, now) {
            let mut seats = match pairing {
                Pairing::Entrants(seat, other) => [Some(seat), Some(other)],
                Pairing::House(seat, _) => [Some(seat), None],
            };
            // A player who has been told a role keeps it. Otherwise the first seat's side is drawn, so
            // that a role says nothing about the opponent.
            let [own, other] = seats.map(|seat| lobby.role(seat?));
            let side = own
                .or(other.map(|side| 1 - side))
                .unwrap_or_else(|| self.side(name, matchmaker, id));
            seats.swap(0, side);
            let duel = match pairing {
                Pairing::Entrants(..) => Duel::of_league(),
                Pairing::House(_, bot) => {
                    Duel::of_league().with_bot(bot, 1 - side, &Seed::Drawn(rand::random()))
                }
            };
            let borrowed = match pairing {
                Pairing::Entrants(..) => None,
                Pairing::House(..) => matchmaker.borrow_pace(id, &mut self.dice, now),
            };
            let timing =
                borrowed.map_or_else(|| Timing::Recorded(Default::default()), Timing::Borrowed);
            lobby.start_game(seats, Box::new(duel), timing, now);
        }
    }
}
