//! What a board remembers of one player. Its size does not grow with the rounds played.

use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, glicko2};

/// Enough results that a lucky first guess does not decide the board.
const WINDOW: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Record {
    Solo(SoloRecord),
    Duel(DuelRecord),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SoloRecord {
    /// The points of the latest results, newest first, and zero where there has been none.
    pub recent: [i32; WINDOW],
    pub rounds: i64,
    /// The fewest attempts in which a number was found.
    pub best: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DuelRecord {
    pub glicko: Glicko2Rating,
    pub wins: i64,
    pub losses: i64,
    pub draws: i64,
}

impl Record {
    pub fn score(&self) -> i32 {
        match self {
            Self::Solo(solo) => solo.recent.iter().fold(0, |sum, &points| sum.saturating_add(points)),
            Self::Duel(duel) => (duel.glicko.rating - 2.0 * duel.glicko.deviation).round() as i32,
        }
    }

    /// The figures that follow the score in a row, under the same keys in every format.
    pub fn details(&self) -> impl Iterator<Item = (&'static str, i64)> + use<> {
        let details = match *self {
            Self::Solo(solo) => {
                [Some(("rounds", solo.rounds)), solo.best.map(|best| ("best", best)), None, None, None]
            }
            Self::Duel(duel @ DuelRecord { wins, losses, draws, .. }) => {
                let rounds = wins + losses + draws;
                [
                    ("rounds", rounds),
                    ("rating", duel.rating()),
                    ("wins", wins),
                    ("losses", losses),
                    ("draws", draws),
                ]
                .map(Some)
            }
        };
        details.into_iter().flatten()
    }
}

impl SoloRecord {
    pub fn add(&mut self, points: i64, found_in: Option<i64>) {
        self.recent.rotate_right(1);
        self.recent[0] = points.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        self.rounds += 1;
        self.best = self.best.into_iter().chain(found_in).min();
    }
}

impl DuelRecord {
    pub fn rating(&self) -> i64 {
        self.glicko.rating.round() as i64
    }

    /// `outcome` is this player's. Each duel is a rating period of its own.
    pub fn add(&mut self, opponent: &mut Self, outcome: Outcomes) {
        (self.glicko, opponent.glicko) =
            glicko2(&self.glicko, &opponent.glicko, &outcome, &Glicko2Config::new());
        let (ours, theirs) = match outcome {
            Outcomes::WIN => (&mut self.wins, &mut opponent.losses),
            Outcomes::LOSS => (&mut self.losses, &mut opponent.wins),
            Outcomes::DRAW => (&mut self.draws, &mut opponent.draws),
        };
        *ours += 1;
        *theirs += 1;
    }
}
