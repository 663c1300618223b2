//! A person at a terminal, who has read nothing.

use crate::server::serve;

#[test]
fn natural_words_are_taken_as_meant_and_the_replies_fit_a_terminal() {
    let server = serve("");
    let mut person = server.guest();
    let steps = [
        ("banana", "ERR code=unknown_command"),
        ("50", "ERR code=no_game"),
        ("stop", "ERR code=no_game"),
        ("GUESS", "ERR code=no_game"),
        ("guess", "OK game=guess"),
        ("guess", "ERR code=bad_argument"),
        ("101", "ERR code=out_of_range"),
        ("h", "ERR code=wrong_game"),
        ("I give up", "OVER reason=gave_up"),
        ("feedback", "ASK game=feedback"),
        ("high", "ERR code=bad_argument"),
        ("no", "ERR code=unknown_command"),
        ("higher", "ASK guess=75"),
        ("Give  Up", "OVER reason=gave_up"),
        ("mindreader", "OK game=forecast opponent=mindreader"),
        ("1", "yours=1 moves=1"),
        ("01", "PLAYED yours=01 moves=3"),
        ("again", "OK opponent=mindreader"),
        ("play shannon", "OK opponent=shannon"),
        ("forecast", "OK opponent=lab"),
        ("stop", "OVER score=0 moves=0"),
        ("new game", "OK game=forecast"),
        ("start guess 10", "OK max=10"),
        ("Play again", "OK max=10"),
        ("duel", "OK game=duel"),
        ("01", "ERR code=wrong_game"),
        ("give up", "OVER reason=left"),
        ("login ada secret", "OK"),
        ("login ada wrong", "ERR code=bad_login"),
    ];
    for (line, expected) in steps {
        let reply = person.ask(line);
        assert!(reply.is(expected).0.len() <= 80, "{reply:?}");
    }
    assert!(person.search("NEW 100").is("CORRECT").0.len() <= 80);
    assert!(
        person
            .list("HELP")
            .iter()
            .any(|line| line.0.contains("mindreader"))
    );
    person.list("scores")[1].is("END board=guess-100");
}

#[test]
fn a_suggestion_fits_the_round() {
    let server = serve("");
    let mut person = server.guest();
    person.ask("gues").says("GUESS NUMBER");
    person.ask("NEW feedback");
    for word in ["too", "gues", "more"] {
        person.ask(word).is("ERR").says("higher, lower or correct");
    }
    person.ask("hlep").says("HELP");
}

#[test]
fn a_question_may_be_answered_as_people_do() {
    let server = serve("");
    server.guest().script(&[
        ("yes", "ERR code=unknown_command"),
        ("NEW feedback", "ASK guess=50"),
        ("Too high", "ASK guess=24"),
        ("too  low.", "ASK guess=37"),
        ("FEEDBACK high", "ERR code=bad_argument"),
        ("FEEDBACK too big", "ASK guess=30"),
        ("yes no", "ERR code=unknown_command"),
        ("Yes!", "SOLVED guess=30"),
    ]);
}

#[test]
fn a_hint_fits_the_game_and_a_terminal() {
    let server = serve("");
    let mut person = server.guest();
    person.ask("hint").is("ERR code=no_game");
    let changes = "01".repeat(50);
    for (start, turn, expected) in [
        ("NEW 100 adaptive", "10", "from 11 to 100"),
        ("NEW 100 lies=1", "10", "when 2 of my answers"),
        ("NEW feedback", "h", "lower than 75"),
        ("NEW feedback lies=1", "STATE", "lower than 50"),
        ("NEW forecast", "0", "HISTORY"),
        ("NEW forecast shannon", &changes, "to change your bit"),
        ("NEW duel opponent=coin", "0", "0 or 1"),
    ] {
        person.ask(start);
        person.ask(turn);
        let lines = Vec::from_iter(person.list("Hint").into_iter().map(|line| line.0));
        assert!(lines.iter().all(|line| line.len() <= 80), "{lines:?}");
        assert!(lines.concat().contains(expected), "{lines:?}");
    }
}

#[test]
fn replies_with_many_keys_still_fit_a_terminal() {
    let server = serve("");
    let mut ada = server.player("ada");
    let ones = |count| vec!["1"; count];
    let games = [
        vec!["NEW feedback lies=1", "h", "NEW 1000", "500"],
        [vec!["mindreader"], ones(40), vec!["-1"]].concat(),
        [vec!["mindreader"], ones(100), vec!["-1"]].concat(),
        vec!["NEW duel opponent=coin moves=1", "1"],
        vec!["NEW duel league=house"],
    ];
    for line in games.concat() {
        let reply = ada.ask(line);
        assert!(reply.status() != "ERR" && reply.0.len() <= 80, "{reply:?}");
    }
    let win = ada.search("NEW 1000");
    assert!(win.is("CORRECT saved=yes").0.len() <= 80, "{win:?}");
}

#[test]
fn telnets_are_you_there_is_answered_and_keeps_the_line() {
    let server = serve("");
    let mut person = server.guest();
    person.write(b"PING 1\xff\xf6");
    assert_eq!(person.read().0, "# Yes, guessd is here.");
    person.ask("2").is("PONG token=12");
}

#[test]
fn only_a_bare_move_gets_a_hint_and_leaving_says_what_it_cost() {
    let server = serve("");
    let mut person = server.guest();
    person.ask("NEW 100 adaptive");
    person.ask("10").says("11 to 100");
    assert_eq!(
        person.ask("GUESS 20").0,
        "HIGHER guess=20 attempts=2 # too low"
    );
    person.script(&[("NEW forecast constant", "OK"), ("MOVE 0", "WON")]);
    assert_eq!(
        person.ask("MOVE 1").0,
        "LOST yours=1 forecast=1 score=0 moves=2"
    );
    person.ask("1").says("67%");
    while person.ask("NEW 1000").get("ranked").is_some() && person.ask("1").status() == "CORRECT" {}
    person.ask("1");
    person.ask("NEW").says("cost you 2");
}

