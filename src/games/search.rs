//! What the answers so far say about a secret number, whoever holds it.

use std::collections::VecDeque;
use std::fmt;

use crate::protocol::answer::Answer;
use crate::protocol::range::Range;

/// `HISTORY` lists this many turns. Older ones are dropped, to bound the memory of an endless round.
const TURNS_KEPT: usize = 128;

#[derive(Clone, Debug)]
pub struct Search {
    range: Range,
    candidates: Range,
    history: History,
}

/// The count of guesses that have been answered, and the latest of them.
#[derive(Clone, Debug)]
pub struct History {
    attempts: u64,
    turns: VecDeque<(i64, Answer)>,
}

impl History {
    /// Reserves room for `par` turns, so that a round within par allocates nothing more.
    pub fn with_capacity(par: u64) -> Self {
        Self {
            attempts: 0,
            turns: VecDeque::with_capacity(par as usize),
        }
    }

    pub fn attempts(&self) -> u64 {
        self.attempts
    }

    pub fn push(&mut self, guess: i64, answer: Answer) {
        if self.turns.len() == TURNS_KEPT {
            self.turns.pop_front();
        }
        self.turns.push_back((guess, answer));
        self.attempts += 1;
    }

    /// The latest turns with their attempt numbers, oldest first.
    pub fn recent(&self) -> impl Iterator<Item = (u64, (i64, Answer))> {
        (self.attempts + 1 - self.turns.len() as u64..).zip(self.turns.iter().copied())
    }
}

impl Search {
    pub fn new(range: Range) -> Self {
        Self {
            range,
            candidates: range,
            history: History::with_capacity(range.par()),
        }
    }

    pub fn range(&self) -> Range {
        self.range
    }

    /// The numbers that fit every answer.
    pub fn candidates(&self) -> Range {
        self.candidates
    }

    /// The number of guesses that have been answered.
    pub fn attempts(&self) -> u64 {
        self.history.attempts()
    }

    /// Narrows the candidates by an answer. The attempt counts even if the answer leaves no number.
    pub fn record(&mut self, guess: i64, answer: Answer) -> Result<(), Conflict> {
        self.history.push(guess, answer);
        let Self {
            range, candidates, ..
        } = *self;
        let left = match answer {
            Answer::Higher => candidates.above(guess),
            Answer::Lower => candidates.below(guess),
            Answer::Correct => candidates.contains(guess).then(|| Range::only(guess)),
        };
        self.candidates = left.ok_or(Conflict {
            range,
            candidates,
            guess,
            answer,
        })?;
        Ok(())
    }

    /// The latest turns with their attempt numbers, oldest first.
    pub fn recent(&self) -> impl Iterator<Item = (u64, (i64, Answer))> {
        self.history.recent()
    }
}

/// An answer that leaves no number. Displays as the two things that cannot both be true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conflict {
    range: Range,
    candidates: Range,
    guess: i64,
    answer: Answer,
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            range,
            candidates,
            guess,
            answer,
        } = *self;
        let too_high = match answer {
            Answer::Correct => {
                write!(f, "You said that it is {guess}, but ")?;
                guess > candidates.max()
            }
            _ => {
                write!(f, "You said {} than {guess}, but ", answer.name())?;
                answer == Answer::Higher
            }
        };
        match too_high {
            true if candidates.max() == range.max() => {
                write!(f, "the range ends at {}.", range.max())
            }
            true => write!(f, "earlier you said lower than {}.", candidates.max() + 1),
            false if candidates.min() == range.min() => {
                write!(f, "the range starts at {}.", range.min())
            }
            false => write!(f, "earlier you said higher than {}.", candidates.min() - 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Answer::*;
    use super::*;

    fn conflict(turns: &[(i64, Answer)]) -> String {
        let mut search = Search::new(Range::new(0, 100).unwrap());
        turns
            .iter()
            .try_for_each(|&(guess, answer)| search.record(guess, answer))
            .unwrap_err()
            .to_string()
    }

    #[test]
    fn a_conflict_names_both_sides() {
        assert_eq!(
            conflict(&[(100, Higher)]),
            "You said higher than 100, but the range ends at 100."
        );
        assert_eq!(
            conflict(&[(0, Lower)]),
            "You said lower than 0, but the range starts at 0."
        );
        assert_eq!(
            conflict(&[(50, Lower), (49, Higher)]),
            "You said higher than 49, but earlier you said lower than 50."
        );
        assert_eq!(
            conflict(&[(50, Higher), (20, Correct)]),
            "You said that it is 20, but earlier you said higher than 50."
        );
    }

    #[test]
    fn an_endless_round_keeps_its_latest_turns() {
        let mut search = Search::new(Range::new(1, 10_000).unwrap());
        for guess in 1..=1000 {
            search.record(guess, Higher).unwrap();
        }
        let recent: Vec<_> = search.recent().collect();
        assert_eq!(
            (recent[0], recent.len()),
            ((873, (873, Higher)), TURNS_KEPT)
        );
    }
}
