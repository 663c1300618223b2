//! Deals a strict task's run. Every deck holds each kind of round that some wrong program cannot win, so a program
//! gains nothing by trying again.

use std::sync::Arc;

use super::Rules;
use crate::games::seed::Dice;
use crate::games::solo::{Deal, Measure, Solo};
use crate::protocol::range::Range;

/// A run needs this many rounds to hold the first five [`KINDS`].
pub const FEWEST_ROUNDS: u64 = 5;
/// A dealt range keeps this far from the task's ends where it can, so that a search from those has another middle.
const MARGIN: u64 = 2;
/// A range that starts low begins at most this far past the margin. In a task that starts at 1,
/// that is a number of one digit.
const NEAR_START: u64 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Size {
    /// The most numbers that its par allows, which without lies is 2^k - 1. No attempt can be wasted.
    Tight,
    /// One number fewer, which makes the count even and leaves almost no attempt to spare.
    TightLessOne,
    /// One number more, which without lies is a power of two. A search by halved steps cannot reach
    /// both of its ends.
    TightPlusOne,
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Secret {
    Adaptive,
    /// This and the next end the search beside the first guess, where a program that steps too far
    /// never returns. There is one for each half, since a program may waste an attempt in only one
    /// of them.
    AdaptiveBelowMiddle,
    AdaptiveAboveMiddle,
    Lowest,
    /// The lowest number of a range that starts low. It has fewer digits than the first guesses,
    /// which catches a comparison of text.
    LowestAndShort,
    Highest,
    /// The first guess is right.
    Middle,
    Any,
}

/// The kinds that catch most come first: five are enough for every off-by-one in `tests::halving`.
/// A longer run goes through the list again.
const KINDS: [(Size, Secret); 12] = [
    (Size::Tight, Secret::AdaptiveBelowMiddle),
    (Size::Tight, Secret::AdaptiveAboveMiddle),
    (Size::Tight, Secret::LowestAndShort),
    (Size::Tight, Secret::Highest),
    (Size::TightPlusOne, Secret::Adaptive),
    (Size::Tight, Secret::Middle),
    (Size::Any, Secret::Adaptive),
    (Size::Any, Secret::Lowest),
    (Size::TightPlusOne, Secret::Highest),
    (Size::TightLessOne, Secret::Adaptive),
    (Size::Tight, Secret::Adaptive),
    (Size::Any, Secret::Any),
];

/// The rounds of one run that have yet to be dealt. Its size does not grow with the run's.
pub struct Deck {
    left_of_each_kind: [u64; KINDS.len()],
    has_stalled: bool,
}

pub struct DealtRound {
    pub game: Arc<dyn Solo>,
    /// The drill pauses in this round's first reply. It is a tight round, so a program that reads
    /// half of the range is sure to lose.
    pub stalls: bool,
}

impl Deck {
    pub fn new(rounds: u64) -> Self {
        let count = KINDS.len() as u64;
        Self {
            left_of_each_kind: std::array::from_fn(|kind| {
                rounds / count + u64::from((kind as u64) < rounds % count)
            }),
            has_stalled: false,
        }
    }

    /// Draws one of the rounds left, each as likely as any other.
    pub fn deal(&mut self, rules: &Rules, dice: &mut Dice) -> DealtRound {
        let mut draw = dice.up_to(self.left_of_each_kind.iter().sum::<u64>().saturating_sub(1));
        let kind = self
            .left_of_each_kind
            .iter()
            .position(|&left| draw.checked_sub(left).map(|rest| draw = rest).is_none())
            .unwrap_or(0);
        self.left_of_each_kind[kind] = self.left_of_each_kind[kind].saturating_sub(1);
        let stalls = rules.drill && kind == 0 && !std::mem::replace(&mut self.has_stalled, true);
        let game = &rules.game.setup;
        let dealt = match game.measure() {
            Measure::Attempts { range, .. } => game.dealt(deal(&**game, range, KINDS[kind], dice)),
            Measure::Score { .. } => None,
        };
        DealtRound {
            game: dealt.unwrap_or_else(|| Arc::clone(game)),
            stalls,
        }
    }
}

/// Chooses a range within `whole`, and a secret. A width is one less than the count of numbers.
fn deal(game: &dyn Solo, whole: Range, (size, secret): (Size, Secret), dice: &mut Dice) -> Deal {
    let margin = MARGIN.min(whole.width() / 8);
    let room = whole.width() - 2 * margin;
    // Leaves an eighth of the room to move in.
    let tight = tight_width(game, whole, room - room / 8);
    let width = match size {
        Size::Tight => tight,
        Size::TightLessOne => tight.saturating_sub(1),
        Size::TightPlusOne => room.min(tight + 1),
        Size::Any => room / 2 + dice.up_to(room / 4 + room / 8),
    };
    let latest_start = if secret == Secret::LowestAndShort {
        NEAR_START.min(room - width)
    } else {
        room - width
    };
    let range = span(
        whole
            .min()
            .wrapping_add_unsigned(margin + dice.up_to(latest_start)),
        width,
    );
    let tie_breaks = match secret {
        Secret::AdaptiveBelowMiddle => !1,
        Secret::AdaptiveAboveMiddle => 1,
        _ => dice.up_to(u64::MAX),
    };
    let secret = match secret {
        Secret::Adaptive | Secret::AdaptiveBelowMiddle | Secret::AdaptiveAboveMiddle => None,
        Secret::Lowest | Secret::LowestAndShort => Some(range.min()),
        Secret::Highest => Some(range.max()),
        Secret::Middle => Some(range.middle()),
        Secret::Any => Some(dice.pick(range.min(), range.max())),
    };
    Deal {
        range,
        secret,
        tie_breaks,
    }
}

fn span(min: i64, width: u64) -> Range {
    Range::new(min, min.wrapping_add_unsigned(width)).expect("it lies within the task's range")
}

/// The greatest width, up to `most`, at which one number more would raise par.
fn tight_width(game: &dyn Solo, whole: Range, most: u64) -> u64 {
    let par = |width| match game
        .dealt(Deal {
            range: span(whole.min(), width),
            secret: None,
            tie_breaks: 0,
        })
        .map(|game| game.measure())
    {
        Some(Measure::Attempts { par, .. }) => par,
        _ => 0,
    };
    let (mut below, mut above) = (0, whole.width().min(most.saturating_add(1)));
    let par_above = par(above);
    while above - below > 1 {
        let middle = below.midpoint(above);
        *if par(middle) < par_above {
            &mut below
        } else {
            &mut above
        } = middle;
    }
    below
}
