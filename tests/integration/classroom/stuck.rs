//! Who is stuck, on the staff page and in `guessd status` alike.

use super::{Course, hours_from_now, lab_file};
use crate::client::Client;
use crate::server::eventually;

const STRICT: &str = "name = 'Lab 1'
    [[task]]\nname = 'search'\ngame = 'guess 1 1000'\nstrict = true\nrounds = 5\nwithin_par = true
    [[task]]\nname = 't1'\ngame = 'guess 1 1'";

impl Course {
    fn with_strict_lab(others: &[&str]) -> Self {
        let course = Self::new(&[&[""], others].concat());
        course.edit("lab1.toml", STRICT, "lab1 is in effect");
        course
    }

    /// Waits until the page and `status` both give the student this stage, and this cause if they are stuck.
    #[track_caller]
    fn expect(&self, lab: &str, name: &str, stage: &str, why: &str) {
        let on_page = || {
            let row = &self.staff(&format!("student?lab={lab}&name={name}"))["student"];
            row["stage"] == stage && row["stuck"]["why"].as_str().unwrap_or("") == why
        };
        eventually(
            &format!("{name} is {stage} {why} in {lab} on the page"),
            on_page,
        );
        eventually(
            &format!("{name} is {stage} {why} in the status of {lab}"),
            || {
                let rows = self.rows(&format!("status --lab labs/{lab}.toml {name}"));
                rows.iter().all(|row| row["stage"] == stage)
                    && (why.is_empty() || rows.iter().any(|row| row["why"] == why))
            },
        );
    }
}

fn fail_a_round(client: &mut Client) {
    client.ask("NEW task=search");
    client.ask("GUESS x").is("ERR");
    client.ask("GIVEUP").is("why=refused");
}

fn send_without_line_end(mut client: Client, text: &str) {
    client.write(text.as_bytes());
    client.half_close();
    client.statuses_to_the_end();
}

#[test]
fn a_missing_line_end_that_was_mended_is_forgotten_in_every_lab() {
    let course = Course::with_strict_lab(&[""]);
    send_without_line_end(course.student("ada"), "NEW task=sea");
    send_without_line_end(course.student("bob"), "NEW task=search");
    course.expect("lab2", "ada", "stuck", "no_line_end");
    course.expect("lab1", "bob", "stuck", "no_line_end");
    course.student("ada").search("NEW 1 1").is("passed=t1");
    course.expect("lab1", "ada", "working", "");
    course.expect("lab2", "ada", "absent", "");
    assert!(
        course
            .rows("status --lab labs ada")
            .iter()
            .all(|row| row["why"].is_empty())
    );
}

#[test]
fn nobody_is_stuck_during_a_good_run() {
    let course = Course::with_strict_lab(&[]);
    let mut ada = course.student("ada");
    fail_a_round(&mut ada);
    course.expect("lab1", "ada", "stuck", "refused");
    (0..4).for_each(|_| drop(ada.search("NEW task=search")));
    ada.ask("LABB").is("ERR");
    course
        .student("ada")
        .script(&[("NEW task=search", "OK"), ("QUIT", "BYE")]);
    course.server.guest().ask("LOGIN ada wrong").is("ERR");
    course.expect("lab1", "ada", "working", "");
    drop(ada);
    course.expect("lab1", "ada", "stuck", "left");
}

#[test]
fn logins_and_faults_from_before_a_lab_was_added_say_nothing_of_it() {
    let course = Course::new(&[""]);
    let _ada = course.student("ada");
    course.student("bob").ask("NEW task=serach").is("ERR");
    course.expect("lab1", "ada", "working", "");
    course.set_policy(2, "");
    for name in ["ada", "bob"] {
        course.expect("lab2", name, "absent", "");
    }
}

#[test]
fn whoever_never_gets_as_far_as_a_round_is_stuck() {
    let course = Course::with_strict_lab(&[]);
    let mut ada = course.student("ada");
    ada.search("NEW 1 1");
    ada.ask("NEW task=serach").is("ERR");
    course.student("bob").ask("GUESS 5").is("ERR code=no_game");
    course.server.guest().ask("LOGIN cy").is("ERR");
    for (name, why) in [("ada", "refused"), ("bob", "refused"), ("cy", "bad_login")] {
        course.expect("lab1", name, "stuck", why);
    }
    course.student("bob").list("LAB")[0]
        .is("why=refused")
        .says("no_game");
    course.student("cy");
    course.expect("lab1", "cy", "working", "");
}

#[test]
fn finishing_too_late_is_a_stage_of_its_own() {
    let course = Course::new(&[&format!("closes = {}", hours_from_now(-1))]);
    course.student("ada").search("NEW 1 1").is("late=t1");
    course.expect("lab1", "ada", "no_credit", "");
}

