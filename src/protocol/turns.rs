//! The replies of the number games, which are the same against the server and at a table.

use super::reply::{Line, Replies};
use crate::games::range::Range;
use crate::games::search::{Answer, Conflict};

pub const HOW_TO_ANSWER: &str = "Is your number higher, lower or correct? Type h, l or c.";
pub const FOUND: &str = "Found it! NEW plays again.";
pub const AGAIN: &str = "NEW plays again.";

pub fn with_range(line: Line<'_>, range: Range) -> Line<'_> {
    line.key("min", range.min()).key("max", range.max()).key("par", range.par())
}

pub fn miss(out: &mut Replies, guess: i64, answer: Answer, attempts: u64) {
    let (status, comment) =
        if answer == Answer::Higher { ("HIGHER", "too low") } else { ("LOWER", "too high") };
    out.line(status).key("guess", guess).key("attempts", attempts).comment(comment);
}

pub fn correct(out: &mut Replies, guess: i64, attempts: u64, range: Range) -> Line<'_> {
    out.line("CORRECT").key("guess", guess).key("attempts", attempts).key("par", range.par())
}

pub fn question(out: &mut Replies, guess: i64, attempts: u64) -> Line<'_> {
    out.line("ASK").key("guess", guess).key("attempts", attempts)
}

pub fn first_question(out: &mut Replies, guess: i64, range: Range) -> Line<'_> {
    with_range(question(out, guess, 1).key("game", "feedback"), range)
}

pub fn solved(out: &mut Replies, guess: i64, attempts: u64) -> Line<'_> {
    out.line("SOLVED").key("guess", guess).key("attempts", attempts)
}

pub fn impossible(out: &mut Replies, attempts: u64, conflict: Conflict) {
    out.line("IMPOSSIBLE").key("attempts", attempts).comment(format_args!("{conflict} {AGAIN}"));
}
