//! Each limit has a spoken refusal and a counter.

use std::io::Write;

use crate::client::Client;
use crate::server::{eventually, serve};

#[test]
fn a_full_server_says_so_until_somebody_leaves() {
    for (flag, limit) in [
        ("--max-connections 2", "connections"),
        ("--max-per-address 2", "per_address"),
    ] {
        let server = serve(flag);
        let (first, _second, mut third) = (server.guest(), server.guest(), server.dial());
        third.send("NEW");
        third.read().is("BYE reason=full");
        assert_eq!(
            (
                third.statuses_to_the_end().as_str(),
                server.limit_hits(limit)
            ),
            ("", 1)
        );
        drop(first);
        eventually("there is room", || server.dial().read().status() == "HELLO");
    }
}

#[test]
fn an_idle_connection_is_closed_but_not_one_that_waits_for_a_partner() {
    let server = serve("--idle-timeout 1 --seat-timeout 2");
    let mut closed = 0;
    // A waiter whose line comes a second late is rightly closed as idle.
    eventually("a waiter outlasts the idle time", || {
        let mut waiter = server.dial();
        waiter.send("NEW feedback table=t");
        server.guest().read().is("BYE reason=idle");
        closed += 2;
        let statuses = waiter.statuses_to_the_end();
        assert!(
            ["HELLO OVER BYE", "HELLO BYE"].contains(&statuses.as_str()),
            "{statuses}"
        );
        statuses == "HELLO OVER BYE"
    });
    eventually("all are counted", || server.limit_hits("idle") == closed);
}

#[test]
fn a_client_that_never_reads_is_held_back_and_then_closed() {
    let server = serve("--write-timeout 0.2");
    let (mut flooder, burst) = (server.guest(), "HELP\n".repeat(10_000));
    let bursts = (0..10_000)
        .take_while(|_| flooder.0.get_mut().write_all(burst.as_bytes()).is_ok())
        .count();
    assert!(bursts < 10_000);
    eventually("it is counted", || server.limit_hits("not_reading") == 1);
    assert!(
        server.metric("commands_total") < 100_000,
        "replies piled up without bound"
    );
    server.guest().ask("PING").is("PONG");
}

#[test]
fn accounts_and_tables_are_capped() {
    let server = serve("--max-accounts 1 --max-tables 1");
    let (mut ada, mut guest) = (server.player("ada"), server.guest());
    ada.script(&[("NEW duel table=a", "OK"), ("NEW duel table=b", "OK")]);
    guest.script(&[
        ("LOGIN bob secret", "ERR code=busy"),
        ("NEW duel", "ERR code=busy"),
        ("NEW duel table=b", "OK"),
    ]);
    guest.ask("LOGIN ada secret").is("OK");
    assert_eq!(
        (server.limit_hits("accounts"), server.limit_hits("tables")),
        (1, 1)
    );
}

#[test]
fn logins_beyond_a_full_queue_are_told_to_try_again() {
    let server = serve("--max-waiting-logins 1");
    let (mut clients, mut refused, mut names) = ([(); 8].map(|()| server.guest()), 0, 0..);
    eventually("two logins meet", || {
        clients
            .iter_mut()
            .zip(&mut names)
            .for_each(|(client, n)| client.send(&format!("LOGIN bot{n} secret")));
        for reply in clients
            .iter_mut()
            .map(Client::read)
            .filter(|reply| reply.status() != "OK")
        {
            reply.is("ERR code=busy").says("Try again");
            refused += 1;
        }
        refused > 0
    });
    assert_eq!(server.limit_hits("login_queue"), refused);
    server.player("ada");
}
