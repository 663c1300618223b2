//! Importing a class, and looking after its accounts while the server runs.

mod handout;
mod output;
mod upkeep;

use std::collections::HashMap;

use crate::server::{Folder, eventually, serve};

pub const CLASS: &str = "login,full name,student id,group\nada,Ada Ré,007,g1\nbob,=Bob,008,g1\ncy,Cy,009,\ndi,Di,010,\n";

/// The passwords in the output of an import or a reset.
pub fn passwords(csv: &str) -> HashMap<String, String> {
    assert!(
        csv.trim_start_matches('\u{feff}')
            .starts_with("name,password,full_name,"),
        "{csv}"
    );
    csv.lines()
        .skip(1)
        .map(|line| line.split(',').collect::<Vec<_>>())
        .map(|cells| (cells[0].into(), cells[1].into()))
        .collect()
}

#[test]
fn importing_again_updates_details_and_resets_nobody() {
    let server = serve("--roster-only");
    let first = passwords(
        &server
            .folder
            .write("class.csv", CLASS)
            .run("roster import class.csv"),
    );
    let second = passwords(
        &server
            .folder
            .write("class.csv", "login;section\nADA;B\neve;B\n")
            .run("roster import class.csv"),
    );
    assert_eq!(
        (first.len(), second.keys().collect::<Vec<_>>()),
        (4, vec![&"eve".to_owned()])
    );
    let mut client = server.guest();
    eventually("the import arrives", || {
        let reply = client.ask(&format!("LOGIN eve {}", second["eve"]));
        reply.status() == "OK" && reply.get("roster") == Some("yes")
    });
    client
        .ask(&format!("LOGIN ada {}", first["ada"]))
        .is("OK name=ada new=no roster=yes");
    assert!(
        server
            .folder
            .run("player list")
            .contains(",yes,Ada Ré,007,B,g1,,no\n")
    );
    server.guest().script(&[
        ("LOGIN stranger secret", "ERR code=not_allowed"),
        ("NEW", "OK ranked=no"),
    ]);
}

#[test]
fn a_renamed_student_is_not_imported_twice() {
    let folder = Folder::new();
    folder
        .write("class.csv", CLASS)
        .run("roster import class.csv");
    folder.run("player rename ada lovelace");
    assert!(
        folder
            .remarks("roster import class.csv")
            .contains("ada (row 2) is lovelace")
    );
    assert_eq!(folder.run("player list").lines().count(), 5);
    let other_section = folder
        .write("b.csv", "login,full name,student id\neve,Eve,007\n")
        .run("roster import b.csv");
    assert!(passwords(&other_section).contains_key("eve"));
}

#[test]
fn a_tutorial_group_is_warned_of_and_can_be_undone() {
    let (folder, rows) = (
        Folder::new(),
        (1..=7)
            .map(|n| format!("s{n},Tutorial A\n"))
            .collect::<String>(),
    );
    folder.write("class.csv", format!("login,group\n{rows}"));
    assert!(
        folder
            .remarks("roster import class.csv")
            .contains("\"tutorial a\" (7)")
    );
    assert!(
        !folder
            .remarks("roster import class.csv --no-groups")
            .contains("Warning")
    );
    assert!(!folder.run("player list").contains("Tutorial"));
}

#[test]
fn a_dry_run_or_a_bad_row_imports_nothing() {
    let folder = Folder::new();
    assert!(
        folder
            .write("class.csv", CLASS)
            .run("roster import class.csv --dry-run")
            .contains("ada,Ada Ré,007,,g1,new")
    );
    let complaint = folder
        .write("class.csv", format!("{CLASS}ADA,Again,011,\n"))
        .fail("roster import class.csv");
    assert!(complaint.contains("row 6"), "{complaint}");
    assert!(!folder.path("guessd.db").exists());
}

