//! The task keys that close a client's shortcuts, and the task that is only to log in.

use crate::server::{Folder, Guessd};

fn serve(keys: &str) -> Guessd {
    Folder::new()
        .write(
            "lab.toml",
            format!("name = 'x'\n[[task]]\nname = 't'\n{keys}"),
        )
        .serve("--lab lab.toml")
}

#[test]
fn an_unaided_round_never_says_which_numbers_are_left() {
    for game in ["guess 1 1000 adaptive", "guess 1 1000 lies=1"] {
        let server = serve(&format!("game = '{game}'\nunaided = true"));
        let mut ada = server.player("ada");
        ada.ask("NEW task=t").is("OK");
        let mut said = vec![ada.ask("1"), ada.ask("1"), ada.ask("1"), ada.ask("GUESS x")];
        said.extend(ada.list("LAB"));
        assert!(
            said.iter()
                .all(|reply| !reply.0.contains("2 to 1000") && !reply.0.contains("left")),
            "{said:?}"
        );
        ada.ask("STATE").is("OK low=1 high=1000");
        ada.ask(&format!("NEW {game}")).is("OK");
        (0..3).for_each(|_| drop(ada.ask("1")));
        ada.ask("STATE").is("OK low=2 high=1000");
    }
}

#[test]
fn feedback_beside_an_unaided_round_spoils_it_under_the_same_login_only() {
    let server = serve("game = 'guess 1 1000'\nunaided = true");
    let (mut ada, mut helper, mut bob) = (
        server.player("ada"),
        server.player("ada"),
        server.player("bob"),
    );
    for help in ["NEW feedback 1 1000", "FEEDBACK h"] {
        ada.ask("NEW task=t").is("OK");
        helper.ask(help).is("ASK");
        ada.halve(1, 1000).is("CORRECT run=0/1 why=helped");
    }
    ada.ask("NEW task=t").is("OK");
    bob.ask("NEW feedback 1 1000").is("ASK");
    ada.halve(1, 1000).is("CORRECT passed=t");
}

#[test]
fn a_note_comes_before_the_first_moves_reply_until_another_game_starts() {
    let server = serve("game = 'guess 7 7'\nnotes = true");
    let mut ada = server.player("ada");
    ada.ask("NEW task=t").is("OK");
    assert!(ada.ask("GUESS 7").0.starts_with("# "));
    ada.read().is("CORRECT passed=t");
    ada.ask("NEW forecast").is("OK");
    (0..20).for_each(|_| assert!(!ada.ask("MOVE 0").0.starts_with('#')));
}

#[test]
fn a_run_with_a_receipt_passes_only_when_the_word_comes_back() {
    let server = serve("game = 'forecast constant'\nmoves = 3\nmin_score = 3\nreceipt = true");
    let mut ada = server.player("ada");
    ada.ask("NEW task=t")
        .is("OK task=t rounds=1 moves=3 min_score=3");
    let last = ada.repeat("MOVE 0", 3);
    assert_eq!(last.is("WON run=1/1").get("passed"), None);
    let ping = format!("PING {}", last.get("receipt").unwrap());
    assert_eq!(ada.ask("PING other").0, "PONG token=other");
    assert_eq!(server.player("ada").ask(&ping).get("passed"), None);
    ada.list("LAB")[0].is("ROW passed=no why=no_receipt");
    ada.ask(&ping).is("PONG passed=t");
    assert_eq!(ada.ask(&ping).get("passed"), None);
    assert!(
        server
            .kill()
            .run("status --lab lab.toml ada")
            .contains(",passed,")
    );
}

#[test]
fn logging_in_passes_a_login_task() {
    let server = serve("login = true");
    let mut ada = server.guest();
    ada.ask("NEW task=t").is("OK game=none run=0/1 why=guest");
    ada.ask("LOGIN ada secret")
        .is("OK name=ada new=yes passed=t");
    ada.ask("NEW task=t")
        .is("OK game=none task=t run=1/1 passed=t");
    assert_eq!(ada.ask("LOGIN ada secret").0, "OK name=ada new=no");
    ada.list("LAB")[0].is("ROW passed=yes progress=1/1");

    let folder = Folder::new();
    for (keys, mistake) in [
        ("", "missing field `game`"),
        ("login = true\ngame = 'guess'", "not both"),
        ("login = true\nrounds = 2", "no rounds"),
    ] {
        folder.write(
            "lab.toml",
            format!("name = 'x'\n[[task]]\nname = 't'\n{keys}"),
        );
        assert!(
            folder.fail("lab check lab.toml").contains(mistake),
            "{keys}"
        );
    }
}
