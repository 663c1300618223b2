//! Leagues in the data file.

use std::collections::BTreeMap;

use rusqlite::types::Type;
use rusqlite::{Error, params};

use super::League;
use crate::games::duel::{Bits, HouseBot};
use crate::server::league::{Pair, Participant};
use crate::store::{Result, Transaction};

impl Transaction<'_> {
    /// Loads every league with its results, by name.
    pub fn leagues(&self) -> Result<BTreeMap<String, League>> {
        let stored = |(name, is_closed)| {
            (
                name,
                League {
                    is_closed,
                    is_stored: true,
                    ..League::default()
                },
            )
        };
        let mut leagues: BTreeMap<_, _> = self.league_closings()?.into_iter().map(stored).collect();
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
            let (Some(league), Some(opponent)) =
                (leagues.get_mut(row.get_ref(0)?.as_str()?), opponent)
            else {
                continue;
            };
            let recent: Vec<[i16; 2]> = serde_json::from_str(row.get_ref(5)?.as_str()?)
                .map_err(|error| Error::FromSqlConversionFailure(5, Type::Text, error.into()))?;
            let moves = row.get(7)?;
            league.results.set_pair(Pair {
                sides: [Participant::Entrant(row.get(1)?), opponent],
                games: row.get::<_, i64>(4)?.max(1) as u64,
                recent: recent
                    .into_iter()
                    .map(|scores| scores.map(i64::from))
                    .collect(),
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
    pub(super) fn league_closings(&self) -> Result<BTreeMap<String, bool>> {
        self.0
            .prepare_cached("SELECT name, is_closed FROM leagues")?
            .query_map([], |row| row.try_into())?
            .collect()
    }

    /// Closes or reopens a league. Returns whether there is such a league.
    pub fn set_league_closed(&self, name: &str, is_closed: bool) -> Result<bool> {
        Ok(self.0.execute(
            "UPDATE leagues SET is_closed = ?2 WHERE name = ?1",
            params![name, is_closed],
        )? > 0)
    }

    /// Returns whether there was such a league.
    pub fn remove_league(&self, name: &str) -> Result<bool> {
        Ok(self
            .0
            .execute("DELETE FROM leagues WHERE name = ?1", [name])?
            > 0)
    }

    pub(super) fn add_league(&self, name: &str) -> Result<()> {
        self.0
            .prepare_cached("INSERT OR IGNORE INTO leagues (name) VALUES (?1)")?
            .execute([name])
            .map(drop)
    }

    /// Does nothing if a subcommand has removed the league or an account meanwhile.
    pub(super) fn save_pair(&self, league: &str, pair: &Pair) -> Result<()> {
        let bot = if let Participant::House(bot) = pair.sides[1] {
            Some(bot.name())
        } else {
            None
        };
        let [a, b] = pair.sides.map(Participant::entrant);
        let mut insert = self.0.prepare_cached(
            "INSERT OR REPLACE INTO league_pairs SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10
             WHERE ?1 IN (SELECT name FROM leagues)
             AND ?2 IN (SELECT id FROM players) AND ifnull(?3, ?2) IN (SELECT id FROM players)",
        )?;
        let (games, recent) = (
            pair.games as i64,
            serde_json::json!(pair.recent).to_string(),
        );
        let (moves, [bits_a, bits_b]) =
            (pair.bits[0].count(), pair.bits.each_ref().map(Bits::bytes));
        insert
            .execute(params![
                league,
                a,
                b,
                bot,
                games,
                recent,
                pair.hider == 1,
                moves,
                bits_a,
                bits_b
            ])
            .map(drop)
    }
}
