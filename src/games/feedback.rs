//! `NEW feedback`: the server looks for the player's number.

use std::fmt;
use std::sync::Arc;

use super::dealt_secret::DealtSecret;
use super::options::{Accepts, Options};
use super::search::{Conflict, Search};
use super::solo::{Deal, End, Measure, Round, RoundStatus, Solo, Step, Tally};
use super::{Game, Setup, number_replies as replies};
use crate::protocol::answer::Answer;
use crate::protocol::argument;
use crate::protocol::range::Range;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

pub const GAME: Game = Game {
    name: "feedback",
    variant: None,
    usage: "NEW feedback [MAX | MIN MAX]",
    summary: "think of a number, and I find it",
    help: "\
Think of a number, from 0 to 100 unless you say otherwise. I guess, and you
type FEEDBACK h, l or c, or just the letter:
h            your number is higher than my guess
l            your number is lower
c            my guess is correct",
    explains: None,
    options: &[Accepts::Bounds],
    setup,
    boards: Vec::new,
};

pub const LOOPHOLE: &str = "blind, by answering c at once";
pub const DEFAULT_RANGE: Range = Range::new(0, 100).unwrap();

#[derive(Debug)]
struct Feedback {
    range: Range,
    deal: Option<Deal>,
}

pub fn setup(options: &Options<'_>) -> Result<Setup, Refusal> {
    Ok(Setup::Solo(Arc::new(Feedback {
        range: options.range(0)?.unwrap_or(DEFAULT_RANGE),
        deal: None,
    })))
}

impl fmt::Display for Feedback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "feedback {} {}", self.range.min(), self.range.max())
    }
}

impl Solo for Feedback {
    fn start(&self, status: &RoundStatus) -> (Box<dyn Round>, Reply) {
        let mut round = FeedbackRound::new(self.range);
        let mut reply = replies::first_question(round.question(), self.range, self.range.par());
        if let Some(deal) = self.deal {
            let secret = DealtSecret::new(deal, &status.seed, 0);
            reply = round.secret.insert(secret).announce(reply);
        }
        (Box::new(round), reply)
    }

    fn measure(&self) -> Measure {
        Measure::Attempts {
            range: self.range,
            par: self.range.par(),
            fewest: 1,
        }
    }

    fn dealt(&self, deal: Deal) -> Option<Arc<dyn Solo>> {
        Some(Arc::new(Self {
            range: deal.range,
            deal: Some(deal),
        }))
    }

    fn loophole(&self) -> Option<&'static str> {
        Some(LOOPHOLE)
    }
}

struct FeedbackRound {
    search: Search,
    secret: Option<DealtSecret>,
}

impl FeedbackRound {
    fn new(range: Range) -> Self {
        Self {
            search: Search::new(range),
            secret: None,
        }
    }

    /// The guess that awaits an answer.
    fn question(&self) -> i64 {
        self.search.candidates().middle()
    }

    fn answer(&mut self, answer: Answer) -> Result<(), Conflict> {
        self.search.record(self.question(), answer)
    }
}

impl Round for FeedbackRound {
    fn verb(&self) -> Verb {
        Verb::Feedback
    }

    fn play(&mut self, words: &str) -> Result<Step, Refusal> {
        let (guess, answer) = (self.question(), argument::answer(words)?);
        if let Some(secret) = &mut self.secret {
            secret.check(guess, answer);
        }
        let recorded = self.answer(answer);
        let attempts = self.search.attempts();
        Ok(if let Err(conflict) = recorded {
            let reply = replies::impossible(attempts, conflict);
            Step::last(reply, End::Contradicted, None)
        } else if answer == Answer::Correct {
            Step::last(replies::solved(guess, attempts), End::Solved, None)
        } else {
            Step::ordinary(replies::question(self.question(), attempts + 1))
        })
    }

    fn add_hint(&self, reply: Reply, _: &RoundStatus) -> Reply {
        let reply = reply.comment(replies::HOW_TO_ANSWER);
        replies::add_numbers_left(reply, self.search.candidates(), "")
    }

    fn hint(&self) -> Option<String> {
        Some(replies::how_to_answer(self.question()))
    }

    fn tally(&self) -> Tally {
        Tally {
            has_wrong_answer: self
                .secret
                .as_ref()
                .is_some_and(DealtSecret::has_wrong_answer),
            ..Tally::of_turns(self.search.attempts())
        }
    }

    fn advice(&self) -> Option<String> {
        self.secret.as_ref()?.advice()
    }

    fn state(&self, reply: Reply, status: &RoundStatus) -> Reply {
        let bounds = status.shown_bounds(self.search.range(), self.search.candidates());
        let reply = replies::state(
            reply.key("game", "feedback"),
            &self.search,
            bounds,
            !status.is_over,
        );
        reply
            .key("over", status.is_over)
            .key_if("guess", (!status.is_over).then(|| self.question()))
    }

    fn history(&self) -> Vec<Reply> {
        replies::history(self.search.recent(), self.search.attempts())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::protocol::range::tests::ranges;

    proptest! {
        #![proptest_config(crate::seeded_cases(256))]

        #[test]
        fn every_honest_number_is_found_within_par(range in ranges(), number: i64) {
            for secret in [range.min(), range.max(), number.clamp(range.min(), range.max())] {
                let mut round = FeedbackRound::new(range);
                while round.question() != secret {
                    round.answer(Answer::about(secret, round.question())).unwrap();
                }
                prop_assert!(round.search.attempts() < range.par());
            }
        }

        #[test]
        fn never_saying_correct_is_caught_within_par(range in ranges(), answers: u128) {
            let mut round = FeedbackRound::new(range);
            let mut answers = (0..range.par()).map(|n| [Answer::Higher, Answer::Lower][(answers >> n & 1) as usize]);
            let conflict = answers.try_for_each(|answer| round.answer(answer)).unwrap_err();
            prop_assert!(conflict.to_string().starts_with("You said"));
        }
    }
}
