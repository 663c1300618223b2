//! Files that must be read, however they were saved.

use super::*;

#[test]
fn a_clean_file_keeps_every_detail() {
    let student = roster(CLEAN).students.remove(1);
    assert_eq!((student.row, student.login.as_str()), (3, "zoe.m"));
    let [full_name, student_id, section, group] =
        ["Zoë Müller", "008", "A", "1"].map(|text| Some(text.into()));
    assert_eq!(
        student.details,
        Details {
            full_name,
            student_id,
            section,
            group,
            ..Details::default()
        }
    );
}

#[test]
fn every_encoding_reads_the_same() {
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    let marked = format!("\u{feff}{CLEAN}");
    for file in [
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned(),
    ] {
        assert_eq!(people(file), people(CLEAN));
    }
    let unmarked = utf16(CLEAN, u16::to_le_bytes);
    assert_refused(&unmarked, "--encoding utf-16le");
    let options = Options {
        encoding: Some(encoding_rs::UTF_16LE),
        ..Options::default()
    };
    assert_eq!(
        read_with(&unmarked, options).unwrap().students,
        roster(CLEAN).students
    );
}

#[test]
fn untidy_files_read_the_same() {
    let quoted = format!(
        "\"{}\"",
        CLEAN
            .trim_end()
            .replace(',', "\", \"")
            .replace('\n', "\"\n\"")
    );
    for file in [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', "\u{a0},\u{200b} "),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace("Kim Park", "Kim\0Park"),
        CLEAN.replace('\n', ",\r\n,,,\r\n \r\n"),
        CLEAN
            .replace('ë', "e\u{308}")
            .replace("Kim Park", "\"Kim\n Park\""),
        CLEAN
            .replace("007", "=\"007\"")
            .replace("008", "'008")
            .replace(",1\n", ",1.0\n")
            .replace('2', "２"),
        CLEAN.replace(",2\n", ",2E+00\n"),
        CLEAN.replace(
            "username,name,student id",
            "USER_NAME ,Full-Name,Student No.",
        ),
        CLEAN.replace(
            "username,name,student id,section,group",
            "Identifiant,Nom,Matricule,Classe,Binôme",
        ),
        CLEAN.replace("\nkim", "\nusername,name,student id,section,group\nkim"),
        CLEAN.replace("group\n", "group,remark\n,,,,,checked\n"),
        quoted,
        format!("sep=:\n{}", CLEAN.replace(',', ":")),
        format!("Networks\nEmail:,teacher@example.org\nSection,A\n\n{CLEAN}Total,,,,4\n\x1a"),
        format!("```csv\n{CLEAN}```\n"),
    ] {
        assert_eq!(people(&file), people(CLEAN), "{file}");
    }
}

#[test]
fn canvas_rows_that_are_no_students_are_skipped() {
    let roster = roster(
        "Student,ID,SIS User ID,SIS Login ID,Section,Group (12)\n\
         ,,,,,Manual Posting\n    Points Possible,,,,,5.00\n\
         \"Hopper, Grace\",31,007,grace,A  and B,5\n\"Park, Kim\",32,,kim,B,\n\
         \"Student, Test\",99,,0123456789abcdef0123456789abcdef01234567,A,\n",
    );
    let [grace, _] = roster.students.as_slice() else {
        panic!("{roster:?}")
    };
    assert_eq!(grace.details.full_name.as_deref(), Some("Grace Hopper"));
    assert_eq!(
        (grace.details.student_id.as_deref(), &grace.details.group),
        (Some("007"), &None)
    );
    let exported = source::CANVAS_COLUMNS.map(|heading| grace.details.source[heading].as_str());
    assert_eq!(
        exported,
        ["Hopper, Grace", "31", "007", "grace", "A  and B"]
    );
    assert!(
        roster.understood.contains("row 6 (Canvas's test student)"),
        "{}",
        roster.understood
    );
}

#[test]
fn blackboard_names_are_joined_and_its_preview_user_skipped() {
    let people =
        people("Last Name\tFirst Name\tUsername\nHopper\tGrace\tgrace\nT\tT\tprof_previewuser\n");
    assert_eq!(people.len(), 1);
    assert_eq!(people[0].1.full_name.as_deref(), Some("Grace Hopper"));
    assert_eq!(people[0].1.source["Username"], "grace");
}

#[test]
fn the_email_stands_in_for_a_missing_login() {
    let moodle = "\"First name\",Surname,\"ID number\",Institution,\"Email address\",Groups\nKim,Park,010,,k@x.org,G1";
    let (login, details) = people(moodle).remove(0);
    assert_eq!(login.as_str(), "k@x.org");
    assert_eq!(
        [details.full_name, details.student_id].map(Option::unwrap),
        ["Kim Park", "010"]
    );
    assert_eq!(
        logins("Username,Student Email\n,k@x.org", None),
        ["k@x.org"]
    );
    assert_eq!(logins("User ID,Email\n4711,k@x.org", None), ["k@x.org"]);
    assert_eq!(
        logins("Teacher:,t@x.org\nName,Email\nKim,k@x.org", None),
        ["k@x.org"]
    );
    assert_eq!(logins("Email,User ID\nk@x.org,kim", None), ["kim"]);
}

