//! Edits to lab files while the server runs.

use super::{Course, lab_file};
use crate::server::{Folder, eventually};

fn two_rounds(policy: &str) -> String {
    lab_file(1, policy) + "rounds = 2\n"
}

#[test]
fn a_run_survives_an_edit_unless_its_task_changed() {
    let course = Course::new(&[""]);
    let edit = |text: String| course.edit("lab1.toml", text, "lab1 is in effect");
    edit(two_rounds(""));
    let (mut ada, mut bob) = (course.student("ada"), course.student("bob"));
    ada.search("NEW 1 1");
    bob.search("NEW 1 1");
    edit(two_rounds("closes = 2999-01-01T00:00:00Z"));
    ada.search("NEW").is("passed=t1");
    edit(two_rounds("") + "within_par = true\n");
    assert_eq!(bob.search("NEW").get("passed"), None);
    bob.search("NEW").is("passed=t1");
}

#[test]
fn a_mistake_leaves_the_last_good_version_and_the_other_labs_working() {
    let course = Course::new(&["", ""]);
    let mut ada = course.student("ada");
    course.edit(
        "lab1.toml",
        lab_file(1, "closes = 'noon'"),
        "lab1.toml, line 2",
    );
    course.edit(
        "lab2.toml",
        lab_file(2, "partners = 'gone.csv'"),
        "line 2: cannot read the pair sheet",
    );
    course.edit("lab3.toml", lab_file(3, ""), "lab3 is in effect");
    course.edit("a-copy.toml", lab_file(3, ""), "both have name = \"Lab 3\"");
    for number in 1..=3 {
        ada.search(&format!("NEW {number} {number}"))
            .is(&format!("passed=t{number}"));
    }
    ada.list("LAB")[3].is("END points=3 of=3");
    let mistakes = || course.staff("class")["mistakes"].as_array().unwrap().len();
    eventually("all three are shown to staff", || mistakes() == 3);

    course.edit("gone.csv", "login,pair\nada,1\ndi,1\n", "lab2 is in effect");
    course.student("di").list("LAB lab2")[0].is("passed=yes");
    course
        .server
        .folder
        .write("labs/lab1.toml", lab_file(1, ""));
    std::fs::remove_file(course.server.folder.path("labs/a-copy.toml")).unwrap();
    eventually("the mistakes are gone", || mistakes() == 0);
}

#[test]
fn a_lab_comes_and_goes_with_its_file_and_its_work_stays() {
    let course = Course::new(&[]);
    let (mut ada, folder) = (course.student("ada"), &course.server.folder);
    ada.list("LAB")[0].is("END points=0 of=0");
    folder
        .write("labs/.#lab1.toml", "an editor's lock")
        .write("labs/notes.txt", "no lab");
    course.set_policy(1, "");
    ada.search("NEW 1 1").is("passed=t1");
    std::fs::remove_file(folder.path("labs/lab1.toml")).unwrap();
    course.server.wait_for_log("lab1 is gone");
    ada.list("LAB")[0].is("END of=0");

    let renamed = lab_file(1, "").replace("'t1'", "'first'");
    course.edit("week1.toml", &renamed, "week1 is in effect");
    course
        .server
        .wait_for_log("passes of {\"t1\"} earn nothing");
    course.edit(
        "week1.toml",
        renamed + "was = ['t1']\n",
        "week1 is in effect",
    );
    ada.list("LAB")[0].is("task=first passed=yes lab=week1");
    assert!(
        !course.server.log().contains("ERROR"),
        "{}",
        course.server.log()
    );
}

#[test]
fn the_server_does_not_start_on_a_mistake_and_logs_each_deadline() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("labs")).unwrap();
    folder.write(
        "labs/a.toml",
        lab_file(1, "closes = '2030-12-31T23:59[America/New_York]'"),
    );
    folder.write("labs/b.toml", lab_file(2, "closes = '2030-12-31 11:59 PM'"));
    assert!(
        folder
            .fail("--listen 127.0.0.1:0 --lab labs")
            .contains("b.toml, line 2: \" PM\"")
    );
    folder.write("labs/b.toml", lab_file(2, "[student.eve]"));
    let server = folder.serve("--lab labs");
    server.wait_for_log("closes Tue 2030-12-31 23:59 EST (2031-01-01T04:59:00Z)");
    server.wait_for_log("not on the roster: \"eve\"");
}

#[test]
fn a_pass_stays_a_students_own_when_they_take_anothers_old_name() {
    let course = Course::new(&[""]);
    let mut ada = course.student("ada");
    ada.search("NEW 1 1").is("passed=t1");
    course.server.folder.sql(
        "BEGIN; UPDATE players SET name = 'carl' WHERE name = 'bob';
         UPDATE players SET name = 'bob' WHERE name = 'ada'; COMMIT",
    );
    crate::server::eventually("the server has the new name", || {
        ada.ask("STATE").get("name") == Some("bob")
    });
    crate::server::eventually("the course has it", || {
        course.staff("class").to_string().contains("carl")
    });
    let rows = format!("{:?}", ada.list("LAB"));
    assert!(
        rows.contains("passed=yes") && !rows.contains("partner"),
        "{rows}"
    );
}
