//! The deck against every way of getting a binary search wrong by one.

use std::cmp::Ordering;

use super::{dice, strict};
use crate::course::task::deck::{Deck, FEWEST_ROUNDS};
use crate::games::seed::{Dice, Seed};
use crate::games::solo::{Measure, RoundStatus};
use crate::protocol::range::Range;

#[derive(Clone, Copy, Debug)]
struct Halving {
    /// Added to the range's ends at the start.
    shifts: [i64; 2],
    /// Added to low + high before they are halved.
    rounding: i64,
    /// How far past a guess the low end moves, and the high end.
    steps: [i64; 2],
    /// The loop runs while high - low is this or more.
    least_width: i64,
    /// The ends that are tried after it: 0 is low, and 1 is high.
    last_tries: &'static [usize],
}

impl Halving {
    fn all() -> Vec<Self> {
        let pairs = |values: [i64; 3]| {
            values
                .into_iter()
                .flat_map(move |low| values.map(|high| [low, high]))
        };
        let tries: [&[usize]; 4] = [&[], &[0], &[1], &[0, 1]];
        let endings = (0..=2)
            .flat_map(|width| tries.map(|tries| (width, tries)))
            .chain([(i64::MIN, tries[0])]);
        let mut all = Vec::new();
        for (least_width, last_tries) in endings {
            for (shifts, steps) in pairs([-1, 0, 1])
                .flat_map(|shifts| pairs([0, 1, 2]).map(move |steps| (shifts, steps)))
            {
                all.extend([0, 1].map(|rounding| Self {
                    shifts,
                    rounding,
                    steps,
                    least_width,
                    last_tries,
                }));
            }
        }
        all
    }

    /// Whether it ends within par and never leaves the range. `compare` orders the secret against a guess.
    fn finds(self, range: Range, mut compare: impl FnMut(i64) -> Ordering) -> bool {
        let mut ends = [range.min() + self.shifts[0], range.max() + self.shifts[1]];
        let (mut last_tries, mut is_looping) = (self.last_tries.iter(), true);
        for _ in 0..range.par() {
            is_looping &= ends[1] - ends[0] >= self.least_width;
            let middle = (ends[0] + ends[1] + self.rounding) / 2;
            let guess = if is_looping {
                Some(middle)
            } else {
                last_tries.next().map(|&end| ends[end])
            };
            let Some(guess) = guess.filter(|&guess| range.contains(guess)) else {
                return false;
            };
            match compare(guess) {
                Ordering::Equal => return true,
                Ordering::Greater if is_looping => ends[0] = guess + self.steps[0],
                Ordering::Less if is_looping => ends[1] = guess - self.steps[1],
                _ => {}
            }
        }
        false
    }

    /// By trying every secret of many ranges, without the deck.
    fn is_right(self) -> bool {
        let mut ranges = (40..=80).map(|max| Range::new(10, max).unwrap());
        ranges.all(|range| {
            (10..=range.max()).all(|secret| self.finds(range, |guess| secret.cmp(&guess)))
        })
    }

    fn passes(self, task: &super::Task, dice: &mut Dice) -> bool {
        let mut deck = Deck::new(task.rounds());
        (0..task.rounds()).all(|_| {
            let (game, seed) = (
                deck.deal(task.rules().unwrap(), dice).game,
                dice.up_to(u64::MAX).to_string(),
            );
            let Measure::Attempts { range, .. } = game.measure() else {
                panic!()
            };
            let status = RoundStatus {
                seed: Seed::Chosen(seed.into()),
                is_ranked: false,
                is_unaided: false,
                is_over: false,
            };
            let mut round = game.start(&status).0;
            self.finds(range, |guess| {
                match round.play(&guess.to_string()).unwrap().reply.to_string() {
                    reply if reply.starts_with("HIGHER") => Ordering::Greater,
                    reply if reply.starts_with("LOWER") => Ordering::Less,
                    _ => Ordering::Equal,
                }
            })
        })
    }
}

#[test]
fn the_shortest_run_passes_exactly_the_right_searches() {
    let ((_, task), mut dice) = (strict("guess 1 1000", FEWEST_ROUNDS), dice("halving"));
    let (right, wrong): (Vec<_>, Vec<_>) = Halving::all()
        .into_iter()
        .partition(|search| search.is_right());
    assert!(right.len() > 50 && wrong.len() > 1000);
    for _ in 0..3 {
        assert_eq!(
            right
                .iter()
                .find(|search| !search.passes(&task, &mut dice))
                .map(|s| format!("{s:?}")),
            None
        );
        assert_eq!(
            wrong
                .iter()
                .find(|search| search.passes(&task, &mut dice))
                .map(|s| format!("{s:?}")),
            None
        );
    }
}
