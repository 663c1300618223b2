//! `lab check`, `status` and `gradebook`.

use super::{Course, SECTIONS, column, hours_from_now, lab_file};
use crate::server::{Folder, eventually};

#[test]
fn lab_check_prints_everybodys_times_and_warns() {
    let policy = "zone = 'Europe/Berlin'\ncloses = 2030-03-30T12:00:00\nlate = { percent = 10, days = 2 }\n\
                  [section.'Mon 9']\ncloses = 2030-03-25T11:00:00\n[student.ada]\nlate = { percent = 0, days = 1 }";
    let folder = Folder::new();
    folder.write("week.toml", lab_file(1, policy));
    assert!(
        folder
            .run("lab check --lab week.toml")
            .contains("no data file")
    );
    assert!(!folder.path("guessd.db").exists());
    folder
        .write("class.csv", SECTIONS)
        .run("roster import class.csv");
    let monday = "closes Mon 2030-03-25 11:00 CET (2030-03-25T10:00:00Z)";
    let printed = folder.run("lab check week.toml");
    for line in [
        format!("section \"Mon 9\": {monday}, then 10% off a day until 2030-03-27 11:00 CET"),
        "other sections: closes Sat 2030-03-30 12:00 CET (2030-03-30T11:00:00Z), then 10% off a day until \
         2030-04-01 12:00 CEST"
            .into(),
        format!("student ada: {monday}, then 0% off a day until 2030-03-26 11:00 CET"),
    ] {
        assert!(printed.contains(&line), "{line} in {printed}");
    }
    assert!(printed.contains("no times, so they get the lab's: \"Tue 2\""));
    folder.write("week.toml", lab_file(1, "late = 10"));
    assert_eq!(
        folder
            .command("lab check week.toml")
            .output()
            .unwrap()
            .status
            .code(),
        Some(1)
    );
}

#[test]
fn a_mistyped_tz_is_refused_and_a_good_one_is_honoured() {
    let folder = Folder::new();
    folder.write("lab.toml", lab_file(1, "closes = 2030-01-15T16:00:00"));
    let check = |zone| {
        folder
            .command("lab check lab.toml")
            .env("TZ", zone)
            .output()
            .unwrap()
    };
    assert!(
        String::from_utf8(check("Asia/Tokyo").stdout)
            .unwrap()
            .contains("2030-01-15T07:00:00Z")
    );
    let refused = check("Asia/Tokio");
    assert!(
        !refused.status.success()
            && String::from_utf8(refused.stderr)
                .unwrap()
                .contains("line 2: this is a local")
    );
}

#[test]
fn status_tells_the_stuck_from_the_absent_and_outlives_the_server() {
    let course = Course::new(&[""]);
    let closes = hours_from_now(1);
    let lab = format!(
        "name = 'L'\ncloses = {closes}\n[[task]]\nname = 's'\ngame = 'guess 1 3 adaptive'\nrounds = 3\nwithin_par = true"
    );
    course.edit("lab1.toml", lab, "lab1 is in effect");
    let (mut ada, mut bob) = (course.student("ada"), course.student("bob"));
    (0..3).for_each(|_| drop(ada.search("NEW 1 3 adaptive")));
    (0..2).for_each(|_| drop(bob.search("NEW 1 3 adaptive")));
    bob.script(&[
        ("NEW", "OK"),
        ("1", "HIGHER"),
        ("1", "HIGHER"),
        ("1", "HIGHER"),
        ("QUIT", "BYE"),
    ]);
    course
        .server
        .guest()
        .ask("LOGIN cy wrong")
        .is("ERR code=bad_login");
    let whys = || column(&course.rows("status --lab labs"), "why");
    eventually("the attempts are saved", || {
        whys() == ["", "over_par", "bad_login", ""]
    });

    let Course { server, passwords } = course;
    let course = Course {
        server: server.kill().serve("--lab labs"),
        passwords,
    };
    let status = course.server.folder.run("status --lab labs");
    assert!(
        status.starts_with("name,full_name,section,lab,task,state,rounds,best_run,why,last_seen,"),
        "{status}"
    );
    let status = super::rows(&status);
    assert_eq!(
        column(&status, "state"),
        ["passed", "trying", "trying", "absent"]
    );
    assert_eq!(column(&status, "best_run"), ["3", "2", "0", "0"]);
    assert_eq!([&status[0]["rounds"], &status[3]["last_seen"]], ["3", ""]);
    let time = |heading: &str| status[0][heading].parse::<jiff::Timestamp>().unwrap();
    assert!(time("completed") < time("closes") && time("closes").to_string() == closes);
    course.student("bob").list("LAB")[0]
        .is("passed=no why=over_par")
        .says(&status[1]["message"]);

    assert_eq!(
        column(&course.rows("status --lab labs BOB"), "full_name"),
        ["Bob Ng"]
    );
    let tuesday = course
        .server
        .folder
        .command("status --lab labs --section")
        .arg("tue 2")
        .output()
        .unwrap();
    assert_eq!(
        column(
            &super::rows(&String::from_utf8(tuesday.stdout).unwrap()),
            "name"
        ),
        ["cy", "di"]
    );
    assert!(
        course
            .server
            .folder
            .fail("status --lab labs eve")
            .contains("no account \"eve\"")
    );
    assert!(
        course
            .server
            .folder
            .fail("status --lab labs --section Wed")
            .contains("\"Mon 9\", \"Tue 2\"")
    );
}

