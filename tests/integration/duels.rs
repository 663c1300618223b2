//! Duels: the queue, ratings, and leaving.

use crate::client::Client;
use crate::server::{Guessd, eventually, serve};

/// A hider and a forecaster who have each made one move of a rated duel.
pub fn under_way(server: &Guessd) -> [Client; 2] {
    let (mut ada, mut bob) = (server.player("ada"), server.player("bob"));
    ada.ask("NEW duel").is("OK game=duel role=hider moves=100");
    bob.ask("NEW duel")
        .is("OK game=duel role=forecaster moves=100");
    ada.send("1");
    bob.ask("0")
        .is("LOST yours=0 theirs=1 score=-1 moves=1 left=99 opponent=ada");
    ada.read()
        .is("WON yours=1 theirs=0 score=1 moves=1 left=99 opponent=bob");
    [ada, bob]
}

#[test]
fn a_rated_duel_is_on_disk_when_it_is_announced() {
    let server = serve("");
    let [mut ada, mut bob] = under_way(&server);
    ada.write("1\n".repeat(99).as_bytes());
    bob.repeat("0", 99)
        .is("LOST score=-100 left=0 result=loss rating=1338 rank=2 saved=yes");
    let top = server.kill().serve("").guest().list("TOP duel");
    top[0].is("ROW rank=1 name=ada score=1082 rating=1662 wins=1 losses=0 draws=0");
    top[1].is("ROW rank=2 name=bob wins=0 losses=1 draws=0");
}

#[test]
fn a_line_behind_a_rated_result_waits_for_it() {
    let server = serve("");
    let [mut ada, _bob] = under_way(&server);
    ada.ask("-1\nPING")
        .is("OVER reason=left result=loss saved=yes");
    ada.read().is("PONG");
}

#[test]
fn no_way_of_leaving_dodges_the_loss() {
    for way in [
        "MOVE -1",
        "NEW",
        "NEW duel",
        "LOGIN eve secret",
        "QUIT",
        "close",
        "reset",
    ] {
        let server = serve("");
        let [mut ada, mut bob] = under_way(&server);
        match way {
            "close" => drop(ada),
            "reset" => ada.reset(),
            "MOVE -1" => drop(
                ada.ask(way)
                    .is("OVER reason=left result=loss rating=1338 saved=yes"),
            ),
            _ => drop(ada.ask(way)),
        }
        bob.ask("1")
            .is("OVER reason=left result=win rating=1662 rank=1 saved=yes");
    }
}

#[test]
fn a_script_that_half_closed_in_the_queue_cannot_reset_its_way_out_of_a_loss() {
    let server = serve("");
    let (mut ada, mut bob) = (server.player("ada"), server.player("bob"));
    ada.write(format!("NEW duel\n{}", "1\n".repeat(100)).as_bytes());
    ada.half_close();
    ada.read().is("OK");
    bob.ask("NEW duel").is("OK role=forecaster");
    bob.repeat("1", 10).is("WON");
    ada.reset();
    let last = (10..100)
        .map(|_| bob.ask("1"))
        .find(|reply| reply.get("result").is_some() || reply.get("reason").is_some());
    last.expect("the duel ends").is("result=win rating=1662");
}

#[test]
fn leaving_before_both_have_moved_costs_nothing() {
    let server = serve("");
    let (mut ada, mut bob) = (server.player("ada"), server.player("bob"));
    ada.ask("NEW duel");
    bob.script(&[("NEW duel", "role=forecaster"), ("QUIT", "BYE")]);
    assert_eq!(ada.ask("1").is("OVER reason=left").get("result"), None);
    ada.ask("TOP").is("END board=duel players=0");
}

#[test]
fn a_pending_bit_stays_hidden() {
    let view = |bit: &str| {
        let server = serve("");
        let [mut ada, mut bob] = under_way(&server);
        let commands = server.metric("commands_total");
        ada.send(bit);
        eventually("the move arrives", || {
            server.metric("commands_total") > commands
        });
        let seen = (bob.ask("STATE"), bob.list("HISTORY"), bob.list("TABLES"));
        (seen.0.number("clock"), format!("{seen:?}"))
    };
    eventually("both clocks show the same second", || {
        let (zero, one) = (view("0"), view("1"));
        if zero.0 != one.0 {
            return false;
        }
        assert_eq!(zero.1, one.1);
        true
    });
}

