//! Picks one league's pairs, so that everybody meets everybody about equally often, however fast
//! they play.
//!
//! Each pair has a count of meetings. An entrant plays somebody whom it has met least. If all of
//! those are in other games it waits for them, unless they are too slow to be worth it, and never
//! longer than [`LONGEST_WAIT`].
//!
//! An entrant that never moves holds up nobody: a first game is against a house bot, and whoever
//! skips a game, by leaving it without a move, must move before it is paired. Skipping gains
//! nothing, since the opponent and the role stay. An entrant that stalls later in a game meets only
//! house bots, until it has played some games without stalling.

mod entrant;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use self::entrant::{Activity, Entrant, game_time};
use super::{Pace, Participant};
use crate::games::duel::{HouseBot, LEAGUE_MOVES};
use crate::games::seed::Dice;
use crate::protocol::player::AccountId;

/// Entrants are promised a game within five seconds. This leaves room for the timer's next tick.
const LONGEST_WAIT: Duration = Duration::from_millis(4500);
/// An opponent whose games take no longer than this is always worth waiting for.
const BRIEF_GAME: Duration = Duration::from_secs(10);
/// An entrant that joins late catches up on at most this many meetings with each opponent, since
/// more would hold up the others' games.
const MOST_TO_CATCH_UP: u64 = 10;
/// Once an entrant has met every opponent this often, it also accepts those that it has met once
/// more than the least. That makes its next opponent hard to foresee.
const SLACK_FROM: u64 = 4;

/// An entrant who could be somebody's next opponent.
struct Prospect {
    id: AccountId,
    game_time: Duration,
    free_in: Duration,
}

/// How an entrant ended a game early.
#[derive(Clone, Copy)]
pub struct Fault {
    pub side: usize,
    /// Whether it kept its opponent waiting first.
    pub is_stall: bool,
}

/// A game to start, between the entrants in these seats.
#[derive(Clone, Copy)]
pub enum Pairing<S> {
    Entrants(S, S),
    House(S, HouseBot),
}

pub struct Matchmaker<S> {
    /// False in the house league, where every opponent is a house bot.
    pairs_entrants: bool,
    entrants: BTreeMap<AccountId, Entrant<S>>,
    most_meetings: u64,
}

impl<S: Copy> Matchmaker<S> {
    pub fn new(pairs_entrants: bool) -> Self {
        Self {
            pairs_entrants,
            entrants: BTreeMap::new(),
            most_meetings: 0,
        }
    }

    /// The seat of an entrant that is waiting or playing.
    pub fn seat_of(&self, id: AccountId) -> Option<S> {
        self.entrants
            .get(&id)
            .filter(|entrant| !matches!(entrant.activity, Activity::Away))
            .map(|e| e.seat)
    }

    /// Starts the entrant's wait for a game. Returns false if it must make a move before it is
    /// paired. `games` counts its earlier games by opponent, and is called only on its first
    /// arrival.
    pub fn arrive(
        &mut self,
        id: AccountId,
        seat: S,
        games: impl FnOnce() -> HashMap<Participant, u64>,
        now: Duration,
    ) -> bool {
        let entrant = self.entrants.entry(id).or_insert_with(|| {
            let meetings = games();
            let most = meetings.values().copied().max().unwrap_or(0);
            self.most_meetings = self.most_meetings.max(most);
            Entrant {
                seat,
                activity: Activity::Away,
                since: now,
                meetings,
                game_time: Some(Duration::ZERO),
                skipped: None,
                stalls: 0,
                house_games_owed: 0,
                pace: None,
            }
        });
        let is_ready = entrant.game_time.is_some() || entrant.meetings.is_empty();
        let activity = if is_ready {
            Activity::Waiting
        } else {
            Activity::Seated
        };
        (entrant.seat, entrant.activity, entrant.since) = (seat, activity, now);
        is_ready
    }

    /// Starts the wait of each entrant that had to move first and has now done so.
    pub fn notice_first_moves(&mut self, has_moved: impl Fn(S) -> bool, now: Duration) {
        for entrant in self.entrants.values_mut() {
            if matches!(entrant.activity, Activity::Seated) && has_moved(entrant.seat) {
                (entrant.activity, entrant.since) = (Activity::Waiting, now);
            }
        }
    }

    /// Returns the entrant's side in its next game, unless the opponent's side decides that. `draw`
    /// picks the side from a number that changes only after a game, so asking again gains nothing.
    pub fn side_of(&self, id: AccountId, draw: impl FnOnce(u64) -> usize) -> usize {
        let entrant = &self.entrants[&id];
        entrant
            .skipped
            .map_or_else(|| draw(entrant.meetings.values().sum()), |(_, side)| side)
    }

