//! Leagues, in which programs play many duels and are ranked by what they win from the whole field.
//!
//! [`Leagues`] holds every league's entrants and results behind one lock. The games themselves are
//! played at the tables, which ask a [`matchmaker`] who plays whom and bring each result here.

mod json;
pub mod matchmaker;
mod pace;
mod pair;
mod results;
mod storage;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;

pub use self::json::{pair_json, row_json};
pub use self::pace::Pace;
pub use self::pair::{Pair, Participant};
pub use self::results::LeagueRow;
use self::results::Results;
use crate::games::duel::LeagueGame;
use crate::protocol::player::AccountId;
use crate::protocol::refusal::{Code, Refusal};
use crate::server::config::Config;
use crate::server::metrics::{Limit, Metrics};
use crate::store::SaveQueue;

/// The league that always exists, and pairs only with house bots.
pub const HOUSE: &str = "house";
/// A league's board is named by this prefix and the league's name.
pub const BOARD_PREFIX: &str = "league-";

/// The league, in lower case, that a board of this name would belong to.
pub fn league_of_board(board: &str) -> Option<String> {
    board
        .to_ascii_lowercase()
        .strip_prefix(BOARD_PREFIX)
        .map(str::to_owned)
}

#[derive(Default)]
pub struct League {
    pub results: Results,
    pub is_closed: bool,
    /// Whether it has been saved. If a saved league is missing from the file, it was removed.
    is_stored: bool,
}

impl League {
    /// A league that is not worth keeping is never saved, and lasts only while somebody is in it.
    fn is_worth_keeping(&self, name: &str) -> bool {
        name == HOUSE || self.is_closed || self.results.row_count() > 0
    }
}

#[derive(Default)]
struct State {
    /// The keys are the leagues' names, in lower case.
    leagues: BTreeMap<String, League>,
    unsaved: BTreeSet<(String, [Participant; 2])>,
    /// Accounts that were deleted while a connection of theirs may still enter.
    removed: HashSet<AccountId>,
}

/// Every method takes a league's name in lower case.
pub struct Leagues {
    state: Mutex<State>,
    max_leagues: usize,
    max_entrants: usize,
    metrics: Arc<Metrics>,
    saves: Arc<SaveQueue>,
}

impl Leagues {
    pub fn new(config: &Config, metrics: Arc<Metrics>, saves: Arc<SaveQueue>) -> Self {
        Self {
            state: Mutex::default(),
            max_leagues: config.max_leagues,
            max_entrants: config.max_league_entrants,
            metrics,
            saves,
        }
    }

    /// Refuses the account if the league is closed or full, or would be one league too many.
    pub fn check_entry(&self, name: &str, id: AccountId) -> Result<(), Refusal> {
        let leagues = &self.state.lock().leagues;
        let (max_entrants, max_leagues) = (self.max_entrants, self.max_leagues);
        let is_full = |results: &Results| results.entrant_count() >= max_entrants;
        let (limit, why) = match leagues.get(name) {
            _ if name == HOUSE => return Ok(()),
            Some(league) if league.is_closed => {
                let why = format!("That league is closed. TOP league-{name} shows how it ended.");
                return Err(Code::NotAllowed.because(why));
            }
            Some(league) if !league.results.has_entrant(id) && is_full(&league.results) => (
                Limit::LeagueEntrants,
                format!("That league is full, with {max_entrants} entrants."),
            ),
            None if leagues.keys().filter(|name| *name != HOUSE).count() >= max_leagues => (
                Limit::Leagues,
                format!("No league has that name, and the limit of {max_leagues} is reached."),
            ),
            _ => return Ok(()),
        };
        self.metrics.count_limit(limit);
        Err(Code::Busy.because(format!("{why} league={HOUSE} always has room.")))
    }

    /// Makes the account an entrant, and creates the league if need be.
    pub fn enter(&self, name: &str, id: AccountId) {
        let state = &mut *self.state.lock();
        let league = state.leagues.entry(name.to_owned()).or_default();
        if !state.removed.contains(&id) {
            league.results.enter(id);
        }
    }

    /// Call it when an entrant's wait or game ends. Only a game keeps its place, and a league
    /// without entrants is dropped unless it is worth keeping.
    pub fn leave(&self, name: &str, id: AccountId) {
        let leagues = &mut self.state.lock().leagues;
        let Some(league) = leagues.get_mut(name) else {
            return;
        };
        if league.results.pairs_of(id).next().is_none() {
            league.results.remove(id);
        }
        if league.results.entrant_count() == 0 && !league.is_worth_keeping(name) {
            leagues.remove(name);
        }
    }

    /// Returns how many games the entrant has played against each opponent.
    pub fn games_of(&self, name: &str, id: AccountId) -> HashMap<Participant, u64> {
        let games = |league: &League| {
            let pairs = league.results.pairs_of(id);
            pairs.map(|(&other, pair)| (other, pair.games)).collect()
        };
        self.read(name, games).unwrap_or_default()
    }

    /// Records a game, and returns the entrants' new rows. `seated` has the hider first. Returns
    /// `None` if the game does not count, because the league was closed or removed, or an account
    /// was removed.
    pub fn add_game(
        &self,
        name: &str,
        seated: [Participant; 2],
        game: LeagueGame,
    ) -> Option<[Option<LeagueRow>; 2]> {
        let state = &mut *self.state.lock();
        let league = state
            .leagues
            .get_mut(name)
            .filter(|league| !league.is_closed)?;
        let sides = league.results.add_game(seated, game)?;
        state.unsaved.insert((name.to_owned(), sides));
        if !league.is_stored {
            self.saves.wake_writer();
        }
        Some(seated.map(|side| league.results.row(side.entrant()?)))
    }

    pub fn remove_account(&self, id: AccountId) {
        let mut state = self.state.lock();
        state.removed.insert(id);
        for league in state.leagues.values_mut() {
            league.results.remove(id);
        }
    }

    /// `look` runs under the lock, so it should only copy. Returns `None` if there is no such
    /// league.
    pub fn read<T>(&self, name: &str, look: impl FnOnce(&League) -> T) -> Option<T> {
        self.state.lock().leagues.get(name).map(look)
    }

    /// For each league in which the account has a game, returns the league's name, the account's
    /// row and the number of rows.
    pub fn rows_of(&self, id: AccountId) -> Vec<(String, LeagueRow, u64)> {
        let row = |(name, League { results, .. }): (&String, &League)| {
            let row = results.row(id)?;
            Some((name.clone(), row, results.row_count()))
        };
        self.state.lock().leagues.iter().filter_map(row).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.state.lock().leagues.keys().cloned().collect()
    }
}
