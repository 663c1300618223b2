//! Credit, from completions and lab files to the gradebook.

use std::sync::Arc;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;

use super::class::Class;
use super::credit::Award;
use super::credit::{Assessment, Completion, Source};
use super::gradebook::Gradebook;
use super::lab::{Lab, Partners};
use super::task::Why;
use super::{roster, warnings};
use crate::protocol::player::AccountId;

const ROSTER: &str = "login,name,section,group\nada,Ada,Mon,g\nbob,=Bob,Tue,g\ncy,Cy,Mon,\n";
const ADA: AccountId = 0;
const BOB: AccountId = 1;
const CY: AccountId = 2;

fn class() -> Class {
    let mut class = Class::default();
    for (student, id) in roster::read(ROSTER.as_bytes(), None)
        .unwrap()
        .students
        .into_iter()
        .zip(0..)
    {
        class.set(id, student.login.into(), Some(student.details));
    }
    class
}

fn hour(hour: i64) -> Timestamp {
    "2030-01-01T00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hour)
}

/// `@5` stands for the fifth hour of 2030. A pair sheet pairs ada with cy.
fn lab(policy: &str) -> Lab {
    let words = policy.split(' ').map(|word| {
        word.strip_prefix('@')
            .map_or(word.into(), |n| hour(n.parse().unwrap()).to_string())
    });
    let policy = words.collect::<Vec<_>>().join(" ").replace(" ; ", "\n");
    let task = "[[task]]\nname = 'search'\nwas = ['serch']\ngame = 'guess'\npoints = 2";
    let mut lab = Lab::parse(
        format!("name = 'Lab'\n{policy}\n{task}").as_bytes(),
        &TimeZone::UTC,
    )
    .unwrap();
    if let Partners::Sheet(sheet) = &mut lab.policy.partners {
        sheet.fill(roster::read_pairing(b"login,pair\nada,1\nCY,1\nzed,2").unwrap());
    }
    lab
}

/// And saves it.
fn complete(class: &mut Class, id: AccountId, lab: &Lab, at: i64) -> Award {
    let (award, changed) = class.complete(id, lab, &lab.tasks[0], hour(at)).unwrap();
    save(class, lab, changed);
    award
}

fn save(class: &mut Class, lab: &Lab, changed: Vec<AccountId>) {
    for id in changed {
        let work = class
            .get_mut(id)
            .unwrap()
            .work_mut(&lab.name, &lab.tasks[0].name);
        if let Some(unsaved) = work.unsaved.clone() {
            work.set_saved(*unsaved);
        }
    }
}

/// Of ada, bob and cy.
fn percents(class: &Class, lab: &Lab) -> [f64; 3] {
    [ADA, BOB, CY].map(|id| {
        Assessment::new(lab, class, class.get(id).unwrap())
            .credit(&lab.tasks[0])
            .percent
            .into()
    })
}

fn told(award: Award) -> f64 {
    if let Award::Passed { credit, .. } = award {
        credit.into()
    } else {
        0.0
    }
}

#[test]
fn an_extension_or_a_late_policy_added_afterwards_takes_effect() {
    let (mut class, closed) = (class(), lab("closes = @10"));
    assert_eq!(complete(&mut class, CY, &closed, 40), Award::Late);
    assert_eq!(percents(&class, &closed), [0.0; 3]);
    assert_eq!(
        percents(&class, &lab("closes = @10 ; late = {percent=10,days=3}"))[2],
        80.0
    );
    assert_eq!(
        percents(&class, &lab("closes = @10 ; [student.CY] ; closes = @41"))[2],
        100.0
    );
}

#[test]
fn announced_credit_falls_only_to_revoke() {
    let (mut class, open) = (class(), lab("closes = @10 ; late = {percent=10,days=3}"));
    assert_eq!(told(complete(&mut class, CY, &open, 11)), 90.0);
    for later in [
        "closes = @1",
        "opens = @20",
        "closes = @10 ; late = {percent=50,days=3}",
    ] {
        assert_eq!(percents(&class, &lab(later))[2], 90.0, "{later}");
    }
    assert_eq!(told(complete(&mut class, CY, &open, 1000)), 90.0);
    let revoked = lab("[student.cy] ; revoke = ['serch']");
    assert_eq!(complete(&mut class, CY, &revoked, 1001), Award::Revoked);
    assert_eq!(percents(&class, &revoked)[2], 0.0);
}

