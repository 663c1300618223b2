//! The records of one board. They are kept in rank order, so that no request has to sort them while
//! it holds the leaderboard's lock.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::record::BoardRecord;
use crate::protocol::player::Player;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoardRow {
    pub rank: u64,
    pub player: Player,
    pub record: BoardRecord,
}

#[derive(Default)]
pub struct Standings {
    records: HashMap<Player, BoardRecord>,
    order: BTreeSet<(Reverse<i32>, Player)>,
    counts: ScoreCounts,
}

impl Standings {
    pub fn players(&self) -> u64 {
        self.records.len() as u64
    }

    pub fn record(&self, player: Player) -> Option<&BoardRecord> {
        self.records.get(&player)
    }

    pub fn set(&mut self, player: Player, record: BoardRecord) {
        let old = self.records.insert(player, record).map(|old| old.score());
        let new = record.score();
        if old != Some(new) {
            self.unlist(player, old);
            self.order.insert((Reverse(new), player));
            self.counts.change(new, 1);
        }
    }

    pub fn remove(&mut self, player: Player) {
        let old = self.records.remove(&player).map(|old| old.score());
        self.unlist(player, old);
    }

    fn unlist(&mut self, player: Player, score: Option<i32>) {
        if let Some(score) = score {
            self.order.remove(&(Reverse(score), player));
            self.counts.change(score, -1);
        }
    }

    pub fn rank_of_score(&self, score: i32) -> u64 {
        self.counts.above(score) + 1
    }

    /// Lists the players, best first. Equal scores share a rank, and the older account comes first.
    pub fn rows(&self) -> impl Iterator<Item = BoardRow> {
        let mut last_score = None;
        let mut rank = 0;
        self.order
            .iter()
            .zip(1..)
            .map(move |(&(score, player), position)| {
                if last_score.replace(score) != Some(score) {
                    rank = position;
                }
                let record = self.records[&player];
                BoardRow {
                    rank,
                    player,
                    record,
                }
            })
    }
}

/// Counts the players above a score, in a time that does not grow with their number.
///
/// Map `n` counts the players by `score >> 8n`, so a query reads at most 255 entries of each map.
#[derive(Default)]
struct ScoreCounts([BTreeMap<i32, u64>; 4]);

impl ScoreCounts {
    fn change(&mut self, score: i32, by: i64) {
        for (byte, counts) in self.0.iter_mut().enumerate() {
            let prefix = score >> (8 * byte);
            let count = counts.entry(prefix).or_default();
            *count = count.wrapping_add_signed(by);
            if *count == 0 {
                counts.remove(&prefix);
            }
        }
    }

    fn above(&self, score: i32) -> u64 {
        let above_in = |(byte, counts): (usize, &BTreeMap<i32, u64>)| -> u64 {
            let prefix = score >> (8 * byte);
            // The top byte holds the sign, so its siblings lie on both sides of zero.
            let last_sibling = if byte == 3 {
                i8::MAX.into()
            } else {
                prefix | 0xFF
            };
            counts
                .range(prefix..=last_sibling)
                .filter(|(other, _)| **other > prefix)
                .map(|(_, count)| count)
                .sum()
        };
        self.0.iter().enumerate().map(above_in).sum()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::leaderboard::SoloRecord;

    proptest! {
        #![proptest_config(crate::seeded_cases(128))]

        #[test]
        fn ranks_equal_a_sorted_lists(
            changes in prop::collection::vec((0..30_i64, prop::option::of(prop_oneof![-3..3_i32, -600..600_i32, any::<i32>()])), 0..120)
        ) {
            let (mut standings, mut scores) = (Standings::default(), BTreeMap::new());
            for (id, score) in changes {
                let player = Player::Account(id);
                if let Some(score) = score {
                    let mut record = SoloRecord::default();
                    record.add(i64::from(score), None);
                    standings.set(player, BoardRecord::Solo(record));
                    scores.insert(player, score);
                } else {
                    standings.remove(player);
                    scores.remove(&player);
                }
            }
            let rank = |score| 1 + scores.values().filter(|&&other| other > score).count() as u64;
            let mut sorted: Vec<_> = scores.iter().map(|(&player, &score)| (rank(score), player)).collect();
            sorted.sort();
            prop_assert_eq!(standings.rows().map(|row| (row.rank, row.player)).collect::<Vec<_>>(), sorted);
            for &score in scores.values() {
                prop_assert_eq!(standings.rank_of_score(score), rank(score));
            }
        }
    }
}
