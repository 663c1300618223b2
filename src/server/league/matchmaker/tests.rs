//! Whole leagues on simulated time. An entrant's seat is its id.

use super::*;
use crate::games::duel::LeagueGame;
use crate::games::seed::Seed;
use crate::server::league::Results;

const TICK: Duration = Duration::from_millis(50);

fn left_as(side: usize) -> Option<Fault> {
    Some(Fault {
        side,
        is_stall: false,
    })
}

#[derive(Clone, Copy, Default)]
struct Bot {
    /// The lead that it takes from a house bot, or from an entrant of strength 0, in a whole game.
    strength: i64,
    game_time: Duration,
    /// It leaves each game after this many moves, and the time of one more.
    leaves_after: Option<u64>,
    starts_at: Duration,
}

fn bot(strength: i64, milliseconds: u64) -> Bot {
    Bot {
        strength,
        game_time: Duration::from_millis(milliseconds),
        ..Bot::default()
    }
}

#[derive(Clone, Copy)]
struct Game {
    sides: [Participant; 2],
    started: Duration,
    move_time: Duration,
    moves: u64,
    ends: Duration,
}

struct World {
    bots: Vec<Bot>,
    matchmaker: Matchmaker<usize>,
    results: Results,
    games: Vec<Game>,
    /// When each bot sends its next `NEW`, or sent the one that is waiting.
    arrivals: Vec<(Duration, bool)>,
    dice: Dice,
    now: Duration,
}

impl World {
    fn new(bots: Vec<Bot>, seed: usize) -> Self {
        let (arrivals, mut results) = (
            bots.iter().map(|bot| (bot.starts_at, true)).collect(),
            Results::default(),
        );
        (0..bots.len()).for_each(|id| results.enter(id as AccountId));
        let (matchmaker, dice) = (
            Matchmaker::new(true),
            Seed::Chosen(seed.to_string().into()).dice(),
        );
        Self {
            bots,
            matchmaker,
            results,
            games: Vec::new(),
            arrivals,
            dice,
            now: Duration::ZERO,
        }
    }

    fn run_until(mut self, seconds: u64) -> Self {
        while self.now < Duration::from_secs(seconds) {
            self.now += TICK;
            let (ended, rest) = self.games.iter().partition(|game| game.ends <= self.now);
            self.games = rest;
            Vec::into_iter(ended).for_each(|game| self.finish(game));
            for id in 0..self.bots.len() {
                if self.arrivals[id].1 && self.arrivals[id].0 <= self.now {
                    self.arrivals[id] = (self.now, false);
                    assert!(
                        self.matchmaker
                            .arrive(id as AccountId, id, HashMap::new, self.now)
                    );
                    self.pair(Some(id as AccountId));
                }
            }
            self.pair(None);
        }
        self
    }

    fn bot(&self, side: Participant) -> Bot {
        side.entrant()
            .map_or_else(Bot::default, |id| self.bots[id as usize])
    }

    fn pair(&mut self, only: Option<AccountId>) {
        let (entrant, now) = (|seat| Participant::Entrant(seat as AccountId), self.now);
        let moves_at = |seat| {
            let game = self
                .games
                .iter()
                .find(|game| game.sides.contains(&entrant(seat)))
                .unwrap();
            game.moves
                .min((now - game.started).div_duration_f64(game.move_time) as u64)
        };
        for (_, pairing) in self.matchmaker.pair(only, moves_at, &mut self.dice, now) {
            let sides = match pairing {
                Pairing::Entrants(seat, other) => [entrant(seat), entrant(other)],
                Pairing::House(seat, bot) => [entrant(seat), Participant::House(bot)],
            };
            for id in sides.iter().filter_map(|side| side.entrant()) {
                assert!(
                    now - self.arrivals[id as usize].0 < Duration::from_secs(5),
                    "a wait was too long"
                );
            }
            let bots = sides.map(|side| self.bot(side));
            let move_time = bots[0].game_time.max(bots[1].game_time) / LEAGUE_MOVES as u32;
            let moves = bots
                .iter()
                .filter_map(|bot| bot.leaves_after)
                .min()
                .unwrap_or(LEAGUE_MOVES);
            self.games.push(Game {
                sides,
                started: now,
                move_time,
                moves,
                ends: now + move_time * (moves as u32 + 1),
            });
        }
    }

    fn finish(&mut self, Game { sides, moves, .. }: Game) {
        for id in sides.iter().filter_map(|side| side.entrant()) {
            let has_left = self.bots[id as usize].leaves_after.is_some();
            self.matchmaker
                .finish(id, moves, left_as(0).filter(|_| has_left), self.now);
            self.arrivals[id as usize] = (self.now, true);
        }
        let bots = sides.map(|side| self.bot(side));
        // As widely spread as the scores of two coins.
        let luck = self.dice.up_to(110) as i64 - 55;
        let lead =
            (bots[0].strength - bots[1].strength + luck) * moves as i64 / LEAGUE_MOVES as i64;
        let lost = |side: usize| {
            bots[side]
                .leaves_after
                .map_or(0, |_| (LEAGUE_MOVES - moves) as i64)
        };
        if moves > 0 {
            self.results.add_game(
                sides,
                LeagueGame {
                    scores: [lead - lost(0), -lead - lost(1)],
                    ..LeagueGame::default()
                },
            );
        }
    }

