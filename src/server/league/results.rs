//! One league's results, and the standings that follow from them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::pair::{Pair, Participant, Score};
use crate::games::duel::LeagueGame;
use crate::protocol::player::AccountId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeagueRow {
    pub rank: u64,
    pub id: AccountId,
    pub score: i64,
    pub rounds: u64,
    pub opponents: u64,
}

impl LeagueRow {
    /// The figures that follow the score in `TOP`, the API and an export.
    pub fn details(&self) -> [(&'static str, u64); 2] {
        [("rounds", self.rounds), ("opponents", self.opponents)]
    }
}

#[derive(Default)]
struct Entrant {
    /// The keys are the opponents. Two entrants who have met share one `Pair`.
    pairs: BTreeMap<Participant, Arc<Pair>>,
    score: Score,
    games: u64,
}

#[derive(Default)]
pub struct Results {
    entrants: BTreeMap<AccountId, Entrant>,
    /// The entrants who have played a game, best first.
    order: BTreeSet<(Reverse<i64>, AccountId)>,
}

impl Results {
    pub fn enter(&mut self, id: AccountId) {
        self.entrants.entry(id).or_default();
    }

    pub fn has_entrant(&self, id: AccountId) -> bool {
        self.entrants.contains_key(&id)
    }

    /// Counts the entrants, including those who have not played yet.
    pub fn entrant_count(&self) -> usize {
        self.entrants.len()
    }

    /// Records a game, and returns its pair's sides. `seated` has the hider first. Returns `None`,
    /// and changes nothing, if one of the players is not an entrant.
    pub fn add_game(
        &mut self,
        seated: [Participant; 2],
        game: LeagueGame,
    ) -> Option<[Participant; 2]> {
        let mut entrants = seated.iter().filter_map(|side| side.entrant());
        if !entrants.all(|id| self.has_entrant(id)) {
            return None;
        }
        let sides = [seated[0].min(seated[1]), seated[0].max(seated[1])];
        let earlier = self.pair(sides).map(Arc::as_ref);
        self.set_pair(Pair::after(earlier, seated, game));
        Some(sides)
    }

    pub fn set_pair(&mut self, pair: Pair) {
        let [first, second] = pair.sides;
        let pair = Arc::new(pair);
        self.replace(first, second, Some(Arc::clone(&pair)));
        self.replace(second, first, Some(pair));
    }

    /// Removes an entrant, and takes its games out of its opponents' scores.
    pub fn remove(&mut self, id: AccountId) {
        let Some(entrant) = self.entrants.remove(&id) else {
            return;
        };
        self.order.remove(&(Reverse(entrant.score.rounded()), id));
        for opponent in entrant.pairs.into_keys() {
            self.replace(opponent, Participant::Entrant(id), None);
        }
    }

    /// Finds the pair of these two. The first must be an entrant.
    pub fn pair(&self, [first, second]: [Participant; 2]) -> Option<&Arc<Pair>> {
        self.entrants.get(&first.entrant()?)?.pairs.get(&second)
    }

    pub fn pairs_of(&self, id: AccountId) -> impl Iterator<Item = (&Participant, &Arc<Pair>)> {
        self.entrants
            .get(&id)
            .into_iter()
            .flat_map(|entrant| &entrant.pairs)
    }

    /// Lists every pair once.
    pub fn pairs(&self) -> impl Iterator<Item = &Arc<Pair>> {
        self.entrants
            .keys()
            .flat_map(|&id| self.pairs_listed_under(id))
    }

    /// Lists the pairs in which the entrant is the first side.
    pub fn pairs_listed_under(&self, id: AccountId) -> impl Iterator<Item = &Arc<Pair>> {
        self.pairs_of(id)
            .filter(|(opponent, pair)| pair.sides[1] == **opponent)
            .map(|(_, pair)| pair)
    }