#[test]
fn the_queue_pairs_by_length_and_keeps_only_a_names_newest_place() {
    let server = serve("");
    let mut clients = [
        server.player("ada"),
        server.player("ada"),
        server.guest(),
        server.guest(),
    ];
    for (client, new) in clients.iter_mut().zip([
        "NEW duel",
        "NEW duel",
        "NEW duel moves=5",
        "NEW duel table=hush",
    ]) {
        client.ask(new).is("role=hider");
    }
    let mut bob = server.player("bob");
    bob.ask("NEW duel").is("role=forecaster");
    let tables = bob.list("TABLES");
    tables[0].is("ROW name=guest-3 game=duel moves=5");
    tables[1].is("END waiting=1 playing=1");
    clients[0]
        .ask("1")
        .is("OVER reason=no_partner")
        .says("newer place");
    clients[1].send("1");
    bob.ask("1").is("WON opponent=ada");
}

#[test]
fn buffered_moves_are_played_after_a_half_close() {
    let server = serve("");
    let (mut early, mut late) = (server.guest(), server.guest());
    early.ask("NEW duel moves=3000 table=t");
    early.write("MOVE 1\n".repeat(3000).as_bytes());
    early.half_close();
    late.ask("NEW duel table=t moves=5")
        .is("ERR code=bad_range");
    late.ask("NEW duel table=t").is("OK moves=3000");
    late.write("1\n".repeat(3000).as_bytes());
    for _ in 0..3000 {
        early.read().is("LOST");
        late.read().is("WON");
    }
    assert_eq!(early.statuses_to_the_end(), "");
}

#[test]
fn five_hundred_pipelined_duels_at_once_agree_on_their_results() {
    let wanted = rlimit::increase_nofile_limit(2000).unwrap();
    let (server, count) = (serve(""), if wanted >= 2000 { 1000 } else { 100 });
    let mut clients: Vec<_> = (0..count).map(|_| server.guest()).collect();
    for (n, client) in clients.iter_mut().enumerate() {
        let moves: String = (0..100)
            .map(|turn| format!("MOVE {}\n", (n * n + turn * turn * (n + 1)) / 7 % 2))
            .collect();
        client.write(format!("NEW duel\n{moves}").as_bytes());
    }
    let endings: Vec<_> = clients
        .iter_mut()
        .map(|client| (0..100).fold(client.read(), |_, _| client.read()))
        .collect();
    for (n, ours) in endings.iter().enumerate() {
        let opponent: usize = ours.is("left=0").get("opponent").unwrap()["guest-".len()..]
            .parse()
            .unwrap();
        let result = ["win", "draw", "loss"][(ours.number("score").signum() + 1) as usize];
        endings[opponent - 1].is(&format!(
            "score={} opponent=guest-{} result={result}",
            -ours.number("score"),
            n + 1
        ));
    }
    assert_eq!(server.metric("tables"), 0);
}

#[test]
fn a_wait_for_a_partner_ends_when_later_input_leaves() {
    let server = serve("");
    let mut ada = server.player("ada");
    for way in [
        "-1",
        "0\n1\nSTATE\nMOVE -1",
        "1\nNEW guess",
        "0\nLOGIN ada secret",
        "1\nQUIT",
        "1\n\u{4}",
        "1\n1",
    ] {
        ada.ask("NEW duel").is("OK");
        ada.send(&format!("1\n{way}"));
        if way == "1\n1" {
            ada.half_close();
        }
        assert_eq!(
            ada.read().is("OVER reason=no_partner").get("result"),
            None,
            "{way:?}"
        );
        ada = server.player("ada");
        ada.ask("TABLES").is("END waiting=0 playing=0");
    }
    ada.ask("TOP duel").is("END players=0");
}

#[test]
fn ctrl_c_ends_a_wait_for_a_partner_and_is_otherwise_silent() {
    let server = serve("");
    let mut client = server.guest();
    for ctrl_c in [&b"\x03"[..], b"\xff\xf4\xff\xfd\x06"] {
        client.write(ctrl_c);
        client.ask("NEW duel\n1").is("OK");
        client.write(ctrl_c);
        client.read().is("OVER reason=no_partner");
        client.ask("PING").is("PONG");
    }
    client.ask("\u{3}NEW duel\n1").is("OK");
    server.guest().script(&[("NEW duel", "OK"), ("1", "WON")]);
}

