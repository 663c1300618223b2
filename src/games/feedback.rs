//! A round in which the server looks for the player's number.

use super::range::Range;
use super::search::{Answer, Conflict, Search};

pub struct FeedbackRound {
    search: Search,
}

impl FeedbackRound {
    pub fn new(range: Range) -> Self {
        Self { search: Search::new(range) }
    }

    /// The guess that awaits an answer.
    pub fn question(&self) -> i64 {
        self.search.candidates().middle()
    }

    pub fn answer(&mut self, answer: Answer) -> Result<(), Conflict> {
        self.search.record(self.question(), answer)
    }

    pub fn search(&self) -> &Search {
        &self.search
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::games::range::tests::ranges;

    proptest! {
        #![proptest_config(crate::seeded::cases(256))]

        #[test]
        fn every_honest_number_is_found_within_par(range in ranges(), number: i64) {
            for secret in [range.min(), range.max(), number.clamp(range.min(), range.max())] {
                let mut round = FeedbackRound::new(range);
                while round.question() != secret {
                    round.answer(Answer::about(secret, round.question())).unwrap();
                }
                prop_assert!(round.search().attempts() < range.par());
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
