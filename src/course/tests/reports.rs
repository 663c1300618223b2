//! What staff are told: the gradebook, warnings, and who is stuck.

use std::sync::Arc;

use super::*;
use crate::course::credit::{Completion, Source};
use crate::course::gradebook::Gradebook;
use crate::course::task::Why;
use crate::course::warnings;

#[test]
fn a_gradebook_says_why_each_grade_is_what_it_is() {
    let (mut class, times) = (
        class(),
        "opens = @2 ; closes = @10 ; late = {percent=12.5,days=2}",
    );
    class.set(3, "typo".into(), None);
    class.set(4, "tardy".into(), None);
    for (id, at) in [(ADA, 40), (CY, 1), (3, 5), (4, 100)] {
        complete(&mut class, id, &lab(times), at);
    }
    class.set(
        ADA,
        "Ada2".into(),
        class.get(ADA).unwrap().details().cloned(),
    );
    let written = |policy: &str, is_term: bool| {
        let (labs, mut out) = ([Arc::new(lab(policy))], Vec::new());
        let gradebook = Gradebook::new(&labs, &class);
        if is_term {
            gradebook.write_term(&mut out)
        } else {
            gradebook.write_lab(&labs[0], &mut out)
        }
        .unwrap();
        String::from_utf8(out)
            .unwrap()
            .lines()
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        written(times, false),
        [
            "\u{feff}name,full_name,student_id,section,group,search,points,on_roster,search_by,search_note",
            "Ada2,Ada,,Mon,g,2030-01-02T16:00:00+00:00,1.5,yes,Ada2,late by 2 days: 75%",
            "bob,'=Bob,,Tue,g,2030-01-02T16:00:00+00:00,1.5,yes,Ada2,by partner Ada2; late by 2 days: 75%",
            "cy,Cy,,Mon,,,0,yes,,\"early: completed 2030-01-01 01:00 UTC, opens 2030-01-01 02:00 UTC\"",
            "typo,,,,,2030-01-01T05:00:00+00:00,2,no,typo,",
        ]
    );
    let exceptions = "closes = @0 ; [student.bob] ; revoke = ['search'] ; [student.cy] ; grant = ['search'] ; note = 'ill'";
    assert_eq!(
        written(exceptions, true),
        [
            "\u{feff}name,full_name,student_id,section,group,Lab,points,on_roster,Lab_note",
            "Ada2,Ada,,Mon,g,1.5,1.5,yes,search: keeps the 75% that it was given",
            "bob,'=Bob,,Tue,g,0,0,yes,search: revoked",
            "cy,Cy,,Mon,,2,2,yes,search: granted; ill",
            "typo,,,,,2,2,no,search: keeps the 100% that it was given",
        ]
    );
}

#[test]
fn each_slip_draws_a_warning_and_a_sound_file_none() {
    let mut class = class();
    let warned = |policy: &str, class: &Class| {
        [
            warnings::in_file(&lab(policy)),
            warnings::against_class(&lab(policy), class),
        ]
        .concat()
        .join("\n")
    };
    assert_eq!(
        warned(
            "[section.mon] ; closes = @1 ; [section.Tue] ; closes = @2 ; [student.ADA]",
            &class
        ),
        ""
    );
    for (policy, warning) in [
        ("[student.eve]", "not on the roster: \"eve\""),
        (
            "partners = 'pairs'",
            "in pairs, but not on the roster: \"zed\"",
        ),
        (
            "[student.ada] ; grant = ['sarch']",
            "\"sarch\", which is not a task",
        ),
        (
            "[section.Wed] ; closes = @1",
            "nobody on the roster is in them: \"Wed\"",
        ),
        (
            "[section.Mon] ; closes = @1",
            "have no times, so they get the lab's: \"Tue\"",
        ),
        ("[section.Mon]", "\"Mon\" has no times"),
        (
            "opens = @5 ; [student.ada] ; closes = @4",
            "closes before it opens: \"ada\"",
        ),
        ("late = {percent=1,days=1}", "without `closes`"),
    ] {
        assert!(
            warned(policy, &class).contains(warning),
            "{policy}: {}",
            warned(policy, &class)
        );
    }
    for (lab, task) in [("Lab", "serch"), ("Lab", "find"), ("Old", "search")] {
        class.get_mut(CY).unwrap().work_mut(lab, task).completions = vec![Completion {
            at: hour(1).into(),
            by: "cy".into(),
            source: Source::Own,
            kept: Default::default(),
            goal: None,
        }]
        .into();
    }
    assert!(warned("", &class).starts_with("passes of {\"find\"} earn nothing"));
    assert!(
        warnings::of_other_labs(&[Arc::new(lab(""))], true, &class)
            .unwrap()
            .contains("[\"Old\"]")
    );
    assert_eq!(
        warnings::of_other_labs(&[Arc::new(lab(""))], false, &class),
        None
    );
}

#[test]
fn rounds_that_passed_one_task_leave_nobody_stuck_on_another() {
    let (mut class, mut lab) = (class(), lab(""));
    let framing = b"name = 'Lab'\n[[task]]\nname = 'framing'\ngame = 'guess'\ndrill = true";
    lab.tasks
        .extend(Lab::parse(framing, &TimeZone::UTC).unwrap().tasks);
    complete(&mut class, CY, &lab, 5);
    let mut stuck_since = |why: Why, at| {
        let attempts = &mut class
            .get_mut(CY)
            .unwrap()
            .work_mut("Lab", "framing")
            .attempts;
        attempts.rounds = 1;
        attempts.see(hour(1));
        attempts.see(hour(at));
        attempts.failure = Some(why.because("").into());
        Assessment::new(&lab, &class, class.get(CY).unwrap())
            .progress(hour(at))
            .obstacle
            .map(|obstacle| obstacle.since)
    };
    assert_eq!(stuck_since(Why::NoDrill, 5), None);
    assert_eq!(
        [stuck_since(Why::OverPar, 5), stuck_since(Why::NoDrill, 6)],
        [Some(hour(5)); 2]
    );
}

#[test]
fn a_suspected_typo_follows_the_roster() {
    let mut class = class();
    class.set(3, "bobb".into(), None);
    let typo = |class: &Class| class.suspected_typo(class.get(3).unwrap());
    assert_eq!(typo(&class).as_deref(), Some("perhaps bob"));
    class.remove(BOB);
    assert_eq!(typo(&class), None);
    class.set(4, "bobby".into(), Some(Default::default()));
    assert_eq!(typo(&class).as_deref(), Some("perhaps bobby"));
}