    /// The fewest and the most games of the first `count` entrants, with each other and with the
    /// house bots.
    fn games_among(&self, count: AccountId) -> (u64, u64) {
        let opponents = |id| {
            (id + 1..count)
                .map(Participant::Entrant)
                .chain(HouseBot::all().map(Participant::House))
        };
        let pairs = (0..count)
            .flat_map(|id| opponents(id).map(move |opponent| [Participant::Entrant(id), opponent]));
        let games = pairs.map(|sides| self.results.pair(sides).map_or(0, |pair| pair.games));
        games.fold((u64::MAX, 0), |(fewest, most), games| {
            (fewest.min(games), most.max(games))
        })
    }

    /// The first twelve have met evenly, and stand in the order of their strengths.
    fn assert_true_ranking(&self, least_games: u64) {
        let (fewest, most) = self.games_among(12);
        assert!(
            fewest >= least_games && most <= 2 * fewest,
            "{fewest} to {most} games"
        );
        let strengths = self
            .results
            .rows()
            .filter(|row| row.id < 12)
            .map(|row| self.bots[row.id as usize].strength);
        assert!(strengths.is_sorted_by(|better, worse| better > worse));
    }
}

/// Twelve bots, whose strengths, speeds and order of arrival are unrelated.
fn field(order: usize, milliseconds: impl Fn(u64) -> u64) -> Vec<Bot> {
    let (mut dice, mut bots) = (Seed::Chosen(order.to_string().into()).dice(), Vec::new());
    for place in 0..12 {
        let bot = bot(place * 7 % 12 * 25, milliseconds(place as u64));
        bots.insert(
            dice.up_to(place as u64) as usize,
            Bot {
                starts_at: TICK * dice.up_to(40) as u32,
                ..bot
            },
        );
    }
    bots
}

#[test]
fn it_ranks_truly_in_any_starting_order_at_any_speeds() {
    for order in 0..10 {
        World::new(field(order, |_| 90), order)
            .run_until(25)
            .assert_true_ranking(5);
        World::new(field(order, |place| 40 + place * place * 4), order)
            .run_until(90)
            .assert_true_ranking(5);
    }
    World::new(field(0, |place| if place == 0 { 5000 } else { 90 }), 0)
        .run_until(700)
        .assert_true_ranking(5);
}

#[test]
fn one_bad_entrant_holds_up_nobody_for_long_and_changes_no_order() {
    let usual = World::new(field(0, |_| 90), 0)
        .run_until(60)
        .games_among(12)
        .0;
    let never_moves = |seconds: u64| Bot {
        leaves_after: Some(0),
        ..bot(0, seconds * 1_000_000)
    };
    let crashes = Bot {
        leaves_after: Some(400),
        ..bot(0, 90)
    };
    for bad in [never_moves(60), never_moves(1), crashes] {
        World::new([field(0, |_| 90), vec![bad]].concat(), 0)
            .run_until(60)
            .assert_true_ranking(usual * 3 / 4);
    }
}

#[test]
fn a_slow_entrant_holds_up_only_its_opponent_and_meets_everybody() {
    let world = World::new([field(0, |_| 490), vec![bot(0, 30_000)]].concat(), 0).run_until(780);
    let usual = World::new(field(0, |_| 490), 0)
        .run_until(780)
        .games_among(12)
        .0;
    world.assert_true_ranking(usual * 2 / 3);
    assert_eq!(world.results.row(12).unwrap().opponents, 24);
}

#[test]
fn entrants_that_are_all_slow_still_meet() {
    for count in [2_u64, 8] {
        let far_away = |place: u64| Bot {
            starts_at: Duration::from_secs(11 * place),
            ..bot(0, 20_000 + 500 * place)
        };
        let (fewest, most) = World::new((0..count).map(far_away).collect(), 0)
            .run_until(3000)
            .games_among(count as AccountId);
        assert!(
            fewest >= 3 && most <= 2 * fewest,
            "{count} entrants: {fewest} to {most} games"
        );
    }
}

#[test]
fn a_latecomer_meets_everybody_and_the_others_soon_play_on() {
    let late = Bot {
        starts_at: Duration::from_secs(150),
        ..bot(0, 90)
    };
    let world = World::new(vec![bot(0, 90), bot(0, 90), bot(0, 90), late], 0).run_until(155);
    assert_eq!(world.results.row(3).unwrap().opponents, 15);
    let before = world.games_among(3).0;
    assert!(world.run_until(190).games_among(3).0 > before + 5);
}

