//! The leaderboard as connections use it.

use std::sync::Arc;

use super::Hub;
use crate::leaderboard::{Board, Placing, Row};
use crate::player::Player;

pub struct NamedTop {
    pub rows: Vec<(Arc<str>, Row)>,
    pub players: u64,
}

impl Hub {
    /// Takes the player's one ranked round on `board`, unless it is under way elsewhere.
    pub fn claim(&self, player: Player, board: Board) -> bool {
        self.leaderboard.lock().claim(player, board)
    }

    pub fn release(&self, player: Player, board: Board) {
        self.leaderboard.lock().release(player, board);
    }

    /// Ends the claimed round. The result is saved whether or not anybody asks for a receipt.
    pub fn add_result(&self, player: Player, board: Board, points: i64, found_in: Option<i64>) -> Placing {
        self.metrics.count_result(board);
        self.leaderboard.lock().add_result(player, board, points, found_in)
    }

    pub fn forget_guest(&self, number: u64) {
        self.leaderboard.lock().remove(Player::Guest(number));
    }

    pub fn top(&self, board: Board, count: usize) -> NamedTop {
        let top = self.leaderboard.lock().top(board, count);
        NamedTop {
            rows: top.rows.into_iter().map(|row| (self.shown_name(row.player), row)).collect(),
            players: top.players,
        }
    }

    pub fn rank(&self, player: Player, board: Board) -> Option<u64> {
        self.leaderboard.lock().rank(player, board)
    }
}