    /// Lists the entrants who have played, best first. Equal scores share a rank, and the older
    /// account comes first.
    pub fn rows(&self) -> impl Iterator<Item = LeagueRow> {
        let mut last_score = None;
        let mut rank = 0;
        self.order
            .iter()
            .zip(1..)
            .map(move |(&(score, id), position)| {
                if last_score.replace(score) != Some(score) {
                    rank = position;
                }
                self.entrants[&id].row(id, rank)
            })
    }

    pub fn row(&self, id: AccountId) -> Option<LeagueRow> {
        let entrant = self.entrants.get(&id).filter(|entrant| entrant.games > 0)?;
        let first_of_tie = (Reverse(entrant.score.rounded()), AccountId::MIN);
        let above = self.order.range(..first_of_tie).count();
        Some(entrant.row(id, above as u64 + 1))
    }

    pub fn row_count(&self) -> u64 {
        self.order.len() as u64
    }

    /// Sets or removes the pair that `who` has with `opponent`, and updates the totals and rank of
    /// `who`.
    fn replace(&mut self, who: Participant, opponent: Participant, new: Option<Arc<Pair>>) {
        let Some(id) = who.entrant() else { return };
        let entrant = self.entrants.entry(id).or_default();
        self.order.remove(&(Reverse(entrant.score.rounded()), id));
        if let Some(old) = entrant.pairs.remove(&opponent) {
            entrant.score.0 -= old.score(who).0;
            entrant.games -= old.games;
        }
        if let Some(new) = new {
            entrant.score.0 += new.score(who).0;
            entrant.games += new.games;
            entrant.pairs.insert(opponent, new);
        }
        if entrant.games > 0 {
            self.order.insert((Reverse(entrant.score.rounded()), id));
        }
    }
}

impl Entrant {
    fn row(&self, id: AccountId, rank: u64) -> LeagueRow {
        LeagueRow {
            rank,
            id,
            score: self.score.rounded(),
            rounds: self.games,
            opponents: self.pairs.len() as u64,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::games::duel::HouseBot;

    fn participant(number: i64) -> Participant {
        match HouseBot::all().nth(number as usize).filter(|_| number < 2) {
            Some(bot) => Participant::House(bot),
            None => Participant::Entrant(number),
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(64))]

        #[test]
        fn a_score_is_the_sum_of_the_means_of_the_last_five_games(
            games in prop::collection::vec(([0..6_i64, 0..6], [-1000..=1000_i64, -1000..=1000]), 0..150),
            removed in 2..9_i64,
        ) {
            let mut results = Results::default();
            (2..6).for_each(|id| results.enter(id));
            let mut played = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
            for (numbers @ [first, second], scores) in games {
                if first != second && first.max(second) >= 2 {
                    results.add_game(numbers.map(participant), LeagueGame { scores, ..LeagueGame::default() });
                    for side in (0..2).filter(|&side| numbers[side] >= 2 && !numbers.contains(&removed)) {
                        played.entry(numbers[side]).or_default().entry(numbers[1 - side]).or_default().push(scores[side]);
                    }
                }
            }
            results.remove(removed);

            let rows: Vec<_> = results.rows().collect();
            prop_assert_eq!(rows.len(), played.len());
            for row in &rows {
                let mean = |scores: &Vec<i64>| scores.iter().rev().take(5).sum::<i64>() as f64 / scores.len().min(5) as f64;
                let games = &played[&row.id];
                prop_assert!((games.values().map(mean).sum::<f64>() - row.score as f64).abs() < 0.501);
                prop_assert_eq!((row.rounds, row.opponents), (games.values().flatten().count() as u64, games.len() as u64));
                prop_assert_eq!(row.rank, 1 + rows.iter().filter(|other| other.score > row.score).count() as u64);
                prop_assert_eq!(results.row(row.id), Some(*row));
            }
            let pairs = played.iter().flat_map(|(&id, games)| games.keys().filter(move |&&other| other < id));
            prop_assert_eq!(results.pairs().count(), pairs.count());
        }
    }
}
