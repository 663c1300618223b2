//! The mind reader as shipped, against players of several kinds.

use std::iter;

use super::super::test_play::{bits, dice, hits, next_forecast, play};
use super::model::Model;
use super::{Bit, Forecaster, Mindreader, Turn, fitted};

/// Plays a bot that runs its own copy of the model. It plays the forecast while `feeds` says so,
/// given the move's index and whether the model is trusted, and otherwise the other bit. Returns
/// its expected score after each move: coins count as nothing, which spares the test their noise.
fn white_box(moves: usize, feeds: impl Fn(usize, bool) -> bool) -> Vec<i64> {
    let (mut server, mut copy) = (Mindreader::default(), Model::new(&fitted::POPULATION));
    let mut coins = dice("white box");
    let mut expected = 0;
    let step = |index| {
        let (forecast, next_forecast) = (copy.forecast(Bit::Zero), next_forecast(&server));
        let yours = if feeds(index, next_forecast.is_some()) {
            forecast
        } else {
            !forecast
        };
        expected += next_forecast.map_or(0, |theirs| if theirs == yours { -1 } else { 1 });
        copy.learn(play(&mut server, &mut coins, yours));
        expected
    };
    (0..moves).map(step).collect()
}

fn assert_within_bounds(expected: &[i64]) {
    for (moves, bound) in [(100, 20), (300, 30), (1000, 45)] {
        let best = expected[..moves].iter().max().unwrap();
        assert!(*best <= bound, "{best:+} within {moves} moves");
    }
}

#[test]
fn a_bot_with_the_source_wins_little() {
    let expected = white_box(1000, |_, _| false);
    assert_eq!(
        expected[10], 10,
        "the bot must beat the model while it is trusted"
    );
    assert_within_bounds(&expected);
}

#[test]
fn a_bot_with_the_source_wins_little_with_the_coins_counted_too() {
    const GAMES: i64 = 100;
    let mut total = 0;
    for game in 0..GAMES {
        let (mut server, mut coins) = (Mindreader::default(), dice(game));
        for _ in 0..100 {
            let yours = !server.model.forecast(Bit::Zero);
            total += if play(&mut server, &mut coins, yours).matched() {
                -1
            } else {
                1
            };
        }
    }
    assert!(total <= 20 * GAMES, "{total:+} in {GAMES} games");
}

#[test]
fn playing_badly_to_regain_trust_does_not_pay() {
    assert_within_bounds(&white_box(1000, |_, trusted| !trusted));
    for spell in [7, 30, 200] {
        assert_within_bounds(&white_box(1000, |index, _| index / spell % 2 == 0));
    }
}

#[test]
fn it_locks_on_to_every_short_pattern() {
    for length in 1..=6 {
        for pattern in 0..1 << length {
            let mut moves = (0..length)
                .map(|place| Bit::from(pattern >> place & 1 == 1))
                .cycle();
            let (mut reader, mut coins) = (Mindreader::default(), dice(pattern));
            hits(&mut reader, &mut coins, moves.by_ref().take(30));
            assert_eq!(
                hits(&mut reader, &mut coins, moves.take(20)),
                20,
                "{pattern:0length$b}"
            );
        }
    }
}

#[test]
fn it_locks_on_to_a_long_pattern_after_random_play() {
    for length in [7, 12, 20, 32] {
        let (mut reader, mut coins, mut player) =
            (Mindreader::default(), dice("coins"), dice(length));
        hits(
            &mut reader,
            &mut coins,
            iter::repeat_with(|| player.coin()).take(300),
        );
        let pattern: Vec<Bit> = iter::repeat_with(|| player.coin()).take(length).collect();
        let mut moves = pattern.into_iter().cycle();
        hits(&mut reader, &mut coins, moves.by_ref().take(length + 35));
        assert_eq!(
            hits(&mut reader, &mut coins, moves.take(64)),
            64,
            "length {length}"
        );
    }
}

#[test]
fn it_reads_a_player_who_answers_wins_and_losses() {
    for changes_after_a_loss in [true, false] {
        let (mut reader, mut coins, mut player) =
            (Mindreader::default(), dice("coins"), dice("player"));
        let mut last = Turn {
            yours: Bit::Zero,
            theirs: Bit::One,
        };
        let mut read = 0;
        for _ in 0..500 {
            // One move in five breaks the rule, so that the bits alone settle into no pattern.
            let changes = (last.matched() == changes_after_a_loss) != (player.up_to(4) == 0);
            last = play(
                &mut reader,
                &mut coins,
                if changes { !last.yours } else { last.yours },
            );
            read += u32::from(last.matched());
        }
        assert!(
            read >= 360,
            "{read} of 500, where 400 is the best to expect"
        );
    }
}

#[test]
fn it_expects_a_new_player_to_end_a_run() {
    let (mut reader, mut coins) = (Mindreader::default(), dice("coins"));
    hits(&mut reader, &mut coins, bits("0100101100111"));
    assert_eq!(next_forecast(&reader), Some(Bit::Zero));
}

#[test]
fn it_still_learns_after_a_long_rut() {
    let (mut reader, mut coins) = (Mindreader::default(), dice("coins"));
    hits(&mut reader, &mut coins, iter::repeat_n(Bit::One, 10_000));
    let read = hits(&mut reader, &mut coins, bits("00101").cycle().take(100));
    assert!(read >= 85, "{read} of 100");
}
