//! Caps what a player can win by computing the model's forecast and playing the other bit.
//!
//! A move left to the coin is worth nothing on average, whatever the player knows. So their
//! expected score is what they win on the other moves, and the guard keeps that within an
//! allowance. It ignores the actual score: a lucky run of coins would otherwise switch the model
//! off for hundreds of moves.

/// The allowance is this, plus the square root of the move's number, plus the reserve. That makes
/// 18 by move 100, 25 by move 300 and 39 by move 1,000.
const BASE_ALLOWANCE: i64 = 6;

/// The allowance starts at its value for this move, since the model errs most while the player is
/// new to it.
const OPENING_MOVES: u64 = 100;

/// This part of the allowance is used only when the model is reading the player again, so that a
/// new pattern is punished without delay.
const RESERVE: i64 = 2;

/// This many right forecasts in a row, played or not, release the reserve.
const CONVINCING_STREAK: u8 = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Guard {
    moves: u64,
    /// The player's wins less their losses, over the moves on which the model's forecast was
    /// played.
    conceded: i64,
    streak: u8,
}

impl Guard {
    pub fn trusts_model(&self) -> bool {
        let reserve = if self.streak == CONVINCING_STREAK {
            RESERVE
        } else {
            0
        };
        self.conceded < BASE_ALLOWANCE + self.moves.max(OPENING_MOVES).isqrt() as i64 + reserve
    }

    /// Takes whether the model was right about a move, or `None` if it had no forecast.
    pub fn note(&mut self, right: Option<bool>) {
        if let Some(right) = right {
            if self.trusts_model() {
                self.conceded += if right { -1 } else { 1 };
            }
            self.streak = if right {
                CONVINCING_STREAK.min(self.streak + 1)
            } else {
                0
            };
        }
        self.moves += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries every way to make the model right or wrong. A player who falls further behind than
    /// `DEPTH` is dropped, as they must climb back through states that are searched.
    #[test]
    fn no_strategy_expects_more_than_the_bounds() {
        const DEPTH: i64 = -10;
        let mut games = vec![(Guard::default(), 0)];
        let mut best = Vec::new();
        for _ in 0..1000 {
            let step = |&(mut guard, expected): &(Guard, i64), right: bool| {
                let gain = i64::from(guard.trusts_model()) * if right { -1 } else { 1 };
                guard.note(Some(right));
                (guard, expected + gain)
            };
            games = games
                .iter()
                .flat_map(|game| [step(game, true), step(game, false)])
                .collect();
            games.retain(|&(_, expected)| expected >= DEPTH);
            games.sort();
            games.dedup();
            best.push(games.iter().map(|&(_, expected)| expected).max().unwrap());
        }
        let best_within = |moves: usize| *best[..moves].iter().max().unwrap();
        assert_eq!([100, 300, 1000].map(best_within), [18, 25, 39]);
    }

    #[test]
    fn trust_returns_once_the_model_is_right_again() {
        let mut guard = Guard::default();
        (0..50).for_each(|_| guard.note(Some(false)));
        for _ in 0..CONVINCING_STREAK {
            assert!(!guard.trusts_model());
            guard.note(Some(true));
        }
        assert!(guard.trusts_model());
    }
}
