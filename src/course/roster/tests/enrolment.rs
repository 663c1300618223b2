use super::*;

/// Whether bob is enrolled, with `value` under `heading`, beside ada with `usual`.
fn is_enrolled(heading: &str, usual: &str, value: &str) -> bool {
    let file = format!("Username,Name,{heading}\nada,Ada Q,{usual}\nbob,Bob M,\"{value}\"\n");
    let logins = logins(file, None);
    assert_eq!(logins[0], "ada");
    logins.len() == 2
}

#[test]
fn staff_and_dropped_students_are_skipped_and_named() {
    let roster = roster(
        "Full Name,Email,Role,Dropped On\nAda Quill,ada@uni.example,Student,\n\
         Pat Reed,preed@uni.example,Instructor,\nSam Oak,,TA,\nBob Marsh,bob@uni.example,Student,1/20/2030\n",
    );
    let end = r#"email: column 2 "Email"
skipped: row 3 ("preed@uni.example", whose "Role" is "Instructor"), row 4 ("Sam Oak", whose "Role" is "TA"), row 5 ("bob@uni.example", whose "Dropped On" is "1/20/2030")
students: 1"#;
    assert!(roster.understood.ends_with(end), "{}", roster.understood);
}

#[test]
fn each_systems_words_for_staff_and_drops_are_known() {
    for (heading, usual, value) in [
        ("Roles", "Student", "Non-editing teacher"),
        ("Course Role", "", "Teaching Assistant"),
        ("role", "Student", "Graduate Student Instructor"),
        ("Role", "Student", "T.A."),
        ("Role", "Student", "Observer"),
        ("Enrollment Type", "StudentEnrollment", "TaEnrollment"),
        ("Rôle", "Étudiant", "Enseignant"),
        ("Status", "Enrolled", "DROPPED"),
        ("Enrollment Status", "", "Withdrawn (W)"),
        ("Registration Status", "**Web Registered**", "Drop/Delete"),
        ("Drop Date", "0000-00-00", "20 Jan 2030"),
        ("Dropped?", "No", "Yes"),
        ("Withdrawn", "0", "1"),
    ] {
        assert!(!is_enrolled(heading, usual, value), "{heading}: {value}");
    }
}

#[test]
fn other_values_and_other_columns_leave_a_student_enrolled() {
    for (heading, usual, value) in [
        ("Role", "Student", ""),
        ("Role", "Student", "Auditor"),
        ("Roles", "Student", "Tutor, Student"),
        ("Role", "Recorder", "Manager"),
        ("Role", "Driver", "Observer"),
        ("Status", "Enrolled", "Waitlisted"),
        ("Status", "Enrolled", "Withdrawal pending"),
        ("Status", "Enrolled", "Not dropped"),
        ("Aid status", "", "Withdrawn"),
        ("Dropped On", "", "N/A"),
        ("Dropped On", "", "-"),
        ("Quizzes dropped", "0", "1"),
        ("Major", "Physics", "Teacher"),
    ] {
        assert!(is_enrolled(heading, usual, value), "{heading}: {value}");
    }
}

#[test]
fn a_student_who_changed_sections_is_in_the_new_one() {
    let people = people("NetID,Section,Status\nada,L1,Dropped\nada,L2,Enrolled\n");
    assert_eq!(people.len(), 1);
    assert_eq!(people[0].1.section.as_deref(), Some("L2"));
}

#[test]
fn a_file_with_nobody_left_says_why() {
    assert_refused(
        "Username,Role\npat,Instructor\nsam,TA\n",
        r#"row 3 ("sam", whose "Role" is "TA"). To enrol them"#,
    );
}
