//! Leagues in the data file: subcommands, exports and crashes.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use super::{api, game, meet};
use crate::server::{eventually, serve};

#[test]
fn closing_and_removing_reach_a_running_server() {
    let server = serve("");
    let (mut ada, folder) = (server.player("ada"), &server.folder);
    let score = game(&mut ada, "x", 1).number("league_score");
    ada.script(&[("NEW", "OK"), ("1", "moves=1")]);
    folder.remarks("league close X");
    eventually("the league closes", || {
        api(&server, "")["leagues"][1]["closed"] == true
    });
    assert_eq!(
        ada.ask("-1")
            .is("OVER")
            .says("does not count")
            .get("league_score"),
        None
    );
    ada.ask("NEW").is("ERR code=not_allowed").says("closed");
    ada.list("TOP")[0].is(&format!("score={score} rounds=1"));
    assert_eq!(
        folder.run("league list").replace('\r', ""),
        "league,state,entrants,games\nhouse,open,0,0\nx,closed,1,1\n"
    );

    folder.remarks("league reopen x");
    eventually("the league opens", || ada.ask("NEW").status() == "OK");
    folder.remarks("league remove x");
    eventually("the league goes", || {
        api(&server, "/x")["error"].is_string()
    });
    game(&mut ada, "x", 1).is("saved=yes");
    assert!(folder.run("league list").contains("x,open,1,1"));
    assert!(folder.fail("league remove house").contains("always exists"));
    assert!(folder.fail("league close y").contains("no league"));
    assert!(folder.fail("export league-y").contains("no such league"));
}

#[test]
fn a_league_that_has_lost_its_games_can_still_be_closed() {
    let server = serve("");
    game(&mut server.player("ada"), "x", 1);
    let folder = server.kill();
    folder.remarks("player remove ada");
    let server = folder.serve("");
    folder.remarks("league close x");
    eventually("the league closes", || {
        api(&server, "")["leagues"][1]["closed"] == true
    });
}

#[test]
fn renames_removals_and_aliases_are_honoured_everywhere() {
    let server = serve("");
    meet(
        &mut [server.player("ada"), server.player("bob")],
        "x",
        [1, 2],
    );
    server.folder.remarks("player rename ada lovelace");
    eventually("the name changes", || {
        api(&server, "/x/pair?a=lovelace&b=bob")["games"] == 1
    });
    let export: Value =
        serde_json::from_str(&server.folder.run("export league-x --format json")).unwrap();
    assert_eq!(export["boards"][0]["rows"], api(&server, "/x")["rows"]);
    assert_eq!(
        export["boards"][0]["pairs"].as_array().unwrap().len(),
        api(&server, "/x")["pairs"].as_array().unwrap().len()
    );
    assert!(
        server
            .folder
            .run("export")
            .lines()
            .any(|line| line.starts_with("league-x,") && line.contains(",lovelace,"))
    );

    let server = server.kill().serve("--aliases");
    let top = format!("{:?}", server.guest().list("TOP league-x"));
    for shown in [
        api(&server, "/x").to_string(),
        top,
        server.folder.run("export --aliases --format json"),
    ] {
        assert!(
            !shown.contains("lovelace") && !shown.contains("bob"),
            "{shown}"
        );
    }
    assert!(api(&server, "/x/pair?a=lovelace&b=bob")["error"].is_string());

    server.folder.remarks("player remove bob");
    eventually("the entrant goes", || {
        api(&server, "/x")["rows"].as_array().unwrap().len() == 1
    });
    let league = api(&server, "/x");
    let pairs = league["pairs"].as_array().unwrap();
    assert_eq!(league["rows"][0]["opponents"], pairs.len());
    assert_eq!(api(&server.kill().serve("--aliases"), "/x"), league);
}

#[test]
fn every_announced_game_survives_a_kill() {
    let (server, announced, entered) = (serve(""), AtomicUsize::new(0), AtomicUsize::new(0));
    let clients: Vec<_> = (0..8)
        .map(|number| server.player(&format!("p{number}")))
        .collect();
    let play = |mut client: crate::client::Client| {
        let mut opponents = Vec::new();
        let mut ask = |line: &str| {
            std::io::Write::write_all(client.0.get_mut(), line.as_bytes())
                .and_then(|()| client.try_read())
        };
        while let Ok(last) = ask("NEW duel league=x\n")
            .and_then(|_| ask("1\n"))
            .and_then(|_| ask("-1\n"))
        {
            opponents.push(last.is("saved=yes").get("opponent").unwrap().to_owned());
            announced.fetch_add(1, Ordering::Relaxed);
            entered.fetch_add(usize::from(opponents.len() == 1), Ordering::Relaxed);
        }
        opponents
    };
    let (folder, opponents) = std::thread::scope(|scope| {
        let threads: Vec<_> = clients
            .into_iter()
            .map(|client| scope.spawn(|| play(client)))
            .collect();
        eventually("everybody has met", || {
            entered.load(Ordering::Relaxed) == 8 && announced.load(Ordering::Relaxed) > 8 * 19 * 2
        });
        (
            server.kill(),
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap())
                .collect::<Vec<_>>(),
        )
    });

    let league = api(&folder.serve(""), "/x");
    for pair in league["pairs"].as_array().unwrap() {
        let told = |own: &Value, other: &Value| {
            let number: usize = own.as_str()?.strip_prefix('p')?.parse().ok()?;
            Some(
                opponents[number]
                    .iter()
                    .filter(|name| other == *name)
                    .count() as u64,
            )
        };
        let told = told(&pair["a"], &pair["b"])
            .max(told(&pair["b"], &pair["a"]))
            .unwrap();
        assert!(
            (told..=told + 1).contains(&pair["games"].as_u64().unwrap()),
            "{told} announced of {pair}"
        );
    }
    for row in league["rows"].as_array().unwrap() {
        let number: usize = row["name"].as_str().unwrap()[1..].parse().unwrap();
        assert!(row["rounds"].as_u64().unwrap() >= opponents[number].len() as u64);
    }
    assert_eq!(league["rows"].as_array().unwrap().len(), 8);
}
