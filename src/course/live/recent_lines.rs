//! Each student's last lines in and out, for staff. They are never written to disk.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::SystemTime;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::Classroom;
use crate::course::class::Class;
use crate::protocol::player::AccountId;

const LINES_EACH_WAY: usize = 50;
/// Fifty of them fit 16 KiB.
const MAX_LINE_BYTES: usize = 320;
const CUT_MARK: &[u8] = b"[...]";
/// With the two limits above, 180 MB at the very worst.
const MAX_STUDENTS: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the student.
    In,
    Out,
}

#[derive(Default)]
pub struct RecentLines {
    /// By [`Direction`].
    rings: [Ring; 2],
    pushed: u64,
}

#[derive(Default)]
struct Ring {
    /// The lines end to end.
    text: VecDeque<u8>,
    entries: VecDeque<Entry>,
}

struct Entry {
    number: u64,
    at: SystemTime,
    length: usize,
}

pub struct RecentLine {
    pub direction: Direction,
    pub at: Timestamp,
    pub text: String,
}

impl RecentLines {
    /// `line` is already escaped, with any password hidden. Once the rings have filled, this does not allocate.
    pub fn push(&mut self, direction: Direction, line: &[u8], at: SystemTime) {
        let Ring { text, entries } = &mut self.rings[direction as usize];
        if entries.len() == LINES_EACH_WAY {
            text.drain(..entries.pop_front().map_or(0, |oldest| oldest.length));
        }
        let length = line.len().min(MAX_LINE_BYTES);
        if text.len() + length > text.capacity() {
            text.reserve_exact((text.len() + length).next_power_of_two() - text.len());
        }
        if length == line.len() {
            text.extend(line);
        } else {
            text.extend(line[..length - CUT_MARK.len()].iter().chain(CUT_MARK));
        }
        entries.push_back(Entry {
            number: self.pushed,
            at,
            length,
        });
        self.pushed += 1;
    }

    /// Both ways together, oldest first.
    pub fn lines(&self) -> Vec<RecentLine> {
        let mut lines = Vec::new();
        for (ring, direction) in self.rings.iter().zip([Direction::In, Direction::Out]) {
            let mut text = ring.text.iter().copied();
            for &Entry { number, at, length } in &ring.entries {
                let text = String::from_utf8_lossy(&text.by_ref().take(length).collect::<Vec<_>>())
                    .into_owned();
                lines.push((
                    number,
                    RecentLine {
                        direction,
                        at: at.try_into().unwrap_or_default(),
                        text,
                    },
                ));
            }
        }
        lines.sort_by_key(|&(number, _)| number);
        lines.into_iter().map(|(_, line)| line).collect()
    }
}

#[derive(Default)]
pub struct LineBuffers {
    /// Each with the count of `requests` when it was last asked for.
    buffers: HashMap<AccountId, (u64, Arc<Mutex<RecentLines>>)>,
    requests: u64,
}

impl LineBuffers {
    /// When full, it drops the longest unused of those that no connection holds.
    fn get(&mut self, id: AccountId) -> Option<Arc<Mutex<RecentLines>>> {
        if self.buffers.len() >= MAX_STUDENTS && !self.buffers.contains_key(&id) {
            let unused = self
                .buffers
                .iter()
                .filter(|(_, (_, lines))| Arc::strong_count(lines) == 1);
            let (&oldest, _) = unused.min_by_key(|(_, (asked, _))| asked)?;
            self.buffers.remove(&oldest);
        }
        self.requests += 1;
        let (asked, lines) = self.buffers.entry(id).or_default();
        *asked = self.requests;
        Some(Arc::clone(lines))
    }

    pub fn remove(&mut self, id: AccountId) {
        self.buffers.remove(&id);
    }
}

impl Classroom {
    /// Where a connection that named this account in `LOGIN` puts its lines. `None` if there is no lab, if there is
    /// a roster and the account is not on it, or if all buffers are in use.
    pub fn recent_lines(&self, id: AccountId) -> Option<Arc<Mutex<RecentLines>>> {
        let is_student = |class: &Class| {
            !class.has_roster() || class.get(id).is_some_and(|student| student.is_enrolled())
        };
        (self.has_labs() && self.read(|class, _| is_student(class)))
            .then(|| self.lines.lock().get(id))?
    }

    pub fn lines_of(&self, id: AccountId) -> Vec<RecentLine> {
        let lines = self
            .lines
            .lock()
            .buffers
            .get(&id)
            .map(|(_, lines)| Arc::clone(lines));
        lines.map(|lines| lines.lock().lines()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_one_way_leaves_the_other_ways_lines() {
        let mut recent = RecentLines::default();
        recent.push(Direction::In, b"TOP", SystemTime::now());
        (0..200).for_each(|row| {
            recent.push(
                Direction::Out,
                format!("ROW {row}").as_bytes(),
                SystemTime::now(),
            )
        });
        recent.push(Direction::In, b"QUIT", SystemTime::now());
        let texts: Vec<_> = recent.lines().into_iter().map(|line| line.text).collect();
        assert_eq!(texts.len(), 52);
        assert_eq!(
            [&texts[0], &texts[1], &texts[50], &texts[51]],
            ["TOP", "ROW 150", "ROW 199", "QUIT"]
        );
    }

    #[test]
    fn long_lines_are_cut_and_the_memory_is_bounded() {
        let mut recent = RecentLines::default();
        (0..1000).for_each(|length| {
            recent.push(Direction::In, &vec![b'x'; length * 7], SystemTime::now())
        });
        assert!(
            recent
                .lines()
                .iter()
                .all(|line| line.text.len() == MAX_LINE_BYTES && line.text.ends_with("[...]"))
        );
        assert_eq!(recent.rings[0].text.capacity(), 16 * 1024);
    }

    #[test]
    fn a_full_set_of_buffers_gives_up_only_an_unused_one() {
        let mut buffers = LineBuffers::default();
        let mut held: Vec<_> = (0..MAX_STUDENTS as i64).map(|id| buffers.get(id)).collect();
        assert!(buffers.get(-1).is_none());
        held.truncate(MAX_STUDENTS - 2);
        assert!(buffers.get(-1).is_some());
        assert_eq!(
            [4998, 4999].map(|id| buffers.buffers.contains_key(&id)),
            [false, true]
        );
    }
}
