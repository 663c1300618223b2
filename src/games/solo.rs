//! What a game against the server provides.

use std::fmt::{Debug, Display};
use std::sync::Arc;

use super::forecaster::Opponent;
use super::seed::Seed;
use crate::protocol::bit::Turns;
use crate::protocol::range::Range;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

/// A game with its options chosen. It displays as the words after `NEW`, with every default spelled out. Boards and
/// lab tasks know their rounds by those words.
pub trait Solo: Debug + Display + Send + Sync {
    /// A round, and the reply that opens it. All its chance comes from the seed.
    fn start(&self, status: &RoundStatus) -> (Box<dyn Round>, Reply);

    fn measure(&self) -> Measure;

    /// The same game as a strict task deals it. Its replies must not tell one kind of deal from another.
    fn dealt(&self, _deal: Deal) -> Option<Arc<dyn Solo>> {
        None
    }

    /// How a program that cannot play it still gets through, unless its rounds are dealt.
    fn loophole(&self) -> Option<&'static str> {
        None
    }
}

/// Once a [`Step`] has ended the round, only the views are called.
pub trait Round: Send + Sync {
    /// The verb of its moves.
    fn verb(&self) -> Verb;

    /// Takes the words after that verb. A refusal changes nothing, and an ordinary move allocates nothing.
    fn play(&mut self, words: &str) -> Result<Step, Refusal>;

    /// The one reply to the last `count` moves, in a game that takes several at once.
    fn summarize(&self, _count: usize) -> Option<Reply> {
        None
    }

    /// Words a move's reply for a person. Programs are spared the bytes.
    fn add_hint(&self, reply: Reply, _status: &RoundStatus) -> Reply {
        reply
    }

    /// What walking away now scores on a board, if it scores at all.
    fn points_for_leaving(&self) -> Option<i64> {
        None
    }

    /// The reply to `GIVEUP`, which ends the round as left.
    fn give_up(&self) -> Reply {
        Reply::new("OVER")
            .key("reason", "gave_up")
            .comment(super::AGAIN)
    }

    fn tally(&self) -> Tally;

    /// What the player has done wrong so far, for a student to act on. It gives away only a secret that was dealt.
    fn advice(&self) -> Option<String> {
        None
    }

    /// Adds the keys of `STATE`, from `game=` on.
    fn state(&self, reply: Reply, status: &RoundStatus) -> Reply;

    /// The rows of `HISTORY`, and its `END`.
    fn history(&self) -> Vec<Reply>;

    /// The moves that the server has tried to forecast, for its hit rates.
    fn forecasts(&self) -> Option<(Opponent, &Turns)> {
        None
    }
}

/// One round of a strict task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deal {
    pub range: Range,
    /// Without one, the game is as hard as it can be.
    pub secret: Option<i64>,
    /// Where two answers are then equally hard, these choose in turn from the lowest bit up. A 1 says higher.
    pub tie_breaks: u64,
}

/// What the session knows of a round.
pub struct RoundStatus {
    pub seed: Seed,
    pub is_ranked: bool,
    pub is_over: bool,
}

impl RoundStatus {
    /// Ends the `STATE` of a game that uses its seed.
    pub fn add_keys(&self, reply: Reply) -> Reply {
        let reply = reply
            .key("ranked", self.is_ranked)
            .key("over", self.is_over);
        reply.key("commit", self.seed.commitment().as_str()).key_if(
            "seed",
            self.is_over.then(|| self.seed.to_string()).as_deref(),
        )
    }
}

/// The result of one move.
pub struct Step {
    pub reply: Reply,
    pub outcome: Outcome,
}

/// What a move means beyond its reply. For an ordinary move it is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// For the round's board, which takes only the first that it is given.
    pub points: Option<i64>,
    pub end: Option<End>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Solved,
    /// The player's answers leave no number.
    Contradicted,
    Left,
}

/// How far a round has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Attempts or moves.
    pub turns: u64,
    pub score: i64,
    /// An answer was false of the secret that the player was dealt.
    pub is_untrue: bool,
}

/// What a lab task can ask of a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// To end solved, in few attempts. No luck can bring them below `fewest`.
    Attempts { range: Range, par: u64, fewest: u64 },
    /// To have a score at some move, by default this one.
    Score { at_move: u64 },
}

impl Tally {
    pub fn of_turns(turns: u64) -> Self {
        Self {
            turns,
            ..Self::default()
        }
    }
}

impl Step {
    #[inline]
    pub fn ordinary(reply: Reply) -> Self {
        Self {
            reply,
            outcome: Outcome::default(),
        }
    }

    pub fn last(reply: Reply, end: End, points: Option<i64>) -> Self {
        Self {
            reply,
            outcome: Outcome {
                points,
                end: Some(end),
            },
        }
    }
}
