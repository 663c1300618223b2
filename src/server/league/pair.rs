//! What a league keeps about two participants who have played each other.

use crate::games::duel::{Bits, HouseBot, LeagueGame};
use crate::protocol::player::AccountId;

/// A participant's score against an opponent is the mean of their last this many games.
const SCORED_GAMES: usize = 5;
/// Scores are held in sixtieths of a point, so every mean of up to [`SCORED_GAMES`] games is exact.
const PARTS: i64 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Participant {
    Entrant(AccountId),
    House(HouseBot),
}

impl Participant {
    pub fn entrant(self) -> Option<AccountId> {
        match self {
            Self::Entrant(id) => Some(id),
            Self::House(_) => None,
        }
    }
}

/// A mean score or a sum of them, in [`PARTS`] of a point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score(pub i64);

impl Score {
    /// Rounds to the nearest point, with halves away from zero.
    pub fn rounded(self) -> i64 {
        (self.0 + self.0.signum() * PARTS / 2) / PARTS
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The participants in ascending order, so the first is an entrant. The other arrays use the
    /// same order.
    pub sides: [Participant; 2],
    pub games: u64,
    /// The scores in the last games, oldest first.
    pub recent: Vec<[i64; 2]>,
    /// The side that was the hider in the last game.
    pub hider: usize,
    /// What each side played in the last game.
    pub bits: [Bits; 2],
}

impl Pair {
    /// Returns the pair as it stands after one more game. `seated` and `game` have the hider first.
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
