//! The games. Each has its own options, help, rules, replies and scoring, and [`GAMES`] lists them.
//!
//! A game against the server implements the traits in [`solo`], and a game for two players those in
//! [`table`]. Nothing here has a socket, a clock or randomness of its own.

mod board;
mod dealt_secret;
pub mod duel;
mod feedback;
mod forecast;
pub mod forecaster;
mod guess;
pub mod lies;
mod list;
mod number_replies;
mod number_table;
mod options;
pub mod search;
mod search_advice;
pub mod seed;
pub mod solo;
pub mod table;

use std::sync::Arc;

pub use self::board::{Board, BoardEntry, Ranking};
pub use self::list::GAMES;
use self::options::{Accepts, Options};
use self::seed::Seed;
use self::solo::Solo;
use self::table::SeatRequest;
use crate::protocol::argument::{split_word, value_of};
use crate::protocol::command::Command;
use crate::protocol::refusal::Refusal;
use crate::protocol::verb::Verb;

/// The comment on a reply that ends a round.
pub const AGAIN: &str = "NEW plays again.";
/// What is said of a right guess, before [`AGAIN`].
pub const FOUND: &str = "Found it!";

/// One row of the table of games.
pub struct Game {
    /// The word after `NEW`.
    pub name: &'static str,
    /// The `key=` that picks this variant over the plain game of the same name.
    pub variant: Option<&'static str>,
    pub usage: &'static str,
    /// A line for the list of games, which leaves out variants.
    pub summary: &'static str,
    /// The help text, in lines of under 78 characters. A variant's is shown after the plain game's.
    pub help: &'static str,
    /// A command whose help page shows this game's too.
    pub explains: Option<Verb>,
    options: &'static [Accepts],
    /// Turns the checked options into a game, or refuses their combination.
    setup: fn(&Options<'_>) -> Result<Setup, Refusal>,
    /// The boards on which its rounds are ranked.
    boards: fn() -> Vec<BoardEntry>,
}

/// What a `NEW` asks for, apart from its seed.
#[derive(Clone)]
pub enum Setup {
    Solo(Arc<dyn Solo>),
    Table(Arc<dyn SeatRequest>),
}

impl Game {
    /// The plain game of that name, and then its variants.
    pub fn named(name: &str) -> impl Iterator<Item = &'static Self> {
        GAMES
            .iter()
            .copied()
            .filter(move |game| game.name.eq_ignore_ascii_case(name))
    }
}

/// Parses a line. The name of a game or an opponent is a command too, and means `NEW` with it.
#[inline]
pub fn parse_command(line: &str) -> Result<Command<'_>, Refusal> {
    let starts_game =
        |word: &str| Game::named(word).next().is_some() || Game::offering(word).is_some();
    Command::parse(line, starts_game)
}

/// Reads the words after `NEW`. Without a game's name or an opponent's, they belong to the first
/// game.
pub fn parse(words: &str) -> Result<(Setup, Option<Seed>), Refusal> {
    let (first, rest) = split_word(words);
    let (plain, words) = match Game::named(first).next() {
        Some(game) => (game, rest),
        None => (Game::offering(first).unwrap_or(GAMES[0]), words),
    };
    let is_given = |key| {
        words
            .split_ascii_whitespace()
            .any(|word| value_of(key, word).is_some())
    };
    let game = Game::named(plain.name)
        .find(|game| game.variant.is_some_and(is_given))
        .unwrap_or(plain);
    let options = Options::read(game, words)?;
    let seed = options.value("seed").map(|seed| Seed::Chosen(seed.into()));
    Ok(((game.setup)(&options)?, seed))
}
