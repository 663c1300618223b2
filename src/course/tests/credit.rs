//! The rules of credit, one example each.

use super::*;
use crate::course::credit::Source;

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
