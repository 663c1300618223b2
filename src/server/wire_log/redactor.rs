//! Keeps passwords out of the wire log, by one rule that hides too much: a line is shown only up to its first word that
//! could not be part of a command, and a `LOGIN` or `PASSWORD` line shows no word but its verb.

use std::borrow::Cow;
use std::sync::LazyLock;

use crate::games::{GAMES, Game, parse_command};
use crate::protocol::argument::{looks_like_answer, value_of};
use crate::protocol::codec::{Codec, Item};
use crate::protocol::command::Command;
use crate::protocol::verb::{VERBS, Verb};
use crate::server::accounts::password;

/// A word this short and without digits, such as `mid` or the `n` of `/n`, is taken for a slip in a move.
const LONGEST_SLIP: usize = 3;

/// The options of the games, and what else may follow a verb.
static KEYWORDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let usages = GAMES.iter().map(|game| game.usage);
    usages
        .chain(["task hint"])
        .flat_map(|usage| words(usage).map(|(_, word)| word))
        .collect()
});

#[derive(Clone, Default)]
pub struct PasswordRedactor {
    /// A round has been asked for since anything was last hidden, so a line without a verb is a move and no password.
    is_playing: bool,
    /// The next line may be the stale end of a buffer that held a `LOGIN`.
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
        if is_plain_move(raw) {
            self.is_playing = true;
            return None;
        }
        // Bytes that are not ASCII count as letters, and each keeps its place.
        let line = String::from_iter(raw.iter().map(|&byte| match byte {
            ..0x80 => char::from(byte),
            _ => 'x',
        }));
        let edited = as_edited(raw);
        let names_login = |text: &str| words(text).any(|(_, word)| is_login(word));
        let has_login = names_login(&line) || edited != line && names_login(&edited);
        let length = if has_login {
            let verb = words(&line).next();
            verb.filter(|&(start, word)| line[..start].trim().is_empty() && is_verb(word))
                .map_or(0, |(start, word)| start + word.len())
        } else {
            shown_length(&line, self.is_playing && !after_nul)
        };
        let is_hidden = length < raw.len();
        self.is_playing = starts_round(&edited) || self.is_playing && !is_hidden && !has_login;
        let space = if has_login && length > 0 { " " } else { "" };
        is_hidden.then(|| format!("{}{space}[hidden]", escaped(&raw[..length])))
    }
}

/// The runs of letters and digits, each with its start.
fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    line.split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(|word| (word.as_ptr().addr() - line.as_ptr().addr(), word))
}

/// How much of a line is safe to show. Outside a round, that is nothing unless it has a word of the protocol.
fn shown_length(line: &str, mut is_command: bool) -> usize {
    let mut name_end = 0;
    for (start, word) in words(line) {
        let letters = word.trim_end_matches(|character: char| character.is_ascii_digit());
        // Staff need to see which task was asked for, though its name is no word of the protocol.
        if ["task", "lab"]
            .iter()
            .any(|key| key.eq_ignore_ascii_case(word))
        {
            let piece = line[start..].split(' ').next().unwrap_or(word);
            if value_of(word, piece).is_some() && !password::has_invented(piece.as_bytes()) {
                name_end = start + piece.len();
            }
        }
        if start < name_end || is_keyword(word) {
            is_command = true;
        } else if !(letters.is_empty()
            || letters == word && word.len() <= LONGEST_SLIP
            || matches!(Verb::named(letters), Some(Verb::Guess | Verb::Move)))
        {
            return if is_command { start } else { 0 };
        }
    }
    if is_command { line.len() } else { 0 }
}

/// The commonest and cheapest tests come first.
fn is_keyword(word: &str) -> bool {
    !word.starts_with(|first: char| first.is_ascii_digit())
        && (KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(word))
            || is_verb(word)
            || looks_like_answer(word) && word.len() > 1
            || Verb::meant_by(word).is_some()
            || Game::offering(word).is_some())
}

