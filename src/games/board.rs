//! The list of boards, gathered from what each game declares.

use std::fmt;
use std::ops::Deref;
use std::sync::LazyLock;

use super::{GAMES, Setup};

static BOARDS: LazyLock<Vec<BoardEntry>> =
    LazyLock::new(|| GAMES.iter().flat_map(|game| (game.boards)()).collect());

pub struct BoardEntry {
    /// Scores are stored under this name, so it must never change.
    pub name: String,
    pub title: String,
    /// The words after `NEW` that start a round for this board.
    pub command: String,
    /// The same words with every default spelled out. A round counts here if its game displays as
    /// this text.
    pub setup: String,
    pub ranking: Ranking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ranking {
    /// Ranks by the points of the latest results, and also shows each player's fewest attempts.
    Attempts,
    /// Ranks by the points of the latest results.
    Points,
    /// Ranks by Glicko-2 rating. Exactly one board does so.
    Rating,
}

/// Identifies a board. It dereferences to its [`BoardEntry`], and displays as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Board(u8);

impl Board {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..BOARDS.len() as u8).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|board| board.name.eq_ignore_ascii_case(name))
    }

    /// Lists every board's name, separated by commas.
    pub fn names() -> String {
        Self::all()
            .map(|board| board.to_string())
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Finds the board, if any, for an unseeded round of the game that displays as `setup`.
    pub fn of(setup: &str) -> Option<Self> {
        Self::all().find(|board| board.setup == setup)
    }

    /// The other words by which `TOP` knows this board: the end of its name, as in `mindreader`, and
    /// the name of a game that is ranked here when it has no options, as in `guess`.
    pub fn short_names(self) -> Vec<String> {
        let is_ranked_here = |game: &&str| match super::parse(game) {
            Ok((Setup::Solo(solo), _)) => Self::of(&solo.to_string()) == Some(self),
            _ => false,
        };
        let end = self.name.rsplit_once('-').map(|(_, end)| end);
        // `TOP` takes a number for a count of rows.
        let end = end.filter(|end| end.parse::<u64>().is_err());
        let game = GAMES.iter().map(|game| game.name).find(is_ranked_here);
        end.into_iter().chain(game).map(str::to_owned).collect()
    }

    /// The board of rated duels.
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
