//! `--log-wire`: the bytes of each line as they came and went, escaped, with anything like a password hidden.

use std::fmt::Write;
use std::sync::Arc;

use tracing::info;

use crate::protocol::argument::split_word;
use crate::protocol::codec::{Codec, Item, MAX_LINE};
use crate::protocol::verb::Verb;

/// Enough to show a line end and the start of any padding.
const LONGEST_ENDING: usize = 8;

pub struct WireLog {
    connection: u64,
    name: Arc<str>,
    text: Vec<u8>,
    ending: Vec<u8>,
    heard_ahead: usize,
    censor: Censor,
    /// An error may repeat a word of a line that was hidden.
    hides_comments: bool,
}

impl WireLog {
    pub fn new(connection: u64, name: Arc<str>) -> Self {
        Self {
            connection,
            name,
            text: Vec::new(),
            ending: Vec::new(),
            heard_ahead: 0,
            censor: Censor::default(),
            hides_comments: false,
        }
    }

    pub fn rename(&mut self, name: Arc<str>) {
        self.log_finished_line();
        self.name = name;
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

    /// `has_caught_up`: every line heard so far has had its reply.
    pub fn said(&mut self, bytes: &[u8], has_caught_up: bool) {
        self.log_finished_line();
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let comment = line
                .iter()
                .position(|&byte| byte == b'#')
                .filter(|_| self.hides_comments && line.starts_with(b"ERR"));
            self.log("<", &escaped(&line[..comment.unwrap_or(line.len())]));
        }
        self.hides_comments &= !has_caught_up;
    }

    pub fn show_unfinished_line(&mut self) {
        self.log_finished_line();
        if !self.text.is_empty() {
            let shown = self.censor.clone().hide(&self.text, b"").unwrap_or_else(|| escaped(&self.text));
            self.log(">", &format!("{shown} [no line end yet]"));
        }
    }

    fn log_finished_line(&mut self) {
        if self.ending.is_empty() {
            return;
        }
        let (text, ending) = (std::mem::take(&mut self.text), std::mem::take(&mut self.ending));
        let hidden = self.censor.hide(&text, &ending);
        self.hides_comments |= hidden.is_some();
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

/// Knows the ways in which a beginner's client puts a password on the wire.
#[derive(Clone, Default)]
struct Censor {
    has_seen_login: bool,
    /// A `LOGIN` lacked this many of its two words, which may follow on lines of their own.
    words_due: usize,
    after_nul: bool,
}

impl Censor {
    /// What to show in place of `raw`, if it may hold a password.
    fn hide(&mut self, raw: &[u8], ending: &[u8]) -> Option<String> {
        let after_nul =
            std::mem::replace(&mut self.after_nul, ending.ends_with(&[0]) && !ending.ends_with(b"\r\0"));
        if raw.is_empty() {
            self.after_nul |= after_nul;
            return None;
        }
        let edited = as_edited(raw);
        let (first, rest) = split_word(&edited);
        let mentions_login = |text: &[u8]| text.windows(5).any(|word| word.eq_ignore_ascii_case(b"login"));
        let verb = Verb::named(first);
        let is_login = verb.or_else(|| Verb::nearest(first)) == Some(Verb::Login);
        let words_due = std::mem::take(&mut self.words_due);
        if is_login || mentions_login(raw) || mentions_login(edited.as_bytes()) {
            self.has_seen_login = true;
            self.words_due = 2_usize.saturating_sub(rest.split_ascii_whitespace().count());
            return Some(match split_word(rest) {
                (name, password) if verb == Some(Verb::Login) && !password.is_empty() => {
                    format!("{first} {} [hidden]", escaped(name.as_bytes()))
                }
                _ if is_login && first.len() <= "register".len() => {
                    format!("{} [hidden]", escaped(first.as_bytes()))
                }
                _ => format!("[{} bytes hidden: they mention LOGIN]", raw.len()),
            });
        }
        // After a NUL come the stale end of an earlier line, or single letters of UTF-16.
        let is_suspect = words_due > 0 || after_nul && (self.has_seen_login || raw.len() == 1);
        (verb.is_none() && is_suspect).then(|| {
            self.words_due = words_due.saturating_sub(1);
            format!("[{} bytes hidden: they may be part of a password]", raw.len())
        })
    }
}

/// The line as the server reads it, after backspaces and telnet's commands.
fn as_edited(mut raw: &[u8]) -> String {
    let (mut codec, lossy) = (Codec::default(), String::from_utf8_lossy(raw));
    while codec.decode(&mut raw).is_some() {}
    match codec.finish() {
        Some(Item::Line { text, .. }) => text.into_owned(),
        _ => lossy.into_owned(),
    }
}

fn escaped(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, &byte| {
        // Writing to memory cannot fail.
        let _ = match byte {
            b'\'' | b'"' => write!(text, "{}", char::from(byte)),
            _ => write!(text, "{}", byte.escape_ascii()),
        };
        text
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(lines: &[(&[u8], &[u8])]) -> String {
        let mut censor = Censor::default();
        lines
            .iter()
            .map(|(raw, ending)| censor.hide(raw, ending).unwrap_or_else(|| escaped(raw)))
            .collect::<Vec<_>>()
            .join("|")
    }

    #[test]
    fn a_password_is_hidden_however_it_is_sent() {
        let lines: [&[u8]; 10] = [
            b"LOGIN ada hunter2",
            b"  login\tada my hunter2",
            b"LOGN ada hunter2",
            b"REGISTER ada hunter2",
            b"LOGINada hunter2",
            b"LOGIN ada:hunter2",
            b"NEWLOGIN ada hunter2",
            b"b'LOGIN ada hunter2'",
            b"LOX\x08GIN ada hunter2\xff",
            b"LOGIN ada hunter2\x15PING",
        ];
        for line in lines {
            assert!(!shown(&[(line, b"\n")]).contains("hunter2"), "{}", escaped(line));
        }
        assert!(!shown(&[(b"LOGIN", b"\n"), (b"ada", b"\n"), (b"hunter2", b"\n")]).contains("hunter2"));
        assert!(
            !shown(&[(b"LOGIN ada hunter2", b"\n\0"), (b"NEW", b"\n\0"), (b" ada hunter2", b"\n")])
                .contains("hunter2")
        );
    }

    #[test]
    fn other_lines_are_shown_byte_for_byte() {
        assert_eq!(
            shown(&[(b"LOGIN ada x", b"\n"), (b"GUES 5\x1b[2J\xe9", b"\n")]),
            r"LOGIN ada [hidden]|GUES 5\x1b[2J\xe9"
        );
    }
}
