//! `NEW task=`, and the cause that each failure gets.

use std::io::{Read, Write};

use crate::client::{Client, Reply};
use crate::server::{Folder, Guessd, RELEASED_LAB, eventually};
use crate::tls;

const LAB: &str = "name = 'Strict'
    [[task]]\nname = 'search'\ngame = 'guess 1 1000000'\nstrict = true\nrounds = 5\nwithin_par = true
    [[task]]\nname = 'framing'\ngame = 'guess 1 1000'\nstrict = true\nrounds = 5\nwithin_par = true\ndrill = true
    [[task]]\nname = 'quick'\ngame = 'forecast constant'\nmoves = 20\nmin_score = 20\ndelay_ms = 20\nwithin_seconds = 0.2
    [[task]]\nname = 'secure'\ngame = 'feedback 7 7'\ntls = true";

fn serve(lab: &str) -> Guessd {
    Folder::new().write("lab.toml", lab).serve("--lab lab.toml")
}

/// The task's row of `LAB` on a fresh connection, once it has that cause.
fn wait_for_cause(server: &Guessd, task: &str, why: &str) -> Reply {
    let mut client = server.player("ada");
    let mut row = || {
        client
            .list("LAB")
            .into_iter()
            .find(|row| row.get("task") == Some(task))
            .unwrap()
    };
    eventually(why, || row().get("why") == Some(why));
    row()
}

/// Wastes the first guess, which a tight round does not forgive.
fn search_wastefully(client: &mut Client) -> Reply {
    let opening = client.ask("NEW task=search");
    let (low, high) = (opening.number("min"), opening.number("max"));
    let first = client.ask(&format!("GUESS {low}"));
    if first.status() == "CORRECT" {
        first
    } else {
        client.halve(low, high)
    }
}

#[test]
fn a_right_client_passes_and_new_alone_repeats_the_task() {
    let server = serve(LAB);
    let mut ada = server.player("ada");
    ada.search("NEW task=SEARCH lab=lab")
        .is("CORRECT task=search run=1/5");
    (2..5).for_each(|run| _ = ada.search("NEW").is(&format!("run={run}/5")));
    ada.list("LAB")[0].is("ROW task=search passed=no progress=4/5");
    assert_eq!(
        ada.search("NEW")
            .is("passed=search task=search run=5/5")
            .get("why"),
        None
    );
    ada.ask("NEW task=serch")
        .is("ERR code=bad_argument")
        .says("search, framing");
    ada.ask("NEW search")
        .is("ERR code=bad_argument")
        .says("NEW task=search");
    ada.ask("NEW task=search seed=1")
        .is("ERR code=bad_argument");
    ada.ask("NEW task=search lab=other")
        .is("ERR code=bad_argument");
}

#[test]
fn the_cause_is_in_the_reply_and_outlives_the_connection() {
    let server = serve(LAB);
    let mut ada = server.player("ada");
    let failed = (0..5)
        .map(|_| search_wastefully(&mut ada))
        .find(|reply| reply.get("why").is_some())
        .unwrap();
    failed
        .is("CORRECT task=search run=0/5 why=over_par")
        .says("the middle of");
    ada.script(&[("NEW", "OK task=search"), ("QUIT", "BYE")]);
    wait_for_cause(&server, "search", "over_par").says("the middle of");
}

#[test]
fn a_search_that_never_ends_is_over_par_and_keeps_that_cause() {
    let server = serve(LAB);
    let mut ada = server.player("ada");
    let guess = ada.ask("NEW task=search").number("min") + 1;
    ada.repeat(&format!("GUESS {guess}"), 25);
    ada.ask("banana").is("ERR");
    ada.list("LAB")[0].is("why=over_par");
    ada.ask("GIVEUP")
        .is("OVER reason=gave_up task=search run=0/5 why=over_par");
}

#[test]
fn each_way_of_losing_a_run_has_its_cause() {
    let server = serve(LAB);
    let mut ada = server.player("ada");
    let low = ada.ask("NEW task=search").number("min");
    ada.ask(&format!("{low}.0"))
        .is("ERR code=not_integer")
        .says("spoils");
    ada.ask("GIVEUP").is("why=refused").says("//");
    ada.script(&[
        ("NEW", "OK"),
        ("GIVEUP", "OVER task=search run=0/5 why=left"),
    ]);
    ada.search("NEW guess 1 1000000")
        .is("why=other_game")
        .says("NEW task=search");
    ada.script(&[
        ("NEW task=framing", "OK"),
        ("DRILL off", "OK"),
        ("GIVEUP", "task=framing why=no_drill"),
    ]);
    ada.script(&[
        ("NEW task=secure", "ASK task=secure"),
        ("c", "SOLVED task=secure run=0/1 why=no_tls"),
    ]);
    ada.ask("NEW task=quick");
    ada.repeat("MOVE 1", 20)
        .is("LOST moves=20 task=quick run=0/1 why=low_score");
    ada.ask("NEW");
    (0..19).for_each(|_| _ = ada.ask("MOVE 0"));
    ada.ask("MOVE 0")
        .is("WON why=too_slow")
        .says("before you read");

    server.player("ada").search("NEW task=search").is("run=1/5");
    wait_for_cause(&server, "search", "new_connection").says("one connection");
    let mut client = server.player("ada");
    client.write(b"NEW task=search\nGUESS");
    client.read();
    client.reset();
    wait_for_cause(&server, "search", "no_line_end");

    let mut guest = server.guest();
    guest.search("NEW task=search").is("run=0/5 why=guest");
    guest.ask("LOGIN ada wrong").is("ERR code=bad_login");
    guest.search("NEW").is("run=0/5 why=bad_login");
    guest.list("LAB")[0].is("why=bad_login");
}

