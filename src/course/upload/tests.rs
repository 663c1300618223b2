use super::*;
use crate::course::roster;

const TYPED: &str =
    "login,name,student id,section,email\nzoe,Zoë Müller,008,A,z@x.org\nkim,=1+1,010,B,\n";
const BLACKBOARD: &str = "Last Name\tFirst Name\tUsername\tStudent ID\tlab 1 [Total Pts: 2 Score] |4711\n\
                          Müller\tZoë\tZoe\t008\t\n";
const LAB: [Column; 1] = [Column {
    lab: "Lab 1",
    possible: 2.0,
}];
const TERM: [Column; 2] = [
    LAB[0],
    Column {
        lab: "Lab 2",
        possible: 0.5,
    },
];

/// The roster after importing some files, as logins with details, and the grade headings in them.
struct Class(Vec<(String, Option<Details>)>, Vec<String>);

fn class(files: &[&str]) -> Class {
    let mut class = Class(Vec::new(), Vec::new());
    for roster in files
        .iter()
        .map(|file| roster::read(file.as_bytes(), None).unwrap())
    {
        class.1.extend(roster.grade_headings);
        for student in roster.students {
            match class
                .0
                .iter_mut()
                .find(|known| known.0 == student.login.key())
            {
                Some(known) => known.1.as_mut().unwrap().update(student.details),
                None => class.0.push((student.login.key(), Some(student.details))),
            }
        }
    }
    class
}

impl Class {
    /// Everybody has 0.1 points in the first lab and 0.2 in the second.
    fn upload(
        &self,
        system: System,
        columns: &[Column],
        heading: Option<&str>,
    ) -> (String, Vec<String>) {
        let points = [0.1, 0.2][..columns.len()].to_vec();
        let rows = self.0.iter().map(|(login, details)| Row {
            login,
            details: details.as_ref(),
            points: points.clone(),
        });
        let (rows, mut out) = (&rows.collect::<Vec<_>>(), Vec::new());
        let warnings = Upload {
            system,
            columns,
            rows,
            heading,
            imported_headings: &self.1,
            is_capped: false,
        }
        .write(&mut out)
        .unwrap();
        (
            String::from_utf8(out)
                .unwrap()
                .strip_prefix('\u{feff}')
                .unwrap()
                .to_owned(),
            warnings,
        )
    }
}

#[test]
fn canvas_gets_its_own_columns_back_after_another_import() {
    let export = "Student,ID,SIS User ID,SIS Login ID,Section\n\"Müller, Zoë\",31,008,zoe,Net 1";
    let (text, warnings) =
        class(&[export, "login,section\nzoe,A"]).upload(System::Canvas, &TERM, None);
    assert_eq!(
        text,
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1,Lab 2\n    Points Possible,,,,,2,0.5\n\
         \"Müller, Zoë\",31,008,zoe,Net 1,0.1,0.2\n"
    );
    assert_eq!(warnings, [""; 0]);
}

#[test]
fn a_heading_that_canvas_would_drop_or_confuse_is_pointed_out() {
    let first_warning = |lab| {
        class(&[TYPED])
            .upload(System::Canvas, &[Column { lab, possible: 1.0 }], None)
            .1
            .remove(0)
    };
    for lab in [
        "Final Score",
        "Lab 1 Current Points",
        "Override Status",
        "Final Grades",
    ] {
        assert!(first_warning(lab).contains("drops it"), "{lab}");
    }
    for lab in [
        "Final project grade",
        "Final score",
        "Override Points",
        "Grade Override",
    ] {
        assert!(!first_warning(lab).contains("drops it"), "{lab}");
    }
    assert!(first_warning("section").contains("two columns are named"));
}

#[test]
fn blackboard_gets_its_username_and_its_heading_back() {
    let mut class = class(&[BLACKBOARD]);
    class.0[0].0 = "renamed".into();
    let (text, warnings) = class.upload(System::Blackboard, &TERM, None);
    assert_eq!(
        text,
        r#""Last Name","First Name","Username","Student ID","lab 1 [Total Pts: 2 Score] |4711","Lab 2"
"Müller","Zoë","Zoe","008","0.1","0.2"
"#
    );
    assert!(
        matches!(&warnings[..], [only] if only.contains("\"Lab 2\" a text column")),
        "{warnings:?}"
    );
}

