//! The leagues' results as connections share them. The tables pair the entrants, and bring each
//! game here.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::games::duel::LeagueGame;
use crate::protocol::player::AccountId;
use crate::protocol::refusal::{Code, Refusal};
use crate::server::config::Config;
use crate::server::league::{HOUSE, Pair, Participant, Results, Row};
use crate::server::metrics::{Limit, Metrics};
use crate::store::{self, ChangeLog, Changes, Persistent, SaveQueue, Transaction};

#[derive(Default)]
pub struct League {
    pub results: Results,
    pub is_closed: bool,
    /// Whether it has been saved. If a saved league is missing from the file, it was removed.
    pub(super) is_stored: bool,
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
        let (max_leagues, max_entrants) = (config.max_leagues, config.max_league_entrants);
        Self {
            state: Mutex::default(),
            max_leagues,
            max_entrants,
            metrics,
            saves,
        }
    }

    /// Refuses the account if the league is closed or full, or would be one league too many.
    pub fn check_entry(&self, name: &str, id: AccountId) -> Result<(), Refusal> {
        let leagues = &self.state.lock().leagues;
        let (limit, why) = match leagues.get(name) {
            _ if name == HOUSE => return Ok(()),
            Some(league) if league.is_closed => {
                return Err(Code::NotAllowed.because(format!(
                    "That league is closed. TOP league-{name} shows how it ended."
                )));
            }
            Some(League { results, .. })
                if !results.has_entrant(id) && results.entrant_count() >= self.max_entrants =>
            {
                (
                    Limit::LeagueEntrants,
                    format!("That league is full, with {} entrants.", self.max_entrants),
                )
            }
            None if leagues.keys().filter(|name| *name != HOUSE).count() >= self.max_leagues => (
                Limit::Leagues,
                format!(
                    "No league has that name, and the limit of {} is reached.",
                    self.max_leagues
                ),
            ),
            _ => return Ok(()),
        };
        self.metrics.count_limit(limit);
        Err(Code::Busy.because(format!("{why} league={HOUSE} always has room.")))
    }

    /// Makes the account an entrant, and creates the league if need be.
    pub fn enter(&self, name: &str, id: AccountId) {
        let State {
            leagues, removed, ..
        } = &mut *self.state.lock();
        let league = leagues.entry(name.to_owned()).or_default();
        if !removed.contains(&id) {
            league.results.enter(id);
        }
    }

    /// Drops a league that everybody has left, unless it is worth keeping. Returns whether it is
    /// gone.
    pub fn forget_if_unplayed(&self, name: &str) -> bool {
        let leagues = &mut self.state.lock().leagues;
        let is_kept = leagues
            .get(name)
            .is_some_and(|league| league.is_worth_keeping(name));
        if !is_kept {
            leagues.remove(name);
        }
        !is_kept
    }

    /// Returns how many games the entrant has played against each opponent.
    pub fn games_of(&self, name: &str, id: AccountId) -> HashMap<Participant, u64> {
        let games = |league: &League| {
            league
                .results
                .pairs_of(id)
                .map(|(&opponent, pair)| (opponent, pair.games))
                .collect()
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
    ) -> Option<[Option<Row>; 2]> {
        let State {
            leagues, unsaved, ..
        } = &mut *self.state.lock();
        let League {
            results, is_stored, ..
        } = leagues.get_mut(name).filter(|league| !league.is_closed)?;
        unsaved.insert((name.to_owned(), results.add_game(seated, game)?));
        if !*is_stored {
            self.saves.wake_writer();
        }
        Some(seated.map(|side| results.row(side.entrant()?)))
    }

    pub fn remove_account(&self, id: AccountId) {
        let mut state = self.state.lock();
        state.removed.insert(id);
        state
            .leagues
            .values_mut()
            .for_each(|league| league.results.remove(id));
    }

    /// `look` runs under the lock, so it should only copy. Returns `None` if there is no such
    /// league.
    pub fn read<T>(&self, name: &str, look: impl FnOnce(&League) -> T) -> Option<T> {
        self.state.lock().leagues.get(name).map(look)
    }

    /// For each league in which the account has a game, returns the league's name, the account's
    /// row and the number of rows.
    pub fn rows_of(&self, id: AccountId) -> Vec<(String, Row, u64)> {
        let row = |(name, League { results, .. }): (&String, &League)| {
            results
                .row(id)
                .map(|row| (name.clone(), row, results.row_count()))
        };
        self.state.lock().leagues.iter().filter_map(row).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.state.lock().leagues.keys().cloned().collect()
    }
}

struct Unsaved<'a> {
    owner: &'a Leagues,
    leagues: Vec<String>,
    pairs: Vec<(String, Arc<Pair>)>,
}

impl Persistent for Leagues {
    fn reload(&self, transaction: &Transaction<'_>) -> store::Result<()> {
        let mut leagues = transaction.leagues()?;
        leagues.retain(|name, league| league.is_worth_keeping(name));
        leagues.entry(HOUSE.to_owned()).or_default();
        self.state.lock().leagues = leagues;
        Ok(())
    }

    fn catch_up(&self, transaction: &Transaction<'_>, changed: &ChangeLog) -> store::Result<()> {
        if changed.has("leagues") {
            let (closings, mut state) = (transaction.league_closings()?, self.state.lock());
            state.leagues.retain(|name, league| {
                league.is_closed = closings.get(name) == Some(&true) && name != HOUSE;
                closings.contains_key(name) || !league.is_stored
            });
            state.leagues.entry(HOUSE.to_owned()).or_default();
        }
        Ok(())
    }

    fn take_changes(&self) -> Option<Box<dyn Changes + '_>> {
        let State {
            leagues, unsaved, ..
        } = &mut *self.state.lock();
        let current = |(name, sides)| {
            let pair = Arc::clone(leagues.get(&name)?.results.pair(sides)?);
            Some((name, pair))
        };
        let pairs: Vec<_> = std::mem::take(unsaved)
            .into_iter()
            .filter_map(current)
            .collect();
        let leagues: Vec<_> = leagues
            .iter()
            .filter(|(name, league)| !league.is_stored && league.is_worth_keeping(name))
            .map(|(name, _)| name.clone())
            .collect();
        (pairs.len() + leagues.len() > 0).then(|| {
            Box::new(Unsaved {
                owner: self,
                leagues,
                pairs,
            }) as _
        })
    }
}

impl Changes for Unsaved<'_> {
    fn write(&mut self, transaction: &Transaction<'_>) -> store::Result<()> {
        self.leagues
            .iter()
            .try_for_each(|name| transaction.add_league(name))?;
        self.pairs
            .iter()
            .try_for_each(|(league, pair)| transaction.save_pair(league, pair))
    }

    fn committed(self: Box<Self>) {
        let mut state = self.owner.state.lock();
        for name in self.leagues {
            state
                .leagues
                .entry(name)
                .and_modify(|league| league.is_stored = true);
        }
    }

    fn failed(self: Box<Self>) {
        self.owner.state.lock().unsaved.extend(
            self.pairs
                .into_iter()
                .map(|(name, pair)| (name, pair.sides)),
        );
    }
}