#[test]
fn a_bare_list_needs_no_header() {
    let list = LOGINS.join("\n");
    for file in [
        list.clone(),
        format!("Lab 3, autumn\n\n{list}"),
        format!("# class\n{list}"),
        format!("Name\n{list}"),
        format!("CS101\n\nusername\n{list}"),
    ] {
        assert_eq!(logins(file, None), LOGINS);
    }
    for list in [
        ["sid", "mel", "kim"],
        ["kim", "user", "team"],
        ["0071", "0072", "0073"],
        ["kim", "ann", "sum"],
    ] {
        assert_eq!(logins(list.join("\r\n"), None), list);
    }
    assert_eq!(
        logins("Grace,Hopper,g@x.org\nMel,Park,m@x.org", None),
        ["g@x.org", "m@x.org"]
    );
    let pasted = people("Grace Hopper <g@x.org>; k@x.org");
    assert_eq!(
        [pasted[0].0.as_str(), pasted[1].0.as_str()],
        ["g@x.org", "k@x.org"]
    );
    assert_eq!(pasted[0].1.full_name.as_deref(), Some("Grace Hopper"));
}

#[test]
fn the_login_column_can_be_named_or_numbered() {
    assert_eq!(logins(CLEAN, Some("Student_ID")), ["007", "008", "010"]);
    assert_eq!(logins(CLEAN, Some("3")), ["007", "008", "010"]);
    assert_eq!(
        logins("Title\nWho;Kürzel\nKim Park;kim", Some("kürzel")),
        ["kim"]
    );
    assert_eq!(
        logins("Kim,kim,student\nAnn,ann,student", Some("2")),
        ["kim", "ann"]
    );
    assert_eq!(logins("Kim\nann\nbob", Some("1")), ["Kim", "ann", "bob"]);
}

#[test]
fn our_own_output_can_be_imported() {
    assert_eq!(
        logins("name,password,full_name\nkim,secret,Kim Park", None),
        ["kim"]
    );
    let gradebook = roster(
        "name,full_name,points,on_roster\nkim,Kim Park,0,yes\nkym,,1,no\nlee,Lee Wu,1,withdrawn",
    );
    assert_eq!(gradebook.students.len(), 1);
    assert!(
        gradebook.understood.contains("row 3 (on_roster is no)"),
        "{}",
        gradebook.understood
    );
}

#[test]
fn a_placeholder_makes_nobody_partners() {
    for placeholder in [
        "-",
        "?",
        "n/a",
        "None",
        "#N/A",
        "No groups",
        "0",
        "Default Team",
        "(no group)",
        "Keine Gruppe",
    ] {
        assert_eq!(
            people(format!("login,group\nkim,{placeholder}"))[0]
                .1
                .group
                .as_deref(),
            Some("")
        );
    }
}

#[test]
fn an_apostrophe_is_part_of_a_login() {
    assert_eq!(
        logins("Name,Email\nA,a.o'neil@x.org\nB,d’arcy@x.org", None),
        ["a.o'neil@x.org", "d'arcy@x.org"]
    );
}

#[test]
fn the_mark_before_brightspaces_ids_is_dropped() {
    let export = "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#007,#grace,Hopper,Grace,#\n";
    for file in [export, "Student ID,Username\n#007,#grace"] {
        let (login, details) = people(file).remove(0);
        assert_eq!(
            (login.as_str(), details.student_id.as_deref()),
            ("grace", Some("007"))
        );
    }
    assert_refused("login\nkim\n#ann", "\"#ann\" is not a usable login");
}

#[test]
fn a_heading_is_known_by_its_words() {
    for header in [
        "Campus NetID (required),Legal full name,Official student number,Discussion section,Project team",
        "What is your username?,Last name / First name,Student ID/SID,Section enrolled,Group Code",
    ] {
        assert_eq!(
            people(CLEAN.replace(CLEAN.lines().next().unwrap(), header)),
            people(CLEAN),
            "{header}"
        );
    }
    let registrar = "Last Name,Advisor first name,Preferred/First Name,GitHub username,Email\nPark,Al,Kim,kp,k@x.org";
    let (login, details) = people(registrar).remove(0);
    assert_eq!(
        (login.as_str(), details.full_name.as_deref()),
        ("k@x.org", Some("Kim Park"))
    );
    let others = "login,name,Preferred first name,Parent's email,Last access,Age group,Section leader\nkim,Kim,K,p@x.org,a,b,c";
    assert_eq!(people(others), people("login,name\nkim,Kim"));
    assert_eq!(
        people("login,Class,Section\nkim,2029,A"),
        people("login,section\nkim,A")
    );
    assert_refused(
        "Name,Last login\nKim Park,Never",
        "cannot tell which column",
    );
}

