//! Finds a player's strongest habit in the 0/1 game, and reports it in a sentence.

use std::fmt;

use crate::protocol::bit::{Bit, Turn, Turns};

/// A habit is reported if it is this many standard deviations from chance. A fair coin shows some
/// habit that strongly in about 1 game of 60.
const SIGNIFICANT: f64 = 3.2;

/// Every habit that is looked for is one more chance to mistake noise for it, so cycles stop here.
const LONGEST_CYCLE: u32 = 12;

#[derive(Clone, Copy, Debug)]
enum Habit {
    /// Playing 1. Its opposite is playing 0.
    Favourite,
    /// Changing one's bit on that occasion. Its opposite is keeping the bit.
    Change(Occasion),
    /// Repeating the bit of this many moves earlier.
    Cycle(u32),
}

#[derive(Clone, Copy, Debug)]
enum Occasion {
    Any,
    TwoEqual,
    ThreeEqual,
    Change,
    Win,
    Loss,
}

impl Occasion {
    const ALL: [Self; 6] = [
        Self::Any,
        Self::TwoEqual,
        Self::ThreeEqual,
        Self::Change,
        Self::Win,
        Self::Loss,
    ];

    fn words(self) -> &'static str {
        match self {
            Self::Any => "from one move to the next",
            Self::TwoEqual => "after two equal bits",
            Self::ThreeEqual => "after three equal bits",
            Self::Change => "after a change",
            Self::Win => "after a win",
            Self::Loss => "after a loss",
        }
    }
}

impl Habit {
    const COUNT: usize = 1 + Occasion::ALL.len() + (LONGEST_CYCLE as usize - 1);

    fn all() -> impl Iterator<Item = Self> {
        let changes = Occasion::ALL.map(Self::Change);
        [Self::Favourite]
            .into_iter()
            .chain(changes)
            .chain((2..=LONGEST_CYCLE).map(Self::Cycle))
    }
}

/// How often a habit was followed, and how often it was not.
#[derive(Clone, Copy, Debug, Default)]
struct Counts {
    yes: u64,
    no: u64,
}

impl Counts {
    fn deviations(self) -> f64 {
        self.yes.abs_diff(self.no) as f64 / ((self.yes + self.no).max(1) as f64).sqrt()
    }
}

/// The latest moves, as far back as any habit looks.
#[derive(Debug, Default)]
struct Past {
    /// The latest bit is the lowest.
    bits: u32,
    known: u32,
    won: bool,
}

impl Past {
    fn bit(&self, moves_ago: u32) -> Option<Bit> {
        (moves_ago <= self.known).then(|| Bit::from(self.bits >> (moves_ago - 1) & 1 == 1))
    }

    /// Whether playing `yours` now follows the habit. `None` if this move is no occasion for it.
    fn follows(&self, habit: Habit, yours: Bit) -> Option<bool> {
        match habit {
            Habit::Favourite => Some(yours == Bit::One),
            Habit::Cycle(length) => Some(yours == self.bit(length)?),
            Habit::Change(occasion) => {
                let last = self.bit(1)?;
                let arose = match occasion {
                    Occasion::Any => true,
                    Occasion::TwoEqual => self.bit(2)? == last,
                    Occasion::ThreeEqual => self.bit(2)? == last && self.bit(3)? == last,
                    Occasion::Change => self.bit(2)? != last,
                    Occasion::Win => self.won,
                    Occasion::Loss => !self.won,
                };
                arose.then_some(yours != last)
            }
        }
    }
}

/// A tally of every habit over a whole game, in constant memory.
#[derive(Debug, Default)]
pub struct Habits {
    past: Past,
    all_counts: [Counts; Habit::COUNT],
}

impl Habits {
    pub fn note(&mut self, turn: Turn) {
        for (habit, counts) in Habit::all().zip(&mut self.all_counts) {
            if let Some(followed) = self.past.follows(habit, turn.yours) {
                counts.yes += u64::from(followed);
                counts.no += u64::from(!followed);
            }
        }
        let Past { bits, known, .. } = self.past;
        let known = LONGEST_CYCLE.min(known + 1);
        self.past = Past {
            bits: bits << 1 | turn.yours as u32,
            known,
            won: !turn.matched(),
        };
    }

    /// Returns `None` before the first move.
    pub fn review(&self, turns: &Turns) -> Option<Review> {
        (turns.count() > 0).then(|| Review {
            moves: turns.count(),
            read: turns.matches(),
            habit: self.strongest(),
        })
    }

