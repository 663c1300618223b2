use proptest::prelude::*;

use super::evidence::{Evidence, MAX_LIES};
use super::strategy::{best_guess, hardest_answer, par};
use crate::protocol::answer::Answer::{self, Correct, Higher, Lower};
use crate::protocol::range::Range;
use crate::protocol::range::tests::ranges;

fn one_to(max: i64) -> Range {
    Range::new(1, max).unwrap()
}

/// C(q,0) + … + C(q,r), by Pascal's rule and so apart from the code under test.
fn sequences(q: u64, r: u8) -> u128 {
    let mut row = [1; MAX_LIES as usize + 1];
    (0..q).for_each(|_| (1..row.len()).rev().for_each(|r| row[r] += row[r - 1]));
    row[usize::from(r)]
}

/// The most attempts that the search takes, over every sequence of answers.
fn longest_search(evidence: Evidence) -> u64 {
    let Some(guess) = best_guess(&evidence) else {
        return evidence.attempts();
    };
    longest_search(evidence.with(guess, Higher)).max(longest_search(evidence.with(guess, Lower)))
}

/// The attempts that the search takes against the hardest answers.
fn hardest_search(range: Range, lies: u8, mut coins: u128) -> u64 {
    let mut evidence = Evidence::new(range, lies);
    loop {
        let guess = best_guess(&evidence).unwrap();
        let answer = hardest_answer(&evidence, guess, || coins & 1 == 1);
        (evidence, coins) = (evidence.with(guess, answer), coins >> 1);
        if answer == Correct {
            return evidence.attempts();
        }
    }
}

/// Each possible number with its lies left, worked out from all the answers.
fn possible(range: Range, lies: u8, turns: &[(i64, Answer)]) -> Vec<(i64, u8)> {
    let unguessed =
        (range.min()..=range.max()).filter(|&number| turns.iter().all(|turn| turn.0 != number));
    let told = |number| {
        turns
            .iter()
            .filter(|&&(guess, said)| Answer::about(number, guess) != said)
            .count()
    };
    unguessed
        .filter_map(|number| Some((number, lies.checked_sub(told(number) as u8)?)))
        .collect()
}

fn turns(most: usize) -> impl Strategy<Value = Vec<(i64, Answer)>> {
    prop::collection::vec(
        (1..=40_i64, prop_oneof![Just(Higher), Just(Lower)]),
        0..most,
    )
}

fn evidence_of(range: Range, lies: u8, turns: &[(i64, Answer)]) -> Evidence {
    turns
        .iter()
        .fold(Evidence::new(range, lies), |evidence, &(guess, answer)| {
            evidence.with(guess, answer)
        })
}

#[test]
fn par_is_the_published_bound() {
    let pars = |range| [1, 2, 3].map(|lies| par(range, lies));
    assert_eq!(pars(one_to(1)), [1, 1, 1]);
    assert_eq!(pars(one_to(100)), [11, 14, 17]);
    assert_eq!(pars(one_to(1_000_000)), [25, 29, 33]);
    assert_eq!(pars(Range::new(i64::MIN, i64::MAX).unwrap()), [71, 76, 81]);
}

#[test]
fn no_sequence_of_answers_takes_a_small_search_past_par() {
    for (lies, largest) in [(1, 100), (2, 30), (3, 12)] {
        for range in (1..=largest).map(one_to) {
            assert!(
                longest_search(Evidence::new(range, lies)) <= par(range, lies),
                "{range}, {lies} lies"
            );
        }
    }
}

