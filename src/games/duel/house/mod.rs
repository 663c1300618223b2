//! The house bots, which the server plays in duels. Each can take either role, and gets all its
//! randomness from the game's seed.

mod ensemble;
mod habits;
#[cfg(test)]
mod tests;

use std::fmt;

use self::habits::Biased;
use crate::games::forecaster::{Forecaster, Opponent};
use crate::games::seed::{Dice, Seed};
use crate::protocol::bit::{Bit, Turn};

/// A finished move, as a bot saw it.
#[derive(Clone, Copy)]
struct Move {
    own: Bit,
    theirs: Bit,
    won: bool,
}

/// How a bot plays. It cannot cheat, since it sees the opponent's bit only after the move.
trait Strategy: Send {
    fn choose(&mut self, dice: &mut Dice, is_hider: bool) -> Bit;

    fn learn(&mut self, _last: Move) {}
}

type Start = fn(&mut Dice) -> Box<dyn Strategy>;

const BOTS: &[(&str, Start)] = &[
    ("constant", |_| Box::new(Biased::new(Bit::One, 100))),
    ("cycle", |dice| Box::new(habits::Cycle::new(dice))),
    ("coin", |_| Box::new(Biased::new(Bit::One, 50))),
    ("biased", |dice| Box::new(Biased::new(dice.coin(), 62))),
    ("echo", |dice| Box::new(habits::Echo::new(dice))),
    ("switcher", |_| Box::<habits::Switcher>::default()),
    ("phases", |_| Box::<habits::Phases>::default()),
    ("human", |_| Box::<habits::Human>::default()),
    ("shannon", |_| Box::new(Learner::named("shannon"))),
    ("aaronson", |_| Box::new(Learner::named("aaronson"))),
    ("mindreader", |_| Box::new(Learner::named("mindreader"))),
    ("ensemble", |_| Box::<ensemble::Ensemble>::default()),
];

/// One of the house bots. It is displayed as `house:NAME`, which no player's name can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct HouseBot(u8);

impl HouseBot {
    pub const PREFIX: &str = "house:";

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..BOTS.len() as u8).map(Self)
    }

    /// Finds a bot by name, with or without the prefix and in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        Self::all().find(|bot| bot.name() == name.strip_prefix(Self::PREFIX).unwrap_or(&name))
    }

    pub fn name(self) -> &'static str {
        BOTS[usize::from(self.0)].0
    }

    pub fn start(self, seed: &Seed, is_hider: bool) -> HousePlayer {
        let mut dice = seed.dice();
        // The first draw is left to whoever decides the roles, so that a role tells nothing of the
        // bot's play.
        dice.up_to(u64::MAX);
        HousePlayer {
            strategy: BOTS[usize::from(self.0)].1(&mut dice),
            dice,
            is_hider,
        }
    }
}

impl fmt::Display for HouseBot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Self::PREFIX, self.name())
    }
}

/// A house bot in one game. Calls alternate: `choose`, then `learn`.
pub struct HousePlayer {
    strategy: Box<dyn Strategy>,
    dice: Dice,
    is_hider: bool,
}

impl HousePlayer {
    pub fn choose(&mut self) -> Bit {
        self.strategy.choose(&mut self.dice, self.is_hider)
    }

    /// `turn.yours` is the bot's own bit.
    pub fn learn(&mut self, turn: Turn) {
        let won = turn.matched() != self.is_hider;
        self.strategy.learn(Move {
            own: turn.yours,
            theirs: turn.theirs,
            won,
        });
    }
}

/// A forecaster from the forecast game, used as a bot. As the hider, it plays the opposite of its
/// forecast.
struct Learner(Box<dyn Forecaster>);

impl Learner {
    fn named(name: &str) -> Self {
        let opponent = Opponent::named(name).expect("the forecast game has that opponent");
        Self(opponent.start())
    }

    /// Returns its forecast, or `None` if it would toss a coin.
    fn forecast(&self) -> Option<Bit> {
        Some(self.0.forecast(Bit::Zero)).filter(|&bit| bit == self.0.forecast(Bit::One))
    }
}

impl Strategy for Learner {
    fn choose(&mut self, dice: &mut Dice, is_hider: bool) -> Bit {
        flip_if(is_hider, self.0.forecast(dice.coin()))
    }

    fn learn(&mut self, last: Move) {
        self.0.learn(Turn {
            yours: last.theirs,
            theirs: flip_if(!last.won, last.theirs),
        });
    }
}

fn flip_if(flips: bool, bit: Bit) -> Bit {
    if flips { !bit } else { bit }
}
