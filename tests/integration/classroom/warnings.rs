//! The slips in a lab that a teacher is told of.

use super::*;

#[test]
fn a_skipped_row_of_a_pair_sheet_is_named_if_it_has_a_student() {
    let folder = Folder::new();
    folder
        .write("class.csv", "login\nada\nbob\nstudent1\nstudent2\n")
        .write("lab.toml", lab_file(1, "partners = 'pairs.csv'"))
        .write("pairs.csv", "Pairs\nstudent1,student2\nada,bob\n")
        .run("roster import class.csv");
    let warning = "from there: student1 in row 2, student2 in row 2. ";
    assert!(folder.run("lab check lab.toml").contains(warning));
    assert!(folder.remarks("gradebook --lab lab.toml").contains(warning));
    folder.serve("--lab lab.toml").wait_for_log(warning);

    folder.write(
        "pairs.csv",
        "Partner 1,Partner 2\nstudent1,student2\nada,bob\n",
    );
    let report = folder.run("lab check lab.toml");
    assert!(
        report.contains("gives 4 students") && !report.contains("no group"),
        "{report}"
    );
}

fn checked(lab: &str) -> String {
    Folder::new()
        .write("lab.toml", lab)
        .run("lab check lab.toml")
}

#[test]
fn a_task_that_a_right_program_cannot_pass_is_pointed_out() {
    let search = "game = 'guess 1 1000000'\nrounds = 10\n";
    let strict = format!("{search}strict = true\nwithin_par = true\n");
    for (keys, [hopeless, fair], warning) in [
        (
            format!("{strict}drill = true\nwithin_seconds"),
            [1, 5],
            "about 2.3 s",
        ),
        (
            format!("{strict}delay_ms = 50\nwithin_seconds"),
            [5, 15],
            "about 10.0 s",
        ),
        (
            format!("{search}max_attempts"),
            [19, 20],
            "may need 20 attempts",
        ),
        (
            "game = 'forecast random'\nmin_score".into(),
            [90, 0],
            "above 0 at move 100",
        ),
        (
            "game = 'forecast lab'\nmin_score".into(),
            [76, 75],
            "above 75 at move 100",
        ),
        (
            "game = 'forecast mindreader'\nmoves = 1000\nmin_score".into(),
            [40, 39],
            "above 39 at move 1000",
        ),
    ] {
        let report = |value| {
            checked(&format!(
                "name = 'x'\n[[task]]\nname = 't'\n{keys} = {value}"
            ))
        };
        let (hopeless, fair) = (report(hopeless), report(fair));
        assert!(hopeless.contains(warning), "{hopeless}");
        assert!(
            !fair.contains("cannot be passed") && !fair.contains("too fast"),
            "{fair}"
        );
    }
}

#[test]
fn closing_a_minute_short_is_pointed_out_once() {
    let report = checked(&lab_file(
        1,
        "zone = 'UTC'\ncloses = 2099-01-20T23:59:00\n[student.ada]\ncloses = '2099-01-21T23:59-05:00'\n\
         [student.bob]\ncloses = 2099-01-22T23:59:59",
    ));
    assert!(
        report.contains("lab lab: line 3, line 5: it closes as the hour's last minute begins"),
        "{report}"
    );
    assert!(report.contains("everybody: closes Tue 2099-01-20 23:59 UTC"));
}

#[test]
fn a_tls_task_is_pointed_out_whenever_there_is_no_tls_port() {
    let (lab, warning) = (
        lab_file(1, "") + "tls = true",
        "the task t1 cannot be passed, since there is no TLS port",
    );
    let course = Course::new(&[""]);
    course.edit("lab1.toml", &lab, "lab1 is in effect");
    course.server.wait_for_log(warning);
    let (folder, _) = crate::tls::folder_with_certificate();
    folder
        .write("lab.toml", &lab)
        .serve("--lab lab.toml --data plain.db")
        .wait_for_log(warning);

    let server = folder
        .serve("--lab lab.toml --tls-listen 127.0.0.1:0 --tls-cert cert.pem --tls-key key.pem");
    let port = format!("The TLS port is {}.", server.port("TLS"));
    assert!(server.get("/handout.md").contains(&port));
    folder.write("lab.toml", lab + "\npoints = 2");
    server.wait_for_log("is in effect");
    assert!(!server.log().contains(warning));
}

#[test]
fn one_task_name_in_two_labs_is_pointed_out_if_somebody_will_have_both_open() {
    let (soon, later) = (hours_from_now(1), hours_from_now(2));
    let course = Course::new(&[
        "",
        &format!("opens = {soon}\n[[task]]\nname = 'T1'\ngame = 'guess'"),
    ]);
    course
        .server
        .wait_for_log("the labs lab1 and lab2 are open at once for the class, and both have t1.");
    for (policy, whom) in [
        (format!("closes = {soon}"), None),
        (
            format!("[section.'Mon 9']\ncloses = {soon}\n[section.'Tue 2']\ncloses = {soon}"),
            None,
        ),
        (
            format!("closes = {soon}\nlate = {{ percent = 10, days = 1 }}"),
            Some("the class"),
        ),
        (
            format!("closes = {soon}\n[section.'Mon 9']\ncloses = {later}"),
            Some("the section \"Mon 9\""),
        ),
        (
            format!("closes = {soon}\n[student.bob]\ncloses = {later}"),
            Some("the student bob"),
        ),
    ] {
        let report = course
            .server
            .folder
            .write("labs/lab1.toml", lab_file(1, &policy))
            .run("lab check labs");
        let named = report
            .split_once("at once for ")
            .and_then(|(_, rest)| rest.split(',').next());
        assert_eq!(named, whom, "{report}");
    }
}

#[test]
fn the_two_example_labs_run_side_by_side_though_both_have_framing() {
    let folder = crate::server::Folder::new();
    std::fs::create_dir(folder.path("labs")).unwrap();
    folder.run("lab example --output labs/client.toml");
    folder.run("lab example --server --output labs/server.toml");
    let server = folder.serve("--lab labs");
    server
        .player("ada")
        .ask("NEW task=framing")
        .is("task=framing");
    assert!(!server.log().contains("open at once"), "{}", server.log());
}
