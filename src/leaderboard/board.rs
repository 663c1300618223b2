//! The boards, and which game counts on which.

use std::fmt;

use crate::games::forecaster::Opponent;
use crate::games::setup::Solo;

const GUESS_MAXIMA: [u16; 4] = [10, 50, 100, 1000];

/// A forecast game is scored on this many moves, however long it goes on.
pub const SCORED_MOVES: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Board {
    Guess { max: u16 },
    Forecast(Opponent),
    Duel,
}

impl Board {
    pub const DEFAULT: Self = Self::Guess { max: 100 };

    pub fn all() -> impl Iterator<Item = Self> {
        let forecasts = Opponent::all().filter(|opponent| opponent.is_ranked()).map(Self::Forecast);
        GUESS_MAXIMA.into_iter().map(|max| Self::Guess { max }).chain(forecasts).chain([Self::Duel])
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|board| board.to_string().eq_ignore_ascii_case(name))
    }

    pub fn names() -> String {
        Self::all().map(|board| board.to_string()).collect::<Vec<_>>().join(", ")
    }

    /// Where an unseeded round of `game` counts.
    pub fn of(game: Solo) -> Option<Self> {
        match game {
            Solo::Guess { range, adaptive: false } if range.min() == 1 => GUESS_MAXIMA
                .into_iter()
                .find(|&max| i64::from(max) == range.max())
                .map(|max| Self::Guess { max }),
            Solo::Forecast(opponent) if opponent.is_ranked() => Some(Self::Forecast(opponent)),
            _ => None,
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Guess { max } => write!(f, "guess-{max}"),
            Self::Forecast(opponent) => write!(f, "forecast-{}", opponent.name()),
            Self::Duel => f.write_str("duel"),
        }
    }
}
