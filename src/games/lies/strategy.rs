//! Optimal play with lies: par, the guess that meets it, and the answer that makes a search
//! longest.
//!
//! All three rest on Berlekamp's weights. With q attempts to go, a number with r lies left weighs
//! C(q,0) + … + C(q,r): the sequences of answers that could still be given if it were the secret.
//!
//! Par holds on every range. The two answers to a question "above or below this gap?" share the
//! total weight between them, and as the gap moves up, the share of "below" rises from half or less
//! to half or more. Guess the number at which it crosses. That number drops out, so neither answer
//! keeps more than half, and the first guess, which has lies left, leaves less than half. A total
//! of 2^par or less is therefore below 1 after par attempts: no number is left, so one of the
//! guesses was right.

use std::cmp::Ordering;

use super::evidence::{Evidence, MAX_LIES, Span};
use crate::protocol::answer::Answer;
use crate::protocol::range::Range;

/// The attempts that the best search needs at most.
pub fn par(range: Range, lies: u8) -> u64 {
    let whole = Span {
        numbers: range,
        lies_left: lies,
    };
    LieCounts::of([whole]).attempts_needed().into()
}

/// Returns the possible number whose worse answer leaves the least weight, or `None` if no number
/// is possible.
pub fn best_guess(evidence: &Evidence) -> Option<i64> {
    let to_go =
        par(evidence.range(), evidence.lies()).saturating_sub(evidence.attempts() + 1) as u32;
    // What one number of a span weighs after an answer that is true of it, and after one that is
    // false.
    let if_true = |span: Span| weight(to_go, span.lies_left);
    let if_false = |span: Span| {
        span.lies_left
            .checked_sub(1)
            .map_or(0, |left| weight(to_go, left))
    };

    // What each answer would leave of the spans other than the one that is being tried.
    let (mut higher, mut lower) = (0, 0);
    for span in evidence.spans() {
        higher += count(span) * if_true(span);
        lower += count(span) * if_false(span);
    }
    let best_of_each_span = evidence.spans().map(|span| {
        let (kept, cut, others) = (if_true(span), if_false(span), count(span) - 1);
        higher -= count(span) * kept;
        lower -= count(span) * cut;
        // Each step up from the span's first number moves `step` from one answer to the other.
        let first_higher = higher + others * kept;
        let first_lower = lower + others * cut;
        let step = kept - cut;
        higher += count(span) * cut;
        lower += count(span) * kept;
        let balance = first_higher
            .saturating_sub(first_lower)
            .checked_div(2 * step)
            .unwrap_or(0);
        [balance, balance + 1].map(|offset| {
            let offset = offset.min(others);
            let heavier = (first_higher - offset * step).max(first_lower + offset * step);
            let guess = span.numbers.min().wrapping_add_unsigned(offset as u64);
            (heavier, guess)
        })
    });
    best_of_each_span.flatten().min().map(|(_, guess)| guess)
}

/// The answer that leaves most to do, which is `Correct` only if no other is left. `coin` settles a
/// tie.
pub fn hardest_answer(evidence: &Evidence, guess: i64, coin: impl FnOnce() -> bool) -> Answer {
    let [higher, lower] =
        [Answer::Higher, Answer::Lower].map(|answer| work_left(&evidence.with(guess, answer)));
    match higher.cmp(&lower) {
        Ordering::Equal if higher.is_none() => Answer::Correct,
        Ordering::Equal if coin() => Answer::Higher,
        Ordering::Greater => Answer::Higher,
        Ordering::Equal | Ordering::Less => Answer::Lower,
    }
}

/// The attempts still needed, and the weight at that many. It does not depend on the attempts made,
/// so it also serves a search that is past par. `None` if no number is possible.
fn work_left(evidence: &Evidence) -> Option<(u32, u128)> {
    let counts = LieCounts::of(evidence.spans());
    let attempts = counts.attempts_needed();
    Some((attempts, counts.weight(attempts))).filter(|&(_, weight)| weight > 0)
}

/// How many numbers have no lie left, one, and so on.
struct LieCounts([u128; MAX_LIES as usize + 1]);

impl LieCounts {
    fn of(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut counts = [0; _];
        for span in spans {
            counts[usize::from(span.lies_left)] += count(span);
        }
        Self(counts)
    }

    fn weight(&self, to_go: u32) -> u128 {
        (0..)
            .zip(self.0)
            .map(|(lies_left, count)| count * weight(to_go, lies_left))
            .sum()
    }

    /// Returns the least q of 1 or more at which the weight is at most 2^q. It never exceeds 81.
    fn attempts_needed(&self) -> u32 {
        let mut to_go = 1;
        // The weight never falls as q rises, so no q below its logarithm can do.
        while self.weight(to_go) > 1 << to_go {
            to_go = self.weight(to_go).next_power_of_two().ilog2();
        }
        to_go
    }
}

fn count(span: Span) -> u128 {
    u128::from(span.numbers.width()) + 1
}

/// C(to_go, 0) + … + C(to_go, lies_left).
fn weight(to_go: u32, lies_left: u8) -> u128 {
    let (mut sum, mut term) = (1, 1);
    for lies in 0..u32::from(lies_left) {
        term = term * to_go.saturating_sub(lies) / (lies + 1);
        sum += term;
    }
    sum.into()
}
