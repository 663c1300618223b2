//! The forecasters: the server's opponents in the 0/1 game, which try to foresee the player's bit.

mod aaronson;
mod contest;
mod habit;
pub mod mindreader;
mod shannon;
mod simple;
#[cfg(test)]
mod test_play;
#[cfg(test)]
mod tests;

pub use self::contest::Contest;
use self::mindreader::Mindreader;
use crate::protocol::bit::{Bit, Turn};

/// Forecasts a player's bits. It cannot cheat, since it sees each bit only after the move.
pub trait Forecaster: Send + Sync {
    /// `coin` is a fresh toss on every move, for the forecaster to use or ignore.
    fn forecast(&self, coin: Bit) -> Bit;

    fn learn(&mut self, turn: Turn);
}

#[derive(PartialEq)]
enum Kind {
    /// It follows a fixed rule, and has no board.
    Unranked,
    /// It follows a fixed rule.
    Ranked,
    /// It adapts to the player's habits, and is ranked too.
    Learning,
}

type Start = fn() -> Box<dyn Forecaster>;

const OPPONENTS: &[(&str, Kind, Start)] = &[
    ("lab", Kind::Ranked, boxed::<simple::Lab>),
    ("constant", Kind::Unranked, boxed::<simple::Constant>),
    ("opposite", Kind::Unranked, boxed::<simple::Opposite>),
    ("random", Kind::Unranked, boxed::<simple::Random>),
    ("shannon", Kind::Learning, boxed::<shannon::Shannon>),
    ("aaronson", Kind::Learning, boxed::<aaronson::Aaronson>),
    ("mindreader", Kind::Learning, boxed::<Mindreader>),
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
        OPPONENTS[self.index()].0
    }

    pub fn is_ranked(self) -> bool {
        OPPONENTS[self.index()].1 != Kind::Unranked
    }

    /// Whether it adapts to the player's habits.
    pub fn learns(self) -> bool {
        OPPONENTS[self.index()].1 == Kind::Learning
    }

    pub fn start(self) -> Box<dyn Forecaster> {
        OPPONENTS[self.index()].2()
    }
}