fn is_verb(word: &str) -> bool {
    Verb::named(word).is_some() || VERBS.iter().any(|entry| is_spelling_of(entry.name, word))
}

fn is_login(word: &str) -> bool {
    is_spelling_of("LOGIN", word) || is_spelling_of("PASSWORD", word)
}

/// Whether `word` is `verb`, with one wrong letter at most.
fn is_spelling_of(verb: &str, word: &str) -> bool {
    // One slip leaves one of the ends as it was, which is quick to see.
    let (verb_bytes, letters) = (verb.as_bytes(), word.as_bytes());
    let is_same = |a: Option<&u8>, b: Option<&u8>| a.copied() == b.map(u8::to_ascii_uppercase);
    word.len() > LONGEST_SLIP
        && word.len().abs_diff(verb.len()) <= 1
        && (is_same(verb_bytes.first(), letters.first())
            || is_same(verb_bytes.last(), letters.last()))
        && word.bytes().all(|byte| byte.is_ascii_alphabetic())
        && strsim::osa_distance(verb, &word.to_ascii_uppercase()) <= 1
}

fn starts_round(line: &str) -> bool {
    match parse_command(line) {
        Ok(Command::Bare(word)) => Game::named(word).next().is_some(),
        command => matches!(command, Ok(Command::New(_))),
    }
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
        let lines: [&[u8]; 18] = [
            b"LOGIN hunter2 ada",
            b"SIGNIN ada hunter2",
            b"{'pass': 'hunter2', 'do': 'login'}",
            b"USER ada PASS hunter2",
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
            // A password of digits alone looks like a move, above all during a round.
            let digits = String::from_utf8_lossy(line).replace("hunter2", "246802");
            for line in [line, digits.as_bytes()] {
                let shown = shown(&[(line, b"\n"), (b"NEW", b"\n"), (line, b"\n")]);
                assert!(
                    !shown.contains("hunter") && !shown.contains("4680"),
                    "{shown}"
                );
            }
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
                shown.starts_with("LOGIN [hidden]|NEW|") && !shown.contains("r2"),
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
        for sent in [
            "NEW|LOGIN ada|STATE|2468",
            "NEW|LOGIN|ada|2468",
            "NEW|LOGINada|2468",
        ] {
            assert!(!lines(sent).contains("2468"), "{sent}");
        }
        assert!(!shown(&[(b"NEW", b"\n\0"), (b"2468", b"\n")]).contains("2468"));
        assert!(lines("LOGIN ada tiger2500|NEW|2500|GUESS 2500").ends_with("|2500|GUESS 2500"));
    }

    #[test]
    fn a_rosters_password_is_hidden_wherever_it_turns_up() {
        let password = password::invent();
        for start in ["SIGNIN ada ", "PING ", "NEW task=", "GUESS "] {
            let shown = shown(&[(format!("{start}{password}!").as_bytes(), b"\n")]);
            assert!(!shown.contains(&password[5..]), "{shown}");
        }
    }

    #[test]
    fn a_beginners_slips_are_shown_byte_for_byte() {
        let slips = [
            "GUES 5",
            "GUESS 50.0",
            "b'NEW task=serach-2'",
            "NEW guess 1 100 adaptive lies=1",
            "GUESS50",
            "GUESS {mid}/n",
            "GUESS %lld",
            "50,5",
            "FEEDBACK high",
            "too low",
            "MOVE 0 MOVE 0",
        ];
        let lines = ["LOGIN ada x"].iter().chain(&slips);
        assert_eq!(
            shown(&Vec::from_iter(
                lines.map(|line| (line.as_bytes(), &b"\n"[..]))
            )),
            format!("LOGIN [hidden]|{}", slips.join("|"))
        );
        assert_eq!(
            shown(&[(b"GUES 5\x1b[D \xe9 banana 6", b"\n")]),
            r"GUES 5\x1b[D \xe9 [hidden]"
        );
    }
}
