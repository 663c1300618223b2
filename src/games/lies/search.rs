//! The state and replies that the guess and feedback games with lies have in common.

use super::evidence::Evidence;
use super::{KEY, strategy};
use crate::games::search::History;
use crate::games::solo::RoundStatus;
use crate::games::{AGAIN, number_replies as replies};
use crate::protocol::answer::Answer;
use crate::protocol::range::Range;
use crate::protocol::reply::Reply;

pub struct SearchWithLies {
    pub evidence: Evidence,
    pub par: u64,
    /// The range from the lowest possible number to the highest, as of the last answer that left
    /// any.
    bounds: Range,
    history: History,
}

impl SearchWithLies {
    pub fn new(range: Range, lies: u8) -> Self {
        let par = strategy::par(range, lies);
        Self {
            evidence: Evidence::new(range, lies),
            par,
            bounds: range,
            history: History::with_capacity(par),
        }
    }

    pub fn record(&mut self, guess: i64, answer: Answer) {
        self.history.push(guess, answer);
        self.evidence = self.evidence.with(guess, answer);
        self.bounds = match answer {
            Answer::Correct => Range::only(guess),
            _ => self.evidence.bounds().unwrap_or(self.bounds),
        };
    }

    pub fn add_lies(&self, reply: Reply) -> Reply {
        reply.key(KEY, u64::from(self.evidence.lies()))
    }

    /// Adds `lied=`, and a comment that quotes each lie after `opening`, which ends in the liar:
    /// "I" or "You".
    pub fn name_lies(&self, reply: Reply, secret: i64, opening: &str) -> Reply {
        let (mut attempts, mut quotes) = (Vec::new(), Vec::new());
        for lie in self.evidence.lies_about(secret) {
            let (said, guess, attempt) = (lie.answer.name(), lie.guess, lie.attempt);
            attempts.push(attempt.to_string());
            quotes.push(format!("\"{said} than {guess}\" (attempt {attempt})"));
        }
        let (lied, story) = if attempts.is_empty() {
            ("none".to_owned(), "never lied".to_owned())
        } else {
            let story = format!("lied in saying {}", quotes.join(" and "));
            (attempts.join(","), story)
        };
        reply
            .trailing(|reply| reply.key("lied", lied.as_str()))
            .comment(format_args!("{opening} {story}. {AGAIN}"))
    }

    /// Adds the keys of `STATE`. An unanswered question counts as an attempt, as it did in its
    /// `ASK`.
    pub fn state(&self, reply: Reply, status: &RoundStatus, has_open_question: bool) -> Reply {
        let bounds = status.shown_bounds(self.evidence.range(), self.bounds);
        let attempts = self.evidence.attempts() + u64::from(has_open_question);
        replies::with_range(reply, self.evidence.range(), self.par)
            .key("attempts", attempts)
            .key("low", bounds.min())
            .key("high", bounds.max())
    }

    pub fn history(&self) -> Vec<Reply> {
        replies::history(self.history.recent(), self.evidence.attempts())
    }
}
