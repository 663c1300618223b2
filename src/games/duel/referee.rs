//! The rules and replies of one duel, whoever plays it.

use std::sync::Arc;
use std::time::Duration;

use skillratings::Outcomes;

use super::house::{HouseBot, HousePlayer};
use super::{LEAGUE_MOVES, LeagueGame};
use crate::games::seed::Seed;
use crate::games::table::{Arrival, EarlyEnd, GameResult, Referee, Ruling};
use crate::games::{AGAIN, forecast};
use crate::protocol::argument;
use crate::protocol::bit::{Bit, Turn, Turns};
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

pub const HIDER: usize = 0;
pub const ROLES: [&str; 2] = ["hider", "forecaster"];
/// In a league, each side has this much time for the whole game.
const LEAGUE_TIME: Duration = Duration::from_secs(120);

pub enum Kind {
    /// The duel is rated if both players are logged in.
    Rated,
    Unrated,
    Practice(Seed),
    /// A league game, with the moves so far.
    League(LeagueGame),
}

pub struct Duel {
    pub(super) length: u64,
    kind: Kind,
    /// The house bot's side and state, if one is playing.
    bot: Option<(usize, HousePlayer)>,
    names: [Option<Arc<str>>; 2],
    is_guest: [bool; 2],
    is_over: bool,
    /// What each side has played in the move under way. A house bot always moves at once.
    bits: [Option<Bit>; 2],
    /// The finished moves, from each side's point of view.
    turns: [Turns; 2],
}

impl Duel {
    pub(super) fn new(length: u64, kind: Kind) -> Self {
        let (names, turns) = Default::default();
        Self {
            length,
            kind,
            bot: None,
            names,
            is_guest: [false; 2],
            is_over: false,
            bits: [None; 2],
            turns,
        }
    }

    pub fn of_league() -> Self {
        Self::new(LEAGUE_MOVES, Kind::League(LeagueGame::default()))
    }

    pub fn with_bot(mut self, bot: HouseBot, side: usize, seed: &Seed) -> Self {
        let mut player = bot.start(seed, side == HIDER);
        (self.names[side], self.bits[side]) = (Some(bot.to_string().into()), Some(player.choose()));
        Self {
            bot: Some((side, player)),
            ..self
        }
    }

    pub(super) fn bot_side(&self) -> Option<usize> {
        self.bot.as_ref().map(|(side, _)| *side)
    }

    fn score(&self, side: usize) -> i64 {
        self.turns[side].hider_score() * if side == HIDER { 1 } else { -1 }
    }

    /// The opponent's name, once `side` may know it. It is withheld at first, so that nobody can
    /// pick their opponents by leaving.
    fn opponent(&self, side: usize) -> Option<&str> {
        match self.kind {
            // An entrant who leaves before the first move meets the same opponent next.
            Kind::League(_) if !self.is_over || self.moves() == 0 => Some("hidden"),
            _ => self.names[1 - side]
                .as_deref()
                .filter(|_| self.is_over || self.moves() > 0),
        }
    }

    fn with_progress(&self, side: usize, reply: Reply) -> Reply {
        let reply = reply
            .key("score", self.score(side))
            .key("moves", self.moves());
        reply
            .key("left", self.length - self.moves())
            .key_if("opponent", self.opponent(side))
    }

    fn move_reply(&self, side: usize, turn: Turn) -> Reply {
        let has_lost = turn.matched() == (side == HIDER);
        let reply = Reply::new(if has_lost { "LOST" } else { "WON" });
        let reply = reply.key("yours", turn.yours).key("theirs", turn.theirs);
        // A player who was promised a rated duel learns here that the opponent is a guest.
        let was_promised = matches!(self.kind, Kind::Rated) && !self.is_guest[side];
        let is_unrated = self.moves() == 1 && was_promised && self.is_guest[1 - side];
        self.with_progress(side, reply)
            .comment_if(is_unrated.then_some("Unrated."))
    }

    /// Returns what to record of the finished game. `margin` is above zero if the hider has won,
    /// and `None` if the game has no result.
    fn result(&mut self, margin: Option<i64>, at_fault: [bool; 2]) -> Option<GameResult> {
        let unplayed = (self.length - self.moves()) as i64;
        let scores =
            [0, 1].map(|side| self.score(side) - if at_fault[side] { unplayed } else { 0 });
        match &mut self.kind {
            Kind::Rated => {
                let outcome = by_sign(margin?, [Outcomes::LOSS, Outcomes::DRAW, Outcomes::WIN]);
                Some(GameResult::Rating(outcome))
            }
            Kind::League(game) if game.bits[HIDER].count() > 0 => {
                game.scores = scores;
                Some(GameResult::League(Box::new(std::mem::take(game))))
            }
            _ => None,
        }
    }
}

