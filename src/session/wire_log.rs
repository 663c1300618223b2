//! `--log-wire`: the bytes of each line as they came and went, escaped, with anything like a password hidden.

use std::sync::Arc;

use tracing::info;

use super::password_redactor::{PasswordRedactor, escaped};
use crate::protocol::codec::MAX_LINE;
use crate::protocol::reply::Reply;

/// Enough to show a line end and the start of any padding.
const LONGEST_ENDING: usize = 8;

pub struct WireLog {
    connection: u64,
    name: Arc<str>,
    text: Vec<u8>,
    ending: Vec<u8>,
    heard_ahead: usize,
    redactor: PasswordRedactor,
    /// Of the last line heard.
    was_hidden: bool,
}

impl WireLog {
    pub fn new(connection: u64, name: Arc<str>) -> Self {
        Self {
            connection,
            name,
            text: Vec::new(),
            ending: Vec::new(),
            heard_ahead: 0,
            redactor: PasswordRedactor::default(),
            was_hidden: false,
        }
    }

    pub fn logged_in(&mut self, name: Arc<str>) {
        self.log_finished_line();
        self.name = name;
        self.redactor.note_success();
    }

    /// The codec has taken the first `decoded` of `bytes`. It stops at a CR, but the LF belongs in the same entry.
    pub fn heard(&mut self, bytes: &[u8], decoded: usize) {
        let is_ending = |byte: &u8| matches!(byte, b'\r' | b'\n' | 0);
        let ahead = bytes[decoded..].iter().take_while(|byte| is_ending(byte)).count();
        for &byte in &bytes[std::mem::replace(&mut self.heard_ahead, ahead)..decoded + ahead] {
            let (buffer, room) = if is_ending(&byte) {
                (&mut self.ending, LONGEST_ENDING)
            } else {
                self.log_finished_line();
                (&mut self.text, MAX_LINE)
            };
            if buffer.len() < room {
                buffer.push(byte);
            }
        }
    }

    pub fn said(&mut self, reply: &Reply) {
        self.log_finished_line();
        self.log("<", &escaped(&reply.to_bytes()));
    }

    /// An error may repeat a word of a line that was hidden, so then its comment is hidden too.
    pub fn refused(&mut self, error: Reply) {
        self.log_finished_line();
        // The end of input runs a line that has no line end.
        let is_hidden = self.was_hidden || self.hidden_unfinished_line().is_some();
        self.said(&if is_hidden { error.without_comment() } else { error });
    }

    pub fn show_unfinished_line(&mut self) {
        self.log_finished_line();
        if !self.text.is_empty() {
            let shown = self.hidden_unfinished_line().unwrap_or_else(|| escaped(&self.text));
            self.log(">", &format!("{shown} [no line end yet]"));
        }
    }

    fn hidden_unfinished_line(&self) -> Option<String> {
        self.redactor.clone().hide(&self.text, b"")
    }

    fn log_finished_line(&mut self) {
        if self.ending.is_empty() {
            return;
        }
        let (text, ending) = (std::mem::take(&mut self.text), std::mem::take(&mut self.ending));
        let hidden = self.redactor.hide(&text, &ending);
        if !text.is_empty() {
            self.was_hidden = hidden.is_some();
        }
        self.log(">", &(hidden.unwrap_or_else(|| escaped(&text)) + &escaped(&ending)));
    }

    fn log(&self, direction: &str, line: &str) {
        info!(target: "guessd::wire", connection = self.connection, "{} {direction} {line}", self.name);
    }
}

impl Drop for WireLog {
    fn drop(&mut self) {
        self.show_unfinished_line();
    }
}
