//! Files that must be refused, with the cause.

use super::*;

#[test]
fn every_bad_row_is_listed_with_its_number() {
    let file =
        "login,name\nkim,Kim\n\nKIM,Other Kim\n,Ann\nzo\x1b[2Jë,Zoë\nguest-1,G\n1.23457E+11,N\n";
    for cause in [
        "5 of the rows",
        "row 4: \"KIM\" is a duplicate of row 2",
        "row 5: the login is missing beside \"Ann\"",
        r#"row 6: "zo\u{1b}[2Jë" is not a usable login"#,
        "row 7: \"guest-1\" is not a usable login: names that start with guest-",
        "row 8: \"1.23457E+11\" is not a usable login: a spreadsheet has rounded",
    ] {
        assert_refused(file, cause);
    }
    assert_refused(
        "kim\n".repeat(100),
        "row 21: \"kim\" is a duplicate of row 1\n  and 79 more",
    );
}

#[test]
fn a_canvas_student_without_a_login_is_not_skipped() {
    assert_refused(
        "Student,ID,SIS Login ID\nAnn,1,\nKim,2,kim",
        "row 2: the login is missing",
    );
}

#[test]
fn stray_quotes_and_separators_lose_nobody() {
    assert_refused(
        "login,name\nkim,\"Kim\nann,Ann\n",
        "row 2 opens a quotation mark",
    );
    assert_refused(
        "login,name\nkim,\"Kim\nann,\"Ann\n",
        "row 2 opens a quotation mark",
    );
    assert_refused(
        "login,name\nkim,\"Kim\nann,Ann\"\n",
        "row 2: a quotation mark",
    );
    assert_refused(
        "name,login\nPark, Kim,kim\n",
        "row 2: \"kim\" is beyond the last column",
    );
    assert_refused(
        "kim\nann, bob\ncat\n",
        "row 2: \"bob\" is beyond the last column",
    );
}

#[test]
fn doubt_is_reported_not_guessed() {
    assert_refused("Name,Section\nKim,A", "row 1 has 1 \"Name\", 2 \"Section\"");
    assert_refused("Login,Name\n,Kim", "column 1 \"Login\" is empty");
    assert_refused("kim,k@x.org\nann,a@x.org", "--login-column");
    assert_refused(
        "Username,NetID\nkim,kp7",
        "any of 1 \"Username\", 2 \"NetID\"",
    );
    assert_refused(
        "Attendees\nkim\nann",
        "\"Attendees\" in row 1 could be a heading",
    );
    assert_refused(
        "kim,Kim Park\nusername,name\nzoe,Zoë",
        "\"kim\" in row 1 looks like a student",
    );
    for wanted in ["nick", "9", "0"] {
        let error = read(CLEAN.as_bytes(), Some(wanted)).unwrap_err();
        assert!(matches!(error, RosterError::NoSuchColumn { .. }), "{error}");
    }
}

#[test]
fn other_kinds_of_file_are_named() {
    assert_refused("", "no students");
    assert_refused("username,name\n", "no students");
    assert_refused(b"\xD0\xCF\x11\xE0\xA1\xB1", "workbook is damaged");
    assert_refused("<HTML><table>", "a web page");
    assert_refused(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text");
    assert_refused(b"\xFF\xFEk\0i", "not valid UTF-16LE text");
}

#[test]
fn limits_are_exact() {
    let class = |size: usize| {
        (0..size)
            .map(|index| format!("s{index}\n"))
            .collect::<String>()
    };
    assert_eq!(roster(class(MAX_STUDENTS)).students.len(), MAX_STUDENTS);
    assert_refused(class(MAX_STUDENTS + 1), "more than 100000 students");
    assert_refused(vec![b'\n'; MAX_BYTES + 1], "larger than 20 MB");
    assert_refused(
        format!("login,name\nkim,{}", "x".repeat(1001)),
        "longer than 1000 bytes",
    );
}

#[test]
fn rows_of_addresses_are_a_list_only_if_each_runs_on() {
    for wrapped in [
        "ada@u.example, bob@u.example,\ncy@u.example, dee@u.example",
        "ada@u.example,\r\n bob@u.example, cy@u.example, \r\n dee@u.example,\r\n",
        "Q, Ada <ada@u.example>; M, Bob <bob@u.example>;\nT, Cy <cy@u.example>; O, Dee <dee@u.example>",
    ] {
        let expected = ["ada", "bob", "cy", "dee"].map(|name| format!("{name}@u.example"));
        assert_eq!(logins(wrapped, None), expected);
    }
    let table = "ada@u.example,ada@home.example\nbob@u.example,\ncy@u.example,cy@home.example";
    assert_refused(table, "put each on a line of its own");
    assert_eq!(logins(table, Some("1")).len(), 3);
    assert_eq!(logins(table.replace(',', "\n"), None).len(), 5);
}
