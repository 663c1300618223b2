//! What a game between two players provides. Its sides are 0 and 1.

use std::any::Any;
use std::sync::Arc;

use skillratings::Outcomes;

use super::Board;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

/// The seat that a player asks for. What they leave open is taken from the table.
pub trait SeatRequest: Send + Sync {
    fn place(&self) -> Place<'_>;

    /// The referee of a new table.
    fn open(&self) -> Box<dyn Referee>;

    /// The side that it would take at `referee`'s table, given which are taken.
    fn side_at(&self, referee: &dyn Any, taken: [bool; 2]) -> Result<usize, Refusal>;

    /// The board that `TOP` shows afterwards.
    fn board(&self) -> Option<Board> {
        None
    }

    /// Finishes the row of `TABLES` for somebody who waits in a queue.
    fn listing(&self, row: Reply) -> Reply {
        row
    }
}

/// Where a player looks for a partner.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    Named(&'a str),
    /// The public queue of those who asked for this many moves.
    Queue(u64),
}

/// Each `seat` and each accepted `play` gets its side exactly one reply, in this or a later [`Ruling`]. Once a ruling
/// has ended the game, only the views are called.
pub trait Referee: Any + Send {
    /// The verb of that side's moves.
    fn verb(&self, side: usize) -> Verb;

    /// `name` is what the other side may be told.
    fn seat(&mut self, side: usize, name: Arc<str>) -> Ruling;

    /// Takes the words after the verb. A refusal changes nothing.
    fn play(&mut self, side: usize, words: &str) -> Result<Ruling, Refusal>;

    /// Whether `side` is owed a reply. Otherwise it is that side's turn.
    fn is_waiting(&self, side: usize) -> bool;

    /// Ends the game early, with a reply for each side.
    fn abandon(&mut self, reason: Reason, at_fault: [bool; 2]) -> Ruling;

    /// Adds the keys of `STATE`, from `game=` on. It shows nothing that `side` has not been told.
    fn state(&self, side: usize, reply: Reply, is_over: bool) -> Reply;

    /// The rows of `HISTORY`, and its `END`.
    fn history(&self, side: usize) -> Vec<Reply>;
}

/// What one step of a game has to tell its sides.
#[derive(Default)]
pub struct Ruling {
    pub replies: [Option<Reply>; 2],
    pub ends_game: bool,
    /// How it ended for side 0, if that is to change ratings when both are logged in.
    pub rated: Option<Outcomes>,
}

impl Ruling {
    pub fn to(side: usize, reply: Reply) -> Self {
        let mut ruling = Self::default();
        ruling.replies[side] = Some(reply);
        ruling
    }

    pub fn last(replies: [Reply; 2]) -> Self {
        Self { replies: replies.map(Some), ends_game: true, rated: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Left,
    Timeout,
    NoPartner,
}

impl Reason {
    pub fn reply(self) -> Reply {
        let (reason, comment) = match self {
            Self::Left => ("left", "A player left the table. NEW takes a seat again."),
            Self::Timeout => ("timeout", "The time for a move ran out. NEW takes a seat again."),
            Self::NoPartner => {
                ("no_partner", "Nobody took the other seat. That cost you nothing. NEW waits again.")
            }
        };
        Reply::new("OVER").key("reason", reason).comment(comment)
    }
}

/// The table's referee as the kind that a request expects, provided that `side` is free.
pub fn free_seat<R: Referee>(referee: &dyn Any, side: usize, taken: [bool; 2]) -> Result<&R, Refusal> {
    let why = match referee.downcast_ref() {
        None => "That table is in use for another kind of game. Pick another table=.",
        Some(_) if taken[side] => {
            "Somebody has that seat. Take the other one if it is free, or another table=."
        }
        Some(referee) => return Ok(referee),
    };
    Err(Code::SeatTaken.because(why))
}
