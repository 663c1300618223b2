//! Each student's last lines in and out, for staff. They are never written to disk.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::SystemTime;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::Course;
use crate::course::class::Class;
use crate::protocol::player::AccountId;
use crate::server::extension::Lines;

const LINES_EACH_WAY: usize = 50;
const BACKLOG_LINES: usize = 8;
const MAX_RING_BYTES: usize = 16 * 1024;
/// Fifty lines of this length fit a ring.
const MAX_LINE_BYTES: usize = 320;
const CUT_MARK: &[u8] = b"[...]";
/// With the limits above, this many students take 180 MB at the very worst.
const MAX_STUDENTS: usize = 5000;

/// Passes one connection's lines to the student whom its `LOGIN` names.
pub enum LineCollector {
    /// The last few lines, kept until it is known whose they are.
    Backlog(VecDeque<Vec<u8>>),
    Student(Arc<Mutex<RecentLines>>),
}

impl LineCollector {
    pub fn collect(&mut self, lines: Lines<'_>) {
        match self {
            Self::Student(recent) => {
                let (mut recent, now) = (recent.lock(), SystemTime::now());
                lines.for_each(|line| recent.push(line, now));
            }
            Self::Backlog(backlog) => {
                let older = lines.clone().count().saturating_sub(BACKLOG_LINES);
                lines
                    .skip(older)
                    .for_each(|line| push_to_backlog(backlog, b"", line));
            }
        }
    }

    /// Takes `count` moves and their replies, each with its line end.
    pub fn collect_batch(&mut self, moves: &[u8], replies: &[u8], count: usize) {
        match self {
            Self::Student(recent) => {
                recent
                    .lock()
                    .push_batch(moves, replies, count, SystemTime::now())
            }
            Self::Backlog(backlog) => {
                let (moves, replies) = (last_lines(moves), last_lines(replies));
                for (line, reply) in split_lines(moves).zip(split_lines(replies)) {
                    push_to_backlog(backlog, b"> ", line);
                    push_to_backlog(backlog, b"< ", reply);
                }
            }
        }
    }

    /// From the backlog on, the lines go to this account, if staff follow it.
    pub fn file_under(&mut self, id: AccountId, course: &Course) {
        match (&mut *self, course.recent_lines(id)) {
            (Self::Backlog(backlog), Some(recent)) => {
                backlog
                    .iter()
                    .for_each(|line| recent.lock().push(line, SystemTime::now()));
                *self = Self::Student(recent);
            }
            (Self::Backlog(_), None) => {}
            (Self::Student(_), recent) => *self = recent.map_or_else(Self::default, Self::Student),
        }
    }
}

/// Once the backlog is full, the new line reuses the memory of the oldest.
fn push_to_backlog(backlog: &mut VecDeque<Vec<u8>>, arrow: &[u8], line: &[u8]) {
    let oldest = (backlog.len() == BACKLOG_LINES).then(|| backlog.pop_front());
    let mut text = oldest.flatten().unwrap_or_default();
    arrow.clone_into(&mut text);
    text.extend_from_slice(line);
    backlog.push_back(text);
}

fn split_lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// The lines at the end of `text` that fill one direction's half of a backlog.
fn last_lines(text: &[u8]) -> &[u8] {
    let kept = split_lines(text).rev().take(BACKLOG_LINES / 2);
    &text[text.len() - kept.map(<[u8]>::len).sum::<usize>()..]
}

impl Default for LineCollector {
    fn default() -> Self {
        Self::Backlog(VecDeque::new())
    }
}

#[derive(Default)]
pub struct RecentLines {
    /// The lines to the student, and those from the student.
    rings: [Ring; 2],
    pushed: u64,
}

#[derive(Default)]
struct Ring {
    /// The lines end to end.
    text: VecDeque<u8>,
    entries: VecDeque<Entry>,
    lines: usize,
}

/// One line, or one side of a batch, whose lines take turns with the other side's.
struct Entry {
    number: u64,
    at: SystemTime,
    length: u32,
    lines: u32,
}

impl Ring {
    /// Once the ring has filled, this does not allocate.
    fn push(&mut self, text: &[u8], lines: usize, number: u64, at: SystemTime) {
        self.lines += lines;
        if self.entries.len() == self.entries.capacity()
            || self.text.len() + text.len() > self.text.capacity()
        {
            self.make_room(text.len());
        }
        self.text.extend(text);
        self.entries.push_back(Entry {
            number,
            at,
            length: text.len() as u32,
            lines: lines as u32,
        });
    }

