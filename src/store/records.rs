//! The boards' records: one row for each player and board, written whole, so that saving twice does no harm.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use skillratings::glicko2::Glicko2Rating;

use super::{Result, Transaction, from_json, to_json};
use crate::leaderboard::{Board, DuelRecord, Leaderboard, Record, SoloRecord, Stored};

impl FromSql for Board {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let name = value.as_str()?;
        Self::named(name).ok_or_else(|| FromSqlError::Other(format!("{name:?} is not a board").into()))
    }
}

impl Transaction<'_> {
    pub fn leaderboard(&self) -> Result<Leaderboard> {
        let mut scores = self.0.prepare("SELECT player, board, recent, rounds, best FROM scores")?;
        let scores = scores.query_map([], |row| {
            let record = SoloRecord { recent: from_json(row, 2)?, rounds: row.get(3)?, best: row.get(4)? };
            Ok((row.get(0)?, row.get(1)?, Record::Solo(record)))
        })?;
        let mut ratings = self
            .0
            .prepare("SELECT player, rating, deviation, volatility, wins, losses, draws FROM ratings")?;
        let ratings = ratings.query_map([], |row| {
            let (id, rating, deviation, volatility, wins, losses, draws) = row.try_into()?;
            let record =
                DuelRecord { glicko: Glicko2Rating { rating, deviation, volatility }, wins, losses, draws };
            Ok((id, Board::rated(), Record::Duel(record)))
        })?;
        let mut leaderboard = Leaderboard::default();
        for stored in scores.chain(ratings) {
            leaderboard.restore(stored?);
        }
        Ok(leaderboard)
    }

    /// Skips the records of players who have been removed meanwhile.
    pub fn save_records(&self, records: &[Stored]) -> Result<()> {
        let mut save_score = self.0.prepare_cached(
            "INSERT INTO scores SELECT id, ?2, ?3, ?4, ?5 FROM players WHERE id = ?1
             ON CONFLICT DO UPDATE SET recent = ?3, rounds = ?4, best = ?5",
        )?;
        let mut save_rating = self.0.prepare_cached(
            "INSERT OR REPLACE INTO ratings SELECT id, ?2, ?3, ?4, ?5, ?6, ?7 FROM players WHERE id = ?1",
        )?;
        for &(id, board, record) in records {
            match record {
                Record::Solo(SoloRecord { recent, rounds, best }) => {
                    save_score.execute((id, board.to_string(), to_json(&recent)?, rounds, best))?
                }
                Record::Duel(DuelRecord { glicko, wins, losses, draws }) => save_rating.execute((
                    id,
                    glicko.rating,
                    glicko.deviation,
                    glicko.volatility,
                    wins,
                    losses,
                    draws,
                ))?,
            };
        }
        Ok(())
    }
}
