//! Knows the ways in which a beginner's client puts a password on the wire, and keeps it out of the wire log.

use std::borrow::Cow;

use crate::protocol::argument::split_word;
use crate::protocol::codec::{Codec, Item};
use crate::protocol::verb::Verb;
use crate::server::accounts::password;

/// Enough to know a password again, and too long to turn up in other lines by chance.
const TAIL_LENGTH: usize = 4;

#[derive(Clone, Default)]
pub struct PasswordRedactor {
    /// The end of the last login. A buffer that is used again shows it after shorter commands.
    tail: Vec<u8>,
    /// Until a login succeeds or a round starts, its words may come on lines of their own.
    is_logging_in: bool,
    /// The words that a `LOGIN` or a `PASSWORD` lacked. As many lines are hidden, even if they look like commands.
    missing_words: usize,
    after_nul: bool,
}

impl PasswordRedactor {
    /// What to show in place of `raw`, if it may hold a password.
    pub fn hide(&mut self, raw: &[u8], ending: &[u8]) -> Option<String> {
        let after_nul = std::mem::replace(
            &mut self.after_nul,
            ending.ends_with(&[0]) && !ending.ends_with(b"\r\0"),
        );
        if raw.is_empty() {
            self.after_nul |= after_nul;
            return None;
        }
        if is_plain_move(raw)
            || !self.is_logging_in && !after_nul && raw.iter().all(u8::is_ascii_digit)
        {
            return None;
        }
        let edited = as_edited(raw);
        let (first, rest) = split_word(&edited);
        let mentions_login = |text: &[u8]| {
            text.windows(5)
                .any(|word| word.eq_ignore_ascii_case(b"login"))
        };
        let verb = Verb::named(first);
        let is_login = verb.or_else(|| Verb::nearest(first)) == Some(Verb::Login);
        let mentions_password = |text: &[u8]| {
            text.windows(5)
                .any(|word| word.eq_ignore_ascii_case(b"passw"))
        };
        let is_change = verb.or_else(|| Verb::nearest(first)) == Some(Verb::Password);
        if !is_login
            && verb != Some(Verb::Help)
            && (is_change || mentions_password(raw) || mentions_password(edited.as_bytes()))
        {
            if !rest.is_empty() {
                self.tail = last(raw.trim_ascii_end(), TAIL_LENGTH).to_vec();
            }
            (self.is_logging_in, self.missing_words) = (true, usize::from(rest.is_empty()));
            return Some(if verb == Some(Verb::Password) {
                format!("{first} [hidden]")
            } else {
                format!("[{} bytes hidden: they mention PASSWORD]", raw.len())
            });
        }
        if is_login || mentions_login(raw) || mentions_login(edited.as_bytes()) {
            let line = raw.trim_ascii_end();
            // `HELP LOGIN`, or the verb alone, must not push out the last password.
            if !mentions_login(last(line, "login".len())) {
                self.tail = last(line, TAIL_LENGTH).to_vec();
            }
            self.is_logging_in = true;
            self.missing_words = if is_login {
                2_usize.saturating_sub(rest.split_ascii_whitespace().count())
            } else {
                0
            };
            return Some(match split_word(rest) {
                (name, password)
                    if verb == Some(Verb::Login)
                        && !password.is_empty()
                        && !password::has_invented(name.as_bytes()) =>
                {
                    format!("{first} {} [hidden]", escaped(name.as_bytes()))
                }
                _ if is_login && first.len() <= "register".len() => {
                    format!("{} [hidden]", escaped(first.as_bytes()))
                }
                _ => format!("[{} bytes hidden: they mention LOGIN]", raw.len()),
            });
        }
        if self.missing_words > 0 && (verb.is_none() || !rest.is_empty()) {
            self.missing_words -= 1;
            return Some(format!(
                "[{} bytes hidden: they may be part of a password]",
                raw.len()
            ));
        }
        self.is_logging_in &= verb != Some(Verb::New);
        // After a NUL come the stale end of an earlier line, or single letters of UTF-16.
        let is_stale = after_nul && (!self.tail.is_empty() || raw.len() == 1);
        // Hiding a move because the password ends the same way would tell how it ends.
        let played = if verb.is_some() { rest } else { &edited };
        let may_be_a_move = played.len() == 1 || played.bytes().all(|byte| byte.is_ascii_digit());
        let repeats_tail =
            raw.windows(TAIL_LENGTH).any(|bytes| bytes == self.tail) || self.tail.ends_with(raw);
        let is_suspect =
            repeats_tail && !may_be_a_move || verb.is_none() && (self.is_logging_in || is_stale);
        (is_suspect || raw.contains(&b'-') && password::has_invented(raw)).then(|| {
            format!(
                "[{} bytes hidden: they may be part of a password]",
                raw.len()
            )
        })
    }

    /// `guessd check` accepts a `LOGIN` even without its password, which may then still come.
    pub fn note_success(&mut self) {
        self.is_logging_in &= self.missing_words > 0;
    }
}

fn last(bytes: &[u8], count: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(count)..]
}

/// The line as the server reads it, after backspaces and telnet's commands.
fn as_edited(raw: &[u8]) -> Cow<'_, str> {
    if !is_plain(raw)
        && let Some(Item::Line { text, .. }) = Codec::decode_all([raw]).pop()
    {
        return Cow::Owned(text.into());
    }
    String::from_utf8_lossy(raw)
}

