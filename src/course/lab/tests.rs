use jiff::SignedDuration;
use proptest::prelude::*;

use super::file::LabError;
use super::*;

const RELEASED: &str = include_str!("../../../tests/integration/released_lab.toml");
const TASK: &str = "[[task]]\nname = 'search'\ngame = 'guess'\n";

fn parse(text: &str) -> Result<Lab, LabError> {
    Lab::parse(text.as_bytes(), &TimeZone::fixed(jiff::tz::offset(2)))
}

/// `policy` starts on line 2.
fn with(policy: &str) -> Result<Lab, LabError> {
    parse(&format!("name = 'Lab'\n{policy}\n{TASK}"))
}

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

#[test]
fn the_released_example_sets_three_tasks() {
    let tasks = parse(RELEASED)
        .unwrap()
        .tasks
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>();
    let search = "NEW guess 1 1000000 adaptive: finish within 20 attempts, 20 rounds in a row";
    assert_eq!(
        tasks,
        [
            search,
            "NEW forecast lab: score 50 or more at move 100",
            &format!("DRILL on, then {search}")
        ]
    );
}

#[test]
fn notepad_old_macs_and_web_pages_give_the_same_lab() {
    let example = parse(EXAMPLE).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{EXAMPLE}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(Lab::parse(&utf16, &example.policy.zone).unwrap(), example);
    assert_eq!(parse(&EXAMPLE.replace('\n', "\r")).unwrap(), example);
    assert_eq!(parse(&EXAMPLE.replace(' ', "\u{a0}")).unwrap(), example);
}

#[test]
fn the_public_file_sets_the_same_tasks_and_no_policy() {
    let inline = "name = 'x'\ntask = [{ name = 'a', game = 'guess', points = 0.1, within_seconds = 1e-3 }]\n\
                  partners = 'none'\nstudent.ada.note = 'ill'";
    for text in [EXAMPLE, SERVER_EXAMPLE, RELEASED, inline] {
        let lab = parse(text).unwrap();
        let copy = parse(&lab.public_file).unwrap();
        assert_eq!(copy.policy, with("").unwrap().policy);
        assert_eq!(copy.without_policy(), lab.without_policy());
    }
}

#[test]
fn a_description_is_plain_text_with_a_short_summary() {
    let summary = |text: &str| {
        with(&format!("description = \"{text}\"")).map(|lab| lab.description.summary())
    };
    assert_eq!(summary(" "), Ok(None));
    assert_eq!(summary("\\n a\\n  b\\n \\nc"), Ok(Some("a b".into())));
    assert_eq!(summary(&"é".repeat(161)), Ok(Some("é".repeat(160) + "...")));
    for text in ["\\u001b[2J", "caf\u{fffd}"] {
        let error = summary(text).unwrap_err();
        assert!(error.line == 2 && error.cause.contains("UTF-8"), "{error}");
    }
}

#[test]
fn times_are_local_unless_they_say_otherwise() {
    for written in [
        "closes = 2030-01-15T16:00:00",
        "closes = '2030-01-15 16:00'",
        "closes = 2030-01-15T14:00:00Z",
        "closes = 2030-01-15 15:00:00+01:00",
        "closes = '2030-01-15T09:00[America/New_York]'",
        "closes = '2030-01-15T09:00-05:00[America/New_York]'",
        "closes = '2030-01-15T14:00Z[America/New_York]'",
        "zone = 'America/New_York'\ncloses = 2030-01-15T09:00:00",
        "zone = 'Asia/Tokyo'\ncloses = 2030-01-15T14:00:00Z",
    ] {
        let closes = with(written).unwrap().policy.times.closes.unwrap();
        assert_eq!(closes.timestamp(), time("2030-01-15T14:00Z"), "{written}");
    }
}

#[test]
fn an_unknown_local_zone_refuses_only_the_times_that_need_it() {
    let parse = |policy: &str| {
        Lab::parse(
            format!("name = 'L'\n{policy}\n{TASK}").as_bytes(),
            &TimeZone::unknown(),
        )
    };
    assert!(
        parse("closes = 2030-01-15T16:00:00")
            .unwrap_err()
            .cause
            .contains("TZ")
    );
    assert!(
        parse("closes = 2030-01-15T16:00:00Z")
            .unwrap()
            .policy
            .warnings[0]
            .contains("TZ")
    );
    assert!(
        parse("zone = 'UTC'\ncloses = 2030-01-15T16:00:00")
            .unwrap()
            .policy
            .warnings
            .is_empty()
    );
}

#[test]
fn a_zone_without_daylight_time_is_doubted_once() {
    for (policy, place) in [
        (
            "zone = 'est'\ncloses = 2030-07-20T12:00:00",
            "America/New_York",
        ),
        ("zone = 'GMT'", "Europe/London"),
        ("zone = 'Etc/GMT-1'", "Europe/Berlin"),
        ("closes = '2030-07-20T12:00[MST]'", "America/Denver"),
    ] {
        let warnings = with(policy).unwrap().policy.warnings;
        let is_right = |doubt: &str| doubt.contains("no daylight time") && doubt.contains(place);
        assert!(
            matches!(&warnings[..], [doubt] if is_right(doubt)),
            "{warnings:?}"
        );
    }
    for zone in ["UTC", "EST5EDT", "America/Phoenix"] {
        assert!(
            with(&format!("zone = '{zone}'"))
                .unwrap()
                .policy
                .warnings
                .is_empty()
        );
    }
}