    /// Ends the entrant's wait, or its game after `moves` moves. Returns the opponent, if it had
    /// one.
    pub fn finish(
        &mut self,
        id: AccountId,
        moves: u64,
        fault: Option<Fault>,
        now: Duration,
    ) -> Option<Participant> {
        let entrant = self.entrants.get_mut(&id)?;
        let fewest_counted = self.most_meetings.saturating_sub(MOST_TO_CATCH_UP);
        let opponent = match entrant.activity {
            Activity::Playing(opponent) => Some(opponent),
            _ => None,
        };
        // A game without a move is no meeting, so leaving does not get past an opponent.
        if let Some(opponent) = opponent {
            if moves > 0 {
                entrant.game_time = Some(game_time(now - entrant.since, moves));
                entrant.skipped = None;
                entrant.note_game(fault.is_some_and(|fault| fault.is_stall));
                let meetings = (entrant.met(opponent) + 1).max(fewest_counted);
                entrant.meetings.insert(opponent, meetings);
                self.most_meetings = self.most_meetings.max(meetings);
            } else if let Some(Fault { side, .. }) = fault {
                entrant.game_time = None;
                entrant.skipped = Some((opponent, side));
            }
        }
        (entrant.activity, entrant.since) = (Activity::Away, now);
        if !self.pairs_entrants {
            self.entrants.remove(&id);
        }
        opponent
    }

    pub fn note_pace(&mut self, id: AccountId, pace: Pace) {
        if let Some(entrant) = self.entrants.get_mut(&id) {
            entrant.pace = Some(pace).filter(Pace::can_be_lent);
        }
    }

    /// Draws the pace of one of the rivals whom the entrant might have met instead of a house bot.
    pub fn borrow_pace(&self, id: AccountId, dice: &mut Dice, now: Duration) -> Option<Pace> {
        let is_rival = |&(&other, it): &(&AccountId, &Entrant<S>)| {
            other != id && it.meets_entrants() && !it.has_gone(now)
        };
        let rivals = self.entrants.iter().filter(is_rival);
        let paces = rivals.filter_map(|(_, rival)| rival.pace.as_ref());
        draw(paces.collect(), dice, |_| true).cloned()
    }

    /// Whether nobody is waiting or playing.
    pub fn is_empty(&self) -> bool {
        self.entrants
            .values()
            .all(|entrant| matches!(entrant.activity, Activity::Away))
    }

    /// Forgets those who have gone without playing. Returns whether anybody is here or expected
    /// back, since otherwise the matchmaker may be dropped.
    pub fn tidy(&mut self, now: Duration) -> bool {
        self.entrants
            .retain(|_, entrant| !(entrant.has_gone(now) && entrant.meetings.is_empty()));
        self.entrants.values().any(|entrant| !entrant.has_gone(now))
    }

    /// Finds games for all who wait, or for `only` one of them. Call it for each arrival, and for
    /// everybody a few times a second. `moves_at` counts the moves so far in a seat's game. Each
    /// game is returned with the entrant in its first seat.
    pub fn pair(
        &mut self,
        only: Option<AccountId>,
        moves_at: impl Fn(S) -> u64,
        dice: &mut Dice,
        now: Duration,
    ) -> Vec<(AccountId, Pairing<S>)> {
        let mut waiting: Vec<_> = match only {
            Some(id) => vec![id],
            None => self.entrants.keys().copied().collect(),
        };
        waiting.retain(|&id| self.is_waiting(id));
        let prospects = if self.pairs_entrants && !waiting.is_empty() {
            self.prospects(moves_at, now)
        } else {
            Vec::new()
        };
        let mut pairings = Vec::new();
        for id in waiting {
            if self.is_waiting(id)
                && let Some(opponent) = self.choose(id, &prospects, dice, now)
            {
                let seat = self.start(id, opponent, now);
                let pairing = match opponent {
                    Participant::House(bot) => Pairing::House(seat, bot),
                    Participant::Entrant(other) => {
                        Pairing::Entrants(seat, self.start(other, Participant::Entrant(id), now))
                    }
                };
                pairings.push((id, pairing));
            }
        }
        pairings
    }

    fn is_waiting(&self, id: AccountId) -> bool {
        self.entrants
            .get(&id)
            .is_some_and(|entrant| matches!(entrant.activity, Activity::Waiting))
    }

    /// The opponent that the entrant skipped, unless that one has gone, has stalled or has skipped too.
    fn owed_opponent(&self, entrant: &Entrant<S>, now: Duration) -> Option<Participant> {
        let is_around = |other: &Entrant<S>| {
            other.skipped.is_none() && other.house_games_owed == 0 && !other.has_gone(now)
        };
        let (opponent, _) = entrant.skipped?;
        opponent
            .entrant()
            .is_none_or(|id| self.entrants.get(&id).is_some_and(is_around))
            .then_some(opponent)
    }

