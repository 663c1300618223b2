//! The leaderboard: each player's record and rank on each board. It also tracks which ranked rounds
//! are under way, and which records have yet to be saved.

mod json;
mod record;
mod standings;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use skillratings::Outcomes;

pub use self::json::board_json;
pub use self::record::{BoardRecord, DuelRecord, SoloRecord};
pub use self::standings::BoardRow;
use self::standings::Standings;
pub use crate::games::Board;
use crate::protocol::player::{AccountId, Player};

/// A record as the data file holds it.
pub type StoredRecord = (AccountId, Board, BoardRecord);

/// The points of a solo round, with the player's fewest attempts and rank after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placing {
    pub best: Option<i64>,
    pub points: i64,
    pub rank: u64,
}

/// A player's rating and rank after a rated duel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub rating: i64,
    pub rank: u64,
}

/// The first rows of a board, and the number of players on the whole board.
pub struct TopRows {
    pub rows: Vec<BoardRow>,
    pub players: u64,
}

impl TopRows {
    pub fn named(&self, name: impl Fn(Player) -> Arc<str>) -> Vec<(Arc<str>, BoardRow)> {
        self.rows
            .iter()
            .map(|&row| (name(row.player), row))
            .collect()
    }
}

#[derive(Default)]
pub struct Leaderboard {
    boards: BTreeMap<Board, Standings>,
    /// The ranked rounds that are under way.
    claims: HashSet<(Player, Board)>,
    unsaved: BTreeSet<(AccountId, Board)>,
    /// Accounts that were deleted while a result of theirs may still be on its way.
    removed: HashSet<AccountId>,
}

impl Leaderboard {
    pub fn restore(&mut self, (id, board, record): StoredRecord) {
        self.standings(board).set(Player::Account(id), record);
    }

    /// Starts a ranked round. Returns false if the player already has one under way on `board`.
    pub fn claim(&mut self, player: Player, board: Board) -> bool {
        self.claims.insert((player, board))
    }

    /// Ends the claimed round without a result.
    pub fn release(&mut self, player: Player, board: Board) {
        self.claims.remove(&(player, board));
    }

    /// Ends the claimed round with a result. If the player found a number, `found_in` is how many
    /// attempts that took.
    pub fn add_result(
        &mut self,
        player: Player,
        board: Board,
        points: i64,
        found_in: Option<i64>,
    ) -> Placing {
        self.release(player, board);
        let mut record = match self.standings(board).record(player) {
            Some(BoardRecord::Solo(record)) => *record,
            _ => SoloRecord::default(),
        };
        record.add(points, found_in);
        let updated = BoardRecord::Solo(record);
        self.set(player, board, updated);
        Placing {
            best: record.best,
            points,
            rank: self.standings(board).rank_of_score(updated.score()),
        }
    }

    /// Rates a duel. `outcome` is from the first player's point of view.
    pub fn add_duel(&mut self, players: [Player; 2], outcome: Outcomes) -> [Rating; 2] {
        let board = Board::rated();
        let standings = self.standings(board);
        let [mut first, mut second] = players.map(|player| match standings.record(player) {
            Some(BoardRecord::Duel(record)) => *record,
            _ => DuelRecord::default(),
        });
        first.add(&mut second, outcome);
        self.set(players[0], board, BoardRecord::Duel(first));
        self.set(players[1], board, BoardRecord::Duel(second));
        let standings = self.standings(board);
        [first, second].map(|record| Rating {
            rating: record.rating(),
            rank: standings.rank_of_score(BoardRecord::Duel(record).score()),
        })
    }

    pub fn remove(&mut self, player: Player) {
        self.removed.extend(player.account());
        for standings in self.boards.values_mut() {
            standings.remove(player);
        }
    }

    pub fn top(&self, board: Board, count: usize) -> TopRows {
        let standings = self.boards.get(&board);
        let rows = standings.into_iter().flat_map(Standings::rows);
        TopRows {
            rows: rows.take(count).collect(),
            players: standings.map_or(0, Standings::players),
        }
    }

    /// Returns the player's row, and the number of players on the board.
    pub fn row(&self, player: Player, board: Board) -> Option<(BoardRow, u64)> {
        let standings = self.boards.get(&board)?;
        let record = *standings.record(player)?;
        let rank = standings.rank_of_score(record.score());
        let row = BoardRow {
            rank,
            player,
            record,
        };
        Some((row, standings.players()))
    }

    pub fn rank(&self, player: Player, board: Board) -> Option<u64> {
        self.row(player, board).map(|(row, _)| row.rank)
    }

    /// Returns the records that changed since the last call. Both sides of a duel come in the same
    /// batch, so they are saved together.
    pub fn take_unsaved(&mut self) -> Vec<StoredRecord> {
        let unsaved = std::mem::take(&mut self.unsaved);
        let current = |(id, board)| {
            let record = self.boards.get(&board)?.record(Player::Account(id))?;
            Some((id, board, *record))
        };
        unsaved.into_iter().filter_map(current).collect()
    }

    /// Marks these records as unsaved again. The next batch has their values as of that time.
    pub fn keep_unsaved(&mut self, records: &[StoredRecord]) {
        self.unsaved
            .extend(records.iter().map(|&(id, board, _)| (id, board)));
    }

    fn set(&mut self, player: Player, board: Board, record: BoardRecord) {
        if let Some(id) = player.account() {
            if self.removed.contains(&id) {
                return;
            }
            self.unsaved.insert((id, board));
        }
        self.standings(board).set(player, record);
    }

    fn standings(&mut self, board: Board) -> &mut Standings {
        self.boards.entry(board).or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ADA: Player = Player::Account(1);

    #[test]
    fn the_score_is_the_last_twenty_results_and_the_best_is_for_ever() {
        let mut leaderboard = Leaderboard::default();
        leaderboard.add_result(ADA, Board::default(), 7, Some(1));
        for _ in 0..19 {
            leaderboard.add_result(ADA, Board::default(), 1, Some(7));
        }
        assert_eq!(
            leaderboard.top(Board::default(), 1).rows[0].record.score(),
            26
        );
        let placing = leaderboard.add_result(ADA, Board::default(), -3, None);
        assert_eq!(
            placing,
            Placing {
                best: Some(1),
                points: -3,
                rank: 1
            }
        );
        assert_eq!(
            leaderboard.top(Board::default(), 1).rows[0].record.score(),
            16
        );
        assert_eq!(leaderboard.take_unsaved().len(), 1);
    }

    #[test]
    fn a_first_duel_moves_both_ratings_as_glicko_2_says() {
        let ratings = Leaderboard::default().add_duel([ADA, Player::Account(2)], Outcomes::WIN);
        assert_eq!(
            ratings,
            [
                Rating {
                    rating: 1662,
                    rank: 1
                },
                Rating {
                    rating: 1338,
                    rank: 2
                }
            ]
        );
    }

    #[test]
    fn a_late_result_does_not_bring_a_removed_account_back() {
        let mut leaderboard = Leaderboard::default();
        leaderboard.remove(ADA);
        leaderboard.add_result(ADA, Board::default(), -1, None);
        assert_eq!(leaderboard.top(Board::default(), 1).players, 0);
    }
}
