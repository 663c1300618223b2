//! `NEW forecast`: the player tries to fool the server's forecast of their next bit.

use std::fmt;
use std::sync::Arc;

use super::forecaster::{Contest, Opponent};
use super::options::{Accepts, SEED};
use super::solo::{End, Measure, Outcome, Round, RoundStatus, Solo, Step, Tally};
use super::{AGAIN, BoardEntry, Game, Ranking, Setup};
use crate::protocol::argument;
use crate::protocol::bit::{Bit, Turn, Turns};
use crate::protocol::move_batch::MoveBatch;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::{Reply, Value};
use crate::protocol::verb::Verb;

pub const GAME: Game = Game {
    name: "forecast",
    variant: None,
    usage: "NEW forecast [OPPONENT] [seed=WORD]",
    summary: "fool my forecast of your 0s and 1s. Try: mindreader",
    help: "\
I forecast your next bit before you send it. Type MOVE 0 or MOVE 1, or just
the digit, or a run of them: 0110100. You win a point when I am wrong and
lose one when I am right. -1 stops.
The moves you win among the first 100 go on the opponent's board.
constant, opposite, random      for practice
lab                             has a rule for you to find (the default)
shannon, aaronson, mindreader   learn your habits
STATE shows a hash of my seed, and at the end the seed, so you can check me.",
    explains: Some(Verb::Move),
    options: &[
        Accepts::OneOf("opponent", || Opponent::all().map(Opponent::name).collect()),
        SEED,
    ],
    setup: |options| {
        let opponent = options
            .value("opponent")
            .and_then(Opponent::named)
            .unwrap_or_default();
        Ok(Setup::Solo(Arc::new(Forecast(opponent))))
    },
    boards: || {
        Opponent::all()
            .filter(|opponent| opponent.is_ranked())
            .map(board)
            .collect()
    },
};

/// A game is scored on this many moves, however long it goes on.
const SCORED_MOVES: u64 = 100;

#[derive(Debug)]
struct Forecast(Opponent);

fn board(opponent: Opponent) -> BoardEntry {
    let (name, setup) = (opponent.name(), Forecast(opponent).to_string());
    BoardEntry {
        name: format!("forecast-{name}"),
        title: format!("Fool {name}"),
        command: setup.clone(),
        setup,
        ranking: Ranking::Points,
    }
}

impl fmt::Display for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "forecast {}", self.0.name())
    }
}

impl Solo for Forecast {
    fn start(&self, status: &RoundStatus) -> (Box<dyn Round>, Reply) {
        let reply = Reply::new("OK")
            .key("game", "forecast")
            .key("opponent", self.0.name());
        let reply = reply
            .key("ranked", status.is_ranked)
            .comment("Fool me with 0 or 1; -1 stops.");
        let opponent = self.0;
        let contest = Contest::new(opponent, &status.seed);
        (Box::new(ForecastRound { opponent, contest }), reply)
    }

    fn measure(&self) -> Measure {
        Measure::Score {
            at_move: SCORED_MOVES,
        }
    }

    fn loophole(&self) -> Option<&'static str> {
        (!self.0.learns() && self.0.name() != "random")
            .then_some("blind, by fixed moves that beat its rule")
    }
}

struct ForecastRound {
    opponent: Opponent,
    contest: Contest,
}

impl ForecastRound {
    fn percent_read(&self) -> u64 {
        let turns = self.contest.turns();
        (200 * turns.matches() + turns.count()) / (2 * turns.count()).max(1)
    }

    #[inline]
    fn with_score(&self, reply: Reply) -> Reply {
        reply
            .key("score", self.contest.turns().hider_score())
            .key("moves", self.contest.turns().count())
    }
}

impl Round for ForecastRound {
    fn verb(&self) -> Verb {
        Verb::Move
    }

