//! The three games against the server. The examples in `protocol.md` are tests too.

use sha2::{Digest, Sha256};

use crate::server::serve;

#[test]
fn a_refused_line_changes_nothing() {
    let server = serve("");
    let mut client = server.guest();
    client.script(&[
        ("50", "ERR code=no_game"),
        ("h", "ERR code=no_game"),
        ("HISTORY", "ERR code=no_game"),
    ]);
    client.script(&[("NEW 100 adaptive", "OK"), ("1", "HIGHER attempts=1")]);
    let before = client.ask("STATE").0;
    let refusals = [
        ("GUESS 101", "out_of_range"),
        ("1e3", "not_integer"),
        ("GUESS", "bad_argument"),
        ("MOVE -1", "wrong_game"),
        ("NEW 9 1", "bad_range"),
        ("NEW chess", "bad_argument"),
        ("LOGIN guest-9 x", "bad_name"),
        ("TOP 101", "bad_argument"),
        ("QUIT now", "bad_argument"),
        ("banana", "unknown_command"),
    ];
    for (line, code) in refusals {
        client.ask(line).is(&format!("ERR code={code}"));
        assert_eq!(client.ask("STATE").0, before, "{line}");
    }
    client.script(&[
        ("1", "HIGHER attempts=2"),
        ("NEW", "OK max=100 adaptive=yes"),
        ("STATE", "attempts=0 low=1"),
    ]);
}

#[test]
fn the_widest_range_works_in_both_number_games() {
    let server = serve("");
    let (mut client, range) = (server.guest(), format!("{} {}", i64::MIN, i64::MAX));
    client
        .search(&format!("NEW {range} adaptive"))
        .is("CORRECT attempts=65 par=65");
    client.ask("0").is("ERR code=no_game");
    client
        .ask(&format!("NEW feedback {range}"))
        .is("ASK guess=-1");
    client
        .repeat("h", 64)
        .is(&format!("ASK guess={} attempts=65", i64::MAX));
    client
        .ask("h")
        .is("IMPOSSIBLE attempts=65")
        .says("the range ends");
}

#[test]
fn a_bare_new_drops_the_seed() {
    let server = serve("");
    server.guest().script(&[
        ("NEW 50 seed=x", "OK max=50 ranked=no"),
        ("NEW", "OK max=50 ranked=yes"),
    ]);
}

#[test]
fn the_revealed_seed_matches_the_commitment_and_replays_the_round() {
    let server = serve("");
    let mut client = server.guest();
    let games = [
        "1000000",
        "1000000 adaptive",
        "forecast lab",
        "forecast shannon",
        "forecast aaronson",
        "forecast mindreader",
    ];
    for game in games {
        let mut play = |options: &str| {
            let (new, mut during) = (format!("NEW {game} {options}"), None);
            if game.starts_with("forecast") {
                client.ask(&new);
                (0..60).for_each(|n| drop(client.ask(if n % 7 < 3 { "1" } else { "0" })));
                during = Some(client.ask("STATE"));
                client.ask("-1").is("OVER moves=60");
            } else {
                client.search(&new);
            }
            assert!(during.is_none_or(|state| state.is("over=no").get("seed").is_none()));
            (
                client
                    .list("HISTORY")
                    .into_iter()
                    .map(|row| row.0)
                    .collect::<Vec<_>>(),
                client.ask("STATE"),
            )
        };
        let (history, state) = play("");
        let seed = state.get("seed").unwrap();
        let digest: String = Sha256::digest(seed)
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        assert_eq!(
            (seed.len(), state.get("commit")),
            (32, Some(digest.as_str()))
        );
        assert_eq!(play(&format!("seed={seed}")).0, history, "{game}");
    }
}

#[test]
fn a_forecast_game_is_scored_once_at_move_100_and_goes_on() {
    let server = serve("");
    let mut client = server.player("ada");
    client.ask("NEW forecast");
    let hundredth = client.repeat("MOVE 0", 100);
    assert_eq!(
        hundredth.is("moves=100 rank=1 saved=yes").number("points"),
        (100 + hundredth.number("score")) / 2
    );
    assert_eq!(client.repeat("0", 900).is("moves=1000").get("points"), None);
    assert_eq!(client.ask("-1").is("OVER moves=1000").get("points"), None);
    client.list("TOP")[0].is("ROW name=ada rounds=1");
    client.list("HISTORY")[127].is("ROW moves=1000 yours=0");
}

#[test]
fn a_learning_opponent_names_the_habit_it_saw() {
    let server = serve("");
    let mut client = server.guest();
    client.ask("NEW forecast mindreader");
    (0..90).for_each(|n| drop(client.ask(if n % 3 == 0 { "1" } else { "0" })));
    assert!(client.ask("-1").says("hint").number("score") < -60);
    let review = client.list("hint");
    review[0].says("of your 90 moves");
    review[1].says("your top habit");
}
