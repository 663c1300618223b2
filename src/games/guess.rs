//! A round in which the player looks for the server's number.

use super::range::Range;
use super::search::{Answer, Search};
use super::seed::Seed;

enum Secret {
    Fixed(i64),
    /// No number is chosen. One bit of `tie_breaks` settles each even split, of which there are at most 64.
    Adaptive {
        tie_breaks: u64,
    },
}

pub struct GuessRound {
    secret: Secret,
    search: Search,
}

impl GuessRound {
    pub fn new(range: Range, adaptive: bool, seed: &Seed) -> Self {
        let mut dice = seed.dice();
        let secret = if adaptive {
            Secret::Adaptive { tie_breaks: dice.up_to(u64::MAX) }
        } else {
            Secret::Fixed(range.min().wrapping_add_unsigned(dice.up_to(range.width())))
        };
        Self { secret, search: Search::new(range) }
    }

    pub fn guess(&mut self, guess: i64) -> Answer {
        let answer = match &mut self.secret {
            Secret::Fixed(secret) => Answer::about(*secret, guess),
            Secret::Adaptive { tie_breaks } => keep_larger_side(self.search.candidates(), guess, tie_breaks),
        };
        let recorded = self.search.record(guess, answer);
        debug_assert_eq!(recorded, Ok(()), "the server contradicted itself");
        answer
    }

    pub fn search(&self) -> &Search {
        &self.search
    }
}

fn keep_larger_side(candidates: Range, guess: i64, tie_breaks: &mut u64) -> Answer {
    let above = candidates.above(guess).map(Range::width);
    let below = candidates.below(guess).map(Range::width);
    let higher = if above != below {
        above > below
    } else if above.is_none() {
        return Answer::Correct;
    } else {
        let coin = *tie_breaks & 1 == 1;
        *tie_breaks >>= 1;
        coin
    };
    if higher { Answer::Higher } else { Answer::Lower }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::games::range::tests::ranges;

    fn halve(range: Range, adaptive: bool, seed: &str) -> (i64, u64) {
        let mut round = GuessRound::new(range, adaptive, &Seed::Chosen(seed.into()));
        while round.guess(round.search().candidates().middle()) != Answer::Correct {}
        (round.search().candidates().min(), round.search().attempts())
    }

    #[test]
    fn what_a_seed_yields_never_changes() {
        let million = Range::new(1, 1_000_000).unwrap();
        assert_eq!(halve(million, false, "abc").0, 214_874);
        assert_eq!(halve(million, true, "abc").0, 998_990);
        assert_eq!(halve(Range::new(i64::MIN, i64::MAX).unwrap(), false, "abc").0, 8_776_893_448_982_841_177);
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(256))]

        #[test]
        fn halving_takes_par_at_most_and_exactly_par_when_adaptive(range in ranges(), seed in "[a-z]{8}") {
            prop_assert!(halve(range, false, &seed).1 <= range.par());
            prop_assert_eq!(halve(range, true, &seed).1, range.par());
        }

        #[test]
        fn no_luck_beats_par_when_adaptive(guesses in prop::collection::vec(1..=20_i64, 300), seed in "[a-z]{8}") {
            let range = Range::new(1, 20).unwrap();
            let mut round = GuessRound::new(range, true, &Seed::Chosen(seed.into()));
            if let Some(found) = guesses.into_iter().find(|&guess| round.guess(guess) == Answer::Correct) {
                prop_assert!(round.search().attempts() >= range.par());
                for (_, (guess, answer)) in round.search().recent() {
                    prop_assert_eq!(answer, Answer::about(found, guess));
                }
            }
        }
    }
}
