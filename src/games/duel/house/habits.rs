//! House bots that each have a weakness for a player to find. They play alike in both roles.

use super::{Bit, Dice, Move, Strategy, flip_if};

/// Returns `bit` with a chance of `percent` in 100, and otherwise the other bit.
fn mostly(bit: Bit, percent: u64, dice: &mut Dice) -> Bit {
    flip_if(dice.up_to(99) >= percent, bit)
}

/// Plays its favourite bit `percent` times in 100.
pub struct Biased {
    favourite: Bit,
    percent: u64,
}

impl Biased {
    pub fn new(favourite: Bit, percent: u64) -> Self {
        Self { favourite, percent }
    }
}

impl Strategy for Biased {
    fn choose(&mut self, dice: &mut Dice, _: bool) -> Bit {
        mostly(self.favourite, self.percent, dice)
    }
}

/// Repeats a pattern of 5 to 12 bits, of which half, rounded down, are ones.
pub struct Cycle(Vec<Bit>);

impl Cycle {
    pub fn new(dice: &mut Dice) -> Self {
        let mut pattern: Vec<_> = (0..5 + dice.up_to(7))
            .map(|place| Bit::from(place % 2 == 1))
            .collect();
        for place in 1..pattern.len() {
            pattern.swap(place, dice.up_to(place as u64) as usize);
        }
        Self(pattern)
    }
}

impl Strategy for Cycle {
    fn choose(&mut self, _: &mut Dice, _: bool) -> Bit {
        self.0.rotate_left(1);
        self.0[0]
    }
}

/// Four times in five, plays the bit that the opponent played a fixed 2 to 6 moves ago.
pub struct Echo {
    age: u64,
    /// The opponent's bits, with the newest in the lowest place.
    theirs: u64,
}

impl Echo {
    pub fn new(dice: &mut Dice) -> Self {
        Self {
            age: 2 + dice.up_to(4),
            theirs: dice.up_to(u64::MAX),
        }
    }
}

impl Strategy for Echo {
    fn choose(&mut self, dice: &mut Dice, _: bool) -> Bit {
        mostly(Bit::from(self.theirs >> (self.age - 1) & 1 == 1), 80, dice)
    }

    fn learn(&mut self, last: Move) {
        self.theirs = self.theirs << 1 | last.theirs as u64;
    }
}

/// Tosses a coin after a win. After a loss, it changes its bit 85 times in 100.
#[derive(Default)]
pub struct Switcher {
    lost_with: Option<Bit>,
}

impl Strategy for Switcher {
    fn choose(&mut self, dice: &mut Dice, _: bool) -> Bit {
        match self.lost_with {
            Some(bit) => mostly(!bit, 85, dice),
            None => dice.coin(),
        }
    }

    fn learn(&mut self, last: Move) {
        self.lost_with = (!last.won).then_some(last.own);
    }
}

/// Follows a habit 85 times in 100, and draws another every 100 to 250 moves. A habit is to play a
/// 0, its own last bit or the opponent's last bit, or the opposite of one of those.
#[derive(Default)]
pub struct Phases {
    /// What each kind of habit would play.
    cues: [bool; 3],
    habit: usize,
    moves_left: u64,
}

impl Strategy for Phases {
    fn choose(&mut self, dice: &mut Dice, _: bool) -> Bit {
        if self.moves_left == 0 {
            self.habit = dice.up_to(5) as usize;
            self.moves_left = 100 + dice.up_to(150);
        }
        self.moves_left -= 1;
        let cue = Bit::from(self.cues[self.habit / 2]);
        mostly(flip_if(self.habit % 2 == 1, cue), 85, dice)
    }

    fn learn(&mut self, last: Move) {
        self.cues = [false, last.own == Bit::One, last.theirs == Bit::One];
    }
}

/// Tries to look random as people do: the longer its run of equal bits, the likelier it is to end
/// it.
#[derive(Default)]
pub struct Human {
    last: Option<Bit>,
    /// The length of the run, less one.
    repeats: usize,
}

impl Strategy for Human {
    fn choose(&mut self, dice: &mut Dice, _: bool) -> Bit {
        const PERCENT_CHANGED: [u64; 4] = [55, 70, 85, 95];
        match self.last {
            Some(last) => mostly(!last, PERCENT_CHANGED[self.repeats.min(3)], dice),
            None => dice.coin(),
        }
    }

    fn learn(&mut self, last: Move) {
        self.repeats = if self.last.replace(last.own) == Some(last.own) {
            self.repeats + 1
        } else {
            0
        };
    }
}