    /// Drops the entries that are no longer needed. Their memory has left the CPU's cache, so dropping many at
    /// once is cheaper than one for each line.
    fn make_room(&mut self, bytes: usize) {
        while let Some(oldest) = self.entries.pop_front_if(|oldest| {
            self.lines - oldest.lines as usize >= LINES_EACH_WAY
                || self.text.len() + bytes > MAX_RING_BYTES
        }) {
            self.lines -= oldest.lines as usize;
            self.text.drain(..oldest.length as usize);
        }
        let length = self.text.len() + bytes;
        if length > self.text.capacity() {
            self.text
                .reserve_exact(length.next_power_of_two() - self.text.len());
        }
    }

    /// The last lines, each with its number and time.
    fn lines(&self) -> Vec<(u64, SystemTime, String)> {
        let (mut bytes, mut lines) = (self.text.iter().copied(), Vec::new());
        for entry in &self.entries {
            let text = Vec::from_iter(bytes.by_ref().take(entry.length as usize));
            for (line, number) in split_lines(&text).zip((entry.number..).step_by(2)) {
                // A batch's line ends are the only bytes that come unescaped.
                let line = String::from_utf8_lossy(line)
                    .replace('\r', r"\r")
                    .replace('\n', r"\n");
                lines.push((number, entry.at, line));
            }
        }
        lines.split_off(lines.len().saturating_sub(LINES_EACH_WAY))
    }
}

pub struct RecentLine {
    pub is_from_student: bool,
    pub at: Timestamp,
    pub text: String,
}

impl RecentLines {
    fn push(&mut self, line: &[u8], at: SystemTime) {
        let ring = &mut self.rings[usize::from(line.starts_with(b">"))];
        let text = &line["> ".len()..];
        if text.len() <= MAX_LINE_BYTES {
            ring.push(text, 1, self.pushed, at);
        } else {
            let cut = [&text[..MAX_LINE_BYTES - CUT_MARK.len()], CUT_MARK].concat();
            ring.push(&cut, 1, self.pushed, at);
        }
        self.pushed += 1;
    }

    fn push_batch(&mut self, moves: &[u8], replies: &[u8], count: usize, at: SystemTime) {
        let [to_student, from_student] = &mut self.rings;
        from_student.push(moves, count, self.pushed, at);
        to_student.push(replies, count, self.pushed + 1, at);
        self.pushed += 2 * count as u64;
    }

    /// The lines in both directions, oldest first.
    pub fn lines(&self) -> Vec<RecentLine> {
        let mut lines = BTreeMap::new();
        for (ring, is_from_student) in self.rings.iter().zip([false, true]) {
            for (number, at, text) in ring.lines() {
                let at = at.try_into().unwrap_or_default();
                lines.insert(
                    number,
                    RecentLine {
                        is_from_student,
                        at,
                        text,
                    },
                );
            }
        }
        lines.into_values().collect()
    }
}

#[derive(Default)]
pub struct LineBuffers {
    /// Each student's lines, with the value that `requests` had when they were last asked for.
    buffers: HashMap<AccountId, (u64, Arc<Mutex<RecentLines>>)>,
    requests: u64,
}

impl LineBuffers {
    /// When there is no room, it drops the least recently used buffer that no connection holds.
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

impl Course {
    /// Where a connection that named this account in `LOGIN` puts its lines. `None` if there is no lab, if there is
    /// a roster and the account is not on it, or if all buffers are in use.
    fn recent_lines(&self, id: AccountId) -> Option<Arc<Mutex<RecentLines>>> {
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
        recent.push(b"> TOP", SystemTime::now());
        (0..200).for_each(|row| recent.push(format!("< ROW {row}").as_bytes(), SystemTime::now()));
        recent.push(b"> QUIT", SystemTime::now());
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
            recent.push(
                format!("> {}", "x".repeat(length * 7)).as_bytes(),
                SystemTime::now(),
            )
        });
        assert!(
            recent
                .lines()
                .iter()
                .all(|line| line.text.len() == MAX_LINE_BYTES && line.text.ends_with("[...]"))
        );
        assert_eq!(recent.rings[1].text.capacity(), 16 * 1024);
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
