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
