//! The table of games.

use super::{Game, duel, feedback, forecast, guess, lies, number_table};

/// A plain game comes before its variants. Boards are listed in this order, so a new row goes at
/// the end.
pub const GAMES: &[&Game] = &[
    &guess::GAME,
    &feedback::GAME,
    &forecast::GAME,
    &duel::GAME,
    &number_table::GUESSER,
    &number_table::HOLDER,
    &lies::guess::GAME,
    &lies::feedback::GAME,
    &duel::PRACTICE,
    &duel::LEAGUE,
];
