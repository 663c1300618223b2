//! House bots and leagues.

mod practice;
mod upkeep;

use serde_json::Value;

use crate::client::{Client, Reply};
use crate::server::{Guessd, serve};

/// Plays `moves` ones, or fewer if the game ends, and leaves if it has not. Returns the last reply.
fn play_ones(client: &mut Client, moves: usize) -> Reply {
    let mut last = None;
    for _ in 0..moves {
        let reply = client.ask("MOVE 1");
        if reply.status() == "OVER" || reply.get("left") == Some("0") {
            return reply;
        }
        last = Some(reply);
    }
    last.inspect(|reply| _ = reply.is("opponent=hidden"));
    client.ask("MOVE -1")
}

fn game(client: &mut Client, league: &str, moves: usize) -> Reply {
    client
        .ask(&format!("NEW duel league={league}"))
        .is(&format!("OK game=duel moves=1000 league={league}"));
    play_ones(client, moves)
}

fn api(server: &Guessd, path: &str) -> Value {
    let response = server.get(&format!("/api/leagues{path}"));
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

/// Each plays games of so many moves, on a thread of its own, until they have met. Returns that game's last replies.
fn meet(clients: &mut [Client; 2], league: &str, moves: [usize; 2]) -> [Reply; 2] {
    // After a game each, both are known to move.
    clients
        .iter_mut()
        .for_each(|client| _ = game(client, league, 1));
    let until_met = |client: &mut Client, moves| loop {
        let last = game(client, league, moves);
        if !last.get("opponent").unwrap().starts_with("house:") {
            break last;
        }
    };
    let [first, second] = clients;
    std::thread::scope(|scope| {
        let other = scope.spawn(|| until_met(second, moves[1]));
        [until_met(first, moves[0]), other.join().unwrap()]
    })
}

#[test]
fn a_game_hides_its_opponent_until_the_last_reply_which_is_saved() {
    let server = serve("");
    let mut ada = server.player("ada");
    ada.ask("NEW duel league=Final")
        .is("OK game=duel moves=1000 league=Final")
        .says("120 s");
    ada.ask("STATE")
        .is("game=duel length=1000 opponent=hidden over=no league=Final");
    ada.repeat("1", 999).is("moves=999 left=1 opponent=hidden");
    let last = ada.ask("1");
    let (score, opponent) = (last.number("score"), last.get("opponent").unwrap());
    last.is(&format!(
        "left=0 opponent={opponent} league_score={score} rank=1 saved=yes"
    ));
    assert!(opponent.starts_with("house:"));
    ada.list("TOP")[1].is("END board=league-final players=1 you=1");

    let server = server.kill().serve("");
    server.guest().list("TOP League-FINAL")[0].is(&format!(
        "ROW rank=1 name=ada score={score} rounds=1 opponents=1"
    ));
    let pair = &api(&server, "/final")["pairs"][0];
    assert_eq!(
        (&pair["a"], &pair["b"], &pair["games"]),
        (&"ada".into(), &opponent.into(), &1.into())
    );
    assert_eq!(
        (&pair["score_a"], &pair["score_b"]),
        (&score.into(), &(-score).into())
    );
    assert_eq!(pair["last"]["a"], "1".repeat(1000));
    let matches = pair["last"]["b"].as_str().unwrap().matches('1').count() as i64;
    assert_eq!(
        score,
        (2 * matches - 1000) * if pair["last"]["hider"] == "a" { -1 } else { 1 }
    );
}

#[test]
fn leaving_before_the_first_move_does_not_reveal_the_opponent() {
    let server = serve("");
    let mut ada = server.player("ada");
    ada.ask("NEW duel league=x").is("OK");
    ada.ask("MOVE -1").is("OVER moves=0 opponent=hidden");
    ada.ask("STATE").is("opponent=hidden");
}

#[test]
fn the_leaver_loses_the_remaining_moves_and_the_other_keeps_their_score() {
    let server = serve("");
    let [left, stayed] = meet(
        &mut [server.player("ada"), server.player("bob")],
        "x",
        [3, 4],
    );
    left.is("OVER reason=left result=loss moves=3 left=997 opponent=bob saved=yes");
    stayed.is("OVER reason=left result=win moves=3 left=997 opponent=ada saved=yes");
    let pair = api(&server, "/x/pair?a=bob&b=ada");
    assert_eq!(pair["score_a"], left.number("score") - 997);
    assert_eq!(
        (&pair["score_b"], stayed.number("score").abs()),
        (&stayed.number("score").into(), 3)
    );
}

#[test]
fn no_way_of_leaving_hides_a_result() {
    let server = serve("");
    for (number, way) in [
        "NEW",
        "NEW guess",
        "LOGIN eve secret",
        "QUIT",
        "close",
        "reset",
    ]
    .into_iter()
    .enumerate()
    {
        let mut ada = server.player("ada");
        ada.ask(&format!("NEW duel league=w{number}")).is("OK");
        let score = ada.ask("1").number("score") - 999;
        match way {
            "close" => drop(ada),
            "reset" => ada.reset(),
            _ => drop(ada.ask(way)),
        }
        let row = || api(&server, &format!("/w{number}"))["rows"][0].clone();
        crate::server::eventually(way, || row()["score"] == score && row()["rounds"] == 1);
    }
}

#[test]
fn running_out_of_time_loses_the_remaining_moves() {
    let server = serve("--move-timeout 1");
    let mut ada = server.player("ada");
    ada.write(b"NEW duel league=house\n1\n");
    ada.read().is("OK");
    let score = ada.read().number("score") - 999;
    crate::server::eventually("the time runs out", || server.metric("tables") == 0);
    ada.ask("1").is(&format!(
        "OVER reason=timeout result=loss left=999 league_score={score} rank=1 saved=yes"
    ));
}

#[test]
fn a_game_without_a_move_counts_for_nobody() {
    let server = serve("");
    let mut ada = server.player("ada");
    assert_eq!(
        game(&mut ada, "x", 0)
            .is("OVER reason=left moves=0")
            .get("league_score"),
        None
    );
    ada.script(&[("NEW", "OK"), ("TOP league-x", "END players=0")]);
    assert_eq!(
        api(&server, "/x"),
        serde_json::json!({"rows": [], "pairs": []})
    );
}

#[test]
fn a_league_with_no_game_and_nobody_in_it_holds_no_slot_and_is_not_saved() {
    let server = serve("--max-leagues 2");
    let mut ada = server.player("ada");
    for number in 0..5 {
        ada.ask(&format!("NEW duel league=s{number}")).is("OK");
    }
    ada.ask("TOP league-s0").is("ERR code=bad_argument");
    game(&mut server.player("bob"), "x", 1).is("saved=yes");
    let leagues = api(&server.kill().serve(""), "");
    let names: Vec<_> = leagues["leagues"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| &entry["league"])
        .collect();
    assert_eq!(names, ["house", "x"]);
}

#[test]
fn a_role_stays_until_a_game_is_played_in_it() {
    let server = serve("");
    let mut ada = server.player("ada");
    for league in ["house", "x", "x"] {
        let mut role = || {
            ada.ask(&format!("NEW duel league={league}"))
                .get("role")
                .unwrap()
                .to_owned()
        };
        let first = role();
        assert!((0..20).all(|_| role() == first), "{league}");
        play_ones(&mut ada, 1).is("saved=yes");
    }
}

#[test]
fn the_house_league_goes_round_the_house_bots_and_pairs_nobody_else() {
    let server = serve("--max-league-entrants 1");
    let mut clients = [server.player("ada"), server.player("bob")];
    for _ in 0..24 {
        clients
            .iter_mut()
            .for_each(|client| _ = game(client, "house", 1));
    }
    let league = api(&server, "/house");
    let pairs = league["pairs"].as_array().unwrap();
    assert_eq!(pairs.len(), 24);
    assert!(
        pairs
            .iter()
            .all(|pair| pair["games"] == 2 && pair["b"].as_str().unwrap().starts_with("house:"))
    );
    let file = rusqlite::Connection::open(server.folder.path("guessd.db")).unwrap();
    assert_eq!(
        file.query_row("SELECT count(*) FROM league_pairs", [], |row| row.get(0)),
        Ok(24)
    );
}

#[test]
fn each_refusal_says_why_and_leaves_the_round_alone() {
    let server = serve("--max-leagues 1 --max-league-entrants 1");
    server
        .guest()
        .ask("NEW duel league=x")
        .is("ERR code=not_allowed")
        .says("LOGIN");
    let (mut ada, mut bob) = (server.player("ada"), server.player("bob"));
    ada.ask("NEW duel league=x").is("OK");
    server
        .player("ada")
        .ask("NEW duel league=X")
        .is("ERR code=busy")
        .says("one game at a time");
    bob.ask("NEW duel league=house").is("OK");
    bob.ask("NEW duel league=x")
        .is("ERR code=busy")
        .says("full");
    bob.ask("NEW duel league=y")
        .is("ERR code=busy")
        .says("limit of 1");
    for line in [
        "NEW duel league=x moves=5",
        "NEW duel league=x seed=a",
        "NEW duel league=x table=t",
        "NEW duel league=",
        "NEW duel league=..",
        "TOP league-y",
    ] {
        bob.ask(line).is("ERR code=bad_argument");
    }
    bob.ask("1").is("moves=1 opponent=hidden");
    ada.ask("NEW").is("OK league=x");
    assert_eq!(
        (
            server.limit_hits("leagues"),
            server.limit_hits("league_entrants")
        ),
        (1, 1)
    );
}

#[test]
fn me_lists_boards_and_leagues_and_top_takes_short_names() {
    let server = serve("");
    let mut ada = server.player("ada");
    ada.ask("ME").is("END boards=0");
    let (found, played) = (ada.search("NEW guess 10"), game(&mut ada, "x", 1));
    let rows = ada.list("ME");
    rows[0].is(&format!(
        "ROW board=guess-10 rank=1 score={} players=1 best={}",
        found.number("points"),
        found.number("best")
    ));
    rows[1].is(&format!(
        "ROW board=league-x rank=1 score={} players=1",
        played.number("league_score")
    ));
    for (word, board) in [
        ("Mindreader", "forecast-mindreader"),
        ("lies", "guess-lies"),
        ("guess", "guess-100"),
        ("forecast", "forecast-lab"),
    ] {
        let end = ada.ask(&format!("top {word}"));
        assert!(
            end.is(&format!("END board={board}")).0.len() <= 80,
            "{end:?}"
        );
    }
}
