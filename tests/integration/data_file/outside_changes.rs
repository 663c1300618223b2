//! A running server follows what other processes change.

use crate::server::{eventually, serve};

#[test]
fn a_change_to_one_account_reads_no_other() {
    let server = serve("");
    let (mut ada, _bob) = (server.player("ada"), server.player("bob"));
    // Reading this row would fail, and nothing says that it has changed.
    server
        .folder
        .sql("BEGIN; UPDATE players SET name = 'no name' WHERE name = 'bob'; DELETE FROM change_log; COMMIT");
    let printed = server.folder.run("player reset-password ada");
    let password = printed.lines().nth(1).unwrap().split(',').nth(1).unwrap();
    // A commit comes after the catching up.
    ada.search("NEW").is("saved=yes");
    server.guest().script(&[
        ("LOGIN ada secret", "ERR code=bad_login"),
        (&format!("LOGIN ada {password}"), "OK"),
    ]);
}

#[test]
fn edits_made_with_sql_are_followed_whatever_their_order() {
    let server = serve("");
    let [mut ada, mut bob, mut cy] = ["ada", "bob", "cy"].map(|name| server.player(name));
    server.folder.sql(
        "BEGIN; UPDATE players SET name = 'x' WHERE id = 1; UPDATE OR IGNORE players SET name = 'ada' WHERE id = 2;
         UPDATE OR FAIL players SET name = 'bob' WHERE id = 1; DELETE FROM players WHERE id = 3;
         INSERT INTO students (player, source) VALUES (2, '{}'); COMMIT",
    );
    cy.read().is("BYE reason=removed");
    eventually("all are in", || server.metric("accounts") == 2);
    ada.search("NEW").is("saved=yes");
    ada.ask("STATE").is("name=bob");
    bob.script(&[
        ("LOGIN ada secret", "OK new=no roster=yes"),
        ("LOGIN bob secret", "OK new=no roster=no"),
    ]);
}

#[test]
fn a_withdrawn_student_is_off_the_roster() {
    let server = serve("");
    let mut ada = server.player("ada");
    server
        .folder
        .write("class.txt", "ada\nbob\n")
        .run("roster import class.txt --registered keep");
    for (withdrawn, reply) in [(1, "roster=no"), (0, "roster=yes")] {
        server.folder.sql(&format!(
            "UPDATE students SET withdrawn = {withdrawn} WHERE player = 1"
        ));
        ada.search("NEW").is("saved=yes");
        ada.ask("LOGIN ada secret").is(reply);
    }
}
