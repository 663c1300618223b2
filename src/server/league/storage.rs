//! Loads the leagues from the data file, and saves their changes to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{HOUSE, League, Leagues, Pair, Participant, Results};
use crate::games::duel::{Bits, HouseBot};
use crate::store::{self, ChangeLog, Changes, Persistent, Result, Transaction};

struct Unsaved<'a> {
    owner: &'a Leagues,
    leagues: Vec<String>,
    pairs: Vec<(String, Arc<Pair>)>,
}

impl Persistent for Leagues {
    fn reload(&self, transaction: &Transaction<'_>) -> Result<()> {
        let mut leagues = transaction.leagues()?;
        leagues.retain(|name, league| league.is_worth_keeping(name));
        leagues.entry(HOUSE.to_owned()).or_default();
        self.state.lock().leagues = leagues;
        Ok(())
    }

    fn catch_up(&self, transaction: &Transaction<'_>, changed: &ChangeLog) -> Result<()> {
        if changed.has("leagues") {
            let closings = transaction.league_closings()?;
            let mut state = self.state.lock();
            // A stored league that has lost all its games may not be in memory.
            for (name, _) in closings.iter().filter(|(_, is_closed)| **is_closed) {
                state.leagues.entry(name.clone()).or_default().is_stored = true;
            }
            state.leagues.retain(|name, league| {
                league.is_closed = closings.get(name) == Some(&true) && name != HOUSE;
                closings.contains_key(name) || !league.is_stored
            });
            state.leagues.entry(HOUSE.to_owned()).or_default();
        }
        Ok(())
    }

    fn take_changes(&self) -> Option<Box<dyn Changes + '_>> {
        let state = &mut *self.state.lock();
        let mut unsaved = Unsaved {
            owner: self,
            leagues: Vec::new(),
            pairs: Vec::new(),
        };
        for (name, sides) in std::mem::take(&mut state.unsaved) {
            if let Some(league) = state.leagues.get(&name)
                && let Some(pair) = league.results.pair(sides)
            {
                unsaved.pairs.push((name, Arc::clone(pair)));
            }
        }
        for (name, league) in &state.leagues {
            if !league.is_stored && league.is_worth_keeping(name) {
                unsaved.leagues.push(name.clone());
            }
        }
        (unsaved.pairs.len() + unsaved.leagues.len() > 0).then(|| Box::new(unsaved) as _)
    }
}

impl Changes for Unsaved<'_> {
    fn write(&mut self, transaction: &Transaction<'_>) -> Result<()> {
        for name in &self.leagues {
            transaction.add_league(name)?;
        }
        for (league, pair) in &self.pairs {
            transaction.save_pair(league, pair)?;
        }
        Ok(())
    }

    fn committed(self: Box<Self>) {
        let mut state = self.owner.state.lock();
        for name in self.leagues {
            if let Some(league) = state.leagues.get_mut(&name) {
                league.is_stored = true;
            }
        }
    }

    fn failed(self: Box<Self>) {
        let mut state = self.owner.state.lock();
        for (name, pair) in self.pairs {
            state.unsaved.insert((name, pair.sides));
        }
    }
}

impl Transaction<'_> {
    /// Loads every league with its results, by name.
    pub fn leagues(&self) -> Result<BTreeMap<String, League>> {
        let mut leagues = BTreeMap::new();
        for (name, is_closed) in self.league_closings()? {
            let league = League {
                results: Results::default(),
                is_closed,
                is_stored: true,
            };
            leagues.insert(name, league);
        }
        let mut select = self.0.prepare(
            "SELECT league, a, b, bot, games, recent, hider, moves, bits_a, bits_b FROM league_pairs",
        )?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let opponent = match row.get(2)? {
                Some(id) => Some(Participant::Entrant(id)),
                None => HouseBot::named(row.get_ref(3)?.as_str()?).map(Participant::House),
            };
            // A later release may have more house bots.
            let Some(opponent) = opponent else { continue };
            let Some(league) = leagues.get_mut(row.get_ref(0)?.as_str()?) else {
                continue;
            };
            let recent: Vec<[i16; 2]> = store::from_json(row, 5)?;
            let recent = recent.into_iter().map(|scores| scores.map(i64::from));
            let moves = row.get(7)?;
            league.results.set_pair(Pair {
                sides: [Participant::Entrant(row.get(1)?), opponent],
                games: row.get::<_, i64>(4)?.max(1) as u64,
                recent: recent.collect(),
                hider: row.get::<_, bool>(6)?.into(),
                bits: [
                    Bits::packed(row.get(8)?, moves),
                    Bits::packed(row.get(9)?, moves),
                ],
            });
        }
        Ok(leagues)
    }

    /// Every league's name, and whether it is closed.
    fn league_closings(&self) -> Result<BTreeMap<String, bool>> {
        self.0
            .prepare_cached("SELECT name, is_closed FROM leagues")?
            .query_map([], |row| row.try_into())?
            .collect()
    }

    /// Closes or reopens a league. Returns whether there is such a league.
    pub fn set_league_closed(&self, name: &str, is_closed: bool) -> Result<bool> {
        let update = "UPDATE leagues SET is_closed = ?2 WHERE name = ?1";
        Ok(self.0.execute(update, (name, is_closed))? > 0)
    }

    /// Returns whether there was such a league.
    pub fn remove_league(&self, name: &str) -> Result<bool> {
        let delete = "DELETE FROM leagues WHERE name = ?1";
        Ok(self.0.execute(delete, [name])? > 0)
    }

    fn add_league(&self, name: &str) -> Result<()> {
        self.0
            .prepare_cached("INSERT OR IGNORE INTO leagues (name) VALUES (?1)")?
            .execute([name])
            .map(drop)
    }

    /// Does nothing if a subcommand has removed the league or an account meanwhile.
    fn save_pair(&self, league: &str, pair: &Pair) -> Result<()> {
        let bot = match pair.sides[1] {
            Participant::House(bot) => Some(bot.name()),
            Participant::Entrant(_) => None,
        };
        let [a, b] = pair.sides.map(Participant::entrant);
        let mut insert = self.0.prepare_cached(
            "INSERT OR REPLACE INTO league_pairs SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10
             WHERE ?1 IN (SELECT name FROM leagues)
             AND ?2 IN (SELECT id FROM players) AND ifnull(?3, ?2) IN (SELECT id FROM players)",
        )?;
        let games = pair.games as i64;
        let recent = store::to_json(&pair.recent)?;
        let hider = pair.hider == 1;
        let moves = pair.bits[0].count();
        let [bits_a, bits_b] = pair.bits.each_ref().map(Bits::bytes);
        let row = (
            league, a, b, bot, games, recent, hider, moves, bits_a, bits_b,
        );
        insert.execute(row).map(drop)
    }
}