#[test]
fn a_login_off_the_roster_is_matched_with_the_one_it_resembles() {
    let course = Course::new(&[""]);
    course
        .server
        .folder
        .write("more.csv", "login\ns012\ns112\ns120\n")
        .run("roster import more.csv");
    eventually("the import shows", || {
        course.staff("class")["students"].as_array().unwrap().len() == 7
    });
    for (name, typo) in [
        ("s12", Some("perhaps s012")),
        ("adda", Some("perhaps ada")),
        ("zelda", None),
    ] {
        course.server.player(name).search("NEW 1 1");
        assert_eq!(
            course.staff(&format!("student?name={name}"))["student"]["typo"].as_str(),
            typo
        );
    }
    assert_eq!(
        course.rows("status --lab labs s12")[0]["note"],
        "not on the roster: perhaps s012"
    );
}

#[test]
fn the_page_warns_when_a_lab_has_been_given_another_name() {
    let course = Course::new(&[""]);
    course.student("ada").search("NEW 1 1");
    course.edit(
        "lab1.toml",
        lab_file(1, "").replace("Lab 1", "Lab One"),
        "lab1 is in effect",
    );
    let warnings = course.staff("class")["lab"]["warnings"].to_string();
    assert!(
        warnings.contains("Lab 1") && warnings.contains("earn nothing"),
        "{warnings}"
    );
}

#[test]
fn slips_by_hand_and_in_other_games_leave_nobody_stuck() {
    let course = Course::with_strict_lab(&[]);
    for (name, new) in [("ada", "NEW"), ("bob", "NEW task=search")] {
        course
            .student(name)
            .script(&[("hlep", "ERR"), (new, "OK"), ("GIVEUP", "OVER")]);
    }
    let mut cy = course.student("cy");
    cy.search("NEW task=search").is("run=1/5");
    cy.script(&[("NEW duel opponent=constant", "OK"), ("MOVE x", "ERR")]);
    for name in ["ada", "bob", "cy"] {
        course.expect("lab1", name, "working", "");
    }
    assert_eq!(cy.list("LAB")[0].get("why"), None);

    // A program that gives up every time is stuck all the same.
    (0..2).for_each(|_| {
        course
            .student("bob")
            .script(&[("NEW task=search", "OK"), ("GIVEUP", "OVER")])
    });
    course.expect("lab1", "bob", "stuck", "left");
}

#[test]
fn another_game_is_a_cause_only_when_it_is_repeated_and_there_is_no_other() {
    let course = Course::with_strict_lab(&[]);
    let mut ada = course.student("ada");
    for (stage, why) in [("working", ""), ("working", ""), ("stuck", "other_game")] {
        ada.search("NEW 5 9").is("why=other_game");
        course.expect("lab1", "ada", stage, why);
    }

    let lab = format!("{STRICT}\n[[task]]\nname = 'answering'\ngame = 'feedback 1 1000'");
    course.edit("lab1.toml", lab, "lab1 is in effect");
    let mut bob = course.student("bob");
    fail_a_round(&mut bob);
    for _ in 0..3 {
        bob.script(&[
            ("NEW feedback", "ASK"),
            ("correct", "task=answering why=other_game"),
        ]);
    }
    course.expect("lab1", "bob", "stuck", "refused");
}

#[test]
fn a_strangers_login_hides_no_cause_of_the_students_own() {
    let course = Course::with_strict_lab(&[]);
    fail_a_round(&mut course.student("ada"));
    let mut stranger = course.server.guest();
    stranger.ask("LOGIN ada wrong").is("ERR");
    send_without_line_end(stranger, "LOGIN ada wrong");
    course.expect("lab1", "ada", "stuck", "refused");
}

#[test]
fn a_student_who_is_removed_in_mid_round_leaves_no_trace() {
    let course = Course::with_strict_lab(&[]);
    let mut ada = course.student("ada");
    ada.ask("NEW task=search");
    course.server.folder.run("player remove ada");
    assert_eq!(ada.statuses_to_the_end(), "BYE");
    // The goodbye is ordered before the class changes.
    eventually("the class has shrunk", || {
        course.staff("class")["students"].as_array().unwrap().len() < 4
    });
    let students = course.staff("class")["students"]
        .as_array()
        .unwrap()
        .clone();
    assert_eq!(
        students.iter().map(|row| &row["name"]).collect::<Vec<_>>(),
        ["bob", "cy", "di"]
    );
}

#[test]
fn a_run_that_an_edit_or_a_restart_ended_hides_no_failure() {
    let mut course = Course::with_strict_lab(&[]);
    let [mut ada, mut bob] = ["ada", "bob"].map(|name| course.student(name));
    ada.search("NEW task=search").is("run=1/5");
    course.edit(
        "lab1.toml",
        STRICT.replace("rounds = 5", "rounds = 6"),
        "lab1 is in effect",
    );
    fail_a_round(&mut ada);
    course.expect("lab1", "ada", "stuck", "refused");

    bob.search("NEW task=search").is("run=1/6");
    course.expect("lab1", "bob", "working", "");
    eventually("the run is saved", || {
        course.rows("status --lab labs bob")[0]["best_run"] == "1"
    });
    course.server = course.server.kill().serve("--lab labs");
    fail_a_round(&mut course.student("bob"));
    course.expect("lab1", "bob", "stuck", "refused");
}