#[test]
fn giving_up_shows_the_secret_and_is_scored_as_left() {
    let server = serve("");
    let mut ada = server.player("ada");
    ada.script(&[
        ("NEW 100 seed=demo", "OK"),
        ("GIVEUP", "OVER reason=gave_up secret=7"),
        ("7", "ERR code=no_game"),
    ]);
    while ada.ask("NEW 1000").get("ranked").is_some() && ada.ask("1").status() == "CORRECT" {}
    ada.ask("GIVEUP")
        .is("OVER reason=gave_up points=-1 rank=1 saved=yes");
    assert!(ada.ask("STATE").is("over=yes").get("seed").is_some());
}

#[test]
fn a_run_of_bits_is_the_same_moves_in_one_reply() {
    let server = serve("");
    let mut ada = server.player("ada");
    ada.script(&[
        ("NEW forecast opposite", "OK"),
        (
            "MOVES 0 110",
            "PLAYED yours=0110 forecasts=1100 score=0 moves=4",
        ),
    ]);
    for refused in ["MOVES", "MOVES 012", &"1".repeat(101)] {
        ada.ask(refused).is("ERR code=bad_argument");
    }
    ada.script(&[
        ("MOVE 01", "yours=1 moves=5"),
        ("NEW", "OK"),
        ("NEW forecast lab", "OK"),
        ("000", "moves=3"),
    ]);
    assert!(
        ada.ask(&"0".repeat(100))
            .is("PLAYED moves=103 rank=1 saved=yes")
            .number("points")
            >= 75
    );
    ada.script(&[
        ("NEW guess", "OK"),
        ("MOVES 01", "ERR code=wrong_game"),
        ("10", "guess=10"),
    ]);
}

#[test]
fn a_changed_password_holds_at_once_and_stays_out_of_the_log() {
    let server = serve("--log-wire");
    server
        .guest()
        .ask("PASSWORD hunter2")
        .is("ERR code=not_allowed");
    let mut earlier = server.player("ada");
    server.player("ada").script(&[
        ("PASSWORD", "ERR code=bad_argument"),
        ("PASSWORD first", "OK"),
        ("PASSWORD my hunter2", "OK name=ada"),
    ]);
    server.guest().script(&[
        ("LOGIN ada secret", "ERR code=bad_login"),
        ("LOGIN ada my hunter2", "OK new=no"),
    ]);
    server.guest().script(&[
        ("LOGIN zed", "ERR"),
        ("STATE", "OK"),
        ("hunter2", "ERR"),
        ("PING 99", "PONG"),
    ]);
    earlier.ask("PASSWORD stolen").is("ERR code=not_allowed");
    server.wait_for_log("PONG token=99");
    assert!(!server.log().contains("hunter2"), "{}", server.log());
    server
        .kill()
        .serve("")
        .guest()
        .ask("LOGIN ada my hunter2")
        .is("OK new=no");
}

#[test]
fn the_wire_log_skips_a_looping_clients_lines_and_nobody_elses() {
    let server = serve("--log-wire");
    let (mut looper, mut other) = (server.guest(), server.guest());
    for batch in 0..20 {
        looper.repeat("PING ooo", 1000);
        other.ask(&format!("PING 77{batch}"));
    }
    looper.ask("QUIT");
    server.wait_for_log("lines skipped");
    server.wait_for_log("token=7719");
    let log = server.log();
    assert!(log.matches("token=77").count() == 20 && log.matches("token=ooo").count() < 10_000);
    assert!(server.limit_hits("wire_log") > 0);
}

#[test]
fn an_issued_password_in_the_wrong_place_is_neither_registered_nor_logged() {
    let server = serve("--log-wire");
    server.player("ada");
    server.guest().script(&[
        ("LOGIN bako-rimu-teza ada", "ERR code=bad_login"),
        ("NEW", "OK"),
        ("PING bako-rimu-teza", "PONG"),
        ("QUIT", "BYE"),
    ]);
    server.wait_for_log("BYE reason=quit");
    assert!(!server.log().contains("bako"), "{}", server.log());
}

#[test]
fn a_login_with_its_words_swapped_puts_the_password_nowhere() {
    let server = serve("--log-wire");
    server.guest().script(&[
        ("LOGIN s1 Secret99", "OK new=yes"),
        ("LOGIN s2 my Secret99", "OK new=yes"),
    ]);
    server.guest().script(&[
        ("LOGIN Secret99 s1", "ERR code=bad_login"),
        ("LOGIN my Secret99 s2", "ERR code=bad_login"),
        ("LOGIN Secret99 S1", "ERR code=bad_login"),
    ]);
    // A new player's password may still be somebody's name, at the cost of a wrong guess.
    assert_eq!(server.limit_hits("wrong_password"), 0);
    server
        .guest()
        .script(&[("LOGIN bot s1", "OK new=yes"), ("QUIT", "BYE")]);
    assert_eq!(server.limit_hits("wrong_password"), 1);
    server.wait_for_log("BYE reason=quit");
    assert!(!server.log().contains("Secret"), "{}", server.log());
}

#[cfg(unix)]
#[test]
fn the_staff_link_goes_into_a_private_file() {
    let server = crate::server::Folder::new()
        .write("lab.toml", crate::server::RELEASED_LAB)
        .serve("--lab lab.toml");
    server.folder.run("staff-link --output link");
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&server.folder.path("link").metadata().unwrap())
            & 0o777,
        0o600
    );
}
