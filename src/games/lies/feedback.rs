//! `NEW feedback lies=K`: the server looks for the number of a player who may lie.

use std::fmt;
use std::sync::Arc;

use super::search::SearchWithLies;
use super::{KEY, LIES, how_often, lies_asked, strategy};
use crate::games::dealt_secret::DealtSecret;
use crate::games::options::{Accepts, Options};
use crate::games::solo::{Deal, End, Measure, Round, RoundStatus, Solo, Step, Tally};
use crate::games::{AGAIN, Game, Setup, feedback as plain, number_replies as replies};
use crate::protocol::answer::Answer;
use crate::protocol::argument;
use crate::protocol::range::Range;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

pub const GAME: Game = Game {
    name: "feedback",
    variant: Some(KEY),
    usage: "NEW feedback [MAX | MIN MAX] lies=K",
    summary: "lie to me, and I find your number anyway",
    help: "\
lies=1       lie once, whenever you like. I still find your number, and tell
             you which answer was the lie. Up to 3. Admit a right guess",
    explains: None,
    options: &[Accepts::Bounds, LIES],
    setup,
    boards: Vec::new,
};

#[derive(Debug)]
struct Feedback {
    range: Range,
    lies: u8,
    deal: Option<Deal>,
}

fn setup(options: &Options<'_>) -> Result<Setup, Refusal> {
    let Some(lies) = lies_asked(options) else {
        return plain::setup(options);
    };
    Ok(Setup::Solo(Arc::new(Feedback {
        range: options.range(0)?.unwrap_or(plain::DEFAULT_RANGE),
        lies,
        deal: None,
    })))
}

impl fmt::Display for Feedback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (min, max) = (self.range.min(), self.range.max());
        write!(f, "feedback {min} {max} lies={}", self.lies)
    }
}

impl Solo for Feedback {
    fn start(&self, status: &RoundStatus) -> (Box<dyn Round>, Reply) {
        let search = SearchWithLies::new(self.range, self.lies);
        let question = strategy::best_guess(&search.evidence).expect("a range is never empty");
        let mut reply = search
            .add_lies(replies::first_question(question, self.range, search.par))
            .comment("h/l/c or lie");
        let secret = self
            .deal
            .map(|deal| DealtSecret::new(deal, &status.seed, self.lies));
        if let Some(secret) = &secret {
            reply = secret.announce(reply);
        }
        let round = FeedbackRound {
            search,
            question,
            secret,
        };
        (Box::new(round), reply)
    }

    fn measure(&self) -> Measure {
        Measure::Attempts {
            range: self.range,
            par: strategy::par(self.range, self.lies),
            fewest: 1,
        }
    }

    fn dealt(&self, deal: Deal) -> Option<Arc<dyn Solo>> {
        Some(Arc::new(Self {
            range: deal.range,
            deal: Some(deal),
            ..*self
        }))
    }

    fn loophole(&self) -> Option<&'static str> {
        Some(plain::LOOPHOLE)
    }
}

struct FeedbackRound {
    search: SearchWithLies,
    /// The guess that awaits an answer.
    question: i64,
    secret: Option<DealtSecret>,
}

impl Round for FeedbackRound {
    fn verb(&self) -> Verb {
        Verb::Feedback
    }

    fn play(&mut self, words: &str) -> Result<Step, Refusal> {
        let (guess, answer) = (self.question, argument::answer(words)?);
        if let Some(secret) = &mut self.secret {
            secret.check(guess, answer);
        }
        self.search.record(guess, answer);
        let evidence = &self.search.evidence;
        let attempts = evidence.attempts();
        if answer == Answer::Correct {
            let reply = replies::solved(guess, attempts);
            let reply = self.search.name_lies(reply, guess, "Got it! You");
            return Ok(Step::last(reply, End::Solved, None));
        }
        let Some(question) = strategy::best_guess(evidence) else {
            let reply = Reply::new("IMPOSSIBLE").key("attempts", attempts).comment(format_args!(
                "Only {guess} was left. You lied more than {}, or denied a right guess. {AGAIN}",
                how_often(evidence.lies())
            ));
            return Ok(Step::last(reply, End::Contradicted, None));
        };
        self.question = question;
        Ok(Step::ordinary(replies::question(question, attempts + 1)))
    }

    fn add_hint(&self, reply: Reply, _: &RoundStatus) -> Reply {
        let how_often = how_often(self.search.evidence.lies());
        reply
            .comment(replies::HOW_TO_ANSWER)
            .add_comment(format_args!("(you may lie {how_often} in all)"))
    }

    fn hint(&self) -> Option<String> {
        Some(replies::how_to_answer(self.question))
    }

    fn tally(&self) -> Tally {
        Tally {
            has_wrong_answer: self
                .secret
                .as_ref()
                .is_some_and(DealtSecret::has_wrong_answer),
            ..Tally::of_turns(self.search.evidence.attempts())
        }
    }

    fn advice(&self) -> Option<String> {
        self.secret.as_ref()?.advice()
    }

    fn state(&self, reply: Reply, status: &RoundStatus) -> Reply {
        let reply = self
            .search
            .state(reply.key("game", "feedback"), status, !status.is_over);
        let reply = reply
            .key("over", status.is_over)
            .key_if("guess", (!status.is_over).then_some(self.question));
        self.search.add_lies(reply)
    }

    fn history(&self) -> Vec<Reply> {
        self.search.history()
    }
}
