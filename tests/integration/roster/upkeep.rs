//! Keeping the roster up to date as students join and leave.

use super::{CLASS, passwords};
use crate::server::{Folder, eventually};

const LAB: &str = "name = 'One'\n[[task]]\nname = 't'\ngame = 'guess 7 7'\n";

#[test]
fn a_withdrawn_student_leaves_the_gradebook_and_comes_back_with_everything() {
    let folder = Folder::new();
    let printed = folder
        .write("class.csv", CLASS)
        .run("roster import class.csv");
    assert!(
        printed.starts_with("name,password,full_name,email,section\n"),
        "{printed}"
    );
    let login = format!("LOGIN cy {}", passwords(&printed)["cy"]);
    let server = folder
        .write("lab.toml", LAB)
        .write("later.txt", "ada\nbob\ndi\n")
        .serve("--lab lab.toml");
    let mut client = server.guest();
    client.ask(&login).is("OK roster=yes");
    client.search("NEW 7 7").is("passed=t");
    let gradebook = || folder.run("gradebook --lab lab.toml");
    let before = gradebook();

    assert!(
        folder
            .remarks("roster import later.txt")
            .contains("missing, and kept without --sync (1): cy")
    );
    assert!(
        folder
            .remarks("roster import later.txt --sync --dry-run")
            .contains("withdrawn (1): cy")
    );
    assert_eq!(gradebook(), before);
    assert!(
        folder
            .remarks("roster import later.txt --sync")
            .contains("and withdrew 1.")
    );
    assert_eq!(
        gradebook().lines().collect::<Vec<_>>(),
        before
            .lines()
            .filter(|row| !row.starts_with("cy,"))
            .collect::<Vec<_>>()
    );
    assert!(folder.run("player list").contains(",no,Cy,009,,,,yes\n"));
    eventually("the server sees the withdrawal", || {
        server.guest().ask(&login).get("roster") == Some("no")
    });

    assert!(passwords(&folder.run("roster import class.csv")).is_empty());
    assert_eq!(gradebook(), before);
    eventually("the server sees the return", || {
        server.guest().ask(&login).get("roster") == Some("yes")
    });
}

#[test]
fn two_sheets_with_the_same_group_are_warned_of() {
    let folder = Folder::new();
    folder
        .write("class.csv", CLASS)
        .write("more.csv", "login,group\neve,G1\ngus,G1")
        .run("roster import class.csv");
    for flags in ["--dry-run", ""] {
        let remarks = folder.remarks(&format!("roster import more.csv {flags}"));
        assert_eq!(
            remarks.matches("\"G1\" (4 in all, with ada, bob)").count(),
            1,
            "{remarks}"
        );
    }
}

#[test]
fn several_players_are_removed_together_or_not_at_all() {
    let folder = Folder::new();
    folder
        .write("class.csv", CLASS)
        .run("roster import class.csv");
    assert!(
        folder
            .fail("player remove ada bbo cy dy")
            .contains("no player bbo or dy")
    );
    assert_eq!(folder.run("player list").lines().count(), 5);
    assert!(
        folder
            .remarks("player remove cy ada ADA")
            .contains("Removed ada, cy.")
    );
    assert_eq!(folder.run("player list").lines().count(), 3);
}

#[test]
fn grades_go_back_under_the_heading_that_blackboard_exported() {
    let folder = Folder::new();
    let export = "Last Name\tFirst Name\tUsername\tOne [Total Pts: 1 Score] |47\nLee\tAnn\tann\t\n";
    folder
        .write("gc.xls", export)
        .write("lab.toml", LAB)
        .run("roster import gc.xls");
    folder
        .write("later.csv", "login,email\nann,a@x.org")
        .run("roster import later.csv");
    for (flags, expected) in [
        (
            "blackboard",
            r#""Last Name","First Name","Username","Student ID","One [Total Pts: 1 Score] |47"
"Lee","Ann","ann","","0"
"#,
        ),
        (
            "moodle",
            "Username,Email address,ID number,Full name,One\nann,a@x.org,,Ann Lee,0\n",
        ),
        (
            "brightspace --column Labs",
            "Username,Labs Points Grade,End-of-Line Indicator\nann,0,#\n",
        ),
    ] {
        assert_eq!(
            folder.run(&format!("gradebook --lab lab.toml --format {flags}")),
            format!("\u{feff}{expected}")
        );
    }
}
