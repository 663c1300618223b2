//! The traits that a game against the server implements, and the values that they exchange with the
//! session.

use std::fmt::{Debug, Display};
use std::sync::Arc;

use super::forecaster::Opponent;
use super::seed::Seed;
use crate::protocol::bit::Turns;
use crate::protocol::move_batch::MoveBatch;
use crate::protocol::range::Range;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

/// A game with its options chosen. It displays as the words after `NEW`, with every default spelled
/// out. Boards and lab tasks know their rounds by those words.
pub trait Solo: Debug + Display + Send + Sync {
    /// Starts a round, and returns it with its opening reply. All randomness comes from the seed.
    fn start(&self, status: &RoundStatus) -> (Box<dyn Round>, Reply);

    /// Says what a lab task can ask of this game's rounds.
    fn measure(&self) -> Measure;

    /// Returns this game with the range and secret that a strict lab task chose, if it supports
    /// that. Its replies must not reveal what kind of deal it is.
    fn dealt(&self, _deal: Deal) -> Option<Arc<dyn Solo>> {
        None
    }

    /// Says how a wrong program could still pass a task that is not strict, to warn the teacher.
    fn loophole(&self) -> Option<&'static str> {
        None
    }
}

/// One round of a solo game. Once a [`Step`] has ended it, `play` is not called again.
pub trait Round: Send + Sync {
    /// The verb of its moves.
    fn verb(&self) -> Verb;

    /// Plays a move, given the words after the verb. A refusal changes nothing, and an ordinary
    /// move allocates nothing.
    fn play(&mut self, words: &str) -> Result<Step, Refusal>;

    /// Plays up to `most` moves as [`Round::play`] would, and appends their replies. It stops before a move that would
    /// not be ordinary. Returns how many it played.
    fn play_batch(
        &mut self,
        _moves: &mut MoveBatch<'_>,
        _most: u64,
        _replies: &mut Vec<u8>,
    ) -> u64 {
        0
    }

    /// Sums up the last `count` moves in one reply, in a game that takes several moves at once.
    fn summarize(&self, _count: usize) -> Option<Reply> {
        None
    }

    /// Adds a hint for a person to a move's reply. Programs, which send the verb, are spared it.
    fn add_hint(&self, reply: Reply, _status: &RoundStatus) -> Reply {
        reply
    }

    /// What a person who asks for a hint should try next, in lines of under 78 characters.
    fn hint(&self) -> Option<String> {
        None
    }

    /// A sentence on how the player has done so far, which may be wider than a terminal.
    fn review(&self) -> Option<String> {
        None
    }

    /// The points that the player gets on the board by leaving now, or `None` if that has no
    /// result.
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

    /// Tells a student what they have done wrong so far. It reveals the secret only in a dealt
    /// round.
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

/// The range and secret that a strict lab task chooses for one round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deal {
    pub range: Range,
    /// Without a secret, the server gives whichever answer makes the search longest.
    pub secret: Option<i64>,
    /// These bits, from the lowest up, choose between equally hard answers. A 1 means higher.
    pub tie_breaks: u64,
}

/// What the session knows of a round.
pub struct RoundStatus {
    pub seed: Seed,
    pub is_ranked: bool,
    pub is_over: bool,
    /// The player must keep track of the numbers left, so `STATE` gives the whole range until the end.
    pub is_unaided: bool,
}

impl RoundStatus {
    /// Chooses the `low=` and `high=` of `STATE`: the numbers `left`, or the `whole` range if the
    /// player may not be told those.
    pub fn shown_bounds(&self, whole: Range, left: Range) -> Range {
        if self.is_unaided && !self.is_over {
            whole
        } else {
            left
        }
    }

    /// Adds the last keys of `STATE` in a game that uses its seed.
    pub fn add_keys(&self, reply: Reply) -> Reply {
        let seed = self.is_over.then(|| self.seed.to_string());
        reply
            .key("ranked", self.is_ranked)
            .key("over", self.is_over)
            .key("commit", self.seed.commitment().as_str())
            .key_if("seed", seed.as_deref())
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
    /// The points for the round's board. Only the first points that a round gives are counted.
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
    /// The number of attempts or moves.
    pub turns: u64,
    pub score: i64,
    /// Whether the player gave a false answer about the secret that they were dealt.
    pub has_wrong_answer: bool,
}

impl Tally {
    pub fn of_turns(turns: u64) -> Self {
        Self {
            turns,
            ..Self::default()
        }
    }
}

/// What a lab task can ask of a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The round must be solved in few attempts. Even the luckiest player needs `fewest`.
    Attempts { range: Range, par: u64, fewest: u64 },
    /// The round must have some score at a given move, which by default is `at_move`.
    Score { at_move: u64 },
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
