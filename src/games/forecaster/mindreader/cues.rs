//! Turns the game so far into the numbers from which the filters forecast "keep" or "change".
//!
//! Most cues are +1 or -1, and 0 while the game is too short to tell. Changing one means fitting
//! again.

use super::tree::{Tree, TreeSettings};
use super::{Bit, Turn};

pub const HABIT_CUES: usize = 20;
pub const REACTION_CUES: usize = 8;

/// People drift, so the tree forgets: a context remembers about its last ten visits.
const TREE: TreeSettings = TreeSettings {
    prior_count: 1.0,
    memory: 0.9,
    weight_decay: 0.02,
};

/// People even out their 0s and 1s over about 5 moves and over about 20. For each span, this gives
/// the share of the balance that survives a move, and the weight of the new bit. The weight gives a
/// fair coin's balance a variance of 1.
const BALANCES: [(f32, f32); 2] = [(0.8, 0.6), (0.95, 0.312)];

pub struct History {
    /// The latest move is the lowest bit of each.
    ones: u64,
    wins: u64,
    known: u32,
    balances: [f32; 2],
    keeps: Tree,
}

impl Default for History {
    fn default() -> Self {
        Self {
            ones: 0,
            wins: 0,
            known: 0,
            balances: [0.0; 2],
            keeps: Tree::new(TREE),
        }
    }
}

impl History {
    pub fn push(&mut self, turn: Turn) {
        if let Some(last) = self.last() {
            self.keeps.learn(turn.yours == last);
        }
        self.ones = self.ones << 1 | turn.yours as u64;
        self.wins = self.wins << 1 | u64::from(!turn.matched());
        self.known = u64::BITS.min(self.known + 1);
        let bit = self.sign(self.ones, 1);
        for (balance, (memory, weight)) in self.balances.iter_mut().zip(BALANCES) {
            *balance = *balance * memory + bit * weight;
        }
    }

    pub fn last(&self) -> Option<Bit> {
        (self.known > 0).then_some(Bit::from(self.ones & 1 == 1))
    }

    /// Returns +1 if the bit of `moves_ago` (1 to 64) equals the last bit, -1 if it differs, and 0
    /// if the game is too short.
    pub fn same_as_last(&self, moves_ago: u32) -> f32 {
        self.sign(self.ones, 1) * self.sign(self.ones, moves_ago)
    }

    /// The cues that come from the player's own bits.
    pub fn habit_cues(&self) -> [f32; HABIT_CUES] {
        let last = self.sign(self.ones, 1);
        let kept =
            |moves_ago| self.sign(self.ones, moves_ago) * self.sign(self.ones, moves_ago + 1);
        let changes = self.ones ^ self.ones >> 1;
        let streak = |length: u32| length.min(self.known.saturating_sub(1));
        let keeps_running = streak(changes.trailing_zeros());
        let changes_running = streak(changes.trailing_ones());
        [
            1.0,
            last,
            last * kept(1),
            self.same_as_last(2),
            self.same_as_last(3),
            self.same_as_last(4),
            self.same_as_last(5),
            self.same_as_last(6),
            kept(2),
            kept(3),
            kept(4),
            kept(1) * kept(3),
            kept(2) * kept(3),
            kept(3) * kept(4),
            last * self.balances[0],
            last * self.balances[1],
            f32::from(keeps_running == 2),
            f32::from(keeps_running >= 4),
            f32::from(changes_running >= 8),
            4.0 * (self.keeps.chance() - 0.5),
        ]
    }

    /// The cues that come from the latest wins and losses. The first six cover what Shannon's
    /// machine learns from them.
    pub fn reaction_cues(&self) -> [f32; REACTION_CUES] {
        let [won, won_second, won_third] =
            [1, 2, 3].map(|moves_ago| self.sign(self.wins, moves_ago));
        let kept = self.same_as_last(2);
        [
            won,
            won * kept,
            won_second,
            won_second * kept,
            won * won_second,
            won * won_second * kept,
            won_third,
            won_third * self.same_as_last(3),
        ]
    }

    fn sign(&self, bits: u64, moves_ago: u32) -> f32 {
        if moves_ago > self.known {
            0.0
        } else {
            2.0 * f32::from(bits >> (moves_ago - 1) & 1 == 1) - 1.0
        }
    }
}
