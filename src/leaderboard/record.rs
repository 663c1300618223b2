//! What a board remembers of one player. Its size does not grow with the rounds played.

use std::ops::RangeInclusive;

use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, glicko2};

/// A solo score is the sum of this many results, so that one lucky round does not decide it.
const WINDOW: usize = 20;

/// Glicko-2 has no bounds of its own, and between two players who take turns winning it diverges.
const MOST_VOLATILITY: f64 = 0.1;
/// A new player starts with this deviation.
const MOST_DEVIATION: f64 = 350.0;
const RATINGS: RangeInclusive<f64> = -2000.0..=5000.0;
/// A stored rating with a higher volatility has diverged, and means nothing.
const DIVERGED_VOLATILITY: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoardRecord {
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

impl BoardRecord {
    /// The number by which a board is ranked. For duels it is the rating less two deviations, so
    /// that a few lucky wins do not put a new player on top.
    pub fn score(&self) -> i32 {
        match self {
            Self::Solo(solo) => solo
                .recent
                .iter()
                .fold(0, |sum, &points| sum.saturating_add(points)),
            Self::Duel(duel) => (duel.glicko.rating - 2.0 * duel.glicko.deviation).round() as i32,
        }
    }

    /// The figures that follow the score in a row, under the same keys in every format.
    pub fn details(&self) -> impl Iterator<Item = (&'static str, i64)> + use<> {
        let (rounds, best, duel) = match *self {
            Self::Solo(solo) => (solo.rounds, solo.best, None),
            Self::Duel(duel) => (duel.wins + duel.losses + duel.draws, None, Some(duel)),
        };
        let details = [
            ("rounds", Some(rounds)),
            ("best", best),
            ("rating", duel.map(|duel| duel.rating())),
            ("wins", duel.map(|duel| duel.wins)),
            ("losses", duel.map(|duel| duel.losses)),
            ("draws", duel.map(|duel| duel.draws)),
        ];
        details
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)))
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

    /// Brings a stored rating within the bounds. One that has diverged starts afresh, and keeps its
    /// wins and losses.
    pub fn repaired(self) -> Self {
        let glicko = self.glicko;
        let is_sound = RATINGS.contains(&glicko.rating)
            && (f64::EPSILON..=2.0 * MOST_DEVIATION).contains(&glicko.deviation)
            && (f64::EPSILON..=DIVERGED_VOLATILITY).contains(&glicko.volatility);
        let glicko = if is_sound {
            bounded(glicko)
        } else {
            Glicko2Rating::new()
        };
        Self { glicko, ..self }
    }

    /// Updates both records after a duel. `outcome` is from this player's point of view. Each duel
    /// is a Glicko-2 rating period of its own.
    pub fn add(&mut self, opponent: &mut Self, outcome: Outcomes) {
        let config = Glicko2Config::new();
        let (first, second) = glicko2(&self.glicko, &opponent.glicko, &outcome, &config);
        (self.glicko, opponent.glicko) = (bounded(first), bounded(second));
        let (ours, theirs) = match outcome {
            Outcomes::WIN => (&mut self.wins, &mut opponent.losses),
            Outcomes::LOSS => (&mut self.losses, &mut opponent.wins),
            Outcomes::DRAW => (&mut self.draws, &mut opponent.draws),
        };
        *ours += 1;
        *theirs += 1;
    }
}

fn bounded(glicko: Glicko2Rating) -> Glicko2Rating {
    Glicko2Rating {
        rating: glicko.rating.clamp(*RATINGS.start(), *RATINGS.end()),
        deviation: glicko.deviation.min(MOST_DEVIATION),
        volatility: glicko.volatility.min(MOST_VOLATILITY),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_players_who_take_turns_winning_stay_level() {
        for streak in [1, 2, 50] {
            let [mut ada, mut bob] = [DuelRecord::default(); 2];
            for duel in 0..200_000 {
                ada.add(
                    &mut bob,
                    if duel / streak % 2 == 0 {
                        Outcomes::WIN
                    } else {
                        Outcomes::LOSS
                    },
                );
                assert!(
                    (1000..2000).contains(&ada.rating()),
                    "{ada:?} in streaks of {streak}"
                );
            }
            assert!(
                ada.glicko.volatility <= 0.1 && ada.glicko.deviation < 150.0,
                "{ada:?}"
            );
        }
    }

    #[test]
    fn only_a_rating_that_has_diverged_starts_afresh() {
        let record = |rating, deviation, volatility| DuelRecord {
            glicko: Glicko2Rating {
                rating,
                deviation,
                volatility,
            },
            wins: 7,
            ..DuelRecord::default()
        };
        assert_eq!(
            record(2400.0, 60.0, 0.06).repaired(),
            record(2400.0, 60.0, 0.06)
        );
        assert_eq!(
            record(1600.0, 350.2, 0.3).repaired(),
            record(1600.0, 350.0, 0.1)
        );
        for diverged in [
            record(7e11, 60.0, 0.06),
            record(1600.0, 1e5, 0.06),
            record(1600.0, 60.0, f64::INFINITY),
        ] {
            assert_eq!(diverged.repaired(), record(1500.0, 350.0, 0.06));
        }
    }
}