    fn prospects(&self, moves_at: impl Fn(S) -> u64, now: Duration) -> Vec<Prospect> {
        let prospect = |(&id, entrant): (&AccountId, &Entrant<S>)| {
            let elapsed = now - entrant.since;
            let (game_time, free_in) = match entrant.activity {
                _ if entrant.house_games_owed > 0 => return None,
                Activity::Waiting if self.owed_opponent(entrant, now).is_some() => return None,
                Activity::Waiting if !entrant.meetings.is_empty() => {
                    (Duration::ZERO, Duration::ZERO)
                }
                Activity::Waiting | Activity::Seated => return None,
                Activity::Playing(_)
                    if entrant.game_time.is_none() && entrant.meetings.is_empty() =>
                {
                    return None;
                }
                Activity::Away if entrant.has_gone(now) => return None,
                Activity::Away => (entrant.game_time?, Duration::ZERO),
                Activity::Playing(_) => {
                    let moves = moves_at(entrant.seat);
                    let game_time = game_time(elapsed, moves);
                    let share_left = 1.0 - moves as f64 / LEAGUE_MOVES as f64;
                    (game_time, game_time.mul_f64(share_left))
                }
            };
            Some(Prospect {
                id,
                game_time,
                free_in,
            })
        };
        self.entrants.iter().filter_map(prospect).collect()
    }

    /// Picks the entrant's opponent, or returns `None` if it should go on waiting.
    fn choose(
        &self,
        id: AccountId,
        prospects: &[Prospect],
        dice: &mut Dice,
        now: Duration,
    ) -> Option<Participant> {
        let entrant = &self.entrants[&id];
        // An entrant that skipped a game has had its `OK`, so `LONGEST_WAIT` does not apply.
        if let Some(due) = self.owed_opponent(entrant, now) {
            return due
                .entrant()
                .is_none_or(|other| self.is_waiting(other))
                .then_some(due);
        }
        let waits_for_it = |other: &Entrant<S>| {
            matches!(other.activity, Activity::Waiting)
                && self.owed_opponent(other, now) == Some(Participant::Entrant(id))
        };
        if let Some((&other, _)) = self.entrants.iter().find(|(_, other)| waits_for_it(other)) {
            return Some(Participant::Entrant(other));
        }
        let bots = HouseBot::all().map(Participant::House);
        let prospects = if entrant.meets_entrants() {
            prospects
        } else {
            &[]
        };
        // Two who had to move first may have been given the same role.
        let can_play =
            |other| entrant.game_time.is_some() || self.entrants[&other].game_time.is_some();
        let others = prospects
            .iter()
            .map(|prospect| prospect.id)
            .filter(|&other| other != id && self.is_waiting(other) && can_play(other))
            .map(Participant::Entrant);
        if now - entrant.since >= LONGEST_WAIT {
            let mut free: Vec<_> = others.chain(bots).collect();
            let least = free.iter().map(|&opponent| entrant.met(opponent)).min()?;
            free.retain(|&opponent| entrant.met(opponent) == least);
            return draw(free, dice, |_| true);
        }
        let most = self.most_acceptable(id, prospects);
        let is_mutual = |other: Participant| {
            other.entrant().is_none_or(|other_id| {
                entrant.met(other) <= self.most_acceptable(other_id, prospects)
            })
        };
        // Entrants come first, since a house bot is free at any time.
        let is_acceptable = |other: &Participant| entrant.met(*other) <= most;
        draw(others.filter(is_acceptable).collect(), dice, is_mutual)
            .or_else(|| draw(bots.filter(is_acceptable).collect(), dice, |_| true))
    }

    /// The most meetings that an opponent may have had with `id`, given whom else it could wait
    /// for.
    fn most_acceptable(&self, id: AccountId, prospects: &[Prospect]) -> u64 {
        let entrant = &self.entrants[&id];
        // Of two slow entrants, the one that waits is the one that has less to wait. That brings
        // them into step.
        let is_worth_waiting = |other: &&Prospect| {
            let is_soon = |own: Duration| other.game_time <= BRIEF_GAME || other.free_in <= own / 2;
            other.id != id && is_soon(entrant.game_time.unwrap_or_default())
        };
        let others = prospects
            .iter()
            .filter(is_worth_waiting)
            .map(|other| Participant::Entrant(other.id));
        let opponents = others.chain(HouseBot::all().map(Participant::House));
        let least = opponents
            .map(|opponent| entrant.met(opponent))
            .min()
            .unwrap_or(0);
        least + u64::from(least >= SLACK_FROM)
    }

    /// Marks the entrant as playing, and returns its seat.
    fn start(&mut self, id: AccountId, opponent: Participant, now: Duration) -> S {
        let entrant = self
            .entrants
            .get_mut(&id)
            .expect("only an entrant is paired");
        (entrant.activity, entrant.since) = (Activity::Playing(opponent), now);
        entrant.seat
    }
}

/// Picks at random one of the choices that pass `test`, calling it as seldom as possible.
fn draw<T: Copy>(mut choices: Vec<T>, dice: &mut Dice, test: impl Fn(T) -> bool) -> Option<T> {
    loop {
        let choice = choices.swap_remove(dice.up_to(choices.len().checked_sub(1)? as u64) as usize);
        if test(choice) {
            return Some(choice);
        }
    }
}
