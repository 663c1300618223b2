//! The replies that the number games have in common.

use super::search::{Conflict, Search};
use super::{AGAIN, FOUND};
use crate::protocol::answer::Answer;
use crate::protocol::range::Range;
use crate::protocol::reply::Reply;

pub const HOW_TO_ANSWER: &str = "higher/lower/correct";

pub fn with_range(reply: Reply, range: Range, par: u64) -> Reply {
    reply
        .key("min", range.min())
        .key("max", range.max())
        .mark_needed()
        .key("par", par)
}

/// The `OK` that opens a round for the player who guesses.
#[inline]
pub fn start_guessing(range: Range, par: u64, is_ranked: bool) -> Reply {
    with_range(Reply::new("OK").key("game", "guess"), range, par).key("ranked", is_ranked)
}

/// The reply to the player who guessed.
#[inline]
pub fn answered(guess: i64, answer: Answer, attempts: u64, par: u64) -> Reply {
    let reply = |status| {
        Reply::new(status)
            .key("guess", guess)
            .key("attempts", attempts)
    };
    match answer {
        Answer::Higher => reply("HIGHER").comment("too low"),
        Answer::Lower => reply("LOWER").comment("too high"),
        Answer::Correct => reply("CORRECT")
            .key("par", par)
            .comment(FOUND)
            .add_comment(AGAIN),
    }
}

/// Appends the numbers that are still possible to the comment, in brackets that also hold `more`.
pub fn add_numbers_left(reply: Reply, left: Range, more: &str) -> Reply {
    match left.width() {
        0 => reply.add_comment(format_args!("({} is left{more})", left.min())),
        _ => reply.add_comment(format_args!("({left} left{more})")),
    }
}

pub fn how_to_answer(guess: i64) -> String {
    format!(
        "Is your number higher or lower than {guess}?\nType higher or lower, or correct if that is it."
    )
}

pub fn gave_up(secret: i64) -> Reply {
    Reply::new("OVER")
        .key("reason", "gave_up")
        .key("secret", secret)
        .comment(AGAIN)
}

pub fn question(guess: i64, attempts: u64) -> Reply {
    Reply::new("ASK")
        .key("guess", guess)
        .key("attempts", attempts)
}

pub fn first_question(guess: i64, range: Range, par: u64) -> Reply {
    with_range(question(guess, 1).key("game", "feedback"), range, par).comment(HOW_TO_ANSWER)
}

pub fn solved(guess: i64, attempts: u64) -> Reply {
    Reply::new("SOLVED")
        .key("guess", guess)
        .key("attempts", attempts)
        .comment(AGAIN)
}

pub fn impossible(attempts: u64, conflict: Conflict) -> Reply {
    Reply::new("IMPOSSIBLE")
        .key("attempts", attempts)
        .comment(conflict)
        .add_comment(AGAIN)
}

/// Adds the keys of `STATE`. An unanswered question counts as an attempt, as it did in its `ASK`.
pub fn state(reply: Reply, search: &Search, bounds: Range, has_open_question: bool) -> Reply {
    let reply = with_range(reply, search.range(), search.range().par());
    let reply = reply.key("attempts", search.attempts() + u64::from(has_open_question));
    reply.key("low", bounds.min()).key("high", bounds.max())
}

/// The rows of `HISTORY`. `recent` has the latest turns with their attempt numbers.
pub fn history(recent: impl Iterator<Item = (u64, (i64, Answer))>, attempts: u64) -> Vec<Reply> {
    let row = |(attempts, (guess, answer)): (u64, (i64, Answer))| {
        Reply::new("ROW")
            .key("attempts", attempts)
            .key("guess", guess)
            .key("answer", answer.name())
    };
    recent
        .map(row)
        .chain([Reply::new("END").key("turns", attempts)])
        .collect()
}
