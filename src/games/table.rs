//! The traits that a two-player game implements, and the values that they exchange with the tables.
//! The two sides of a table are numbered 0 and 1.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use skillratings::Outcomes;

use super::Board;
use super::duel::LeagueGame;
use super::seed::Seed;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

/// The seat that a player asks for with `NEW`. Options that they leave out are taken from the table
/// that they join.
pub trait SeatRequest: Send + Sync {
    fn table_kind(&self) -> TableKind<'_>;

    /// Makes the referee of a new table, which takes any randomness that it needs from `seed`.
    fn open(&self, seed: &Seed) -> Box<dyn Referee>;

    /// Returns the side that the player would take at `referee`'s table, or refuses them a seat.
    fn side_at(&self, referee: &dyn Any, taken: [bool; 2]) -> Result<usize, Refusal>;

    /// Whether a person will play from this seat. Their clock waits for their partner, and they can
    /// leave while a move waits.
    fn is_interactive(&self) -> bool {
        false
    }

    /// The board that `TOP` shows afterwards.
    fn board(&self) -> Option<Board> {
        None
    }

    /// Finishes the row of `TABLES` for somebody who waits in a queue.
    fn listing(&self, row: Reply) -> Reply {
        row
    }
}

/// The kinds of table, which differ in how a player finds a partner.
#[derive(Clone, Copy)]
pub enum TableKind<'a> {
    /// The partner names the same table with `table=`.
    Named(&'a str),
    /// The partner comes from the public queue of those who asked for this many moves.
    Queue(u64),
    /// The partner is a house bot, which the referee plays.
    House,
    /// The league of this name picks the opponent.
    League(&'a str),
}

impl TableKind<'_> {
    /// The league's name in lower case, if this is a league.
    pub fn league(self) -> Option<String> {
        match self {
            Self::League(name) => Some(name.to_ascii_lowercase()),
            _ => None,
        }
    }
}

/// What a referee is told of a player who sits down.
pub struct Arrival {
    /// The name that the other side may be shown.
    pub name: Arc<str>,
    pub is_guest: bool,
    pub move_timeout: Duration,
}

/// Applies the rules of one game at one table.
///
/// Each `seat` and each accepted `play` gets its side exactly one reply, in this or a later
/// [`Ruling`]. Once a ruling has ended the game, only methods that take `&self` are called.
pub trait Referee: Any + Send {
    /// The verb of that side's moves.
    fn verb(&self, side: usize) -> Verb;

    fn seat(&mut self, side: usize, arrival: Arrival) -> Ruling;

    /// Plays a move, given the words after the verb. A refusal changes nothing.
    fn play(&mut self, side: usize, words: &str) -> Result<Ruling, Refusal>;

    /// Whether `side` is owed a reply. Otherwise it is that side's turn.
    fn is_waiting(&self, side: usize) -> bool;

    /// How many moves have been played and answered.
    fn moves(&self) -> u64;

    /// How many moves the game has, if that is fixed.
    fn length(&self) -> Option<u64> {
        None
    }

    /// Whether a game of no fixed length is sure to be over once a side has made `count` moves, the
    /// last with these words.
    fn is_sure_to_end(&self, _side: usize, _count: u64, _words: &str) -> bool {
        false
    }

    /// Each side's time for the whole game, if that is limited.
    fn time_limit(&self) -> Option<Duration> {
        None
    }

    /// Ends the game early, with a reply for each side.
    fn abandon(&mut self, reason: EarlyEnd, at_fault: [bool; 2]) -> Ruling;

    /// Adds the keys of `STATE`, from `game=` on. It shows nothing that `side` has not been told.
    fn state(&self, side: usize, reply: Reply, is_over: bool) -> Reply;

    /// The rows of `HISTORY`, and its `END`.
    fn history(&self, side: usize) -> Vec<Reply>;
}

/// A referee's response to an arrival, a move or an early end: a reply for either side, both or
/// neither, and whether the game is over.
#[derive(Default)]
pub struct Ruling {
    pub replies: [Option<Reply>; 2],
    pub ends_game: bool,
    pub result: Option<GameResult>,
}

/// What is to be recorded of a game that has ended.
pub enum GameResult {
    /// The outcome for side 0. It changes ratings if both players are logged in.
    Rating(Outcomes),
    League(Box<LeagueGame>),
}

impl Ruling {
    pub fn to(side: usize, reply: Reply) -> Self {
        let mut ruling = Self::default();
        ruling.replies[side] = Some(reply);
        ruling
    }

    pub fn last(replies: [Reply; 2]) -> Self {
        Self {
            replies: replies.map(Some),
            ends_game: true,
            result: None,
        }
    }
}

/// Why a game or a wait ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EarlyEnd {
    Left,
    Timeout,
    NoPartner,
}

impl EarlyEnd {
    pub fn reply(self, is_at_fault: bool) -> Reply {
        let (reason, comment) = match self {
            Self::Left if is_at_fault => ("left", "You left."),
            Self::Left => ("left", "They left."),
            Self::Timeout if is_at_fault => ("timeout", "You were late."),
            Self::Timeout => ("timeout", "They were late."),
            Self::NoPartner => ("no_partner", "It cost nothing. NEW retries."),
        };
        Reply::new("OVER").key("reason", reason).comment(comment)
    }
}

/// Downcasts a table's referee to the game that a request expects. Refuses if the table has another
/// game, or if `side` is taken.
pub fn free_seat<R: Referee>(
    referee: &dyn Any,
    side: usize,
    taken: [bool; 2],
) -> Result<&R, Refusal> {
    let why = match referee.downcast_ref() {
        None => "That table is in use for another kind of game. Pick another table=.",
        Some(_) if taken[side] => {
            "Somebody has that seat. Take the other one if it is free, or another table=."
        }
        Some(referee) => return Ok(referee),
    };
    Err(Code::SeatTaken.because(why))
}
