//! The leaderboard behind its mutex.

use std::sync::Arc;

use parking_lot::Mutex;
use skillratings::Outcomes;

use crate::leaderboard::{Board, Leaderboard, Placing, Rating, Row, Stored, Top};
use crate::protocol::player::Player;
use crate::server::metrics::Metrics;
use crate::store::{self, Changes, Persistent, Transaction};

/// An account's result is saved whether or not anybody asks for a receipt.
pub struct Boards {
    leaderboard: Mutex<Leaderboard>,
    metrics: Arc<Metrics>,
}

impl Boards {
    pub fn new(leaderboard: Leaderboard, metrics: Arc<Metrics>) -> Self {
        Self {
            leaderboard: Mutex::new(leaderboard),
            metrics,
        }
    }

    /// Takes the player's one ranked round on `board`, unless it is under way elsewhere.
    pub fn claim(&self, player: Player, board: Board) -> bool {
        self.leaderboard.lock().claim(player, board)
    }

    pub fn release(&self, player: Player, board: Board) {
        self.leaderboard.lock().release(player, board);
    }

    /// Ends the claimed round.
    pub fn add_result(
        &self,
        player: Player,
        board: Board,
        points: i64,
        found_in: Option<i64>,
    ) -> Placing {
        self.metrics.count_result(board);
        self.leaderboard
            .lock()
            .add_result(player, board, points, found_in)
    }

    /// `outcome` is the first player's.
    pub fn add_duel(&self, players: [Player; 2], outcome: Outcomes) -> [Rating; 2] {
        self.metrics.count_result(Board::rated());
        self.leaderboard.lock().add_duel(players, outcome)
    }

    pub fn remove(&self, player: Player) {
        self.leaderboard.lock().remove(player);
    }

    pub fn top(&self, board: Board, count: usize) -> Top {
        self.leaderboard.lock().top(board, count)
    }

    /// With the number of players.
    pub fn row(&self, player: Player, board: Board) -> Option<(Row, u64)> {
        self.leaderboard.lock().row(player, board)
    }

    pub fn rank(&self, player: Player, board: Board) -> Option<u64> {
        self.leaderboard.lock().rank(player, board)
    }
}

struct UnsavedRecords<'a>(&'a Boards, Vec<Stored>);

impl Persistent for Boards {
    fn take_changes(&self) -> Option<Box<dyn Changes + '_>> {
        let records = self.leaderboard.lock().take_unsaved();
        (!records.is_empty()).then(|| Box::new(UnsavedRecords(self, records)) as _)
    }
}

impl Changes for UnsavedRecords<'_> {
    fn write(&mut self, transaction: &Transaction<'_>) -> store::Result<()> {
        transaction.save_records(&self.1)
    }

    fn failed(self: Box<Self>) {
        self.0.leaderboard.lock().keep_unsaved(&self.1);
    }
}