#[test]
fn credit_counts_once_it_is_saved_and_a_repeat_need_not_wait() {
    let (mut class, lab) = (class(), lab(""));
    let is_saved = |award| matches!(award, Award::Passed { is_saved: true, .. });
    for at in [1, 2] {
        assert!(!is_saved(
            class
                .complete(ADA, &lab, &lab.tasks[0], hour(at))
                .unwrap()
                .0
        ));
        assert_eq!(percents(&class, &lab), [0.0; 3]);
    }
    complete(&mut class, ADA, &lab, 3);
    assert!(is_saved(complete(&mut class, ADA, &lab, 4)));
}

#[test]
fn a_roster_group_shares_with_its_members_of_that_moment_for_good() {
    let (mut class, open) = (class(), lab("closes = @10"));
    complete(&mut class, ADA, &open, 5);
    let in_group = class.get(BOB).unwrap().details().cloned();
    class.set(CY, "cy".into(), in_group);
    class.set(BOB, "bob".into(), Some(Default::default()));
    assert_eq!(percents(&class, &lab("closes = @1")), [100.0, 100.0, 0.0]);
    assert_eq!(
        percents(&class, &lab("partners = 'none'")),
        [100.0, 0.0, 0.0]
    );
    class.remove(ADA);
    assert!(
        Assessment::new(&open, &class, class.get(BOB).unwrap())
            .credit(&open.tasks[0])
            .is_pass()
    );
}

#[test]
fn a_pair_sheets_share_follows_the_file_and_the_times_of_whoever_gets_it() {
    let mut class = class();
    complete(&mut class, ADA, &lab("partners = 'none'"), 5);
    let with = |policy: &str| {
        lab(&format!(
            "partners = 'pairs' ; late = {{percent=25,days=1}} ; {policy}"
        ))
    };
    assert_eq!(percents(&class, &with("")), [100.0, 0.0, 100.0]);
    assert_eq!(
        percents(&class, &with("[student.cy] ; closes = @4")),
        [100.0, 0.0, 75.0]
    );
    let later = with("[student.cy] ; opens = @6");
    assert_eq!(percents(&class, &later), [100.0, 0.0, 0.0]);
    complete(&mut class, ADA, &later, 7);
    assert_eq!(percents(&class, &later), [100.0, 0.0, 100.0]);
}

#[test]
fn partners_who_complete_at_one_moment_each_count_as_having_done_so() {
    for (policy, partner) in [("", BOB), ("partners = 'pairs'", CY)] {
        let (mut class, lab) = (class(), lab(policy));
        for id in [ADA, partner] {
            let changed = class
                .add_completion(id, &lab, &lab.tasks[0], hour(1))
                .unwrap();
            save(&mut class, &lab, changed);
        }
        for id in [ADA, partner] {
            let assessment = Assessment::new(&lab, &class, class.get(id).unwrap());
            let credit = assessment.credit(&lab.tasks[0]);
            assert!(credit.is_pass());
            assert_eq!(assessment.explain(&credit), "", "{policy}");
        }
    }
}

#[test]
fn an_announced_completion_is_one_entry_even_after_a_merge_with_its_earlier_self() {
    let (mut class, lab) = (class(), lab(""));
    let stored = |class: &Class| class.get(CY).unwrap().work_in("Lab")[0].completions.clone();
    let changed = class
        .add_completion(CY, &lab, &lab.tasks[0], hour(1))
        .unwrap();
    save(&mut class, &lab, changed);
    let mut merged = stored(&class);
    complete(&mut class, CY, &lab, 2);
    let announced = stored(&class);
    let kept = announced.iter().map(|each| f64::from(each.kept));
    assert_eq!(kept.collect::<Vec<_>>(), [100.0, 0.0]);
    merged.merge(&announced);
    assert_eq!(merged, announced);
}

