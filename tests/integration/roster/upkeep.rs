//! Add and drop.

use super::CLASS;
use crate::server::Folder;

#[test]
fn two_sheets_with_the_same_group_are_warned_of() {
    let folder = Folder::new();
    folder
        .write("class.csv", CLASS)
        .write("more.csv", "login,group\neve,G1\ngus,G1")
        .run("roster import class.csv");
    for flags in ["--dry-run", ""] {
        let remarks = folder.remarks(&format!("roster import more.csv {flags}"));
        assert_eq!(remarks.matches("\"G1\" (4 in all, with ada, bob)").count(), 1, "{remarks}");
    }
}

#[test]
fn several_players_are_removed_together_or_not_at_all() {
    let folder = Folder::new();
    folder.write("class.csv", CLASS).run("roster import class.csv");
    assert!(folder.fail("player remove ada bbo cy dy").contains("no player bbo or dy"));
    assert_eq!(folder.run("player list").lines().count(), 5);
    assert!(folder.remarks("player remove cy ada ADA").contains("Removed ada, cy."));
    assert_eq!(folder.run("player list").lines().count(), 3);
}
