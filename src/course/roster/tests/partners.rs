//! Pair sheets.

use super::*;

fn groups(file: impl AsRef<[u8]>) -> String {
    let groups = read_partners(file.as_ref()).unwrap_or_else(|error| panic!("{error}"));
    let group = |members: &Vec<Name>| {
        members
            .iter()
            .map(Name::as_str)
            .collect::<Vec<_>>()
            .join("+")
    };
    groups.iter().map(group).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_form_gives_the_same_groups() {
    for file in [
        "login,group\nann,Red\nkim,2\nbob,red\nsid,2\nzoe,",
        "Week 2\n\nTeam;Name;Username\n1;Ann A;ann\n1;Bob B;bob\n2;Kim K;kim\n2;Sid S;sid\nn/a;Zoe Z;zoe",
        "ann,bob\nkim,sid\nzoe",
        "Pairs of week 2\nann\tbob\nkim\tsid\nzoe\t-",
        "Pair,Partner 1,Partner 2,Room\n1,ann,bob,R1\n2,kim,sid,R1\n3,zoe,,R2",
        "Student A;Student B\nann;bob\nkim;sid\nzoe;none",
        "Driver,Navigator\nann,bob\nkim,sid\nzoe,zoe",
        "Name,Username,Partner's login\nAnn A,ann,bob\nBob B,bob,ANN\nKim K,kim,sid\nZoe Z,zoe,",
    ] {
        assert_eq!(groups(file), "ann+bob kim+sid zoe", "{file}");
    }
    assert_eq!(groups("a@x.org,b@x.org,c@x.org"), "a@x.org+b@x.org+c@x.org");
}

#[test]
fn a_sheet_that_leaves_doubt_is_refused() {
    for (file, cause) in [
        ("ann,bob\nkim,bob", "row 2: bob has other partners in row 1"),
        ("ann,g1\nbob,g1", "name its columns \"login\" and \"group\""),
        (
            "Partner 1,Partner 2\nann,Bob Brown",
            "row 2: \"Bob Brown\" is not a usable login",
        ),
        (
            "login,group\nann,1\nann,2",
            "row 2: a student is in both \"1\" and \"2\"",
        ),
        ("login,name\nann,Ann", "names no partners"),
        (
            "login,group\nAnn A,1",
            "row 2: \"Ann A\" is not a usable login",
        ),
        ("ann\nbob", "names no partners"),
        ("Name,Group\nAnn A,1", "names no partners"),
        ("Partner 1,Partner 2", "no students"),
        ("", "no students"),
    ] {
        let message = read_partners(file.as_bytes()).expect_err(file).to_string();
        assert!(
            message.contains(cause) && !message.contains("--"),
            "{file}: {message}"
        );
    }
}

#[test]
fn the_pairs_are_found_among_a_workbooks_sheets() {
    let (pairs, notes) = (
        workbooks::rows("ann,bob"),
        workbooks::rows("Ask in the lab"),
    );
    let with =
        |first: &str| workbooks::workbook("", &[(r#"name="A""#, first), (r#"name="B""#, &pairs)]);
    assert_eq!(groups(with(&notes)), "ann+bob");
    assert!(matches!(
        read_partners(&with(&pairs)),
        Err(RosterError::SeveralSheets(_))
    ));
}

#[test]
fn logins_that_look_like_headings_lose_nobody() {
    for file in [
        "ann,bob\nstudent1,student2\nkim,sid",
        "Ann,Bob\nStudent1,Student2",
        "ann\nuser1,user2,kim",
        "ann,bob\ndriver,navigator",
        "ann,bob\nstudent1,mel",
        "student1,student2\nstudent3,student4",
        "student1,student2\nann,bob\nstudent10,student11",
    ] {
        assert_eq!(groups(file), file.replace(',', "+").replace('\n', " "));
    }
    for header in [
        "student1,student2",
        "Pairs\nDriver,Navigator",
        "Course,CS101\nPartner1,Partner2,Room",
    ] {
        assert_eq!(groups(format!("{header}\nann,bob")), "ann+bob");
    }
    assert_eq!(
        groups("student1,student2\nstudent1,student7"),
        "student1+student7"
    );
    let sorted = read_partners(b"ann,bob\nPartner 1,Partner 2\nzoe,kim").unwrap_err();
    assert!(
        matches!(sorted, RosterError::StudentAboveHeader { row: 1, .. }),
        "{sorted}"
    );
}

#[test]
fn a_possible_login_that_is_passed_over_is_handed_back() {
    let skipped = |file: &[u8]| {
        let show = |Skipped { login, place }| format!("{login} in {place}");
        let skipped = read_pairing(file).unwrap().skipped;
        skipped.into_iter().map(show).collect::<Vec<_>>().join(", ")
    };
    for (file, expected) in [
        ("ann,bob\nkim,sid", ""),
        (
            "student1,student2\nann,bob",
            "student1 in row 1, student2 in row 1",
        ),
        ("kim & sid\nann,bob", "kim in row 1, sid in row 1"),
        ("ann,bob\nkim,nan", "nan in row 2"),
        (
            "driver,navigator\nann,bob,kim",
            "driver in row 1, navigator in row 1, kim in row 2",
        ),
        (
            "Kim,1\n\nlogin,group\nann,1",
            "Kim in row 1, 1 in row 1, login in row 3, group in row 3",
        ),
    ] {
        assert_eq!(skipped(file.as_bytes()), expected, "{file}");
    }
    let (pairs, faulty) = (
        workbooks::rows("ann,bob"),
        workbooks::rows("kim,ann\nkim,bob"),
    );
    let file = workbooks::workbook("", &[(r#"name="A""#, &faulty), (r#"name="B""#, &pairs)]);
    assert_eq!(skipped(&file), r#"kim in row 1 of sheet "A""#);
}
