use super::*;
use crate::course::roster;

fn columns() -> [Column; 2] {
    let column = |task: &str, points, extra_credit| Column { task: task.into(), points, extra_credit };
    [column("search", 0.1, false), column("framing", 0.2, true)]
}

/// A stranger with one pass, then the roster: its first student with both passes, the others with none.
fn entries(file: &str) -> Vec<Entry> {
    let pass = |at: &str, by: &str| Some(Pass { at: at.into(), by: by.into() });
    let stranger = Entry { name: "kym".into(), details: None, passes: vec![pass("9:30", "kym"), None] };
    let students = roster::read(file.as_bytes(), None).unwrap().students.into_iter().map(|student| Entry {
        name: student.login.to_string(),
        details: Some(student.details),
        passes: vec![None, None],
    });
    let mut entries: Vec<_> = [stranger].into_iter().chain(students).collect();
    entries[1].passes = vec![pass("9:00", "zoe"), pass("9:10", "pat")];
    entries
}

fn written(format: Format, lab_name: &str, entries: &[Entry]) -> (String, Vec<String>) {
    let mut out = Vec::new();
    let warnings = write(&mut out, format, lab_name, &columns(), entries).unwrap();
    (String::from_utf8(out).unwrap().strip_prefix('\u{feff}').unwrap().to_owned(), warnings)
}

const TYPED: &str = "login,name,student id,section,group\nzoe,Zoë Müller,008,A,1\nkim,=1+1,010,B,\n";

#[test]
fn plain_lists_the_roster_and_then_the_others() {
    let (text, warnings) = written(Format::Plain, "Lab 1", &entries(TYPED));
    assert_eq!(
        text,
        "name,full_name,student_id,section,group,search,framing,points,on_roster,search_by,framing_by\n\
         zoe,Zoë Müller,008,A,1,9:00,9:10,0.3,yes,zoe,pat\n\
         kim,'=1+1,010,B,,,,0,yes,,\n\
         kym,,,,,9:30,,0.1,no,kym,\n"
    );
    assert!(warnings.is_empty());
}

#[test]
fn canvas_gets_its_own_columns_back_after_another_import() {
    let mut entries =
        entries("Student,ID,SIS User ID,SIS Login ID,Section\n\"Müller, Zoë\",31,008,zoe,Net 1");
    entries[1].details.as_mut().unwrap().update(self::entries(TYPED).remove(1).details.unwrap());
    let (text, warnings) = written(Format::Canvas, "Lab 1", &entries);
    assert_eq!(
        text,
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1\n    Points Possible,,,,,0.1\n\
         \"Müller, Zoë\",31,008,zoe,Net 1,0.3\n"
    );
    assert_eq!(warnings, ["not on the roster, so left out (the plain format has them): kym"]);
}

#[test]
fn blackboard_gets_its_username_back_after_a_rename() {
    let mut entries = entries("Last Name\tFirst Name\tUsername\tStudent ID\nMüller\tZoë\tZoe\t008");
    entries[1].name = "renamed".into();
    let (text, warnings) = written(Format::Blackboard, "Lab 1", &entries[1..]);
    assert_eq!(text, "Last Name,First Name,Username,Student ID,Lab 1\nMüller,Zoë,Zoe,008,0.3\n");
    assert!(warnings.is_empty());
}

#[test]
fn a_roster_from_elsewhere_is_filled_in_with_a_warning() {
    for (format, row) in
        [(Format::Canvas, "Zoë Müller,,008,zoe,A,0.3"), (Format::Blackboard, "Zoë Müller,,zoe,008,0.3")]
    {
        let (text, warnings) = written(format, "Lab 1", &entries(TYPED)[1..]);
        assert!(text.lines().any(|line| line == row), "{text}");
        assert!(warnings[0].starts_with("not imported from") && warnings[0].ends_with(": zoe, kim"));
    }
}

#[test]
fn a_lab_named_like_a_fixed_column_is_pointed_out() {
    assert!(written(Format::Canvas, "section", &entries(TYPED)).1[0].contains("two columns are named"));
}

#[test]
fn results_that_do_not_fit_the_lab_write_nothing() {
    let mut out = Vec::new();
    let error = write(&mut out, Format::Plain, "Lab 1", &columns()[..1], &entries(TYPED)).unwrap_err();
    assert_eq!(error.to_string(), "kym has results for 2 tasks, but the lab has 1");
    assert!(out.is_empty());
}
