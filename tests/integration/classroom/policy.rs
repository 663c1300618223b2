//! Sections, late work, exceptions and partners, as students and the gradebook see them.

use super::{Course, column, hours_from_now, lab_file};
use crate::server::Folder;

#[test]
fn a_late_pass_earns_a_part_and_an_extension_afterwards_the_rest() {
    let late = format!(
        "closes = {}\nlate = {{ percent = 10, days = 3 }}\n",
        hours_from_now(-30)
    );
    let tuesday = format!(
        "{late}[section.'Tue 2']\ncloses = {}\n",
        hours_from_now(-100)
    );
    let course = Course::new(&[&tuesday]);
    let (mut ada, mut cy) = (course.student("ada"), course.student("cy"));
    ada.search("NEW 1 1").is("passed=t1 credit=80");
    cy.search("NEW 1 1").is("late=t1");
    let list = ada.list("LAB");
    list[0]
        .is("ROW task=t1 passed=yes lab=lab1 credit=80")
        .says("late by 2 days");
    list[1].is("END points=0.8 of=1");
    cy.list("LAB")[0]
        .is("passed=no")
        .says("too late: completed");
    assert_eq!(course.points(), ["0.8", "0", "0", "0"]);

    course.set_policy(
        1,
        &format!(
            "{tuesday}[student.cy]\ncloses = {}\nnote = 'dentist'",
            hours_from_now(1)
        ),
    );
    let row = &cy.list("LAB")[0];
    assert!(row.is("passed=yes").get("credit").is_none() && !row.0.contains("dentist"));
    let gradebook = course.rows("gradebook --lab labs/lab1.toml");
    assert_eq!(column(&gradebook, "points"), ["0.8", "0", "1", "0"]);
    assert!(
        gradebook[2]["t1_note"].starts_with("own deadline")
            && gradebook[2]["t1_note"].ends_with("dentist")
    );
}

#[test]
fn an_announced_pass_outlives_a_kill_and_a_change_of_times_but_not_revoke() {
    let Course { server, passwords } = Course::new(&[""]);
    let mut ada = server.guest();
    ada.ask(&format!("LOGIN ada {}", passwords["ada"]));
    ada.search("NEW 1 1").is("passed=t1");
    let folder = server.kill();
    folder.write(
        "labs/lab1.toml",
        lab_file(1, "closes = 2001-01-01T00:00:00Z"),
    );
    let course = Course {
        server: folder.serve("--lab labs"),
        passwords,
    };
    let mut ada = course.student("ada");
    ada.search("NEW 1 1").is("passed=t1");
    assert_eq!(course.points(), ["1", "0", "0", "0"]);

    course.set_policy(
        1,
        "[student.ada]\nrevoke = ['t1']\n[student.DI]\ngrant = ['t1']",
    );
    assert_eq!(ada.search("NEW 1 1").get("passed"), None);
    ada.list("LAB")[0].is("passed=no").says("revoked");
    course.student("di").list("LAB")[0].is("passed=yes");
    assert_eq!(course.points(), ["0", "0", "0", "1"]);
}

#[test]
fn a_pair_sheet_shares_afterwards_follows_edits_and_creates_no_account() {
    let course = Course::new(&[""]);
    course.student("ada").search("NEW 1 1").is("passed=t1");
    course
        .server
        .folder
        .write("labs/pairs.csv", "login,pair\nada,1\nbob,1\nzed,1\n");
    course.set_policy(1, "partners = 'pairs.csv'");
    course
        .server
        .wait_for_log("in pairs.csv, but not on the roster: \"zed\"");
    let mut bob = course.student("bob");
    bob.list("LAB")[0].is("passed=yes").says("by partner ada");
    course.edit(
        "pairs.csv",
        "login,pair\nada,1\ncy,1\n",
        "lab1 is in effect",
    );
    bob.list("LAB")[0].is("passed=no");
    assert_eq!(
        column(&course.rows("gradebook --lab labs/lab1.toml"), "t1_by"),
        ["ada", "", "ada", ""]
    );
    assert!(!course.server.folder.run("player list").contains("zed"));
}

#[test]
fn a_renamed_partner_keeps_that_name_through_later_saves() {
    let course = Course::new(&[""]);
    let folder = &course.server.folder;
    folder
        .write("groups.csv", "login,group\nada,1\nbob,1\n")
        .run("roster import groups.csv");
    course.server.player("barrier1");
    let mut ada = course.student("ada");
    ada.search("NEW 1 1").is("passed=t1");
    folder.run("player rename ada adele");
    let earners = || column(&course.rows("gradebook --lab labs/lab1.toml"), "t1_by");
    assert_eq!(earners(), ["adele", "adele", "", ""]);
    course.server.player("barrier2");
    course.student("bob").search("NEW 1 1").is("passed=t1");
    folder.run("player remove adele");
    assert_eq!(earners(), ["adele", "", ""]);
}

#[test]
fn lab_alone_lists_the_open_labs_and_a_round_counts_for_each() {
    let in_late_days = format!(
        "closes = {}\nlate = {{ percent = 50, days = 1 }}",
        hours_from_now(-1)
    );
    let tuesdays_only = format!(
        "opens = {}\n[section.'Tue 2']\nopens = {}",
        hours_from_now(1),
        hours_from_now(-1)
    );
    let course = Course::new(&[
        "closes = 2001-01-01T00:00:00Z",
        &in_late_days,
        &tuesdays_only,
    ]);
    course.edit(
        "lab10.toml",
        lab_file(2, "").replace("Lab 2", "Homework"),
        "lab10 is in effect",
    );
    let labs = |name, command| {
        let list = course.student(name).list(command);
        list.iter()
            .filter_map(|row| row.get("lab"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        [labs("ada", "LAB"), labs("cy", "LAB")],
        ["lab2 lab10", "lab2 lab3 lab10"]
    );
    assert_eq!(labs("ada", "LAB LAB1"), "lab1");
    let mut ada = course.student("ada");
    ada.ask("LAB lab4")
        .is("ERR code=bad_argument")
        .says("lab1, lab2, lab3, lab10");
    ada.search("NEW 2 2");
    ada.list("LAB")[2].is("END points=1.5 of=2");
    let gradebook = course.server.folder.run("gradebook --lab labs");
    assert!(
        gradebook.contains(",Lab 1,Lab 2,Lab 3,Homework,points,")
            && gradebook.contains(",0,0.5,0,1,1.5,yes")
    );
}

#[test]
fn a_hundred_tasks_pass_at_once_and_lab_totals_as_the_gradebook_does() {
    let task = |number| {
        format!("[[task]]\nname = 'exercise{number}'\ngame = 'guess 7 7'\npoints = 0.00125\n")
    };
    let lab = format!("name = 'Many'\n{}", (1..=100).map(task).collect::<String>());
    let server = Folder::new()
        .write("Week 1.toml", &lab)
        .write("lab.toml", &lab)
        .serve("--lab lab.toml");
    let mut ada = server.player("ada");
    let reply = ada.search("NEW 7 7");
    assert!(
        reply.0.len() <= 510
            && reply
                .get("passed")
                .unwrap()
                .starts_with("exercise1,exercise2,")
    );
    ada.list("LAB")[100].is("END points=0.125 of=0.125");
    assert!(
        server
            .folder
            .run("gradebook --lab lab.toml")
            .contains(",0.125,no,")
    );
    let output = server
        .folder
        .command("lab check")
        .arg("Week 1.toml")
        .output()
        .unwrap();
    assert!(output.stdout.starts_with(b"lab Week-1: "));
}