#[test]
fn a_flood_of_repeats_hides_no_separate_sitting() {
    let (mut class, unopened) = (class(), lab("opens = @5000"));
    for at in (0..100).chain([500]).chain(1000..1100) {
        assert_eq!(complete(&mut class, CY, &unopened, at), Award::Early);
    }
    assert_eq!(
        class
            .get(CY)
            .unwrap()
            .work("Lab", "search")
            .unwrap()
            .completions
            .with_source(Source::Own)
            .count(),
        16
    );
    assert_eq!(
        percents(&class, &lab("opens = @499 ; closes = @501"))[2],
        100.0
    );
    assert_eq!(
        percents(&class, &lab("opens = @200 ; closes = @400"))[2],
        0.0
    );
}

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

/// Hours for the lab and for cy, and a late policy.
#[derive(Clone, Debug)]
struct Hours {
    windows: [(i64, i64); 2],
    late: (i64, i64),
}

impl Hours {
    fn any() -> impl Strategy<Value = Self> {
        let window = || (0..200_i64, 1..60_i64).prop_map(|(opens, length)| (opens, opens + length));
        ([window(), window()], (0..60_i64, 0..4_i64))
            .prop_map(|(windows, late)| Self { windows, late })
    }

    fn lab(&self, partners: &str) -> Lab {
        let [all, own] = self
            .windows
            .map(|(opens, closes)| format!("opens = @{opens} ; closes = @{closes}"));
        let (percent, days) = self.late;
        lab(&format!(
            "{partners} ; late = {{percent={percent},days={days}}} ; {all} ; [student.cy] ; {own}"
        ))
    }

    /// The best that any of `times` is worth to `id`, by plain arithmetic.
    fn best(&self, id: AccountId, times: impl Iterator<Item = i64>) -> f64 {
        let ((opens, closes), (percent, days)) = (self.windows[usize::from(id == CY)], self.late);
        let day = |at: i64| {
            if at < closes {
                0
            } else {
                (at - closes) / 24 + 1
            }
        };
        let earning = times.filter(|&at| at >= opens && day(at) <= days);
        earning
            .map(|at| (100 - percent * day(at)).max(0))
            .max()
            .unwrap_or(0) as f64
    }
}

fn completions(most: usize) -> impl Strategy<Value = Vec<(i64, AccountId)>> {
    prop::collection::vec((0..350_i64, ADA..=CY), 0..=most).prop_map(|mut all| {
        all.sort_unstable();
        all
    })
}

proptest! {
    #![proptest_config(crate::seeded_cases(200))]

    #[test]
    fn however_many_completions_there_are_the_best_counts_and_few_are_stored(
        hours in Hours::any(), all in completions(200), has_sheet: bool,
    ) {
        let (mut class, lab) = (class(), hours.lab(if has_sheet { "partners = 'pairs'" } else { "" }));
        let pair = if has_sheet { [ADA, CY] } else { [ADA, BOB] };
        all.iter().for_each(|&(at, id)| _ = complete(&mut class, id, &lab, at));
        for id in [ADA, BOB, CY] {
            let counts = |by| by == id || pair.contains(&id) && pair.contains(&by);
            let times = all.iter().filter(|&&(_, by)| counts(by)).map(|&(at, _)| at);
            prop_assert_eq!(percents(&class, &lab)[id as usize], hours.best(id, times));
            let mut stored = class.get(id).unwrap().work_in("Lab").iter().map(|work| &work.completions);
            prop_assert!(stored.all(|stored| [Source::Own, Source::Group].iter().all(|&source| stored.with_source(source).count() <= 16)));
        }
    }

    #[test]
    fn after_a_change_of_times_credit_is_the_more_of_what_was_told_and_what_is_earned(
        before in Hours::any(), after in Hours::any(), all in completions(16),
    ) {
        let (mut class, lab, mut announced) = (class(), before.lab("partners = 'pairs'"), [0.0_f64; 3]);
        for &(at, id) in &all {
            let credit = told(complete(&mut class, id, &lab, at));
            prop_assert!(credit >= announced[id as usize]);
            prop_assert_eq!(credit, percents(&class, &lab)[id as usize]);
            announced[id as usize] = credit;
        }
        for id in [ADA, BOB, CY] {
            let times = all.iter().filter(|&&(_, by)| (by == BOB) == (id == BOB)).map(|&(at, _)| at);
            let expected = after.best(id, times).max(announced[id as usize]);
            prop_assert_eq!(percents(&class, &after.lab("partners = 'pairs'"))[id as usize], expected);
        }
    }
}
