//! A readable copy of each line that came or went, escaped and with anything like a password hidden.
//!
//! It goes to the server's log under `--log-wire`, and to an observer that asks for it.

mod allowance;
mod printer;
mod redactor;

use std::sync::Arc;

pub use self::allowance::Allowances;
pub use self::printer::Printer;
use self::redactor::{PasswordRedactor, escape_into};
use crate::protocol::buffer_pool::BufferPool;
use crate::protocol::codec::MAX_LINE;
use crate::protocol::reply::Reply;

/// This is enough to show a line end and the start of any padding.
const LONGEST_ENDING: usize = 8;

thread_local! {
    static INPUT_POOL: BufferPool = const { BufferPool::new() };
    static UNFINISHED_POOL: BufferPool = const { BufferPool::new() };
    static LINES_POOL: BufferPool = const { BufferPool::new() };
}

#[derive(Default)]
pub struct WireLog {
    /// The raw input, of which the codec has taken the first `decoded` bytes, and this log the first `copied`.
    input: Vec<u8>,
    decoded: usize,
    copied: usize,
    /// The line being received: `text_length` bytes of text, and what has come of its line end.
    line: Vec<u8>,
    text_length: usize,
    redactor: PasswordRedactor,
    was_last_line_hidden: bool,
    /// The finished lines that the observer has yet to take, each after two bytes of length.
    lines: Vec<u8>,
    is_observed: bool,
    printer: Option<Printer>,
}

/// Each line is `> text` from the client or `< text` to it, in printable ASCII.
#[derive(Clone)]
pub struct Lines<'a>(&'a [u8]);

impl<'a> Iterator for Lines<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let (length, rest) = self.0.split_first_chunk()?;
        let line;
        (line, self.0) = rest.split_at(u16::from_ne_bytes(*length).into());
        Some(line)
    }
}

impl WireLog {
    /// Returns `None` if nobody would read it.
    pub fn new(printer: Option<Printer>, is_observed: bool) -> Option<Box<Self>> {
        (printer.is_some() || is_observed).then(|| {
            Box::new(Self {
                printer,
                is_observed,
                ..Self::default()
            })
        })
    }

    pub fn logged_in(&mut self, name: Arc<str>) {
        self.show_finished_line();
        if let Some(printer) = &mut self.printer {
            printer.log_in(name);
        }
    }

    /// Keeps the bytes until the codec reaches them, so that each line is shown just before its reply.
    pub fn received(&mut self, bytes: &[u8]) {
        self.input.drain(..self.decoded);
        self.copied -= std::mem::take(&mut self.decoded);
        INPUT_POOL.with(|pool| pool.lend_to(&mut self.input));
        self.input.extend_from_slice(bytes);
    }

    /// Follows the codec, which has taken `count` more bytes. The codec stops at a CR, but this also takes the LF.
    pub fn advance(&mut self, count: usize) {
        let is_ending = |byte: &u8| matches!(byte, b'\r' | b'\n' | 0);
        let input = std::mem::take(&mut self.input);
        self.decoded += count;
        let start = self.copied;
        self.copied = self.decoded
            + input[self.decoded..]
                .iter()
                .take_while(|byte| is_ending(byte))
                .count();
        let mut fresh = &input[start..self.copied];
        while !fresh.is_empty() {
            let (text, rest) =
                fresh.split_at(fresh.iter().position(is_ending).unwrap_or(fresh.len()));
            let (ending, rest) =
                rest.split_at(rest.iter().take_while(|byte| is_ending(byte)).count());
            if !text.is_empty() {
                self.show_finished_line();
                extend_up_to(&mut self.line, text, MAX_LINE);
                self.text_length = self.line.len();
            }
            extend_up_to(&mut self.line, ending, self.text_length + LONGEST_ENDING);
            fresh = rest;
        }
        self.input = input;
        self.release_input();
    }