#[test]
fn a_released_lab_says_why_too() {
    let server = serve(RELEASED_LAB);
    let mut ada = server.player("ada");
    ada.search("NEW guess 1 1000000 adaptive")
        .is("CORRECT task=search run=1/20");
    ada.search("NEW guess 1 1000000")
        .is("task=search run=1/20 why=other_game")
        .says("adaptive");
    ada.ask("NEW guess 1 1000000 adaptive");
    ada.script(&[("banana", "ERR"), ("STATE", "OK")]);
    ada.halve(1, 1_000_000).is("run=2/20");
    ada.search("NEW");
    ada.list("LAB")[2].is("ROW task=framing why=no_drill");
    assert_eq!(server.guest().search("NEW guess 10").get("task"), None);
}

#[test]
fn a_pipelining_client_meets_the_time_limit_and_a_tls_client_the_tls_task() {
    let (folder, config) = tls::folder_with_certificate();
    let lab = LAB.replace("within_seconds = 0.2", "within_seconds = 50");
    let server = folder
        .write("lab.toml", lab)
        .serve(&format!("--lab lab.toml {}", tls::FLAGS));
    let (mut stream, mut replies) = (tls::connect(&server, &config), String::new());
    let moves = "MOVE 0\n".repeat(20);
    write!(
        stream,
        "LOGIN ada secret\nNEW task=secure\nc\nNEW task=quick\n{moves}QUIT\n"
    )
    .unwrap();
    stream.read_to_string(&mut replies).unwrap();
    assert!(
        replies.contains("passed=secure") && replies.contains("passed=quick"),
        "{replies}"
    );
}

#[test]
fn a_client_that_goes_on_before_a_drilled_reply_has_ended_is_told_so() {
    let server = serve(LAB);
    let mut ada = server.player("ada");
    ada.send("NEW task=framing\nGUESS 0");
    ada.read().is("OK task=framing");
    ada.read().is("ERR code=out_of_range");
    ada.ask("GIVEUP")
        .is("why=refused")
        .says("read up to the newline");
}

#[test]
fn a_mistyped_login_is_not_told_that_it_has_passed() {
    let folder = Folder::new();
    folder
        .write("class.txt", "sam\n")
        .run("roster import class.txt");
    let server = folder
        .write(
            "lab.toml",
            "name = 'x'\n[[task]]\nname = 'one'\ngame = '7 7'",
        )
        .serve("--lab lab.toml");
    server
        .player("sma")
        .search("NEW task=one")
        .is("passed=one")
        .says("not on the class roster");
    server
        .guest()
        .ask("LOGIN sam wrong")
        .is("ERR code=bad_login")
        .says("teacher");
}

const UNAIDED: &str = "name = 'Unaided'
    [[task]]\nname = 'alone'\ngame = 'guess 1 1000 adaptive'\nunaided = true\nmax_attempts = 30
    [[task]]\nname = 'twin'\ngame = 'guess 1 1000 adaptive'\nwithin_par = true
    [[task]]\nname = 'lie'\ngame = 'guess 1 1000 lies=1'\nunaided = true";

#[test]
fn nothing_narrows_the_range_of_an_unaided_round_that_can_still_count() {
    let server = serve(UNAIDED);
    let mut ada = server.player("ada");
    for task in ["alone", "lie"] {
        ada.ask(&format!("NEW task={task}"));
        // This takes the round past par, where the twin task would give its advice.
        let mut said = Vec::from_iter((0..12).map(|_| ada.ask("122")));
        said.extend(["banana", "GUESS 0", "STATE"].map(|line| ada.ask(line)));
        said[14].is("low=1 high=1000").says("unaided");
        said.extend(
            ["HISTORY", "LAB", "hint"]
                .into_iter()
                .flat_map(|line| ada.list(line)),
        );
        // The commitment is random, so it may have any digits.
        let commitment = said[14].get("commit").unwrap();
        let tells = |reply: &Reply| reply.0.replace(commitment, "").contains("123");
        assert!(!said.iter().any(tells), "{said:?}");
        if task == "alone" {
            ada.halve(123, 1000).is("passed=alone");
        }
    }
}

#[test]
fn playing_feedback_beside_an_unaided_round_spoils_it_for_that_login_only() {
    let server = serve(UNAIDED);
    let (mut ada, mut second, mut bob) = (
        server.player("ada"),
        server.player("ada"),
        server.player("bob"),
    );
    second.ask("NEW feedback 1 1000");
    ada.ask("NEW task=alone");
    second.ask("FEEDBACK h");
    ada.halve(1, 1000).is("run=0/1 why=helped");
    ada.ask("NEW");
    bob.ask("NEW feedback 1 1000");
    ada.halve(1, 1000).is("passed=alone");
}

#[test]
fn a_receipt_is_good_once_and_only_on_its_own_connection() {
    let server = serve("name = 'x'\n[[task]]\nname = 'one'\ngame = '7 7'\nreceipt = true");
    let mut ada = server.player("ada");
    let last = ada.search("NEW task=one");
    let ping = format!("PING {}", last.get("receipt").unwrap());
    for reply in [&last, &ada.ask("PING r0"), &server.player("ada").ask(&ping)] {
        assert_eq!(reply.get("passed"), None);
    }
    ada.list("LAB")[0].is("passed=no why=no_receipt");
    ada.ask(&ping).is("PONG passed=one");
    assert_eq!(ada.ask(&ping).get("passed"), None);
    assert_eq!(ada.list("LAB")[0].is("passed=yes").get("why"), None);
    assert_eq!(server.guest().search("NEW task=one").get("receipt"), None);
}