#[test]
fn doubt_about_a_blackboard_column_is_pointed_out_and_can_be_settled() {
    let class = class(&[
        BLACKBOARD,
        &BLACKBOARD.replace("2 Score] |4711", "100 Score] |5000"),
    ]);
    let (text, warnings) = class.upload(System::Blackboard, &LAB, None);
    assert!(
        text.contains("|5000\"\n")
            && warnings[0].contains("|4711")
            && warnings[1].contains("out of 2")
    );
    let (text, warnings) = class.upload(System::Blackboard, &LAB, Some("Other |7"));
    assert!(
        text.contains("\"Student ID\",\"Other |7\"\n") && warnings.is_empty(),
        "{text} {warnings:?}"
    );
}

#[test]
fn moodle_gets_every_column_that_it_can_match() {
    let export = "First name,Last name,ID number,Email address\nZoë,Müller,008,z@x.org";
    let (text, warnings) = class(&[export]).upload(System::Moodle, &LAB, None);
    assert_eq!(
        text,
        "Username,Email address,ID number,Full name,Lab 1\nz@x.org,z@x.org,008,Zoë Müller,0.1\n"
    );
    assert_eq!(warnings, [""; 0]);
    assert!(
        class(&[TYPED]).upload(System::Moodle, &LAB, None).1[0].ends_with("no Email address: kim")
    );
    let (_, warnings) =
        class(&[&format!("{export}\nKim,Oh,,k@x.org")]).upload(System::Moodle, &LAB, None);
    assert!(
        matches!(&warnings[..], [only] if only.ends_with("no ID number: k@x.org")),
        "{warnings:?}"
    );
}

#[test]
fn brightspace_gets_the_ids_that_it_gave_and_no_other_column() {
    for (export, ids, row) in [
        (
            "OrgDefinedId,Username,Last Name,First Name\n#008,#zoe,Müller,Zoë",
            "OrgDefinedId,Username",
            "008,zoe",
        ),
        (
            "OrgDefinedId,Email,End-of-Line Indicator\n#008,z@x.org,#",
            "OrgDefinedId",
            "008",
        ),
        ("Username,End-of-Line Indicator\n#zoe,#", "Username", "zoe"),
    ] {
        let expected = format!(
            "{ids},Lab 1 Points Grade,Lab 2 Points Grade,End-of-Line Indicator\n{row},0.1,0.2,#\n"
        );
        assert_eq!(
            class(&[export]).upload(System::Brightspace, &TERM, None),
            (expected, vec![])
        );
    }
}

#[test]
fn a_chosen_heading_holds_the_sum_of_the_labs() {
    let (text, _) = class(&[TYPED]).upload(System::Canvas, &TERM, Some("Labs (9)"));
    assert!(
        text.contains("Section,Labs (9)\n    Points Possible,,,,,2.5\nZoë Müller,,008,zoe,A,0.3\n"),
        "{text}"
    );
    for heading in ["Labs", "Labs Points Grade"] {
        let (text, _) = class(&[TYPED]).upload(System::Brightspace, &TERM, Some(heading));
        assert!(
            text.starts_with("Username,Labs Points Grade,End-of-Line Indicator\nzoe,0.3,#\n"),
            "{text}"
        );
    }
}

#[test]
fn a_roster_from_elsewhere_is_filled_in_with_a_warning() {
    for (system, row) in [
        (System::Canvas, "'=1+1,,010,kim,B,0.1"),
        (System::Blackboard, r#""'=1+1","","kim","010","0.1""#),
        (System::Brightspace, "kim,0.1,#"),
    ] {
        let (text, mut warnings) = class(&[TYPED]).upload(system, &LAB, None);
        assert!(text.lines().any(|line| line == row), "{text}");
        let warning = warnings.pop().unwrap();
        assert!(
            warning.starts_with("not imported from") && warning.ends_with(": zoe, kim"),
            "{warning}"
        );
    }
}

#[test]
fn strangers_are_in_no_upload() {
    let mut class = class(&[TYPED]);
    class.0.push(("kym".into(), None));
    for system in [
        System::Canvas,
        System::Blackboard,
        System::Moodle,
        System::Brightspace,
    ] {
        let (text, warnings) = class.upload(system, &LAB, None);
        assert!(text.contains("zoe") && !text.contains("kym"), "{text}");
        assert!(
            warnings.contains(
                &"not on the roster, so left out (the plain format has them): kym".into()
            )
        );
    }
}
