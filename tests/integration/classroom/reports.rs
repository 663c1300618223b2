//! `guessd report import`.

use super::{Course, column, hours_from_now, rows};
use crate::server::eventually;

const IMPORT: &str = "report import --lab labs/lab1.toml";

fn report(task: &str, passed: bool) -> String {
    format!(
        r#"{{"points": 1, "of": 1, "tasks": [{{"name": "{task}", "passed": {passed}, "why": null}}]}}"#
    )
}

#[test]
fn passes_reach_partners_late_rules_and_a_running_server_once() {
    let policy = format!(
        "closes = {}\nlate = {{ percent = 10, days = 3 }}",
        hours_from_now(-1)
    );
    let course = Course::new(&[&policy]);
    let folder = &course.server.folder;
    folder
        .write("groups.csv", "login,group\nada,g\nbob,g\n")
        .run("roster import groups.csv");
    let utf16: Vec<u8> = format!("\u{feff}{}", report("t1", true))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    folder
        .write("ADA.json", report("T1", true))
        .write("cy.json", utf16)
        .write("di.json", report("t1", false));
    let import =
        |flags: &str| rows(&folder.run(&format!("{IMPORT} {flags} ADA.json cy.json di.json")));

    assert_eq!(column(&import("--dry-run"), "credit"), ["90", "90"]);
    assert_eq!(course.points(), ["0"; 4]);
    assert_eq!(column(&import(""), "change"), ["new", "new"]);
    assert_eq!(course.points(), ["0.9", "0.9", "0.9", "0"]);
    let status = folder.run("status --lab labs");
    assert_eq!(column(&import(""), "change"), ["none", "none"]);
    assert_eq!(folder.run("status --lab labs"), status);

    let on_time = format!("--at {}", hours_from_now(-2));
    assert_eq!(column(&import(&on_time), "credit"), ["100", "100"]);
    assert_eq!(column(&import(&on_time), "change"), ["none", "none"]);
    let mut bob = course.student("bob");
    eventually("the server has the pass", || {
        bob.list("LAB")[1].get("points") == Some("1")
    });

    // The server's next save of those rows keeps what was imported.
    course.student("ada").search("NEW 1 1").is("passed=t1");
    assert_eq!(course.points(), ["1", "1", "1", "0"]);
    assert!(
        folder
            .run("gradebook --lab labs --format moodle")
            .contains("cy")
    );
}

#[test]
fn one_bad_report_stops_the_whole_import_and_each_is_named() {
    let course = Course::new(&["", ""]);
    let folder = &course.server.folder;
    course.server.player("stranger");
    let files = [
        ("ada.json", report("t1", true), ""),
        ("bobb.json", report("t1", true), "perhaps bob"),
        ("stranger.json", report("t1", true), "not on the roster"),
        ("bob.json", report("t2", false), "no task \"t2\""),
        ("cy.json", String::new(), "it is empty"),
        ("di.json", r#"{"tests": []}"#.into(), "--format json"),
    ];
    files
        .iter()
        .for_each(|(name, text, _)| _ = folder.write(name, text));
    let error = folder.fail(&format!(
        "{IMPORT} {}",
        files.each_ref().map(|file| file.0).join(" ")
    ));
    for (name, _, cause) in &files[1..] {
        assert!(
            error
                .lines()
                .any(|line| line.starts_with(name) && line.contains(cause)),
            "{name}: {error}"
        );
    }
    assert!(
        folder
            .fail("report import --lab labs ada.json")
            .contains("not the folder")
    );
    assert!(
        folder
            .fail(&format!("{IMPORT} --at 2030-01-20 ada.json"))
            .contains("a date and a time")
    );
    assert_eq!(course.points(), ["0"; 4]);
}

#[test]
fn passes_that_earn_nothing_are_warned_of() {
    let course = Course::new(&[&format!("closes = {}", hours_from_now(-1))]);
    let remarks = course
        .server
        .folder
        .write("ada.json", report("t1", true))
        .remarks(&format!("{IMPORT} ada.json"));
    assert!(
        remarks.contains("1 of these passes earn nothing") && remarks.contains("--at"),
        "{remarks}"
    );
}

#[test]
fn a_corrected_deadline_applies_to_both_partners_of_an_imported_pass() {
    let course = Course::new(&[""]);
    let folder = &course.server.folder;
    folder
        .write("groups.csv", "login,group\nada,g\nbob,g\n")
        .run("roster import groups.csv");
    folder
        .write("ada.json", report("t1", true))
        .run(&format!("{IMPORT} ada.json"));
    assert_eq!(course.points(), ["1", "1", "0", "0"]);
    course.set_policy(1, &format!("closes = {}", hours_from_now(-1)));
    assert_eq!(course.points(), ["0"; 4]);
}