fn escaped(bytes: &[u8]) -> String {
    let mut text = Vec::new();
    escape_into(&mut text, bytes);
    text.into_iter().map(char::from).collect()
}

pub fn escape_into(text: &mut Vec<u8>, bytes: &[u8]) {
    if is_plain(bytes) {
        return text.extend_from_slice(bytes);
    }
    for &byte in bytes {
        match byte {
            b'\n' => text.extend_from_slice(br"\n"),
            _ if is_plain(&[byte]) => text.push(byte),
            _ => text.extend(byte.escape_ascii()),
        }
    }
}

fn is_plain(bytes: &[u8]) -> bool {
    bytes
        .iter()
        .all(|&byte| matches!(byte, b' '..=b'~') && byte != b'\\')
}

/// Nearly every line is one, and none can hold a password.
fn is_plain_move(line: &[u8]) -> bool {
    let words = [&b"MOVE "[..], b"GUESS ", b"FEEDBACK "]
        .iter()
        .find_map(|verb| line.strip_prefix(*verb));
    words.is_some_and(|words| {
        words.iter().all(u8::is_ascii_digit)
            || matches!(
                words,
                b"h" | b"l" | b"c" | b"higher" | b"lower" | b"correct"
            )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(lines: &[(&[u8], &[u8])]) -> String {
        let mut redactor = PasswordRedactor::default();
        lines
            .iter()
            .map(|(raw, ending)| redactor.hide(raw, ending).unwrap_or_else(|| escaped(raw)))
            .collect::<Vec<_>>()
            .join("|")
    }

    #[test]
    fn a_password_is_hidden_however_it_is_sent() {
        let lines: [&[u8]; 14] = [
            b"LOGIN ada hunter2",
            b"  login\tada my hunter2",
            b"LOGN ada hunter2",
            b"PASSWORD hunter2",
            b"PASWORD hunter2",
            b"PASSWORDhunter2",
            "ＬＯＧＩＮ\u{a0}ada\u{a0}hunter2".as_bytes(),
            b"REGISTER ada hunter2",
            b"LOGINada hunter2",
            b"LOGIN ada:hunter2",
            b"NEWLOGIN ada hunter2",
            b"b'LOGIN ada hunter2'",
            b"LOX\x08GIN ada hunter2\xff",
            b"LOGIN ada hunter2\x15PING",
        ];
        for line in lines {
            assert!(
                !shown(&[(line, b"\n")]).contains("hunter2"),
                "{}",
                escaped(line)
            );
        }
        assert!(
            !shown(&[(b"LOGIN", b"\n"), (b"ada", b"\n"), (b"hunter2", b"\n")]).contains("hunter2")
        );
        assert!(
            !shown(&[
                (b"LOGIN ada hunter2", b"\n\0"),
                (b"NEW", b"\n\0"),
                (b" ada hunter2", b"\n")
            ])
            .contains("hunter2")
        );
    }

    #[test]
    fn a_password_is_hidden_when_it_comes_again() {
        let login: (&[u8], &[u8]) = (b"LOGIN ada hunter2", b"\n");
        for again in ["N ada hunter2", "GUESS 500000ter2", "r2"] {
            let shown = shown(&[login, (b"NEW", b"\r\0"), (again.as_bytes(), b"\n")]);
            assert!(
                shown.starts_with("LOGIN ada [hidden]|NEW|[") && !shown.contains("r2"),
                "{shown}"
            );
        }
        assert!(
            !shown(&[login, (b"x", b"\n"), (b"y", b"\n"), (b"sesame", b"\n")]).contains("sesame")
        );
    }

    #[test]
    fn asking_for_help_makes_it_forget_nothing() {
        let lines = |text: &str| {
            shown(
                &text
                    .split('|')
                    .map(|line| (line.as_bytes(), &b"\n"[..]))
                    .collect::<Vec<_>>(),
            )
        };
        assert!(!lines("LOGIN ada hunter2|HELP LOGIN|NEW|N ada hunter2").contains("hunter2"));
        assert!(!lines("LOGIN ada|HELP|hunter2").contains("hunter2"));
        for sent in [
            "LOGIN ada| top hunter2",
            "LOGIN|ada|new hunter2",
            "PASSWORD|STATE|help hunter2",
        ] {
            assert!(!lines(sent).contains("hunter2"), "{sent}");
        }
        assert!(lines("LOGIN ada tiger2500|NEW|2500|GUESS 2500").ends_with("|2500|GUESS 2500"));
    }

    #[test]
    fn a_rosters_password_is_hidden_wherever_it_turns_up() {
        let password = password::invent();
        assert!(
            !shown(&[(format!("SIGNIN ada {password}!").as_bytes(), b"\n")]).contains(&password)
        );
    }

    #[test]
    fn other_lines_are_shown_byte_for_byte() {
        assert_eq!(
            shown(&[
                (b"LOGIN ada x", b"\n"),
                (b"NEW", b"\n"),
                (b"GUES 5\x1b[2J\xe9", b"\n")
            ]),
            r"LOGIN ada [hidden]|NEW|GUES 5\x1b[2J\xe9"
        );
    }
}