#[cfg(unix)]
#[test]
fn a_clean_stop_saves_every_round_in_one_row() {
    let mut course = Course::new(&[""]);
    let mut ada = course.student("ada");
    (0..300).for_each(|_| _ = ada.search("NEW 1 1").is("passed=t1"));
    course.server.signal("TERM");
    assert!(course.server.wait().success());
    assert_eq!(course.rows("status --lab labs ada")[0]["rounds"], "300");
    let file = rusqlite::Connection::open(course.server.folder.path("guessd.db")).unwrap();
    let stored = "SELECT count(*), max((SELECT count(*) FROM json_each(completions) WHERE value ->> 1 = 0)) FROM work";
    assert_eq!(
        file.query_row(stored, [], |row| <(i64, i64)>::try_from(row))
            .unwrap(),
        (1, 16)
    );
}

#[test]
fn a_term_goes_back_by_lab_or_as_one_sum_without_those_who_withdrew() {
    let course = Course::new(&["", ""]);
    for (name, new) in [("ada", "NEW 1 1"), ("ada", "NEW 2 2"), ("di", "NEW 2 2")] {
        assert!(course.student(name).search(new).get("passed").is_some());
    }
    let folder = &course.server.folder;
    folder
        .write("fewer.csv", SECTIONS.replace("di,Di Po,Tue 2\n", ""))
        .run("roster import fewer.csv --sync");
    assert_eq!(
        column(
            &course.rows("gradebook --lab labs --format moodle"),
            "Lab 2"
        ),
        ["1", "0", "0"]
    );
    assert_eq!(
        column(
            &course.rows("gradebook --lab labs --format moodle --column Labs"),
            "Labs"
        ),
        ["2", "0", "0"]
    );
    assert_eq!(
        column(&course.rows("status --lab labs/lab1.toml"), "name"),
        ["ada", "bob", "cy"]
    );
    assert!(
        folder
            .fail("gradebook --lab labs --column Labs")
            .contains("--format")
    );
    folder.run("roster import class.csv");
    assert_eq!(course.points(), ["2", "0", "0", "1"]);
}

#[test]
fn lab_check_names_a_pair_sheets_groups_of_one() {
    let report = |sheet: &str| {
        Folder::new()
            .write("lab.toml", lab_file(1, "partners = 'pairs.csv'"))
            .write("pairs.csv", format!("login,group\n{sheet}"))
            .run("lab check lab.toml")
    };
    let mistyped = report("ada,red.\ncy,red\nbob,blue\ndee,blue");
    assert!(mistyped.contains(r#"spelled: "ada", "cy""#), "{mistyped}");
    assert!(report("ada,1\nbob,2").contains("pairs.csv pairs nobody"));
    assert!(!report("ada,1\nbob,1").contains(" of one"));
}
