//! Two players at a number table.

use crate::server::{eventually, serve};

#[test]
fn the_holder_may_sit_first_and_sets_the_range() {
    let server = serve("");
    let (mut holder, mut guesser) = (server.guest(), server.guest());
    holder.send("NEW feedback 10 table=Pair");
    eventually("the table opens", || server.metric("tables") == 1);
    guesser
        .ask("NEW guess 11 table=pair")
        .is("ERR code=bad_range")
        .says("1 to 10");
    guesser.script(&[
        ("NEW duel table=pair", "ERR code=seat_taken"),
        ("NEW feedback table=pair", "ERR code=seat_taken"),
    ]);
    guesser.script(&[
        (
            "NEW guess table=pair",
            "OK min=1 max=10 ranked=no table=pair",
        ),
        ("11", "ERR code=out_of_range"),
    ]);
    guesser.send("5\nPING\n7");
    holder
        .read()
        .is("ASK guess=5 attempts=1 game=feedback min=1 max=10");
    holder.script(&[
        ("h", "ASK guess=7 attempts=2"),
        ("STATE", "low=6 high=10 over=no"),
        ("c", "SOLVED guess=7 attempts=2"),
    ]);
    for expected in [
        "HIGHER guess=5 attempts=1",
        "PONG",
        "CORRECT guess=7 attempts=2 par=4",
    ] {
        guesser.read().is(expected);
    }
    guesser.ask("NEW duel table=pair").is("OK");
}

#[test]
fn the_referee_catches_a_contradiction() {
    let server = serve("");
    let (mut holder, mut guesser) = (server.guest(), server.guest());
    guesser.ask("NEW table=t");
    guesser.send("50\n60");
    holder.script(&[
        ("NEW feedback table=t", "ASK guess=50"),
        ("l", "ASK guess=60"),
    ]);
    holder
        .ask("c")
        .is("IMPOSSIBLE attempts=2")
        .says("lower than 50");
    guesser.read().is("LOWER");
    guesser.read().is("OVER reason=impossible");
}

#[test]
fn the_next_move_learns_that_the_partner_left() {
    let server = serve("");
    let (mut holder, mut guesser) = (server.guest(), server.guest());
    guesser.ask("NEW table=t");
    guesser.send("50");
    holder.script(&[
        ("NEW feedback table=t", "ASK"),
        ("MOVE -1", "OVER reason=left"),
        ("h", "ERR code=no_game"),
    ]);
    guesser.read().is("OVER reason=left");
}

#[test]
fn a_wait_for_nobody_ends_when_the_player_moves_on() {
    let server = serve("");
    for (next, statuses) in [
        ("NEW guess\n", "OVER OK"),
        ("QUIT\n", "OVER BYE"),
        ("", "OVER"),
    ] {
        let mut client = server.guest();
        client.write(format!("NEW feedback table=t\n{next}").as_bytes());
        if next.is_empty() {
            client.half_close();
        }
        let replies: Vec<_> = statuses.split(' ').map(|_| client.read()).collect();
        replies[0].is("OVER reason=no_partner");
        assert_eq!(
            replies
                .iter()
                .map(|reply| reply.status())
                .collect::<Vec<_>>()
                .join(" "),
            statuses
        );
    }
}

#[test]
fn leaving_behind_too_few_moves_ends_the_wait_and_frees_the_seat() {
    let server = serve("");
    for way in [
        "50\nQUIT",
        "50\n50\n\u{4}",
        "50\n50\nGIVEUP",
        "50\n50\nQUIT\n\u{4}",
    ] {
        let mut guesser = server.guest();
        guesser.ask(&format!("NEW guess table=t\n{way}")).is("OK");
        guesser.read().is("OVER reason=no_partner");
    }
    for way in ["QUIT", "-1", "h\n-1"] {
        server
            .guest()
            .ask(&format!("NEW feedback table=t\n{way}"))
            .is("OVER reason=no_partner");
    }
}

#[test]
fn a_script_that_merely_ends_or_is_sure_to_finish_waits_for_its_partner() {
    let server = serve("");
    for (script, partner, last) in [
        (
            "NEW guess table=t\n1\n2\n",
            "NEW feedback table=t\nh\nc",
            "SOLVED",
        ),
        (
            "NEW guess table=t\n1\n2\nQUIT\n",
            "NEW feedback table=t\nh\nc",
            "SOLVED",
        ),
        (
            "NEW guess 2 table=t\n1\n2\nQUIT\n",
            "NEW feedback table=t\nh\nc",
            "SOLVED",
        ),
        (
            "NEW feedback table=t\nh\nc\nQUIT\n",
            "NEW guess table=t\n1\n2",
            "CORRECT",
        ),
    ] {
        let (mut early, mut late) = (server.guest(), server.guest());
        early.write(script.as_bytes());
        early.half_close();
        eventually("the table opens", || server.metric("tables") == 1);
        late.ask(partner);
        late.read();
        late.read().is(last);
    }
}

#[test]
fn the_clocks_are_set_by_flags() {
    let server = serve("--seat-timeout 0.05");
    server
        .guest()
        .ask("NEW feedback table=t")
        .is("OVER reason=no_partner");
    let server = serve("--move-timeout 0.05");
    let mut idler = server.guest();
    idler.ask("NEW duel");
    eventually("the seat is freed", || server.metric("tables") == 0);
    idler.script(&[("STATE", "over=yes"), ("1", "OVER reason=timeout")]);
}
