//! Logins and the leaderboard.

use crate::server::{eventually, serve};

#[test]
fn the_first_login_registers_and_later_ones_cost_no_hash() {
    let server = serve("");
    server
        .guest()
        .ask("LOGIN Ada  two words ")
        .is("OK name=Ada new=yes");
    for _ in 0..5 {
        server
            .guest()
            .ask("login ADA two words")
            .is("OK name=Ada new=no");
    }
    assert_eq!(server.metric("password_hashes_total"), 1);
    server.guest().script(&[
        ("NEW", "OK"),
        ("LOGIN ada two", "ERR code=bad_login"),
        ("STATE", "OK game=guess over=no"),
    ]);
}

#[test]
fn of_two_who_register_one_name_at_once_only_one_gets_it() {
    let server = serve("");
    let mut clients: Vec<_> = (0..6).map(|_| server.guest()).collect();
    clients
        .iter_mut()
        .enumerate()
        .for_each(|(n, client)| client.send(&format!("LOGIN ada password{}", n % 2)));
    let mut outcomes: Vec<_> = clients
        .iter_mut()
        .map(|client| client.read().get("new").unwrap_or("refused").to_owned())
        .collect();
    outcomes.sort();
    assert_eq!(
        outcomes,
        ["no", "no", "refused", "refused", "refused", "yes"]
    );
}

#[test]
fn wrong_passwords_do_not_lock_the_owner_out() {
    let server = serve("");
    server.player("ada");
    for n in 0..8 {
        server
            .guest()
            .ask(&format!("LOGIN ada wrong{n}"))
            .is("ERR code=bad_login");
    }
    server.player("ada");
    assert_eq!(server.limit_hits("wrong_password"), 8);
    assert_eq!(
        server.metric("password_hashes_total"),
        10,
        "a quick answer would give the right guess away"
    );
}

#[test]
fn walking_away_costs_the_attempts_whichever_way_one_walks() {
    let server = serve("");
    let mut watcher = server.guest();
    for way in ["NEW", "LOGIN other secret", "QUIT", "reset"] {
        let name = way.split(' ').next().unwrap();
        let mut client = server.player(name);
        // Any guess may be the lucky one, so a won round is played again under the same count.
        let mut points = 0;
        loop {
            client.ask("NEW 1000");
            match client.ask("1") {
                reply if reply.status() == "CORRECT" => points += reply.number("points"),
                _ => break,
            }
        }
        client.ask("1");
        if way == "reset" {
            client.reset()
        } else {
            drop(client.ask(way))
        }
        let scored = |row: &crate::client::Reply| {
            row.get("name") == Some(name) && row.number("score") == points - 2
        };
        eventually(way, || watcher.list("TOP guess-1000").iter().any(scored));
    }
}

#[test]
fn a_name_has_one_ranked_round_on_a_board() {
    let server = serve("");
    let (mut first, mut second) = (server.player("ada"), server.player("ada"));
    first.ask("NEW").is("ranked=yes");
    second.script(&[("NEW", "ranked=no"), ("NEW 10", "ranked=yes")]);
    assert_eq!(second.search("NEW 100").get("points"), None);
    first.ask("QUIT");
    second.ask("NEW").is("ranked=yes");
}

#[test]
fn guests_are_on_the_board_until_they_leave_or_log_in() {
    let server = serve("");
    let mut guests = [server.guest(), server.guest()];
    for guest in &mut guests {
        guest.script(&[
            ("NEW forecast", "OK"),
            ("0", "WON"),
            ("-1", "OVER points=1 rank=1 saved=no"),
        ]);
    }
    let [mut leaver, mut stayer] = guests;
    let top = stayer.list("TOP");
    top[0].is("ROW rank=1 name=guest-1 score=1 rounds=1");
    top[1].is("ROW rank=1 name=guest-2");
    top[2].is("END board=forecast-lab players=2 you=1");
    leaver.ask("QUIT");
    stayer.script(&[
        ("LOGIN ada secret", "OK"),
        ("STATE", "OK name=ada game=none"),
        ("TOP", "END players=0"),
    ]);
}

#[test]
fn scores_and_passwords_survive_a_kill() {
    let server = serve("");
    let mut client = server.player("ada");
    let points: Vec<_> = (0..25)
        .map(|_| {
            client
                .search("NEW")
                .is("CORRECT saved=yes")
                .number("points")
        })
        .collect();
    let expected = format!(
        "ROW name=ada score={} rounds=25 best={}",
        points[5..].iter().sum::<i64>(),
        8 - points.iter().max().unwrap()
    );
    let server = server.kill().serve("");
    server.guest().list("TOP")[0].is(&expected);
    server.guest().script(&[
        ("LOGIN ada wrong", "ERR code=bad_login"),
        ("LOGIN ada secret", "OK new=no"),
    ]);
}
