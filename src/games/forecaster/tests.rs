//! What holds for the opponents as the server runs them.

use super::super::seed::Seed;
use super::Contest;
use super::test_play::{bits, dice};
use super::{Bit, Opponent};

const MOVES: &str =
    "0010110100110010110101001101001011010011001011010100110100101100110101001011010010";

fn start(name: &str, seed: &str) -> Contest {
    Contest::new(Opponent::named(name).unwrap(), &Seed::Chosen(seed.into()))
}

fn forecasts(name: &str, seed: &str, moves: &str) -> String {
    let mut round = start(name, seed);
    bits(moves)
        .map(|yours| {
            if round.play(yours).theirs == Bit::One {
                '1'
            } else {
                '0'
            }
        })
        .collect()
}

#[test]
fn opponents_are_found_by_name_and_lab_is_the_default() {
    assert_eq!(Opponent::default().name(), "lab");
    assert_eq!(
        Opponent::named("MindReader").map(Opponent::name),
        Some("mindreader")
    );
    assert_eq!(Opponent::named("mind"), None);
    let ranked: Vec<_> = Opponent::all()
        .filter(|each| each.is_ranked())
        .map(Opponent::name)
        .collect();
    assert_eq!(ranked, ["lab", "shannon", "aaronson", "mindreader"]);
}

#[test]
fn constant_and_opposite_follow_their_rules_whatever_the_seed() {
    for seed in ["a", "b"] {
        assert_eq!(forecasts("constant", seed, "0010111"), "1111111");
        assert_eq!(forecasts("opposite", seed, "0010111"), "1110100");
    }
}

#[test]
fn random_ignores_the_player_and_follows_the_seed() {
    assert_eq!(
        forecasts("random", "a", MOVES),
        forecasts("random", "a", &"1".repeat(MOVES.len()))
    );
    assert_ne!(
        forecasts("random", "a", MOVES),
        forecasts("random", "b", MOVES)
    );
}

#[test]
fn lab_is_opposite_but_for_a_coin_on_every_fourth_move() {
    let [lab, opposite, coin] =
        ["lab", "opposite", "random"].map(|name| forecasts(name, "a", MOVES));
    for index in 0..MOVES.len() {
        let rule = if (index + 1) % 4 == 0 {
            &coin
        } else {
            &opposite
        };
        assert_eq!(
            lab[index..=index],
            rule[index..=index],
            "move {}",
            index + 1
        );
    }
}

/// Players replay old rounds on new servers, so these strings may never change.
#[test]
fn what_a_seed_yields_is_promised() {
    let promised = [
        (
            "lab",
            "1110100101100110100101011000011110000111011110000100100101101001100001011010010010",
        ),
        (
            "constant",
            "1111111111111111111111111111111111111111111111111111111111111111111111111111111111",
        ),
        (
            "opposite",
            "1110100101100110100101011001011010010110011010010101100101101001100101011010010110",
        ),
        (
            "random",
            "1010000100001100111101111110101100101111101100000010011111101011011000010110010000",
        ),
        (
            "shannon",
            "1010000101001110111101111010111100001010011110000001111111101001110000011110010110",
        ),
        (
            "aaronson",
            "1010000100001100110100111100001111010011001011010000110000111101100000001111010011",
        ),
    ];
    for (name, expected) in promised {
        assert_eq!(forecasts(name, "promise", MOVES), expected, "{name}");
    }
    assert_eq!(
        promised.len(),
        Opponent::COUNT - 1,
        "every opponent but mindreader is promised"
    );
}

#[test]
fn every_opponent_scores_half_against_a_fair_coin() {
    for opponent in Opponent::all() {
        let (mut round, mut player) = (start(opponent.name(), "server"), dice("player"));
        let read = (0..10_000)
            .filter(|_| round.play(player.coin()).matched())
            .count();
        // Three standard deviations.
        assert!(
            read.abs_diff(5_000) <= 150,
            "{} read {read}",
            opponent.name()
        );
    }
}
