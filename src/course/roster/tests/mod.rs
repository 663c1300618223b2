mod enrolment;
mod oversized;
mod partners;
mod refusals;
mod shapes;
mod workbooks;

use proptest::prelude::*;

use super::*;

const CLEAN: &str = "username,name,student id,section,group\n\
                     grace,Grace Hopper,007,A,1\n\
                     zoe.m,Zoë Müller,008,A,1\n\
                     kim@example.org,Kim Park,010,B,2\n";
const LOGINS: [&str; 3] = ["grace", "zoe.m", "kim@example.org"];

fn roster(file: impl AsRef<[u8]>) -> Roster {
    let file = file.as_ref();
    read(file, None).unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(file)))
}

fn people(file: impl AsRef<[u8]>) -> Vec<(Name, Details)> {
    roster(file)
        .students
        .into_iter()
        .map(|student| (student.login, student.details))
        .collect()
}

fn logins(file: impl AsRef<[u8]>, login_column: Option<&str>) -> Vec<String> {
    let roster = read(file.as_ref(), login_column).unwrap_or_else(|error| panic!("{error}"));
    roster
        .students
        .iter()
        .map(|student| student.login.to_string())
        .collect()
}

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, cause: &str) {
    let message = read(file.as_ref(), None).expect_err(cause).to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_newer_file_replaces_only_the_columns_it_has() {
    let mut stored = people("Student,ID,SIS User ID,SIS Login ID,Section\nGrace,9,007,grace,A")
        .remove(0)
        .1;
    stored.update(people("username,section,group\ngrace,,4").remove(0).1);
    assert_eq!(stored.student_id.as_deref(), Some("007"));
    assert_eq!(stored.section.as_deref(), Some(""));
    assert_eq!(stored.group.as_deref(), Some("4"));
    assert_eq!(stored.source["ID"], "9");
}

#[test]
fn the_teacher_is_told_what_was_understood() {
    let roster = roster(
        "Lab list\n\nLogin;Vorname;Name;Team;Room\ngrace;Grace;Hopper;x;1\n;;;;\nTotal;;;;1\n",
    );
    assert_eq!(roster.students[0].row, 4);
    assert_eq!(
        roster.understood,
        r#"file: text, UTF-8, separated by semicolons
header: row 3
login: column 1 "Login"
full name: column 2 "Vorname" and column 3 "Name"
partner group: column 4 "Team"
columns not used: 5 "Room"
skipped: row 1 (title "Lab list"), row 6 (a total)
students: 1"#
    );
}

fn read_partners(bytes: &[u8]) -> Result<Vec<Vec<Name>>, RosterError> {
    Ok(read_pairing(bytes)?.groups)
}

proptest! {
    #![proptest_config(crate::seeded_cases(300))]

    #[test]
    fn damage_gives_a_printable_answer(
        as_workbook: bool,
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6),
    ) {
        let mut file = if as_workbook { workbooks::clean() } else { CLEAN.into() };
        for (place, byte) in edits {
            *place.get_mut(&mut file) = byte;
        }
        let answer = read(&file, None).map_or_else(|error| error.to_string(), |roster| roster.understood);
        let answer = answer + &read_partners(&file).err().map(|error| error.to_string()).unwrap_or_default();
        prop_assert!(!answer.contains(|c: char| c.is_control() && c != '\n'), "{answer:?}");
    }

    #[test]
    fn merged_cells_in_any_place_make_no_rows(areas in prop::collection::vec("[A-G][0-6]:[A-G][0-6]", 1..6)) {
        let file = workbooks::merged(CLEAN, &areas.iter().map(String::as_str).collect::<Vec<_>>());
        prop_assert!(read(&file, None).map_or(0, |roster| roster.students.len()) <= CLEAN.lines().count());
    }

    #[test]
    fn any_pair_sheet_puts_each_login_in_one_group(file in "(login,group\n|partner 1,partner 2\n)?[abcA,,\n]{0,16}") {
        let logins: Vec<_> = read_partners(file.as_bytes()).unwrap_or_default().concat().iter().map(Name::key).collect();
        prop_assert_eq!(logins.iter().collect::<std::collections::HashSet<_>>().len(), logins.len());
    }

    #[test]
    fn any_names_come_back_from_any_separator(
        names in prop::collection::vec("[a-zé\",;|]{1,6}( [a-z\",;|]{1,6})?", 1..6),
        separator in prop::sample::select(b",;\t|".as_slice()),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["name", "username"]).unwrap();
        for (index, name) in names.iter().enumerate() {
            writer.write_record([name, &format!("s{index}")]).unwrap();
        }
        let people = people(writer.into_inner().unwrap());
        prop_assert_eq!(people.into_iter().filter_map(|person| person.1.full_name).collect::<Vec<_>>(), names);
    }
}
