//! Passes that outlive the lab file that gave them.

use super::{Course, column, hours_from_now, lab_file};
use crate::server::eventually;

impl Course {
    /// The warnings of `lab check`, `gradebook`, the staff page and the server's log.
    fn warnings(&self) -> [String; 4] {
        let folder = &self.server.folder;
        [
            folder.run("lab check labs"),
            folder.remarks("gradebook --lab labs"),
            self.staff("class")["lab"]["warnings"].to_string(),
            self.server.log(),
        ]
    }
}

#[test]
fn credit_from_before_the_lab_opens_is_warned_of_everywhere() {
    let course = Course::new(&[""]);
    course.student("ada").search("NEW 1 1").is("passed=t1");
    let warning = "credit from before the lab opens";
    assert!(!course.warnings().concat().contains(warning));

    course.set_policy(1, &format!("opens = {}", hours_from_now(24)));
    for text in course.warnings() {
        assert!(text.contains(warning) && text.contains("ada"), "{text}");
    }
    assert!(course.rows("gradebook --lab labs")[0]["Lab 1_note"].contains("before the lab opens"));

    let now = jiff::Timestamp::now();
    course.set_policy(1, &format!("opens = {now}"));
    assert!(course.warnings()[0].contains(warning));
    course.student("ada").search("NEW 1 1").is("passed=t1");
    assert!(!course.warnings()[..3].concat().contains(warning));
}

#[test]
fn a_pair_sheets_partner_is_named_with_whoever_met_an_easier_goal() {
    let course = Course::new(&[""]);
    course.server.folder.write("labs/pairs.csv", "ada,bob\n");
    course.set_policy(1, "partners = 'pairs.csv'");
    course.student("ada").search("NEW 1 1").is("passed=t1");
    course.edit(
        "lab1.toml",
        lab_file(1, "partners = 'pairs.csv'") + "rounds = 2",
        "lab1 is in effect",
    );
    assert!(course.warnings()[0].contains("`revoke` them: \"ada\", \"bob\""));
}

#[test]
fn a_login_that_earns_nothing_now_counts_after_an_edit() {
    for policy in [
        format!("closes = {}", hours_from_now(-1)),
        "[student.ada]\ngrant = ['hello']".into(),
    ] {
        let course = Course::new(&[""]);
        let edit = |policy: &str| {
            let text = format!("name = 'Lab 1'\n{policy}\n[[task]]\nname = 'hello'\nlogin = true");
            course.edit("lab1.toml", text, "lab1 is in effect");
        };
        edit(&policy);
        course.student("ada");
        edit("");
        eventually("the login counts", || course.points()[0] == "1");
    }
}

#[test]
fn the_log_warns_when_an_import_brings_back_a_student_with_an_earlier_terms_credit() {
    let course = Course::new(&[""]);
    course.student("ada").search("NEW 1 1").is("passed=t1");
    let folder = &course.server.folder;
    folder
        .write("new.csv", "login\nbob\ncy\ndi\n")
        .run("roster import new.csv --sync");
    eventually("ada is withdrawn", || {
        course.staff("class")["students"].as_array().unwrap().len() == 3
    });
    course.set_policy(1, &format!("opens = {}", hours_from_now(24)));
    assert!(!course.server.log().contains("before the lab opens"));
    folder.run("roster import class.csv");
    course.server.wait_for_log("before the lab opens");
}

#[test]
fn taking_a_grant_away_leaves_only_what_was_earned() {
    let times = |late: &str| format!("closes = {}\n{late}", hours_from_now(-1));
    for (late, earned) in [("", "0"), ("late = { percent = 25, days = 1 }", "0.75")] {
        let course = Course::new(&[&format!("{}\n[student.ada]\ngrant = ['t1']", times(late))]);
        course.student("ada").search("NEW 1 1").is("passed=t1");
        assert_eq!(course.points()[0], "1");
        course.set_policy(1, &times(late));
        assert_eq!(course.points()[0], earned);
    }
}

#[test]
fn a_pass_of_a_half_written_task_says_so_until_the_whole_task_is_passed() {
    let course = Course::new(&[""]);
    let half = "name = 'Lab 1'\n[[task]]\nname = 't1'\ngame = 'guess 1 1000'\n";
    let whole = format!("{half}strict = true\nrounds = 5\nwithin_par = true\n");
    let edit = |text: &str| course.edit("lab1.toml", text, "lab1 is in effect");
    edit(half);
    course.student("ada").search("NEW task=t1").is("passed=t1");
    edit(&whole);

    let note = "met an easier goal than today's (rounds, strict, within_par)";
    let notes = |course: &Course| {
        [
            course.rows("status --lab labs ada")[0]["note"].clone(),
            course.rows("gradebook --lab labs/lab1.toml")[0]["t1_note"].clone(),
            course.staff("student?name=ada")["tasks"][0]["note"]
                .as_str()
                .unwrap()
                .to_owned(),
        ]
    };
    assert_eq!(notes(&course), [note; 3]);
    assert!(course.warnings().iter().all(|text| text.contains(note)));

    let Course { server, passwords } = course;
    let course = Course {
        server: server.kill().serve("--lab labs"),
        passwords,
    };
    assert_eq!(notes(&course), [note; 3]);
    let mut ada = course.student("ada");
    (0..5).for_each(|_| drop(ada.search("NEW task=t1")));
    assert_eq!(notes(&course), [""; 3]);

    // A goal that has become easier needs no note, and another game gets its own.
    course.edit("lab1.toml", half, "lab1 is in effect");
    assert_eq!(notes(&course), [""; 3]);
    course.edit("lab1.toml", lab_file(1, ""), "lab1 is in effect");
    assert!(notes(&course)[0].contains("another goal"));
    assert_eq!(
        column(&course.rows("gradebook --lab labs"), "points")[0],
        "1"
    );
}