/// These ranges leave the least room. Some leave none: 2048 numbers with one lie weigh exactly
/// 2^15.
#[test]
fn the_largest_range_of_each_par_is_searched_within_it() {
    for lies in 1..=MAX_LIES {
        for q in 2 * u64::from(lies) + 1.. {
            let Ok(width) = u64::try_from((1 << q) / sequences(q, lies) - 1) else {
                break;
            };
            let range =
                |width| Range::new(i64::MIN, i64::MIN.wrapping_add_unsigned(width)).unwrap();
            assert!(par(range(width), lies) <= q && par(range(width + 1), lies) > q);
            for coins in [0, u128::MAX] {
                assert!(
                    hardest_search(range(width), lies, coins) <= q,
                    "par {q}, {lies} lies"
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(256))]

    #[test]
    fn the_strongest_answers_say_as_much_as_all(lies in 1..=MAX_LIES, turns in turns(14)) {
        let (evidence, expected) = (evidence_of(one_to(40), lies, &turns), possible(one_to(40), lies, &turns));
        let numbers = evidence.spans().flat_map(|span| {
            (span.numbers.min()..=span.numbers.max()).map(move |number| (number, span.lies_left))
        });
        prop_assert_eq!(&numbers.collect::<Vec<_>>(), &expected);
        let ends = expected.first().zip(expected.last());
        prop_assert_eq!(evidence.bounds(), ends.and_then(|(low, high)| Range::new(low.0, high.0)));
    }

    #[test]
    fn no_guess_has_a_lighter_heavier_answer(lies in 1..=MAX_LIES, turns in turns(8)) {
        let range = one_to(40);
        let to_go = par(range, lies) - turns.len() as u64 - 1;
        let heavier = |guess| {
            let left = |answer| possible(range, lies, &[&turns[..], &[(guess, answer)]].concat());
            let weight = |answer| left(answer).iter().map(|&(_, r)| sequences(to_go, r)).sum::<u128>();
            weight(Higher).max(weight(Lower))
        };
        let best = best_guess(&evidence_of(range, lies, &turns));
        prop_assert_eq!(best.map(heavier), best.and((1..=40).map(heavier).min()));
    }

    #[test]
    fn a_liar_is_found_within_par_and_each_lie_is_named(
        range in ranges(),
        number: i64,
        lies in 1..=MAX_LIES,
        moments in prop::collection::vec(0..1000_u64, 0..=3),
    ) {
        let moments: Vec<_> = moments.iter().take(lies.into()).map(|n| n % par(range, lies) + 1).collect();
        for secret in [range.min(), range.max(), number.clamp(range.min(), range.max())] {
            let (mut evidence, mut told) = (Evidence::new(range, lies), Vec::new());
            while let Some(guess) = best_guess(&evidence).filter(|&guess| guess != secret) {
                let attempt = evidence.attempts() + 1;
                let is_lie = moments.contains(&attempt);
                told.extend(is_lie.then_some(attempt));
                evidence = evidence.with(guess, if (secret > guess) != is_lie { Higher } else { Lower });
            }
            prop_assert_eq!(best_guess(&evidence), Some(secret));
            prop_assert!(evidence.attempts() < par(range, lies));
            prop_assert_eq!(evidence.lies_about(secret).map(|lie| lie.attempt).collect::<Vec<_>>(), told);
        }
    }

    #[test]
    fn the_hardest_answers_hold_the_best_search_near_par(range in ranges(), lies in 1..=MAX_LIES, coins: u128) {
        let (attempts, par) = (hardest_search(range, lies, coins), par(range, lies));
        prop_assert!(attempts <= par && attempts + 2 * u64::from(lies) >= par, "{attempts} of {par}");
    }

    #[test]
    fn a_guess_is_correct_only_when_it_is_the_last_number(
        guesses in prop::collection::vec(1..=12_i64, 200),
        lies in 1..=MAX_LIES,
        coin: bool,
    ) {
        let (range, mut turns) = (one_to(12), Vec::new());
        for guess in guesses {
            let answer = hardest_answer(&evidence_of(range, lies, &turns), guess, || coin);
            let left: Vec<_> = possible(range, lies, &turns).iter().map(|&(number, _)| number).collect();
            prop_assert!(!left.is_empty());
            prop_assert_eq!(answer == Correct, left == [guess]);
            if answer == Correct {
                break;
            }
            turns.push((guess, answer));
        }
    }
}