#[test]
fn a_time_at_a_change_of_the_clocks_is_doubted() {
    for (written, taken) in [
        ("2030-03-10T02:30:00", "03:30 EDT"),
        ("2030-11-03T01:30:00", "01:30 EDT"),
    ] {
        let warnings = with(&format!("zone = 'America/New_York'\ncloses = {written}"))
            .unwrap()
            .policy
            .warnings;
        assert!(
            warnings[0].starts_with("line 3") && warnings[0].ends_with(taken),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_mistake_in_the_policy_is_reported_with_its_line() {
    for (policy, line, cause) in [
        ("closes = '2030-01-15 23:59 EST'", 2, "\" EST\""),
        ("closes = 2030-01-15T23:59:00 EST", 2, "\" EST\""),
        ("closes = '2030-01-15 11:59PM'", 2, "\"PM\""),
        ("closes = '2030-01-15 23:59:00 -0500'", 2, "\" -0500\""),
        (
            "closes = 2030-01-15T23:59[America/New_York]",
            2,
            "in quotes",
        ),
        (
            "closes = '2030-01-15T23:59[America/Gotham]'",
            2,
            "America/Gotham",
        ),
        (
            "closes = '2030-01-15T23:59-04:00[America/New_York]'",
            2,
            "offset",
        ),
        ("closes = 2030-01-15", 2, "a date and a time"),
        (
            "closes = 2030-01-31T24:00:00",
            2,
            "write 2030-02-01T00:00:00",
        ),
        (
            "student.ada.closes = 2030-01-20 24:00",
            2,
            "write 2030-01-21T00:00:00",
        ),
        (
            "closes = '2030-01-20 24:00'",
            2,
            "write 2030-01-21T00:00:00",
        ),
        (
            "closes = 2030-02-30T12:00:00",
            2,
            "no such day as 2030-02-30",
        ),
        ("opens = 2030-20-01T12:00:00", 2, "year, month, day"),
        (
            r#"partners = "sheets\pairs.csv""#,
            2,
            "write / in its place",
        ),
        (
            r#"partners = "C:\Users\pat\pairs.csv""#,
            2,
            "write / in its place",
        ),
        (r#"partners = "sheets\new.csv""#, 2, "write / in its place"),
        ("partners = \"pairs.csv”", 2, "curled"),
        ("partners = “pairs.csv\"", 2, "curled"),
        ("partners = 'pairs #1.csv’", 2, "curled"),
        ("[section.\"Mon 9”]", 2, "curled"),
        ("[student.ada]\ngrant = [\"a”, \"b”]", 3, "curled"),
        ("closes = soon # “late”", 2, "a date and a time"),
        ("```", 2, "Markdown"),
        ("Here is the lab:\n\n```toml", 2, "Markdown"),
        ("closes = 5", 2, "a date and a time"),
        ("zone = 'Eastern'", 2, "\"Eastern\" is not a time zone"),
        (
            "opens = 2030-01-15T10:00:00\ncloses = 2030-01-15T10:00:00",
            3,
            "close after it opens",
        ),
        (
            "opens = 2030-01-15T10:00:00\n[section.A]\ncloses = 2030-01-15T09:00:00",
            3,
            "close before it opens",
        ),
        ("late = 10", 2, "{ percent = 10, days = 3 }"),
        ("late = { percent = 10 }", 2, "days"),
        ("late = { percent = 101, days = 1 }", 2, "0 to 100"),
        ("late = { percent = nan, days = 1 }", 2, "0 to 100"),
        ("late = { percent = 10, days = -1 }", 2, "0 to 1000"),
        ("partners = ' '", 2, "pair sheet"),
        ("[section.A]\n[section.a]", 3, "two tables"),
        ("[section.Mon 9]", 2, "in quotes"),
        (
            "[section.A]\ngrant = ['search']",
            3,
            "unknown field `grant`",
        ),
        ("[section.A]\npartners = 'none'", 3, "above the first"),
        ("[student.Ada]\n[student.ada]", 3, "two tables"),
        ("[student.jose.n]", 2, "in quotes"),
        ("[student.'Ada Lovelace']", 2, "not a student's login"),
        ("[student.ada]\ngrant = 'search'", 3, "[brackets]"),
        (
            "[student.ada]\ngrant = ['search']\nrevoke = ['Search']",
            3,
            "both granted and revoked",
        ),
    ] {
        let error = with(policy).unwrap_err();
        assert!(
            error.line == line && error.cause.contains(cause),
            "{policy}: {error}"
        );
    }
}

#[test]
fn a_mistake_in_a_task_is_reported_with_its_line() {
    for (right, wrong, cause) in [
        ("rounds = 20 ", "round = 20 ", "unknown field `round`"),
        ("rounds = 20 ", "rounds = 0 ", "1 or more"),
        ("min_score = 50", "min_score = 101", "100 at most"),
        ("min_score = 50", "max_attempts = 50", "belong to guess"),
        ("within_par = true ", "max_attempts = 19 ", "fewer than 20"),
        ("\"forecast lab\"", "\"forecast lab seed=1\"", "never count"),
        (
            "\"forecast lab\"",
            "\"forecast lob\"",
            "lob is not an opponent",
        ),
        ("\"outwit\"", "\"SEARCH\"", "earlier task"),
        ("\"outwit\"", "\"out wit\"", "ASCII letters"),
        ("\"forecast lab\"", "“forecast lab”", "curled"),
        ("points = 1", "points = '1'", "expected a number"),
        ("rounds = 20 ", "rounds = 2.5 ", "expected a whole number"),
        ("points = 1", "points = nan", "points must be"),
    ] {
        let error = parse(&RELEASED.replacen(right, wrong, 1)).unwrap_err();
        assert_eq!(
            Some(error.line - 1),
            RELEASED.lines().position(|line| line.contains(right)),
            "{error}"
        );
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_sections_name_is_spelled_as_the_roster_would() {
    assert!(
        with("[section.' Mo\u{308}n  9']")
            .unwrap()
            .policy
            .sections
            .iter()
            .any(|section| section.name == "Mön 9")
    );
}

#[test]
fn a_lab_has_up_to_100_tasks() {
    let lab = |tasks| {
        (0..tasks).fold("name = 'L'\n".to_owned(), |text, n| {
            text + &TASK.replace("search", &format!("exercise{n}"))
        })
    };
    assert_eq!(parse(&lab(100)).unwrap().tasks.len(), 100);
    assert!(parse(&lab(101)).unwrap_err().cause.contains("100 tasks"));
}

#[test]
fn each_key_comes_from_the_student_then_the_most_generous_section_then_the_lab() {
    let lab = with(
        "zone = 'UTC'\nopens = 2030-01-01T00:00:00\ncloses = 2030-01-20T00:00:00\nlate = { percent = 50, days = 1 }
         [section.A]\nopens = 2030-01-02T00:00:00\ncloses = 2030-01-03T00:00:00\nlate = { percent = 5, days = 1 }
         [section.B]\nopens = 2030-01-04T00:00:00\ncloses = 2030-01-05T00:00:00\nlate = { percent = 20, days = 3 }
         [section.C]\ncloses = 2030-01-04T00:00:00
         [student.ada]\ncloses = 2030-01-02T12:00:00",
    )
    .unwrap();
    let by_day = |login, sections: &str| {
        let terms = lab.policy.terms(
            Some(login),
            lab.policy
                .sections
                .iter()
                .filter(|section| sections.contains(&section.name)),
        );
        let noon = |day| time(&format!("2030-01-0{day}T12:00Z"));
        (1..=8)
            .map(|day| terms.timing(noon(day)).percent().to_string())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(by_day("bob", ""), "100 100 100 100 100 100 100 100");
    assert_eq!(by_day("bob", "A"), "0 100 95 0 0 0 0 0");
    assert_eq!(by_day("bob", "C"), "100 100 100 50 0 0 0 0");
    assert_eq!(by_day("bob", "AB"), "0 100 100 100 95 60 40 0");
    assert_eq!(by_day("ada", "A"), "0 95 0 0 0 0 0 0");
}

proptest! {
    #![proptest_config(crate::seeded_cases(400))]

    /// The deadlines lie around the changes of the clocks in both hemispheres, one of them by half an hour.
    #[test]
    fn each_late_day_ends_at_the_deadlines_time_of_day(
        zone in prop::sample::select(&["America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "UTC"][..]),
        start in prop::sample::select(&["2030-03-05", "2030-03-27", "2030-04-02", "2030-10-01", "2030-10-23", "2030-10-29"][..]),
        (offset, hour, minute) in (0..7, 4..24_i8, 0..60_i8),
        (percent, days) in (0..40_u32, 0..8_u32),
    ) {
        let date = |days: i64| start.parse::<jiff::civil::Date>().unwrap() + jiff::Span::new().days(i64::from(offset) + days);
        let local = |days| date(days).at(hour, minute, 0, 0);
        let lab = with(&format!("zone = '{zone}'\ncloses = {}\nlate = {{ percent = {percent}, days = {days} }}", local(0))).unwrap();
        let terms = lab.policy.section_terms(None);
        let worth = |day: u32| if day <= days { f64::from(100_u32.saturating_sub(percent * day)) } else { 0.0 };
        for day in 0..10 {
            let end = lab.policy.zone.to_timestamp(local(day.into())).unwrap();
            prop_assert_eq!(f64::from(terms.timing(end - SignedDuration::from_micros(1)).percent()), worth(day));
            prop_assert_eq!(f64::from(terms.timing(end).percent()), worth(day + 1));
            if day > 0 && worth(day) > 0.0 && worth(day + 1) == 0.0 {
                prop_assert_eq!(terms.late_until().map(|until| until.timestamp()), Some(end));
            }
        }
    }
}