    fn play(&mut self, words: &str) -> Result<Step, Refusal> {
        let Some(bit) = argument::bit(words)? else {
            let points = self.points_for_leaving();
            return Ok(Step::last(self.give_up(), End::Left, points));
        };
        let (turn, turns) = (self.contest.play(bit), self.contest.turns());
        let reply = Reply::new(if turn.matched() { "LOST" } else { "WON" });
        let reply = self.with_score(reply.key("yours", turn.yours).key("forecast", turn.theirs));
        let points = (turns.count() == SCORED_MOVES).then(|| turns.misses() as i64);
        Ok(Step {
            reply,
            outcome: Outcome { points, end: None },
        })
    }

    fn play_batch(&mut self, moves: &mut MoveBatch<'_>, most: u64, replies: &mut Vec<u8>) -> u64 {
        /// How a reply opens, by the move and the forecast. A table spares a branch that nobody can predict.
        const OPENINGS: [[&[u8]; 2]; 2] = [
            [
                b"LOST yours=0 forecast=0 score=",
                b"WON yours=0 forecast=1 score=",
            ],
            [
                b"WON yours=1 forecast=0 score=",
                b"LOST yours=1 forecast=1 score=",
            ],
        ];
        let before = self.contest.turns().count();
        let ordinary = (SCORED_MOVES - 1).checked_sub(before).unwrap_or(u64::MAX);
        for bit in moves.take(most.min(ordinary) as usize) {
            let (turn, turns) = (self.contest.play(bit), self.contest.turns());
            replies.extend_from_slice(OPENINGS[turn.yours as usize][turn.theirs as usize]);
            turns.hider_score().write(replies);
            replies.extend_from_slice(b" moves=");
            turns.count().write(replies);
            replies.extend_from_slice(b"\r\n");
        }
        self.contest.turns().count() - before
    }

    fn points_for_leaving(&self) -> Option<i64> {
        (self.contest.turns().count() > 0).then(|| self.contest.turns().misses() as i64)
    }

    fn summarize(&self, count: usize) -> Option<Reply> {
        let turns = self.contest.turns();
        let latest = || {
            turns
                .recent()
                .filter(|(number, _)| number + count as u64 > turns.count())
        };
        let bits = |side: fn(Turn) -> Bit| {
            latest()
                .map(|(_, turn)| char::from(b'0' + side(turn) as u8))
                .collect::<String>()
        };
        let reply = Reply::new("PLAYED").key("yours", bits(|turn| turn.yours).as_str());
        Some(self.with_score(reply.key("forecasts", bits(|turn| turn.theirs).as_str())))
    }

    fn add_hint(&self, reply: Reply, _: &RoundStatus) -> Reply {
        reply.comment(format_args!("I read {}% so far", self.percent_read()))
    }

    fn hint(&self) -> Option<String> {
        Some("You win when your bit is not my forecast. HISTORY shows what I forecast.".into())
    }

    fn review(&self) -> Option<String> {
        Some(self.contest.review()?.to_string())
    }

    fn give_up(&self) -> Reply {
        let brief = |_| format!("I read {}%; hint says how", self.percent_read());
        self.with_score(Reply::new("OVER"))
            .comment(AGAIN)
            .comment_if(self.review().map(brief))
    }

    fn tally(&self) -> Tally {
        Tally {
            turns: self.contest.turns().count(),
            score: self.contest.turns().hider_score(),
            has_wrong_answer: false,
        }
    }

    fn state(&self, reply: Reply, status: &RoundStatus) -> Reply {
        let reply = reply.key("game", "forecast");
        let reply = reply.key("opponent", self.opponent.name());
        status.add_keys(self.with_score(reply))
    }

    fn history(&self) -> Vec<Reply> {
        history(self.contest.turns(), "forecast")
    }

    fn forecasts(&self) -> Option<(Opponent, &Turns)> {
        Some((self.opponent, self.contest.turns()))
    }
}

/// The rows of `HISTORY` for a 0/1 game. `theirs` names the key of the other side's bit.
pub fn history(turns: &Turns, theirs: &str) -> Vec<Reply> {
    let row = |(moves, turn): (u64, Turn)| {
        Reply::new("ROW")
            .key("moves", moves)
            .key("yours", turn.yours)
            .key(theirs, turn.theirs)
    };
    turns
        .recent()
        .map(row)
        .chain([Reply::new("END").key("turns", turns.count())])
        .collect()
}
