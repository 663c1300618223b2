//! Finds where a search went wrong, and says so in a beginner's terms.

use super::search::Search;
use crate::protocol::answer::Answer;
use crate::protocol::range::Range;

/// A search that comes this close to a number, and misses it, probably has an off-by-one error.
const NEAR: u64 = 2;

/// Returns up to two pieces of advice. Pass `secret` only if the player may learn it.
pub fn advice(search: &Search, secret: Option<i64>) -> Option<String> {
    let all = [
        missed_end(search, secret),
        first_slip(search),
        last_number(search),
    ];
    let sentences: Vec<_> = all.into_iter().flatten().take(2).collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn is_solved(search: &Search) -> bool {
    search
        .recent()
        .last()
        .is_some_and(|(_, (_, answer))| answer == Answer::Correct)
}

fn missed_end(search: &Search, secret: Option<i64>) -> Option<String> {
    let (range, left) = (search.range(), search.candidates());
    let secret = secret
        .or((left.width() == 0).then(|| left.min()))
        .filter(|_| !is_solved(search))?;
    let ends = [(range.min(), "lowest"), (range.max(), "highest")];
    let (_, end) = ends.into_iter().find(|end| end.0 == secret)?;
    let came_near = search
        .recent()
        .any(|(_, (guess, _))| guess.abs_diff(secret) <= NEAR);
    came_near.then(|| format!("The secret was {secret}, the {end} number, and you never tried it."))
}

/// The first guess that had been ruled out, or after which halving could no longer finish within
/// par.
fn first_slip(search: &Search) -> Option<String> {
    let (mut left, mut previous) = (search.range(), None);
    // A very long round has forgotten its first turns, so it cannot be replayed.
    let mut turns = search.recent().peekable();
    turns.peek().filter(|(attempt, _)| *attempt == 1)?;
    let mut off_middle = None;
    for (attempt, (guess, answer)) in turns {
        match previous {
            Some((last, _)) if last == guess => {
                return Some(format!(
                    "Attempt {attempt} was {guess} again. Take a guess out of your interval: low = guess + 1, high = guess - 1."
                ));
            }
            Some((last, said)) if !left.contains(guess) => {
                let fix = if Answer::about(guess, last) == said {
                    "Check how you move both ends of your interval."
                } else {
                    "HIGHER and LOWER, a reply's first word, say where the secret is."
                };
                let left = if left.width() == 0 {
                    left.min().to_string()
                } else {
                    left.to_string()
                };
                return Some(format!(
                    "Attempt {attempt} was {guess}, but the answers had left only {left}. {fix}"
                ));
            }
            _ => {}
        }
        let next = match answer {
            Answer::Higher => left.above(guess),
            Answer::Lower => left.below(guess),
            Answer::Correct => break,
        }?;
        if off_middle.is_none() && attempt + next.par() > search.range().par() {
            let is_near = guess.abs_diff(left.middle()) <= NEAR;
            let fix = match (attempt, is_near) {
                (1, _) => "Start from this round's min= and max=, and guess (low + high) // 2.",
                (_, true) => {
                    "Keep exactly that interval: from min= and max=, then low = guess + 1, high = guess - 1."
                }
                (_, false) => "Guess (low + high) // 2.",
            };
            off_middle = Some(format!(
                "Attempt {attempt} was {guess}, but the middle of {left} is {}. {fix}",
                left.middle()
            ));
            // Far from the middle, the cause is here. Near it, a later turn may show more.
            if !is_near {
                break;
            }
        }
        (left, previous) = (next, Some((guess, answer)));
    }
    off_middle
}

fn last_number(search: &Search) -> Option<String> {
    let left: Range = search.candidates();
    (left.width() == 0 && !is_solved(search))
        .then(|| format!("Only {} was left, and you must still guess it.", left.min()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn advice_on(secret: i64, guesses: &[i64]) -> String {
        let mut search = Search::new(Range::new(11, 25).unwrap());
        guesses
            .iter()
            .for_each(|&guess| search.record(guess, Answer::about(secret, guess)).unwrap());
        advice(&search, Some(secret)).unwrap_or_default()
    }

    #[test]
    fn each_kind_of_slip_is_named() {
        let cases: [(i64, &[i64], &str); 7] = [
            (
                25,
                &[18, 21],
                "Attempt 2 was 21, but the middle of 19 to 25 is 22. Keep exactly",
            ),
            (
                11,
                &[18, 14, 12, 12],
                "The secret was 11, the lowest number, and you never tried it. Attempt 4 was 12 again.",
            ),
            (
                25,
                &[18, 14],
                "Attempt 2 was 14, but the answers had left only 19 to 25. HIGHER and LOWER",
            ),
            (
                20,
                &[18, 22, 16],
                "Attempt 3 was 16, but the answers had left only 19 to 21. Check how",
            ),
            (
                20,
                &[11, 12, 13],
                "Attempt 1 was 11, but the middle of 11 to 25 is 18. Start from",
            ),
            (13, &[18, 14, 12], "Only 13 was left"),
            (25, &[18, 22, 24], "The secret was 25, the highest"),
        ];
        for (secret, guesses, start) in cases {
            assert!(
                advice_on(secret, guesses).starts_with(start),
                "{}",
                advice_on(secret, guesses)
            );
        }
        assert_eq!(advice_on(11, &[18, 14, 12, 11]), "");
    }
}