impl Referee for Duel {
    fn verb(&self, _side: usize) -> Verb {
        Verb::Move
    }

    fn seat(&mut self, side: usize, arrival: Arrival) -> Ruling {
        (self.names[side], self.is_guest[side]) = (Some(arrival.name), arrival.is_guest);
        let reply = Reply::new("OK")
            .key("game", "duel")
            .key("role", ROLES[side])
            .key("moves", self.length);
        let goal = ["differ", "match"][side];
        let move_time = arrival.move_timeout.as_secs_f64();
        let comment = match self.kind {
            Kind::League(_) => format!("{move_time} s a move, {} s in all", LEAGUE_TIME.as_secs()),
            Kind::Rated if !arrival.is_guest => {
                let verb = ["Hide", "Match"][side];
                format!("{verb} 0/1 in {move_time} s. Rated: leaving loses")
            }
            _ => format!("Type 0/1 to {goal}. Unrated; {move_time} s a move"),
        };
        Ruling::to(side, reply.comment(comment))
    }

    fn play(&mut self, side: usize, words: &str) -> Result<Ruling, Refusal> {
        self.bits[side] = argument::bit(words)?;
        let [Some(hidden), Some(forecast)] = self.bits else {
            return Ok(Ruling::default());
        };
        let turn = |yours, theirs| Turn { yours, theirs };
        let turns = [turn(hidden, forecast), turn(forecast, hidden)];
        self.bits = [None; 2];
        for (side, turn) in turns.into_iter().enumerate() {
            self.turns[side].push(turn);
            if let Kind::League(game) = &mut self.kind {
                game.bits[side].push(turn.yours);
            }
        }
        if let Some((side, bot)) = &mut self.bot {
            bot.learn(turns[*side]);
            self.bits[*side] = Some(bot.choose());
        }
        self.is_over = self.moves() == self.length;
        let replies = [0, 1].map(|side| {
            (self.bot_side() != Some(side)).then(|| self.move_reply(side, turns[side]))
        });
        if !self.is_over {
            return Ok(Ruling {
                replies,
                ..Ruling::default()
            });
        }
        let margin = self.score(HIDER);
        let [hider, forecaster] = replies;
        let replies = [(hider, margin), (forecaster, -margin)]
            .map(|(reply, margin)| Some(reply?.key("result", result_word(margin)).comment(AGAIN)));
        Ok(Ruling {
            replies,
            ends_game: true,
            result: self.result(Some(margin), [false; 2]),
        })
    }

    fn is_waiting(&self, side: usize) -> bool {
        self.bits[side].is_some()
    }

    fn moves(&self) -> u64 {
        self.turns[HIDER].count()
    }

    fn length(&self) -> Option<u64> {
        Some(self.length)
    }

    fn time_limit(&self) -> Option<Duration> {
        matches!(self.kind, Kind::League(_)).then_some(LEAGUE_TIME)
    }

    /// Once both have moved, the game is lost by the side at fault, unless both are.
    fn abandon(&mut self, reason: EarlyEnd, at_fault: [bool; 2]) -> Ruling {
        self.is_over = true;
        let margin = i64::from(at_fault[1]) - i64::from(at_fault[HIDER]);
        let margin = Some(margin).filter(|&margin| margin != 0 && self.moves() > 0);
        let replies = [0, 1].map(|side| {
            let own_margin = margin.map(|margin| if side == HIDER { margin } else { -margin });
            let mut reply = reason.reply(at_fault[side]);
            if let Some(margin) = own_margin {
                // With a result, the keys fill a terminal's line and leave no room for a comment.
                reply = reply.key("result", result_word(margin)).without_comment();
            }
            match self.kind {
                Kind::League(_) => self.with_progress(side, reply),
                // The rating's keys are added later, and must come right after the result.
                _ => reply.trailing(|reply| self.with_progress(side, reply)),
            }
        });
        Ruling {
            result: self.result(margin, at_fault),
            ..Ruling::last(replies)
        }
    }

    fn state(&self, side: usize, reply: Reply, is_over: bool) -> Reply {
        let reply = reply
            .key("game", "duel")
            .key("role", ROLES[side])
            .key("length", self.length);
        let reply = self.with_progress(side, reply).key("over", is_over);
        let Kind::Practice(seed) = &self.kind else {
            return reply;
        };
        reply
            .key("commit", seed.commitment().as_str())
            .key_if("seed", self.is_over.then_some(format_args!("{seed}")))
    }

    fn history(&self, side: usize) -> Vec<Reply> {
        forecast::history(&self.turns[side], "theirs")
    }
}

fn result_word(margin: i64) -> &'static str {
    by_sign(margin, ["loss", "draw", "win"])
}

fn by_sign<T: Copy>(number: i64, negative_zero_positive: [T; 3]) -> T {
    negative_zero_positive[(number.signum() + 1) as usize]
}
