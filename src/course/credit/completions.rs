//! The facts that credit is worked out from: one list of completions for each student and task.

use std::sync::Arc;

use crate::course::lab::Policy;
use crate::course::moment::Moment;
use crate::course::points::Percent;
use crate::course::task::Kind;

/// About this many completions are kept for each source and goal. [`redundant`] chooses which to forget.
const KEPT_TIMES: usize = 16;

/// They are in order of time. A term has hundreds of thousands of these lists, so none has spare room.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completions(Box<[Completion]>);

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub at: Moment,
    /// The login of whoever played. It is a name, so that it outlives a partner's account.
    pub by: Arc<str>,
    pub source: Source,
    /// The credit that it gave at the time, which no later change of the lab's times can lower.
    pub kept: Percent,
    /// What the task asked for at the time. Data of the first two formats does not say.
    pub goal: Option<Arc<Kind>>,
}

/// How a completion came to be in a student's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The student played it. It keeps the credit that a reply's `passed=` told them of, if any.
    Own,
    /// Somebody played it who was in the student's roster group at that moment.
    Group,
    /// A reply's `passed=` told the student of it, and it is not among their own: it is a partner's, or under
    /// an earlier name of the task, or from an earlier data format. It is worth what it keeps, and no more.
    Announced,
}

impl From<Vec<Completion>> for Completions {
    fn from(mut all: Vec<Completion>) -> Self {
        all.sort_by_key(|completion| completion.at);
        Self(all.into())
    }
}

impl Completions {
    /// Adds one that is not `Announced`. Returns false if it is a repeat that can change nobody's credit under `policy`.
    pub fn add(&mut self, new: Completion, policy: &Policy) -> bool {
        let (source, goal) = (new.source, new.goal.clone());
        let place = self.insert(new);
        let alike: Vec<_> = (0..self.0.len())
            .filter(|&index| self.0[index].source == source && self.0[index].goal == goal)
            .collect();
        let times: Vec<_> = alike.iter().map(|&index| self.0[index].at).collect();
        let best = (0..alike.len())
            .rev()
            .max_by_key(|&each| self.0[alike[each]].kept);
        if let Some(each) = redundant(&times, best, policy) {
            self.edit(|all| _ = all.remove(alike[each]));
        }
        let among_alike = alike.partition_point(|&index| index < place);
        best == Some(among_alike) || is_first_since_opening(&times, among_alike, policy)
    }

    /// Records the credit that a reply told the student of, if it is more than any told before. Returns whether it is.
    pub fn announce(&mut self, told: Completion) -> bool {
        let is_more = self
            .iter()
            .all(|old| old.source == Source::Group || old.kept < told.kept);
        if is_more {
            self.edit(|all| all.retain(|old| old.source != Source::Announced));
            match self.find(Source::Own, &told) {
                Some(own) => own.kept = told.kept,
                None => {
                    _ = self.insert(Completion {
                        source: Source::Announced,
                        ..told
                    })
                }
            }
        }
        is_more
    }

    /// Adds what it lacks of `other`.
    pub fn merge(&mut self, other: &Self) {
        for new in other.iter() {
            match self.find(new.source, new) {
                Some(old) => old.kept = old.kept.max(new.kept),
                None if new.source == Source::Announced => _ = self.announce(new.clone()),
                None => _ = self.insert(new.clone()),
            }
        }
    }

    /// Finds the entry from `source` that is the same completion as `other`.
    fn find(&mut self, source: Source, other: &Completion) -> Option<&mut Completion> {
        self.0.iter_mut().find(|each| {
            each.source == source
                && (each.at, &each.by, &each.goal) == (other.at, &other.by, &other.goal)
        })
    }

    /// Adds it without forgetting any other, and returns its index.
    fn insert(&mut self, new: Completion) -> usize {
        let place = self.0.partition_point(|other| other.at <= new.at);
        self.edit(|all| all.insert(place, new));
        place
    }

    fn edit(&mut self, change: impl FnOnce(&mut Vec<Completion>)) {
        let mut all = std::mem::take(&mut self.0).into_vec();
        change(&mut all);
        self.0 = all.into();
    }

    pub fn iter(&self) -> impl Iterator<Item = &Completion> {
        self.0.iter()
    }

    pub fn with_source(&self, source: Source) -> impl Iterator<Item = &Completion> {
        self.iter()
            .filter(move |completion| completion.source == source)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn rename(&mut self, old: &str, new: &Arc<str>) {
        for completion in self
            .0
            .iter_mut()
            .filter(|completion| completion.by.eq_ignore_ascii_case(old))
        {
            completion.by = Arc::clone(new);
        }
    }
}

/// Credit only falls with time, so under any terms the first completion since opening is the one that counts.
fn is_first_since_opening(times: &[Moment], index: usize, policy: &Policy) -> bool {
    index == 0
        || policy
            .openings()
            .map(Moment::from)
            .any(|opens| times[index - 1] < opens && opens <= times[index])
}

/// The index of the time to forget, if there are too many. It is never the last, `spared`, or one that counts today.
///
/// It takes the one whose neighbours are closest together, so that a burst of repeats thins out before separate
/// sittings do. If the lab's times are edited later, a window that held the forgotten time still holds a neighbour,
/// unless it is narrower than the gap between them.
fn redundant(times: &[Moment], spared: Option<usize>, policy: &Policy) -> Option<usize> {
    if times.len() <= KEPT_TIMES {
        return None;
    }
    (1..times.len() - 1)
        .filter(|&index| Some(index) != spared && !is_first_since_opening(times, index, policy))
        .min_by_key(|&index| times[index + 1].as_microsecond() - times[index - 1].as_microsecond())
}
