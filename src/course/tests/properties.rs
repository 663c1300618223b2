//! Credit for random completions and times, against plain arithmetic.

use proptest::prelude::*;

use super::*;
use crate::course::credit::Source;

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
