//! The settings that a round starts from.

use std::fmt;
use std::sync::Arc;

use super::forecaster::Opponent;
use super::range::Range;

pub const DEFAULT_RANGE: Range = Range::new(1, 100).unwrap();
pub const DEFAULT_DUEL_MOVES: u64 = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setup {
    Solo(Solo),
    /// Only a duel may leave out the name, which puts it in the public queue.
    Table(Option<Arc<str>>, Wish),
}

/// A game against the server. Displays as the words after `NEW` that start it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solo {
    Guess { range: Range, adaptive: bool },
    Feedback(Range),
    Forecast(Opponent),
}

/// The seat that a player asks for. What they leave open is taken from the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    Guesser(Option<Range>),
    Holder(Option<Range>),
    Duel(Option<u64>),
}

impl Default for Setup {
    fn default() -> Self {
        Self::Solo(Solo::Guess { range: DEFAULT_RANGE, adaptive: false })
    }
}

impl fmt::Display for Solo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Guess { range, adaptive } => {
                write!(f, "guess {} {}{}", range.min(), range.max(), if adaptive { " adaptive" } else { "" })
            }
            Self::Feedback(range) => write!(f, "feedback {} {}", range.min(), range.max()),
            Self::Forecast(opponent) => write!(f, "forecast {}", opponent.name()),
        }
    }
}
