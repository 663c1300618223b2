//! Replaces characters that look like ASCII, which word processors and input methods produce.

use std::borrow::Cow;

use super::argument::split_word;
use super::verb::Verb;

/// Replaces each look-alike by the ASCII character that it passes for, and drops invisible ones.
pub fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        Cow::Borrowed(text)
    } else {
        text.chars().filter_map(fold_character).collect()
    }
}

/// Applies [`fold`] to a line, except for a password at its end, since a stored password may
/// contain such characters.
pub fn fold_command(line: &str) -> Cow<'_, str> {
    let folded = fold(line);
    let mut words_left = match Verb::named(split_word(&folded).0) {
        Some(Verb::Login) => 2,
        Some(Verb::Password) => 1,
        // A line of only invisible characters is kept, so that the error can show them.
        None if folded.trim_ascii().is_empty() => return line.into(),
        _ => return folded,
    };
    let (mut head, mut rest) = (String::new(), line.chars());
    while words_left > 0
        && let Some(character) = rest.next()
    {
        let Some(character) = fold_character(character) else {
            continue;
        };
        let follows_word = head.ends_with(|last: char| !last.is_ascii_whitespace());
        if character.is_ascii_whitespace() && follows_word {
            words_left -= 1;
        }
        head.push(character);
    }
    (head + rest.as_str()).into()
}

/// Returns the ASCII character that this one looks like, or else itself. Returns `None` if it is
/// invisible.
fn fold_character(character: char) -> Option<char> {
    Some(match character {
        // Soft hyphens, zero-width spaces and joiners, and marks of direction.
        '\u{ad}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{feff}' => return None,
        // The full-width forms lie in the order of ASCII.
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(character) - 0xfee0) as u8),
        // Hyphens, dashes, minus signs, and what a Japanese keyboard gives for its minus key.
        '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{fe63}' | '\u{30fc}' => '-',
        '\u{2018}' | '\u{2019}' => '\'',
        '\u{201c}' | '\u{201d}' => '"',
        _ if character.is_whitespace() && !character.is_ascii() => ' ',
        _ => character,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_looks_like_ascii_is_folded() {
        assert_eq!(
            fold("ＮＥＷ\u{a0}\u{200b}−７\u{3000}–1 o’neil"),
            "NEW -7 -1 o'neil"
        );
        assert_eq!(fold("café 2² ½"), "café 2² ½");
    }

    #[test]
    fn a_password_stays_as_it_was_sent() {
        assert_eq!(
            fold_command("\u{a0}ＬＯＧＩＮ\u{a0} a–b\u{a0}x–y\u{a0}"),
            " LOGIN  a-b x–y\u{a0}"
        );
        assert_eq!(fold_command("LOGIN ada \u{a0}７"), "LOGIN ada \u{a0}７");
    }
}
