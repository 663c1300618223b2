//! The boards, as the games declare them.

use std::fmt;
use std::ops::Deref;
use std::sync::LazyLock;

use super::GAMES;

static BOARDS: LazyLock<Vec<BoardEntry>> =
    LazyLock::new(|| GAMES.iter().flat_map(|game| (game.boards)()).collect());

pub struct BoardEntry {
    /// Scores are stored under it, so it never changes.
    pub name: String,
    pub title: String,
    /// The words after `NEW` that a person would type to play for it.
    pub command: String,
    /// How the setup of its rounds displays.
    pub setup: String,
    pub ranking: Ranking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ranking {
    /// By the latest results' points, with each player's fewest attempts beside them.
    Attempts,
    /// By the latest results' points.
    Points,
    /// By Glicko-2. One board has it.
    Rating,
}

/// It dereferences to its entry, and displays as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Board(u8);

impl Board {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..BOARDS.len() as u8).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|board| board.name.eq_ignore_ascii_case(name))
    }

    pub fn names() -> String {
        Self::all()
            .map(|board| board.to_string())
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Where an unseeded round counts whose setup displays like this.
    pub fn of(setup: &str) -> Option<Self> {
        Self::all().find(|board| board.setup == setup)
    }

    pub fn rated() -> Self {
        Self::all()
            .find(|board| board.ranking == Ranking::Rating)
            .expect("a game has a rated board")
    }
}

/// The board of a first `NEW` with no words.
impl Default for Board {
    fn default() -> Self {
        Self::of(&super::guess::DEFAULT.to_string()).expect("the default game is ranked")
    }
}

impl Deref for Board {
    type Target = BoardEntry;

    fn deref(&self) -> &BoardEntry {
        &BOARDS[usize::from(self.0)]
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
