//! The forecasters: the server's opponents in the 0/1 game, which try to foresee the player's bit.

mod aaronson;
mod contest;
mod habit;
pub mod mindreader;
mod shannon;
mod simple;
#[cfg(test)]
mod sparring;
#[cfg(test)]
mod tests;

pub use self::contest::Contest;
use crate::protocol::bit::{Bit, Turn};

/// Forecasts a player's bits. It cannot cheat, since it sees each bit only after the move.
pub trait Forecaster: Send + Sync {
    /// `coin` is a fresh toss on every move, for the forecaster to use or ignore.
    fn forecast(&self, coin: Bit) -> Bit;

    fn learn(&mut self, turn: Turn);
}

struct OpponentEntry {
    name: &'static str,
    ranked: bool,
    learns: bool,
    start: fn() -> Box<dyn Forecaster>,
}

const OPPONENTS: &[OpponentEntry] = &[
    OpponentEntry {
        name: "lab",
        ranked: true,
        learns: false,
        start: boxed::<simple::Lab>,
    },
    OpponentEntry {
        name: "constant",
        ranked: false,
        learns: false,
        start: boxed::<simple::Constant>,
    },
    OpponentEntry {
        name: "opposite",
        ranked: false,
        learns: false,
        start: boxed::<simple::Opposite>,
    },
    OpponentEntry {
        name: "random",
        ranked: false,
        learns: false,
        start: boxed::<simple::Random>,
    },
    OpponentEntry {
        name: "shannon",
        ranked: true,
        learns: true,
        start: boxed::<shannon::Shannon>,
    },
    OpponentEntry {
        name: "aaronson",
        ranked: true,
        learns: true,
        start: boxed::<aaronson::Aaronson>,
    },
    OpponentEntry {
        name: "mindreader",
        ranked: true,
        learns: true,
        start: boxed::<mindreader::Mindreader>,
    },
];

fn boxed<F: Forecaster + Default + 'static>() -> Box<dyn Forecaster> {
    Box::<F>::default()
}

/// One of the opponents. The default is `lab`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Opponent(u8);

impl Opponent {
    pub const COUNT: usize = OPPONENTS.len();

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|opponent| opponent.name().eq_ignore_ascii_case(name))
    }

    /// A number below [`Opponent::COUNT`], for indexing arrays.
    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn name(self) -> &'static str {
        OPPONENTS[self.index()].name
    }

    pub fn is_ranked(self) -> bool {
        OPPONENTS[self.index()].ranked
    }

    /// Whether it adapts to the player's habits.
    pub fn learns(self) -> bool {
        OPPONENTS[self.index()].learns
    }

    pub fn start(self) -> Box<dyn Forecaster> {
        (OPPONENTS[self.index()].start)()
    }
}
