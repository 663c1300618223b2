//! Each line as it came or went, escaped and with anything like a password hidden, for `--log-wire` and for staff.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::password_redactor::{PasswordRedactor, escape_into};
use super::wire_printer::Printer;
use crate::course::live::{Direction, RecentLines};
use crate::protocol::codec::MAX_LINE;
use crate::protocol::reply::Reply;

/// Enough to show a line end and the start of any padding.
const LONGEST_ENDING: usize = 8;
/// Lines kept until a `LOGIN` shows whose they are.
const BACKLOG: usize = 8;

pub struct WireLog {
    /// The line being received, and what has come of its end.
    text: Vec<u8>,
    ending: Vec<u8>,
    received_ahead: usize,
    redactor: PasswordRedactor,
    /// Of the last line received.
    was_hidden: bool,
    /// The line being shown.
    shown: Vec<u8>,
    batch_time: Option<SystemTime>,
    printer: Option<Printer>,
    staff: StaffView,
}

enum StaffView {
    None,
    Backlog(VecDeque<(Direction, Vec<u8>)>),
    Student(Arc<Mutex<RecentLines>>),
}

impl WireLog {
    pub fn new(printer: Option<Printer>, is_for_staff: bool) -> Self {
        let staff = if is_for_staff {
            StaffView::Backlog(VecDeque::new())
        } else {
            StaffView::None
        };
        Self {
            text: Vec::new(),
            ending: Vec::new(),
            received_ahead: 0,
            redactor: PasswordRedactor::default(),
            was_hidden: false,
            shown: Vec::new(),
            batch_time: None,
            printer,
            staff,
        }
    }

    pub fn logged_in(&mut self, name: Arc<str>) {
        self.show_finished_line();
        self.printer
            .iter_mut()
            .for_each(|printer| printer.name = Arc::clone(&name));
        self.redactor.note_success();
    }

    /// From the last few lines on, staff see them under that student, or under nobody.
    pub fn show_to_staff(&mut self, lines: Option<Arc<Mutex<RecentLines>>>) {
        self.show_finished_line();
        match (&mut self.staff, lines) {
            (StaffView::Backlog(backlog), Some(lines)) => {
                backlog.iter().for_each(|(direction, line)| {
                    lines.lock().push(*direction, line, SystemTime::now())
                });
                self.staff = StaffView::Student(lines);
            }
            (StaffView::Student(_), lines) => {
                self.staff = lines.map_or(StaffView::Backlog(VecDeque::new()), StaffView::Student)
            }
            _ => {}
        }
    }

    /// The codec has taken the first `decoded` of `bytes`. It stops at a CR, but the LF belongs in the same entry.
    pub fn received(&mut self, bytes: &[u8], decoded: usize) {
        let is_ending = |byte: &u8| matches!(byte, b'\r' | b'\n' | 0);
        let ahead = bytes[decoded..]
            .iter()
            .take_while(|byte| is_ending(byte))
            .count();
        let mut fresh = &bytes[std::mem::replace(&mut self.received_ahead, ahead)..decoded + ahead];
        while let Some(first) = fresh.first() {
            let piece;
            (piece, fresh) = fresh.split_at(
                fresh
                    .iter()
                    .position(|byte| is_ending(byte) != is_ending(first))
                    .unwrap_or(fresh.len()),
            );
            let (buffer, room) = if is_ending(first) {
                (&mut self.ending, LONGEST_ENDING)
            } else {
                self.show_finished_line();
                (&mut self.text, MAX_LINE)
            };
            buffer.extend_from_slice(&piece[..piece.len().min(room - buffer.len())]);
        }
    }

    /// The lines up to the next call are handled together, and share one reading of the clock.
    pub fn begin_batch(&mut self) {
        self.batch_time = None;
    }

    pub fn sent(&mut self, reply: &Reply) {
        self.show_finished_line();
        reply.write_to(&mut self.shown);
        // A reply is printable but for its end.
        self.shown.truncate(self.shown.len() - 2);
        self.shown.extend_from_slice(br"\r\n");
        self.show(Direction::Out);
    }

    pub fn hides_last_line(&mut self) -> bool {
        self.show_finished_line();
        // The end of input runs a line that has no line end.
        if self.text.is_empty() {
            self.was_hidden
        } else {
            self.hidden_unfinished_line().is_some()
        }
    }

    pub fn show_unfinished_line(&mut self) {
        self.show_finished_line();
        if !self.text.is_empty() {
            match self.hidden_unfinished_line() {
                Some(stand_in) => self.shown.extend(stand_in.bytes()),
                None => escape_into(&mut self.shown, &self.text),
            }
            self.shown.extend_from_slice(b" [no line end yet]");
            self.show(Direction::In);
        }
        self.printer.iter_mut().for_each(Printer::report_skipped);
    }

    fn hidden_unfinished_line(&self) -> Option<String> {
        self.redactor.clone().hide(&self.text, b"")
    }

    fn show_finished_line(&mut self) {
        if self.ending.is_empty() {
            return;
        }
        let hidden = self.redactor.hide(&self.text, &self.ending);
        if !self.text.is_empty() {
            self.was_hidden = hidden.is_some();
        }
        match hidden {
            Some(stand_in) => self.shown.extend(stand_in.bytes()),
            None => escape_into(&mut self.shown, &self.text),
        }
        escape_into(&mut self.shown, &self.ending);
        self.text.clear();
        self.ending.clear();
        self.show(Direction::In);
    }

    fn show(&mut self, direction: Direction) {
        self.printer
            .iter_mut()
            .for_each(|printer| printer.print(direction, &self.shown));
        match &mut self.staff {
            StaffView::None => {}
            StaffView::Student(lines) => lines.lock().push(
                direction,
                &self.shown,
                *self.batch_time.get_or_insert_with(SystemTime::now),
            ),
            StaffView::Backlog(backlog) => {
                let oldest = (backlog.len() == BACKLOG)
                    .then(|| backlog.pop_front())
                    .flatten();
                backlog.push_back((
                    direction,
                    std::mem::replace(
                        &mut self.shown,
                        oldest.map(|oldest| oldest.1).unwrap_or_default(),
                    ),
                ));
            }
        }
        self.shown.clear();
    }
}

impl Drop for WireLog {
    fn drop(&mut self) {
        self.show_unfinished_line();
    }
}
