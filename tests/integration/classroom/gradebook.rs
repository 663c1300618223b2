//! The flags that decide who is in a gradebook, and how high a grade may go.

use super::*;

const UPLOADS: [&str; 4] = ["canvas", "blackboard", "moodle", "brightspace"];

#[test]
fn withdrawn_students_are_in_any_format_only_on_request() {
    let course = Course::new(&[""]);
    course
        .student("cy")
        .search("NEW 1 1")
        .is("CORRECT passed=t1");
    let folder = course
        .server
        .folder
        .write("next.csv", "login\nada\nbob\ndi\n");
    folder.run("roster import next.csv --sync");
    for labs in ["labs", "labs/lab1.toml"] {
        let all = course.rows(&format!("gradebook --lab {labs} --withdrawn"));
        assert_eq!(
            column(&all, "on_roster"),
            ["yes", "yes", "yes", "withdrawn"]
        );
        assert_eq!(column(&all, "points"), ["0", "0", "0", "1"]);
    }
    assert_eq!(course.points(), ["0", "0", "0"]);
    for (format, row) in UPLOADS.into_iter().zip([
        "Cy Oh,,,cy,Tue 2,1",
        r#""Cy Oh","","cy","","1""#,
        "cy,,,Cy Oh,1",
        "cy,1,#",
    ]) {
        let command = format!("gradebook --lab labs --format {format}");
        assert!(!folder.run(&command).contains("cy"), "{format}");
        let all = folder.run(&format!("{command} --withdrawn"));
        assert_eq!(all.lines().last(), Some(row));
    }
}

#[test]
fn extra_credit_above_the_maximum_draws_a_warning_or_is_capped() {
    let extra = "[student.ada]\ngrant = ['t1', 'more']\n\
                 [[task]]\nname = 'more'\ngame = 'guess'\npoints = 0.5\nextra_credit = true";
    let course = Course::new(&[extra, ""]);
    let folder = &course.server.folder;
    for format in UPLOADS {
        let command = format!("gradebook --lab labs --format {format}");
        assert_eq!(
            folder
                .remarks(&command)
                .contains("--cap: ada has 1.5 of 1 in \"Lab 1\"\n"),
            matches!(format, "moodle" | "brightspace"),
            "{format}"
        );
        assert!(folder.run(&command).contains("1.5"));
        let capped = format!("{command} --cap");
        assert_eq!(
            folder.run(&capped),
            folder.run(&command).replace("1.5", "1")
        );
        assert!(!folder.remarks(&capped).contains("--cap"));
    }
    // A sum is held to the sum's maximum, so extra credit in one lab makes up for another.
    let sum = course.rows("gradebook --lab labs --format moodle --column All --cap");
    assert_eq!(column(&sum, "All"), ["1.5", "0", "0", "0"]);
    assert!(
        folder
            .fail("gradebook --lab labs --cap")
            .contains("add --format")
    );
}