#[test]
fn a_registered_name_is_never_silently_handed_over() {
    let server = serve("");
    let mut squatter = server.player("cy");
    assert!(
        server
            .folder
            .write("class.csv", CLASS)
            .fail("roster import class.csv")
            .contains("cy (row 4)")
    );
    assert_eq!(server.folder.run("player list").lines().count(), 2);
    let passwords = passwords(
        &server
            .folder
            .run("roster import class.csv --registered replace"),
    );
    squatter.read().is("BYE reason=removed");
    // The roster changes after the goodbye is ordered, but before the next commit.
    server.player("barrier");
    server.guest().script(&[
        ("LOGIN cy secret", "ERR code=bad_login"),
        (&format!("LOGIN cy {}", passwords["cy"]), "roster=yes"),
    ]);

    server
        .guest()
        .ask("LOGIN eve secret")
        .is("OK new=yes roster=no")
        .says("not on the class roster");
    assert_eq!(
        server
            .folder
            .write("late.txt", "eve\n")
            .run("roster import late.txt --registered keep")
            .lines()
            .count(),
        1
    );
    eventually("eve is on the roster", || {
        server.guest().ask("LOGIN eve secret").get("roster") == Some("yes")
    });
}

#[test]
fn reset_rename_and_remove_reach_a_running_server() {
    let server = serve("");
    let mut client = server.player("ada");
    client.search("NEW");
    let password = &passwords(&server.folder.run("player reset-password ada"))["ada"];
    eventually("the old password stops working", || {
        server.guest().ask("LOGIN ada secret").status() == "ERR"
    });
    server
        .guest()
        .ask(&format!("LOGIN ada {password}"))
        .is("OK new=no");

    server.player("bob");
    assert!(
        server
            .folder
            .fail("player rename ada BOB")
            .contains("taken")
    );
    server.folder.run("player rename ada lovelace");
    eventually("the board shows the new name", || {
        client.list("TOP")[0].get("name") == Some("lovelace")
    });
    client.script(&[
        ("STATE", "OK name=lovelace"),
        ("NEW forecast", "OK"),
        ("0", "WON"),
    ]);

    server.folder.run("player remove lovelace");
    client.read().is("BYE reason=removed");
    server.guest().script(&[
        ("TOP", "END players=0"),
        ("TOP forecast-lab", "END players=0"),
        ("LOGIN lovelace x", "OK new=yes"),
    ]);
    assert!(
        server
            .folder
            .fail("player remove nobody")
            .contains("no player nobody")
    );
}

#[test]
fn aliases_hide_the_login_everywhere_and_outlast_a_restart() {
    let server = serve("--aliases");
    let (mut student, mut other) = (server.guest(), server.guest());
    let alias = student
        .ask("LOGIN s1234567 secret")
        .get("alias")
        .unwrap()
        .to_owned();
    student.search("NEW");
    student.ask("NEW duel moves=1");
    other.list("TABLES")[0].is(&format!("ROW name={alias}"));
    student.send("1");
    other.script(&[
        ("NEW duel moves=1", "OK"),
        ("1", &format!("opponent={alias}")),
    ]);
    let page = server.get("/api/boards");
    assert!(
        page.contains(&alias) && !page.contains("s1234567"),
        "{page}"
    );
    server.kill().serve("--aliases").guest().list("TOP")[0].is(&format!("ROW name={alias}"));
}

#[test]
fn an_address_with_an_apostrophe_can_log_in() {
    let server = serve("--roster-only");
    let name = "cian.o'neil@example.edu";
    let passwords = passwords(
        &server
            .folder
            .write("class.csv", format!("Email\n{name}"))
            .run("roster import class.csv"),
    );
    let (mut client, login) = (server.guest(), format!("LOGIN {name} {}", passwords[name]));
    eventually("the import arrives", || {
        client.ask(&login).get("name") == Some(name)
    });
    client.search("NEW");
    assert_eq!(client.list("TOP")[0].get("name"), Some(name));
}

#[test]
fn the_teacher_can_name_the_encoding() {
    let folder = Folder::new();
    folder.write("class.csv", b"login,name\nada,Ada R\x8e\n");
    let import = "roster import class.csv --dry-run --encoding macintosh";
    assert!(folder.run(import).contains("ada,Ada Ré,"));
    assert!(folder.remarks(import).contains("file: text, macintosh, "));
}
