//! All that a league keeps about two who have met.

use crate::games::duel::{Bits, HouseBot, LeagueGame};
use crate::protocol::player::AccountId;

/// A score is the mean of this many games.
const SCORED_GAMES: usize = 5;
/// Every mean of up to [`SCORED_GAMES`] whole numbers is a whole number of these parts.
const PARTS: i64 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Participant {
    Entrant(AccountId),
    House(HouseBot),
}

impl Participant {
    pub fn entrant(self) -> Option<AccountId> {
        if let Self::Entrant(id) = self {
            Some(id)
        } else {
            None
        }
    }
}

/// A mean, or a sum of means, held exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score(pub i64);

impl Score {
    /// To the nearest point, and halves away from zero.
    pub fn rounded(self) -> i64 {
        (self.0 + self.0.signum() * PARTS / 2) / PARTS
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// In ascending order, so the first is an entrant. The other arrays follow it.
    pub sides: [Participant; 2],
    pub games: u64,
    /// The scores in the last games, oldest first.
    pub recent: Vec<[i64; 2]>,
    /// In the last game.
    pub hider: usize,
    pub bits: [Bits; 2],
}

impl Pair {
    /// The record after one more game. `seated` and `game` have the hider first.
    pub fn after(
        earlier: Option<&Self>,
        mut seated: [Participant; 2],
        mut game: LeagueGame,
    ) -> Self {
        let hider = usize::from(seated[0] > seated[1]);
        seated.swap(0, hider);
        game.scores.swap(0, hider);
        game.bits.swap(0, hider);
        let (games, recent) = earlier.map_or((0, &[][..]), |pair| (pair.games, &pair.recent));
        let kept = &recent[recent.len().saturating_sub(SCORED_GAMES - 1)..];
        Self {
            sides: seated,
            games: games + 1,
            recent: [kept, &[game.scores]].concat(),
            hider,
            bits: game.bits,
        }
    }

    /// The mean score of `who`, which is one of the two.
    pub fn score(&self, who: Participant) -> Score {
        let side = usize::from(who == self.sides[1]);
        let sum: i64 = self.recent.iter().map(|scores| scores[side]).sum();
        Score(sum * PARTS / self.recent.len().max(1) as i64)
    }
}
