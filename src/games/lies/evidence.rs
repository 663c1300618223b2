//! What the answers so far say about a secret number, when a few of them may be false.

use crate::protocol::answer::Answer;
use crate::protocol::range::Range;

pub const MAX_LIES: u8 = 3;

/// Only this many of the strongest answers in each direction are kept. A number that contradicts a
/// weaker answer contradicts all of these too, which is more than can be lies.
const KEPT: usize = MAX_LIES as usize + 1;

/// One higher or lower answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    /// The attempt's number, counted from 1.
    pub attempt: u64,
    pub guess: i64,
    pub answer: Answer,
}

impl Claim {
    fn is_false_of(self, number: i64) -> bool {
        Answer::about(number, self.guess) != self.answer
    }
}

/// Neighbouring numbers that are all still possible, and contradict equally many answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub numbers: Range,
    /// The lies that could still be told if the secret is here.
    pub lies_left: u8,
}

/// The answers that still matter. Its size does not depend on the range or the number of answers.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    range: Range,
    lies: u8,
    attempts: u64,
    /// The strongest claims, strongest first: "higher" than the highest guesses, "lower" than the
    /// lowest.
    higher: [Option<Claim>; KEPT],
    lower: [Option<Claim>; KEPT],
}

impl Evidence {
    /// `lies` is from 1 to [`MAX_LIES`].
    pub fn new(range: Range, lies: u8) -> Self {
        debug_assert!((1..=MAX_LIES).contains(&lies));
        Self {
            range,
            lies,
            attempts: 0,
            higher: [None; KEPT],
            lower: [None; KEPT],
        }
    }

    pub fn range(&self) -> Range {
        self.range
    }

    /// The most answers that may be false in the whole round.
    pub fn lies(&self) -> u8 {
        self.lies
    }

    pub fn attempts(&self) -> u64 {
        self.attempts
    }

    /// The evidence with one more answer. `Correct` only counts the attempt.
    #[must_use]
    pub fn with(mut self, guess: i64, answer: Answer) -> Self {
        self.attempts += 1;
        let claims = match answer {
            Answer::Higher => &mut self.higher,
            Answer::Lower => &mut self.lower,
            Answer::Correct => return self,
        };
        let is_weaker = |kept: Claim| Answer::about(guess, kept.guess) == answer;
        if let Some(place) = claims.iter().position(|kept| kept.is_none_or(is_weaker)) {
            claims[place..].rotate_right(1);
            claims[place] = Some(Claim {
                attempt: self.attempts,
                guess,
                answer,
            });
        }
        self
    }

    /// Every number that is still possible, in rising order. A number that was guessed is not among
    /// them, since a right guess is always admitted.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        let mut rest = Some(self.range);
        std::iter::from_fn(move || {
            loop {
                let unseen = rest?;
                let guesses = self.claims().map(|claim| claim.guess);
                let next_guess = guesses.filter(|&guess| unseen.contains(guess)).min();
                rest = next_guess.and_then(|guess| unseen.above(guess));
                let Some(numbers) = next_guess.map_or(Some(unseen), |guess| unseen.below(guess))
                else {
                    continue;
                };
                let told = self
                    .claims()
                    .filter(|claim| claim.is_false_of(numbers.min()))
                    .count();
                if let Some(lies_left) = self.lies.checked_sub(told as u8) {
                    return Some(Span { numbers, lies_left });
                }
            }
        })
    }

    /// Returns the range from the lowest possible number to the highest, or `None` if the answers
    /// need too many lies.
    pub fn bounds(&self) -> Option<Range> {
        let mut spans = self.spans().map(|span| span.numbers);
        let first = spans.next()?;
        Range::new(first.min(), spans.last().unwrap_or(first).max())
    }

    /// The false answers, earliest first, given a `secret` that is still possible.
    pub fn lies_about(&self, secret: i64) -> impl Iterator<Item = Claim> {
        let after = move |attempt| {
            let later = self
                .claims()
                .filter(|claim| claim.attempt > attempt && claim.is_false_of(secret));
            later.min_by_key(|claim| claim.attempt)
        };
        std::iter::successors(after(0), move |claim| after(claim.attempt))
    }

    fn claims(&self) -> impl Iterator<Item = Claim> {
        self.higher.iter().chain(&self.lower).flatten().copied()
    }
}