#[test]
fn a_departure_is_seen_behind_all_but_one_move_of_the_longest_duel() {
    let server = serve("");
    let mut client = server.guest();
    client.ask("NEW duel moves=10000").is("OK");
    client.write(format!("{}QUIT\r\n", "MOVE 1\r\n".repeat(9999)).as_bytes());
    client.read().is("OVER reason=no_partner");
}

#[test]
fn input_that_holds_the_whole_duel_keeps_its_place() {
    let server = serve("");
    let (mut early, mut late) = (server.guest(), server.guest());
    early.write(b"NEW duel moves=3\n1\nMOVE 1\nSTATE\n1\n-1\nQUIT\n");
    early.read().is("OK");
    late.ask("NEW duel moves=3").is("OK role=forecaster");
    late.repeat("1", 3).is("WON left=0 result=win");
    assert_eq!(early.statuses_to_the_end(), "LOST LOST OK LOST ERR BYE");
}

#[test]
fn the_replies_say_what_is_at_stake_in_80_columns() {
    let server = serve("--move-timeout 45");
    let (mut guest, mut ada) = (server.guest(), server.player("ada"));
    let replies = [
        guest.ask("NEW duel"),
        ada.ask("NEW duel\n1"),
        guest.ask("1"),
        ada.read(),
        ada.ask("-1"),
        guest.ask("1"),
    ];
    replies[0].says("Unrated; 45 s a move");
    replies[1].says("45 s. Rated: leaving loses");
    replies[3].is("opponent=guest-1").says("Unrated");
    let unrated = ada.ask("NEW duel moves=7");
    unrated.says("Unrated");
    for reply in replies.iter().chain([&unrated, &ada.ask("1\n-1")]) {
        assert!(reply.0.len() <= 80, "{reply:?}");
    }
}

#[test]
fn an_interactive_tables_clock_starts_once_both_have_moved() {
    let server = serve("--move-timeout 0.05");
    let (mut host, mut friend) = (server.guest(), server.guest());
    host.ask("NEW duel table=t interactive").is("OK");
    host.ask("STATE")
        .is("OK partner=no move_seconds=1 seat_seconds=300");
    friend.ask("NEW duel table=t").is("OK");
    friend.send("MOVE 0");

    // A later table runs out of time, which shows that this one would have.
    let mut other = server.guest();
    other.ask("NEW duel table=u").is("OK");
    eventually("a timeout", || {
        other.ask("STATE").get("over") == Some("yes")
    });
    assert_eq!(
        host.ask("STATE").is("OK over=no partner=yes").get("clock"),
        None
    );

    host.ask("MOVE 1").is("WON");
    eventually("a timeout", || host.ask("STATE").get("over") == Some("yes"));
    host.ask("MOVE 1").is("OVER reason=timeout");
}

#[test]
fn an_interactive_seat_is_not_held_for_ever() {
    let server = serve("--seat-timeout 0.05");
    let mut host = server.guest();
    host.ask("NEW duel table=t interactive").is("OK");
    eventually("the end", || host.ask("STATE").get("over") == Some("yes"));
    host.ask("MOVE 1").is("OVER reason=no_partner");
}

/// The first is interactive, and has won the first move.
fn interactive_under_way(server: &Guessd) -> [Client; 2] {
    let (mut ada, mut bob) = (server.guest(), server.guest());
    ada.ask("NEW duel table=t interactive").is("OK");
    bob.ask("NEW duel table=t\nMOVE 0").is("OK");
    ada.ask("MOVE 1").is("WON");
    bob.read().is("LOST");
    [ada, bob]
}

#[test]
fn an_interactive_player_leaves_behind_a_waiting_move_and_hears_of_a_rematch() {
    let server = serve("");
    let [mut ada, mut bob] = interactive_under_way(&server);
    assert!((1..=60).contains(&ada.ask("STATE").number("clock")));
    ada.ask("MOVE 1\nMOVE 1\nGIVEUP")
        .is("OVER reason=left result=loss moves=1");
    ada.read().is("ERR code=no_game");
    ada.read().is("ERR code=no_game");

    assert_eq!(ada.ask("STATE").get("rematch"), None);
    bob.ask("NEW duel table=T").is("OK");
    ada.ask("STATE").is("OK over=yes rematch=yes");
}

#[test]
fn an_interactive_player_leaves_behind_as_many_lines_as_the_protocol_says() {
    let server = serve("");
    let [mut ada, _bob] = interactive_under_way(&server);
    ada.ask(&format!("{}GIVEUP", "MOVE 1\n".repeat(1 + 31)))
        .is("OVER reason=left moves=1");
}