    /// Passes over `length` bytes of plain moves, which the observer gets as a batch.
    pub fn skip_moves(&mut self, length: usize) {
        self.show_finished_line();
        // This tells the redactor that a move went by.
        self.was_last_line_hidden = self.redactor.hide(b"MOVE 0", b"\n").is_some();
        self.decoded += length;
        self.copied = self.decoded;
        self.release_input();
    }

    fn release_input(&mut self) {
        if self.decoded == self.input.len() {
            (self.decoded, self.copied) = (0, 0);
            INPUT_POOL.with(|pool| pool.give_back(&mut self.input));
        }
    }

    pub fn is_printed(&self) -> bool {
        self.printer.is_some()
    }

    pub fn sent(&mut self, reply: &Reply) {
        self.show_finished_line();
        let start = self.begin_line(b'<');
        reply.write_to(&mut self.lines);
        // Only a reply's line end needs escaping.
        self.lines.truncate(self.lines.len() - 2);
        self.lines.extend_from_slice(br"\r\n");
        self.end_line(start);
    }

    /// Whether the line being answered may hold a password, so that its reply must not be logged whole either.
    pub fn hides_last_line(&mut self) -> bool {
        self.show_finished_line();
        if self.line.is_empty() {
            return self.was_last_line_hidden;
        }
        // The end of input has run a line that has no line end.
        self.redactor.clone().hide(&self.line, b"").is_some()
    }

    pub fn show_unfinished_line(&mut self) {
        self.show_finished_line();
        if !self.line.is_empty() {
            let start = self.begin_received(self.redactor.clone().hide(&self.line, b""));
            self.lines.extend_from_slice(b" [no line end yet]");
            self.end_line(start);
        }
        if let Some(printer) = &mut self.printer {
            printer.report_skipped();
        }
    }

    pub fn show_finished_line(&mut self) {
        let (text, ending) = self.line.split_at(self.text_length);
        if ending.is_empty() {
            return;
        }
        let stand_in = self.redactor.hide(text, ending);
        if !text.is_empty() {
            self.was_last_line_hidden = stand_in.is_some();
        }
        let start = self.begin_received(stand_in);
        match &self.line[self.text_length..] {
            b"\n" => self.lines.extend_from_slice(br"\n"),
            other => escape_into(&mut self.lines, other),
        }
        self.end_line(start);
        self.text_length = 0;
        UNFINISHED_POOL.with(|pool| pool.give_back(&mut self.line));
    }

    /// Passes the lines shown since the last call to `read`, if there are any.
    #[inline]
    pub fn take_lines(&mut self, read: impl FnOnce(Lines<'_>)) {
        if !self.lines.is_empty() {
            read(Lines(&self.lines));
        }
        LINES_POOL.with(|pool| pool.give_back(&mut self.lines));
    }

    fn begin_received(&mut self, stand_in: Option<String>) -> usize {
        let start = self.begin_line(b'>');
        match stand_in {
            Some(stand_in) => self.lines.extend_from_slice(stand_in.as_bytes()),
            None => escape_into(&mut self.lines, &self.line[..self.text_length]),
        }
        start
    }

    /// Leaves room for the length, and returns where the line starts in `lines`.
    fn begin_line(&mut self, arrow: u8) -> usize {
        if self.lines.capacity() == 0 {
            self.lines = LINES_POOL.with(BufferPool::take);
        }
        self.lines.extend_from_slice(&[0, 0, arrow, b' ']);
        self.lines.len() - 2
    }

    fn end_line(&mut self, start: usize) {
        if let Some(printer) = &mut self.printer {
            printer.print(&String::from_utf8_lossy(&self.lines[start..]));
        }
        if self.is_observed {
            // Even with every byte escaped, a line is far shorter than 64 KiB.
            let length = (self.lines.len() - start) as u16;
            self.lines[start - 2..start].copy_from_slice(&length.to_ne_bytes());
        } else {
            self.lines.clear();
        }
    }
}

fn extend_up_to(line: &mut Vec<u8>, bytes: &[u8], most: usize) {
    UNFINISHED_POOL.with(|pool| pool.lend_to(line));
    line.extend_from_slice(&bytes[..bytes.len().min(most - line.len())]);
}
