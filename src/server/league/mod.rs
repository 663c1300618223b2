//! The rules of leagues. Nothing here has a socket, a data file or a clock.

mod json;
mod leagues;
mod matchmaker;
mod pair;
mod results;
mod sql;

pub use self::json::{pair_json, row_json};
pub use self::leagues::{League, Leagues};
pub use self::matchmaker::{Matchmaker, Pairing};
pub use self::pair::{Pair, Participant};
pub use self::results::{Results, Row};

/// The league that always exists, and pairs only with house bots.
pub const HOUSE: &str = "house";
/// With a league's name after it, this names the league's board.
pub const BOARD_PREFIX: &str = "league-";

/// The league, in lower case, that a board of this name would belong to.
pub fn league_of_board(board: &str) -> Option<String> {
    board
        .to_ascii_lowercase()
        .strip_prefix(BOARD_PREFIX)
        .map(str::to_owned)
}