#[test]
fn leaving_before_the_first_move_skips_no_house_bot() {
    let (mut matchmaker, mut dice, now) = (
        Matchmaker::new(true),
        Seed::Drawn([0; 16]).dice(),
        Duration::ZERO,
    );
    let mut played = Vec::new();
    while played.len() < 12 {
        let moves = dice.up_to(3).saturating_sub(2);
        matchmaker.arrive(1, (), HashMap::new, now);
        matchmaker.notice_first_moves(|()| true, now);
        assert_eq!(matchmaker.pair(Some(1), |()| 0, &mut dice, now).len(), 1);
        played.extend(
            matchmaker
                .finish(1, moves, left_as(0), now)
                .filter(|_| moves > 0),
        );
    }
    played.sort();
    assert_eq!(
        played,
        HouseBot::all().map(Participant::House).collect::<Vec<_>>()
    );
}

#[test]
fn of_two_who_both_skipped_a_game_neither_waits_for_the_other() {
    let (mut matchmaker, mut dice, now) = (
        Matchmaker::new(true),
        Seed::Drawn([0; 16]).dice(),
        Duration::ZERO,
    );
    let house_games = || {
        HouseBot::all()
            .map(|bot| (Participant::House(bot), 1))
            .collect()
    };
    let mut pair = |matchmaker: &mut Matchmaker<()>| matchmaker.pair(None, |()| 0, &mut dice, now);
    assert!(
        [1, 2]
            .iter()
            .all(|&id| matchmaker.arrive(id, (), house_games, now))
    );
    assert!(matches!(
        pair(&mut matchmaker)[..],
        [(_, Pairing::Entrants(..))]
    ));
    [1, 2]
        .iter()
        .for_each(|&id| _ = matchmaker.finish(id, 0, left_as(0), now));

    assert!(matchmaker.arrive(3, (), house_games, now));
    assert!(!matchmaker.arrive(1, (), house_games, now));
    matchmaker.notice_first_moves(|()| true, now);
    assert!(matches!(
        pair(&mut matchmaker)[..],
        [(_, Pairing::Entrants(..))]
    ));
    assert_eq!(matchmaker.entrants[&1].met(Participant::Entrant(2)), 0);
}

#[test]
fn a_skipped_rival_plays_on_and_stays_due_however_slow_it_is() {
    let (mut matchmaker, mut dice) = (Matchmaker::new(true), Seed::Drawn([0; 16]).dice());
    let house_games = || {
        HouseBot::all()
            .map(|bot| (Participant::House(bot), 1))
            .collect()
    };
    let mut pair =
        |matchmaker: &mut Matchmaker<u8>, now| matchmaker.pair(None, |_| 1, &mut dice, now);
    let [start, later] = [0, 30].map(Duration::from_secs);
    assert!(
        matchmaker.arrive(1, 1, house_games, start) && matchmaker.arrive(2, 2, house_games, start)
    );
    assert!(matches!(
        pair(&mut matchmaker, start)[..],
        [(_, Pairing::Entrants(..))]
    ));
    matchmaker.finish(1, 0, left_as(1), start);
    matchmaker.finish(2, 0, None, start);

    assert!(
        !matchmaker.arrive(1, 1, house_games, start) && matchmaker.arrive(2, 2, house_games, start)
    );
    assert_eq!(matchmaker.side_of(1, |_| 0), 1);
    assert!(matches!(
        pair(&mut matchmaker, start)[..],
        [(_, Pairing::House(2, _))]
    ));
    matchmaker.notice_first_moves(|_| true, start);
    assert!(pair(&mut matchmaker, later).is_empty());
    matchmaker.finish(2, LEAGUE_MOVES, None, later);
    assert!(matchmaker.arrive(2, 2, house_games, later));
    assert!(matches!(
        pair(&mut matchmaker, later)[..],
        [(_, Pairing::Entrants(..))]
    ));
}

#[test]
fn each_stall_costs_one_more_game_against_house_bots() {
    let (mut matchmaker, mut dice, now) = (
        Matchmaker::new(true),
        Seed::Drawn([0; 16]).dice(),
        Duration::ZERO,
    );
    let house_games = || {
        HouseBot::all()
            .map(|bot| (Participant::House(bot), 9))
            .collect()
    };
    let mut opponents = String::new();
    for conduct in "s..s.s....".chars() {
        assert!(
            [1, 2]
                .iter()
                .all(|&id| matchmaker.arrive(id, (), house_games, now))
        );
        matchmaker.pair(None, |()| 0, &mut dice, now);
        let stall = (conduct == 's').then_some(Fault {
            side: 0,
            is_stall: true,
        });
        let opponent = matchmaker.finish(1, 400, stall, now).unwrap();
        opponents.push(if opponent.entrant().is_some() {
            'e'
        } else {
            'h'
        });
        assert!(matchmaker.finish(2, 400, None, now).is_some());
    }
    assert_eq!(opponents, "eheehhhhhe");
}