#[test]
fn a_column_of_marks_is_no_group() {
    for (heading, mark) in [
        ("Team (Real)", "8"),
        ("Team (Letter)", "A"),
        ("Team (Reale)", "8,00"),
        ("Team", "80.00 %"),
    ] {
        assert_eq!(
            people(format!("login;{heading}\nkim;{mark}\nann;-"))[0]
                .1
                .group,
            None,
            "{heading}"
        );
    }
    assert_eq!(
        people("login,Team (Real),Group (optional)\nkim,8.00,1.2")[0]
            .1
            .group
            .as_deref(),
        Some("1.2")
    );
}

#[test]
fn a_row_for_each_section_makes_one_student() {
    let people = people(
        "login,name,section,group\nkim,Kim,Lecture 1,\nann,Ann,Lecture 1,\nKIM,,Lab 3,7\nkim,Kim,Lab 4,7",
    );
    let [(_, kim), _] = &people[..] else {
        panic!("{people:?}")
    };
    assert_eq!(
        kim.sections().collect::<Vec<_>>(),
        ["Lecture 1", "Lab 3", "Lab 4"]
    );
    assert_eq!(
        [&kim.full_name, &kim.group].map(Option::as_deref),
        [Some("Kim"), Some("7")]
    );
    assert_refused(
        "login,name,section\nkim,Kim Park,A\nkim,Kim Lee,B",
        "duplicate of row 2, but with \"Kim Lee\"",
    );
    assert_refused(
        "login,section\nkim,A\nkim,B\nkim,a",
        "row 4: \"kim\" is a duplicate of row 2",
    );
}

#[test]
fn several_groups_are_ambiguous_until_the_teacher_chooses() {
    for file in [
        "login,Groups\nkim,\"Pair 1, Monday\"\nann,\"Friday, pair 1\"\nzoe,",
        "login,Group\nkim,\"Pair 1, Monday\"\nann,pair 1\nzoe,Monday",
        "login,Group Code\nkim,Pair 1\nann,pair 1\nzoe,Monday\nkim,Monday",
    ] {
        assert_refused(
            file,
            "row 2 puts a student in several groups, \"Pair 1\" and \"Monday\"",
        );
        let labels = |groups| {
            let students = read_with(
                file.as_bytes(),
                Options {
                    groups,
                    ..Options::default()
                },
            )
            .ok()?
            .students;
            students
                .into_iter()
                .map(|student| student.details.group)
                .collect::<Option<Vec<_>>>()
        };
        assert_eq!(
            labels(Groups::StartingWith("PAIR")).unwrap(),
            ["Pair 1", "pair 1", ""]
        );
        assert_eq!(labels(Groups::None).unwrap(), ["", "", ""]);
        assert_eq!(labels(Groups::StartingWith("Team")), None);
    }
    assert_eq!(
        people("login;team\nkim;Park, Lee\nann;Park, Ito")[0]
            .1
            .group
            .as_deref(),
        Some("Park, Lee")
    );
}

#[test]
fn names_survive_the_old_encodings_of_other_alphabets() {
    use encoding_rs::{
        BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252, WINDOWS_1253,
    };
    for (encoding, header, names) in [
        (GBK, "用户名,姓名", "张伟,刘芳,陈静"),
        (GBK, "login,name", "张伟,刘芳,陈静"),
        (BIG5, "login,name", "陳怡君,林志明,黃雅婷"),
        (SHIFT_JIS, "ユーザー名,氏名", "佐藤 花子,鈴木 太郎"),
        (EUC_KR, "login,name", "김민준,이서연,박지훈"),
        (WINDOWS_1251, "логин,ФИО", "Иванов Пётр,Смирнова Анна"),
        (WINDOWS_1253, "login,name", "Νίκος Παππάς,Ελένη Γεωργίου"),
        (WINDOWS_1250, "login,name", "Łukasz Wąsik,Małgorzata Żak"),
        (
            WINDOWS_1252,
            "login,name",
            "Iñaki Núñez,Søren Þór,Conceição D’Ávila,Päivi Määttä",
        ),
    ] {
        let rows = names
            .split(',')
            .enumerate()
            .map(|(index, name)| format!("\ns{index},{name}"));
        let file = header.to_owned() + &rows.collect::<String>();
        assert_eq!(
            people(encoding.encode(&file).0),
            people(&file),
            "{}",
            encoding.name()
        );
    }
}

#[test]
fn a_guessed_encoding_is_owned_up_to() {
    let understood = roster(
        encoding_rs::GBK
            .encode("login,name\nzhang,张伟\nliu,刘芳\nchen,陈静")
            .0,
    )
    .understood;
    assert!(
        understood.contains("file: text, GBK (a guess: "),
        "{understood}"
    );
    assert_refused(
        encoding_rs::GBK.encode("甲,乙\n张伟,刘芳").0,
        "The file was read as ",
    );
}
