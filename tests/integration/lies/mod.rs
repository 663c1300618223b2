//! The number games with lies. The examples in `docs/lies.md` are tests too.

use crate::client::{Client, Reply};
use crate::server::serve;

/// Answers the questions from `ask` on, falsely at the attempts in `lies`. Returns the last reply.
fn hold(client: &mut Client, mut ask: Reply, secret: i64, lies: &[i64]) -> Reply {
    while ask.status() == "ASK" {
        let (guess, is_lie) = (ask.number("guess"), lies.contains(&ask.number("attempts")));
        ask = client.ask(match secret > guess {
            _ if secret == guess => "c",
            is_higher if is_higher != is_lie => "h",
            _ => "l",
        });
    }
    ask
}

/// Lets the server search against itself: `seeker`'s questions are `holder`'s guesses. Returns both last replies.
fn relay(holder: &mut Client, seeker: &mut Client, options: &str) -> (Reply, Reply) {
    holder.ask(&format!("NEW guess {options}")).is("OK");
    let mut ask = seeker.ask(&format!(
        "NEW feedback {}",
        options.split(" seed").next().unwrap()
    ));
    loop {
        let answer = holder.ask(&format!("GUESS {}", ask.number("guess")));
        ask = seeker.ask(&format!("FEEDBACK {}", answer.status()));
        if answer.status() == "CORRECT" {
            return (answer, ask);
        }
    }
}

#[test]
fn each_lie_is_named() {
    let server = serve("");
    let mut client = server.guest();
    for (lies, par, told, lied) in [
        (1, 25, &[][..], "none"),
        (1, 25, &[1], "1"),
        (3, 33, &[2, 3, 11], "2,3,11"),
    ] {
        let ask = client.ask(&format!("NEW feedback 1 1000000 lies={lies}"));
        ask.is(&format!("ASK attempts=1 par={par} lies={lies}"));
        let solved = hold(&mut client, ask, 4711, told);
        solved.is(&format!("SOLVED guess=4711 lied={lied}"));
        assert!(solved.number("attempts") <= par);
        client.ask("STATE").is(&format!(
            "game=feedback low=4711 high=4711 over=yes lies={lies}"
        ));
    }
}

#[test]
fn answers_that_need_too_many_lies_are_impossible() {
    let server = serve("");
    let mut client = server.guest();
    let ask = client.ask("NEW feedback 100 lies=2");
    hold(&mut client, ask, 101, &[])
        .is("IMPOSSIBLE")
        .says("more than twice");
    client.ask("h").is("ERR code=no_game");
}

#[test]
fn both_directions_agree_on_the_widest_range() {
    let server = serve("");
    let (mut holder, mut seeker) = (server.guest(), server.guest());
    for (lies, par) in [(1, 71), (2, 76), (3, 81)] {
        let (found, solved) = relay(
            &mut holder,
            &mut seeker,
            &format!("{} {} lies={lies}", i64::MIN, i64::MAX),
        );
        assert!(
            found.number("par") == par && found.number("attempts") <= par,
            "{}",
            found.0
        );
        solved.is(&format!("SOLVED lied={}", found.get("lied").unwrap()));
        assert_eq!(
            holder.list("HISTORY").len() as i64,
            found.number("attempts") + 1
        );
    }
}

#[test]
fn a_seed_repeats_a_round() {
    let server = serve("");
    let (mut holder, mut seeker) = (server.guest(), server.guest());
    let mut end = |seed| {
        relay(
            &mut holder,
            &mut seeker,
            &format!("1 1000 lies=1 seed={seed}"),
        )
        .0
        .0
    };
    let ends: Vec<_> = [0, 0, 1, 2, 3, 4, 5].map(&mut end).into();
    assert_eq!(ends[0], ends[1]);
    assert!(ends.iter().any(|other| *other != ends[0]), "{ends:?}");
}

#[test]
fn three_lies_in_a_million_have_a_board() {
    let server = serve("");
    let (mut ada, mut seeker) = (server.player("ada"), server.guest());
    let (found, _) = relay(&mut ada, &mut seeker, "1 1000000 lies=3");
    let points = 34 - found.number("attempts");
    found.is(&format!("CORRECT par=33 points={points} rank=1 saved=yes"));
    assert!(found.0.contains(" saved=yes lied="), "{}", found.0);
    ada.script(&[
        ("NEW", "OK ranked=yes lies=3"),
        ("1", "HIGHER"),
        ("2", "HIGHER"),
    ]);
    ada.script(&[
        ("NEW 1000000 lies=2", "OK ranked=no"),
        ("NEW 100 lies=1", "OK ranked=no"),
    ]);
    ada.list("TOP guess-lies")[0].is(&format!("ROW name=ada score={} rounds=2", points - 2));
}

#[test]
fn no_lies_is_the_plain_game() {
    let server = serve("");
    let mut client = server.guest();
    for game in ["guess 100", "guess 5 50 adaptive", "feedback 100"] {
        assert_eq!(
            client.ask(&format!("NEW {game} lies=0")).0,
            client.ask(&format!("NEW {game}")).0
        );
    }
}

#[test]
fn other_counts_and_other_games_are_refused() {
    let server = serve("");
    let mut client = server.guest();
    let tables = [
        "guess table=t lies=1",
        "feedback lies=1 table=t",
        "duel lies=1",
    ];
    for words in ["lies=4", "lies=-1", "lies=1 lies=1", "forecast lies=1"]
        .iter()
        .chain(&tables)
    {
        client
            .ask(&format!("NEW {words}"))
            .is("ERR code=bad_argument");
    }
}
