//! `NEW guess table=` and `NEW feedback table=`: one player looks for another's number.

use std::any::Any;
use std::sync::Arc;

use super::options::{Accepts, Options, TABLE};
use super::search::Search;
use super::seed::Seed;
use super::table::{Arrival, EarlyEnd, Referee, Ruling, SeatRequest, TableKind, free_seat};
use super::{AGAIN, Game, Setup, guess, number_replies as replies};
use crate::protocol::answer::Answer;
use crate::protocol::argument;
use crate::protocol::range::Range;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

pub const GUESSER: Game = Game {
    variant: Some("table"),
    usage: "NEW guess [MAX | MIN MAX] table=WORD",
    help: "table=WORD   a friend holds the number, after NEW feedback table=WORD",
    options: &[Accepts::Bounds, TABLE],
    setup: |options| setup(options, GUESSES),
    boards: Vec::new,
    ..guess::GAME
};

pub const HOLDER: Game = Game {
    name: "feedback",
    usage: "NEW feedback [MAX | MIN MAX] table=WORD",
    help: "table=WORD   a friend guesses, after NEW guess table=WORD",
    setup: |options| setup(options, HOLDS),
    ..GUESSER
};

const GUESSES: usize = 0;
const HOLDS: usize = 1;

struct Request {
    table: Box<str>,
    side: usize,
    range: Option<Range>,
}

fn setup(options: &Options<'_>, side: usize) -> Result<Setup, Refusal> {
    let table = options.value("table").unwrap_or_default().into();
    Ok(Setup::Table(Arc::new(Request {
        table,
        side,
        range: options.range(1)?,
    })))
}

impl SeatRequest for Request {
    fn table_kind(&self) -> TableKind<'_> {
        TableKind::Named(&self.table)
    }

    fn open(&self, _seed: &Seed) -> Box<dyn Referee> {
        let search = Search::new(self.range.unwrap_or(guess::DEFAULT.range));
        Box::new(NumberTable {
            search,
            guess: None,
            has_holder: false,
        })
    }

    fn side_at(&self, referee: &dyn Any, taken: [bool; 2]) -> Result<usize, Refusal> {
        let range = free_seat::<NumberTable>(referee, self.side, taken)?
            .search
            .range();
        if self.range.is_some_and(|wanted| wanted != range) {
            return Err(Code::BadRange.because(format!(
                "That table plays from {range}. Give the same range, or none."
            )));
        }
        Ok(self.side)
    }
}

struct NumberTable {
    search: Search,
    /// The guess that awaits the holder's answer.
    guess: Option<i64>,
    has_holder: bool,
}

impl NumberTable {
    /// Asks the holder about the guess, once there is both a guess and a holder.
    fn ask(&self) -> Ruling {
        let Some(guess) = self.guess.filter(|_| self.has_holder) else {
            return Ruling::default();
        };
        let range = self.search.range();
        match self.search.attempts() {
            0 => Ruling::to(HOLDS, replies::first_question(guess, range, range.par())),
            answered => Ruling::to(HOLDS, replies::question(guess, answered + 1)),
        }
    }
}

impl Referee for NumberTable {
    fn verb(&self, side: usize) -> Verb {
        [Verb::Guess, Verb::Feedback][side]
    }

    fn seat(&mut self, side: usize, _arrival: Arrival) -> Ruling {
        if side == HOLDS {
            self.has_holder = true;
            return self.ask();
        }
        let range = self.search.range();
        let reply = replies::start_guessing(range, range.par(), false);
        Ruling::to(side, reply.comment("Guess; your partner answers."))
    }

    fn play(&mut self, side: usize, words: &str) -> Result<Ruling, Refusal> {
        if side == GUESSES {
            self.guess = Some(argument::guess(words, self.search.range())?);
            return Ok(self.ask());
        }
        let answer = argument::answer(words)?;
        let Some(guess) = self.guess.take() else {
            return Ok(Ruling::default());
        };
        let recorded = self.search.record(guess, answer);
        let attempts = self.search.attempts();
        let answered = replies::answered(guess, answer, attempts, self.search.range().par());
        Ok(match recorded {
            Ok(()) if answer == Answer::Correct => {
                Ruling::last([answered, replies::solved(guess, attempts)])
            }
            Ok(()) => Ruling::to(GUESSES, answered),
            Err(conflict) => {
                let over = Reply::new("OVER").key("reason", "impossible");
                let over = over.comment("Their answers leave no number. NEW plays again.");
                Ruling::last([over, replies::impossible(attempts, conflict)])
            }
        })
    }

    fn is_waiting(&self, side: usize) -> bool {
        self.guess.is_some() == (side == GUESSES)
    }

    fn moves(&self) -> u64 {
        self.search.attempts()
    }

    fn is_sure_to_end(&self, side: usize, count: u64, words: &str) -> bool {
        match side {
            GUESSES => count > self.search.range().width(),
            _ => argument::answer(words) == Ok(Answer::Correct),
        }
    }

    fn abandon(&mut self, reason: EarlyEnd, at_fault: [bool; 2]) -> Ruling {
        let reply = |is_at_fault| match reason {
            EarlyEnd::NoPartner => reason.reply(is_at_fault),
            _ => reason.reply(is_at_fault).add_comment(AGAIN),
        };
        Ruling::last(at_fault.map(reply))
    }

    fn state(&self, side: usize, reply: Reply, is_over: bool) -> Reply {
        let question = self.guess.filter(|_| side == HOLDS);
        let reply = reply.key("game", ["guess", "feedback"][side]);
        let reply = replies::state(
            reply,
            &self.search,
            self.search.candidates(),
            question.is_some(),
        );
        reply.key("over", is_over).key_if("guess", question)
    }

    fn history(&self, _side: usize) -> Vec<Reply> {
        replies::history(self.search.recent(), self.search.attempts())
    }
}
