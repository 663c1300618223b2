//! `NEW duel`: the 0/1 game between two players.

use std::any::Any;
use std::sync::Arc;

use skillratings::Outcomes;

use super::bit::{Bit, Turn, Turns};
use super::options::{Accepts, TABLE};
use super::table::{Place, Reason, Referee, Ruling, SeatRequest, free_seat};
use super::{AGAIN, Board, BoardEntry, Game, Ranking, Setup, forecast};
use crate::protocol::argument;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

pub const GAME: Game = Game {
    name: "duel",
    variant: None,
    usage: "NEW duel [table=WORD] [moves=N]",
    summary: "play 0 or 1 against somebody else",
    help: "\
Both players send MOVE 0 or MOVE 1, unseen. The hider wins when the bits
differ, the forecaster when they match. Each reply waits for both moves.
    first terminal           second terminal
    NEW duel moves=10        NEW duel moves=10
    MOVE 1                   MOVE 0
TABLES shows who is waiting; table=WORD meets a friend in private.
Public duels of 100 or 1000 moves between logged-in players are rated.
Once both have moved, leaving or running out of time loses.",
    explains: Some(Verb::Tables),
    options: &[TABLE, Accepts::Count("moves", 1, MAX_MOVES)],
    setup: |options| {
        Ok(Setup::Table(Arc::new(Request {
            table: options.value("table").map(Into::into),
            moves: options.count("moves"),
        })))
    },
    boards: || {
        let [name, title, command, setup] = ["duel", "Duels", "duel", "duel"].map(String::from);
        vec![BoardEntry { name, title, command, setup, ranking: Ranking::Rating }]
    },
};

const DEFAULT_MOVES: u64 = 100;
/// Bounds how long one duel can hold a table.
const MAX_MOVES: u64 = 10_000;
/// Shorter duels are mostly luck.
const RATED_LENGTHS: [u64; 2] = [100, 1000];
const HIDER: usize = 0;
const ROLES: [&str; 2] = ["hider", "forecaster"];

struct Request {
    table: Option<Box<str>>,
    moves: Option<u64>,
}

impl Request {
    fn length(&self) -> u64 {
        self.moves.unwrap_or(DEFAULT_MOVES)
    }
}

impl SeatRequest for Request {
    fn place(&self) -> Place<'_> {
        self.table.as_deref().map_or(Place::Queue(self.length()), Place::Named)
    }

    fn open(&self) -> Box<dyn Referee> {
        let (length, is_rated) =
            (self.length(), self.table.is_none() && RATED_LENGTHS.contains(&self.length()));
        Box::new(Duel { length, is_rated, ..Duel::default() })
    }

    fn side_at(&self, referee: &dyn Any, taken: [bool; 2]) -> Result<usize, Refusal> {
        let side = usize::from(taken[HIDER]);
        let length = free_seat::<Duel>(referee, side, taken)?.length;
        if self.moves.is_some_and(|wanted| wanted != length) {
            return Err(
                Code::BadRange.because(format!("That table plays moves={length}. Give the same, or none."))
            );
        }
        Ok(side)
    }

    fn board(&self) -> Option<Board> {
        Some(Board::rated())
    }

    fn listing(&self, row: Reply) -> Reply {
        row.key("game", "duel")
            .key("moves", self.length())
            .comment(format_args!("NEW duel moves={}", self.length()))
    }
}

#[derive(Default)]
struct Duel {
    length: u64,
    is_rated: bool,
    names: [Option<Arc<str>>; 2],
    /// Names stay hidden until the first move is done or the duel is over.
    shows_names: bool,
    /// Of the move under way.
    bits: [Option<Bit>; 2],
    /// As each side sees them.
    turns: [Turns; 2],
}

impl Duel {
    fn score(&self, side: usize) -> i64 {
        self.turns[side].hider_score() * if side == HIDER { 1 } else { -1 }
    }

    fn with_progress(&self, side: usize, reply: Reply) -> Reply {
        let moves = self.turns[side].count();
        let reply = reply.key("score", self.score(side)).key("moves", moves).key("left", self.length - moves);
        reply.key_if("opponent", self.names[1 - side].as_deref().filter(|_| self.shows_names))
    }

    /// `margin` is above zero if the hider has won.
    fn decide(&self, replies: [Reply; 2], margin: i64) -> Ruling {
        let index = |margin: i64| (margin.signum() + 1) as usize;
        let [hider, forecaster] = replies;
        let replies = [(hider, margin), (forecaster, -margin)]
            .map(|(reply, margin)| reply.key("result", ["loss", "draw", "win"][index(margin)]));
        let outcome = [Outcomes::LOSS, Outcomes::DRAW, Outcomes::WIN][index(margin)];
        Ruling { rated: self.is_rated.then_some(outcome), ..Ruling::last(replies) }
    }
}

impl Referee for Duel {
    fn verb(&self, _side: usize) -> Verb {
        Verb::Move
    }

    fn seat(&mut self, side: usize, name: Arc<str>) -> Ruling {
        self.names[side] = Some(name);
        let reply = Reply::new("OK").key("game", "duel").key("role", ROLES[side]).key("moves", self.length);
        let goal = ["You win when the bits differ.", "You win when the bits match."][side];
        Ruling::to(
            side,
            reply.comment(goal).add_comment("Type 0 or 1; the reply comes when an opponent has moved."),
        )
    }

    fn play(&mut self, side: usize, words: &str) -> Result<Ruling, Refusal> {
        self.bits[side] = argument::bit(words)?;
        let [Some(hidden), Some(forecast)] = self.bits else { return Ok(Ruling::default()) };
        (self.bits, self.shows_names) = ([None; 2], true);
        let replies = [(0, hidden, forecast), (1, forecast, hidden)].map(|(side, yours, theirs)| {
            self.turns[side].push(Turn { yours, theirs });
            let reply = Reply::new(if (yours == theirs) == (side == HIDER) { "LOST" } else { "WON" });
            self.with_progress(side, reply.key("yours", yours).key("theirs", theirs))
        });
        if self.turns[HIDER].count() < self.length {
            return Ok(Ruling { replies: replies.map(Some), ..Ruling::default() });
        }
        Ok(self.decide(replies.map(|reply| reply.comment(AGAIN)), self.score(HIDER)))
    }

    fn is_waiting(&self, side: usize) -> bool {
        self.bits[side].is_some()
    }

    /// Once both have moved, it is lost by the one side that is at fault.
    fn abandon(&mut self, reason: Reason, at_fault: [bool; 2]) -> Ruling {
        self.shows_names = true;
        let replies = [0, 1].map(|side| reason.reply().trailing(|reply| self.with_progress(side, reply)));
        match i64::from(at_fault[1]) - i64::from(at_fault[HIDER]) {
            margin if margin != 0 && self.turns[HIDER].count() > 0 => self.decide(replies, margin),
            _ => Ruling::last(replies),
        }
    }

    fn state(&self, side: usize, reply: Reply, is_over: bool) -> Reply {
        let reply = reply.key("game", "duel").key("role", ROLES[side]).key("length", self.length);
        self.with_progress(side, reply).key("over", is_over)
    }

    fn history(&self, side: usize) -> Vec<Reply> {
        forecast::history(&self.turns[side], "theirs")
    }
}
