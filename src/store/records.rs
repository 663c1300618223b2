//! Loads and saves the leaderboard. Each player has one row for each board, which is written whole,
//! so saving it twice does no harm.

use std::collections::HashMap;

use parking_lot::Mutex;
use skillratings::glicko2::Glicko2Rating;

use super::{Changes, Persistent, Result, Transaction, from_json, to_json};
use crate::leaderboard::{Board, BoardRecord, DuelRecord, Leaderboard, SoloRecord, StoredRecord};

impl Transaction<'_> {
    /// Loads the leaderboard. Rows of boards that this version lacks are skipped, and stay in the
    /// file. Ratings that needed repair are marked as unsaved.
    pub fn leaderboard(&self) -> Result<Leaderboard> {
        let mut leaderboard = Leaderboard::default();
        let boards: HashMap<_, _> = Board::all()
            .map(|board| (board.to_string(), board))
            .collect();
        let mut scores = self
            .0
            .prepare("SELECT player, board, recent, rounds, best FROM scores")?;
        let mut scores = scores.query([])?;
        while let Some(row) = scores.next()? {
            if let Some(&board) = boards.get(row.get_ref(1)?.as_str()?) {
                let record = SoloRecord {
                    recent: from_json(row, 2)?,
                    rounds: row.get(3)?,
                    best: row.get(4)?,
                };
                leaderboard.restore((row.get(0)?, board, BoardRecord::Solo(record)));
            }
        }
        let mut ratings = self.0.prepare(
            "SELECT player, rating, deviation, volatility, wins, losses, draws FROM ratings",
        )?;
        for row in ratings.query_map([], |row| row.try_into())? {
            let (id, rating, deviation, volatility, wins, losses, draws) = row?;
            let record = DuelRecord {
                glicko: Glicko2Rating {
                    rating,
                    deviation,
                    volatility,
                },
                wins,
                losses,
                draws,
            };
            let stored = (id, Board::rated(), BoardRecord::Duel(record.repaired()));
            leaderboard.restore(stored);
            if record.repaired() != record {
                leaderboard.keep_unsaved(&[stored]);
            }
        }
        Ok(leaderboard)
    }

    /// Skips the records of players who have been removed meanwhile.
    fn save_records(&self, records: &[StoredRecord]) -> Result<()> {
        // An upsert would look the player up twice and copy the page aside, even for a row that exists.
        let mut update_score = self.0.prepare_cached(
            "UPDATE scores SET recent = ?3, rounds = ?4, best = ?5 WHERE player = ?1 AND board = ?2",
        )?;
        let mut insert_score = self.0.prepare_cached(
            "INSERT INTO scores SELECT id, ?2, ?3, ?4, ?5 FROM players WHERE id = ?1",
        )?;
        let mut save_rating = self.0.prepare_cached(
            "INSERT OR REPLACE INTO ratings SELECT id, ?2, ?3, ?4, ?5, ?6, ?7 FROM players WHERE id = ?1",
        )?;
        for &(id, board, record) in records {
            match record {
                BoardRecord::Solo(solo) => {
                    let (board, recent) = (board.to_string(), to_json(&solo.recent)?);
                    let row = (id, &board, &recent, solo.rounds, solo.best);
                    match update_score.execute(row)? {
                        0 => insert_score.execute(row)?,
                        updated => updated,
                    }
                }
                BoardRecord::Duel(duel) => save_rating.execute((
                    id,
                    duel.glicko.rating,
                    duel.glicko.deviation,
                    duel.glicko.volatility,
                    duel.wins,
                    duel.losses,
                    duel.draws,
                ))?,
            };
        }
        Ok(())
    }
}

/// An account's result is saved at the next commit, whether or not anybody asks for a receipt.
impl Persistent for Mutex<Leaderboard> {
    fn reload(&self, transaction: &Transaction<'_>) -> Result<()> {
        *self.lock() = transaction.leaderboard()?;
        Ok(())
    }

    fn take_changes(&self) -> Option<Box<dyn Changes + '_>> {
        let records = self.lock().take_unsaved();
        (!records.is_empty()).then(|| Box::new(UnsavedRecords(self, records)) as _)
    }
}

struct UnsavedRecords<'a>(&'a Mutex<Leaderboard>, Vec<StoredRecord>);

impl Changes for UnsavedRecords<'_> {
    fn write(&mut self, transaction: &Transaction<'_>) -> Result<()> {
        transaction.save_records(&self.1)
    }

    fn failed(self: Box<Self>) {
        self.0.lock().keep_unsaved(&self.1);
    }
}