    fn strongest(&self) -> Option<(Habit, Counts)> {
        Habit::all()
            .zip(self.all_counts)
            // Avoiding a cycle amounts to following one twice as long, which is easier to explain.
            .filter(|(habit, counts)| !matches!(habit, Habit::Cycle(_)) || counts.yes > counts.no)
            .filter(|(_, counts)| counts.deviations() >= SIGNIFICANT)
            .reduce(|best, next| {
                if next.1.deviations() > best.1.deviations() {
                    next
                } else {
                    best
                }
            })
    }
}

/// Displays as one sentence of plain ASCII, under 250 bytes.
pub struct Review {
    moves: u64,
    read: u64,
    habit: Option<(Habit, Counts)>,
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { moves, read, habit } = *self;
        if moves == 1 {
            let verb = if read == 1 { "read" } else { "missed" };
            return write!(f, "I {verb} your only move.");
        }
        let percent = (100.0 * read as f64 / moves as f64).round();
        write!(f, "I read {read} of your {moves} moves ({percent}%), and ")?;
        let Some((habit, Counts { yes, no })) = habit else {
            return f.write_str("no habit of yours stood out from chance.");
        };
        f.write_str("your top habit was to ")?;
        match habit {
            Habit::Favourite => write!(f, "play {}", u8::from(yes > no)),
            Habit::Change(occasion) => {
                let verb = if yes > no { "change" } else { "keep" };
                write!(f, "{verb} your bit {}", occasion.words())
            }
            Habit::Cycle(length) => write!(f, "repeat your bit of {length} moves earlier"),
        }?;
        write!(f, " ({} of {}).", yes.max(no), yes + no)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::seed::{Dice, Seed};

    /// Reviews a player who is given the turns so far and faces a coin.
    fn review(seed: u32, moves: usize, player: impl Fn(&[Turn], &mut Dice) -> Bit) -> Review {
        let mut dice = Seed::Chosen(seed.to_string().into()).dice();
        let (mut habits, mut turns, mut past) = (Habits::default(), Turns::default(), Vec::new());
        for _ in 0..moves {
            let turn = Turn {
                yours: player(&past, &mut dice),
                theirs: dice.coin(),
            };
            habits.note(turn);
            turns.push(turn);
            past.push(turn);
        }
        habits.review(&turns).unwrap()
    }

    fn assert_says(review: Review, words: &str) {
        assert!(review.to_string().contains(words), "{review}");
    }

    #[test]
    fn a_pattern_is_named_in_its_simplest_form() {
        for (pattern, habit) in [
            ("0", "play 0 (60 of 60)."),
            (
                "01",
                "change your bit from one move to the next (59 of 59).",
            ),
            ("0011", "repeat your bit of 4 moves earlier (56 of 56)."),
            (
                "000000111111",
                "repeat your bit of 12 moves earlier (48 of 48).",
            ),
        ] {
            let bit = |index: usize| Bit::from(pattern.as_bytes()[index % pattern.len()] == b'1');
            assert_says(review(0, 60, |past, _| bit(past.len())), habit);
        }
    }

    #[test]
    fn a_habit_is_found_among_random_moves() {
        let shuns_three = review(0, 300, |past, dice| match past {
            [.., before, last] if before.yours == last.yours => !last.yours,
            _ => dice.coin(),
        });
        assert_says(shuns_three, "change your bit after two equal bits");
        let stays_on_a_win = review(0, 300, |past, dice| match past {
            [.., last] if !last.matched() => last.yours,
            _ => dice.coin(),
        });
        assert_says(stays_on_a_win, "keep your bit after a win");
    }

    #[test]
    fn a_coin_is_seldom_said_to_have_a_habit() {
        let accused =
            (0..1000).filter(|&seed| review(seed, 100, |_, dice| dice.coin()).habit.is_some());
        let accused = accused.count();
        assert!(accused <= 25, "{accused} of 1000");
    }

    #[test]
    fn short_games_read_well() {
        let say = |moves, read| {
            Review {
                moves,
                read,
                habit: None,
            }
            .to_string()
        };
        assert_eq!(say(1, 0), "I missed your only move.");
        assert_eq!(
            say(3, 2),
            "I read 2 of your 3 moves (67%), and no habit of yours stood out from chance."
        );
    }

    #[test]
    fn the_longest_review_fits_a_comment() {
        assert_eq!(Habit::all().count(), Habit::COUNT);
        for habit in Habit::all() {
            let habit = Some((
                habit,
                Counts {
                    yes: u64::MAX,
                    no: 0,
                },
            ));
            let text = Review {
                moves: u64::MAX,
                read: u64::MAX,
                habit,
            }
            .to_string();
            assert!(
                text.len() < 250 && text.is_ascii() && !text.contains('#'),
                "{text}"
            );
        }
    }
}
