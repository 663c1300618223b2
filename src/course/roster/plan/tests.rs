use super::*;
use crate::course::roster;

const CLASS: &str = "login,section,group\nann,A,1\nbob,A,1\nkim,B,2\nzoe,B,2\n";

/// Applies a plan to `accounts`, and returns its report.
fn import(accounts: &mut Vec<Known>, file: &str, sync: bool) -> Vec<String> {
    let students = roster::read(file.as_bytes(), None).unwrap().students;
    let plan = Plan::new(
        &students,
        accounts.clone(),
        Choices {
            sync,
            ..Choices::default()
        },
    );
    let entries = plan
        .entries
        .iter()
        .map(|entry| (entry.login(), &entry.details));
    for (login, details) in entries.chain(
        plan.withdrawals()
            .map(|student| (&student.login, &student.details)),
    ) {
        match accounts.iter_mut().find(|account| account.login == *login) {
            Some(account) => account.details = Some(details.clone()),
            None => accounts.push(Known {
                id: accounts.len() as AccountId,
                login: login.clone(),
                details: Some(details.clone()),
            }),
        }
    }
    plan.report().unwrap()
}

fn class() -> Vec<Known> {
    let mut accounts = Vec::new();
    let report = import(&mut accounts, CLASS, false);
    assert_eq!(
        report,
        [
            "groups that share their passes: 2, the largest \"2\" with 2",
            "new (4): ann, bob, kim, zoe"
        ]
    );
    accounts
}

#[test]
fn each_import_lists_who_is_new_changed_missing_and_returning() {
    let (mut accounts, later) = (
        class(),
        "login,section,group\nann,A,1\nBOB,A,1\nkim,B,\neve,B,\n",
    );
    assert_eq!(
        import(&mut accounts, later, false)[1..],
        [
            "new (1): eve",
            "changed (1): kim (group \"2\" to \"\")",
            "missing, and kept without --sync (1): zoe"
        ]
    );
    assert_eq!(
        import(&mut accounts, later, true)[1..],
        ["missing, so withdrawn (1): zoe"]
    );
    assert_eq!(import(&mut accounts, later, true).len(), 1);
    assert_eq!(import(&mut accounts, "zoe", false)[1], "returning (1): zoe");
    assert_eq!(accounts[3].details, class()[3].details);
}

#[test]
fn only_students_are_withdrawn_and_a_renamed_one_is_not() {
    let mut accounts = vec![Known {
        id: 9,
        login: "visitor".parse().unwrap(),
        details: None,
    }];
    import(&mut accounts, "login,name,id\nann,Ann Lee,7", false);
    let report = import(&mut accounts, "login,name,id\nalee,Ann Lee,7", true);
    assert!(
        matches!(&report[..], [only] if only.ends_with("alee (row 2) is ann.")),
        "{report:?}"
    );
}

#[test]
fn a_sync_with_a_part_of_the_class_is_warned_of_and_names_everybody() {
    let report = import(&mut class(), "login,section\nann,A\nbob,A", true).join("\n");
    assert!(
        report.contains(
            "Warning: --sync withdraws 2 of 4 students, and leaves nobody in section \"B\"."
        ),
        "{report}"
    );

    let (mut accounts, logins) = (
        Vec::new(),
        (0..100).map(|n| format!("s{n}")).collect::<Vec<_>>(),
    );
    import(&mut accounts, &logins.join("\n"), false);
    assert!(
        !import(&mut accounts.clone(), &logins[5..].join("\n"), true)
            .concat()
            .contains("Warning")
    );
    let report = import(&mut accounts, "login,pair\ns0,1\ns1,1", true).join("\n");
    assert!(
        report.contains(&logins[2..].join(", ")) && report.contains("withdraws 98 of 100"),
        "{report}"
    );
}

#[test]
fn groups_are_counted_as_they_will_be_stored() {
    let second_sheet = "login,section,group\neve,A,1\ngus,A,1";
    let report = import(&mut class(), second_sheet, false);
    assert_eq!(
        report[0],
        "groups that share their passes: 2, the largest \"1\" with 4"
    );
    assert!(
        report[3].starts_with("Warning") && report[3].contains("\"1\" (4 in all, with ann, bob)"),
        "{report:?}"
    );

    assert!(import(&mut class(), second_sheet, true)[0].ends_with("1, the largest \"1\" with 2"));
    assert!(
        !import(&mut class(), "login,group\nann,1", false)
            .concat()
            .contains("Warning")
    );
    assert!(
        import(&mut Vec::new(), "login,group\nann,Red\nbob,red", false)[0]
            .ends_with("1, the largest \"Red\" with 2")
    );
}

#[test]
fn a_mistyped_group_is_warned_of_as_two_groups_of_one() {
    let report = import(
        &mut class(),
        "login,group\neve,red.\ngus,red\nhal,\nida,1",
        false,
    );
    let warning = "only one student: \"red\", \"red.\". Check";
    assert!(report.concat().contains(warning), "{report:?}");
}

#[test]
fn partners_need_one_section_in_common() {
    let warns = |file| {
        import(&mut class(), file, false)
            .concat()
            .contains("several sections")
    };
    assert!(warns("login,section\nann,B"));
    assert!(!warns("login,section\nann,B\nann,A"));
}
