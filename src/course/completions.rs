//! When one student completed one task: the facts that credit is worked out from.

use std::sync::Arc;

use jiff::Timestamp;

use super::lab::Policy;
use super::points::Percent;

/// Beyond this many, a list keeps only the times that [`redundant`] must spare.
const KEPT_TIMES: usize = 16;

/// Both lists are in order of time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completions {
    pub own: Vec<Timestamp>,
    /// By whoever was in the student's roster group at that moment.
    pub shared: Vec<Pass>,
    /// The most that a reply's `passed=` has told the student, or that a file of format 1 holds.
    pub announced: Option<Pass>,
}

/// A completion, and credit for it that no change of times can lower.
#[derive(Clone, Debug, PartialEq)]
pub struct Pass {
    pub at: Timestamp,
    /// A login, so that it outlives a partner's account.
    pub by: Arc<str>,
    pub percent: Percent,
}

/// Each `add` returns false if it is a repeat that can change nobody's credit under `policy`.
impl Completions {
    pub fn add_own(&mut self, at: Timestamp, policy: &Policy) -> bool {
        let place = self.own.partition_point(|&time| time <= at);
        self.own.insert(place, at);
        let matters = is_first_since_opening(&self.own, place, policy);
        if let Some(index) = redundant(&self.own, None, policy) {
            self.own.remove(index);
        }
        matters
    }

    pub fn add_shared(&mut self, share: Pass, policy: &Policy) -> bool {
        let place = self.shared.partition_point(|other| other.at <= share.at);
        self.shared.insert(place, share);
        let times: Vec<_> = self.shared.iter().map(|share| share.at).collect();
        let best = (0..times.len())
            .rev()
            .max_by_key(|&index| self.shared[index].percent);
        if let Some(index) = redundant(&times, best, policy) {
            self.shared.remove(index);
        }
        best == Some(place) || is_first_since_opening(&times, place, policy)
    }

    pub fn add_announced(&mut self, pass: Pass) -> bool {
        let is_more = self
            .announced
            .as_ref()
            .is_none_or(|earlier| earlier.percent < pass.percent);
        if is_more {
            self.announced = Some(pass);
        }
        is_more
    }

    pub fn is_empty(&self) -> bool {
        self.own.is_empty() && self.shared.is_empty() && self.announced.is_none()
    }

    pub fn rename(&mut self, old: &str, new: &Arc<str>) {
        let passes = self.shared.iter_mut().chain(&mut self.announced);
        passes
            .filter(|pass| pass.by.eq_ignore_ascii_case(old))
            .for_each(|pass| pass.by = Arc::clone(new));
    }
}

/// Credit only falls with time, so under any terms the first completion since opening is the one that counts.
fn is_first_since_opening(times: &[Timestamp], index: usize, policy: &Policy) -> bool {
    index == 0
        || policy
            .openings()
            .any(|opens| times[index - 1] < opens && opens <= times[index])
}

/// The time to forget, if there are too many: never the last, `spared`, or one that counts for somebody today.
///
/// It takes the one whose neighbours are closest, so a burst of repeats thins out before separate sittings do.
/// Any later `opens` and `closes` that held it, and are as far apart as those neighbours, hold one of them too.
fn redundant(times: &[Timestamp], spared: Option<usize>, policy: &Policy) -> Option<usize> {
    if times.len() <= KEPT_TIMES {
        return None;
    }
    (1..times.len() - 1)
        .filter(|&index| Some(index) != spared && !is_first_since_opening(times, index, policy))
        .min_by_key(|&index| times[index + 1].as_microsecond() - times[index - 1].as_microsecond())
}
