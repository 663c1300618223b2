//! Undoes what copying, pasting and spreadsheets do to a cell's value.

use std::collections::HashSet;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use super::error::quoted;
use super::heading;
use crate::protocol::name::Name;

/// These labels mean that a student has no group. Students who share one must not share their
/// passes.
const NO_GROUP: &str = "0, n/a, nan, no, none, null, tba, tbd, unknown, solo, alone, individual, default, unassigned, \
    not assigned, ungrouped, no group, no groups, no team, no pair, no partner, default group, default team, \
    not in a group, not in a team, unassigned students, keine, keine Gruppe, keine Gruppen, ohne Gruppe, \
    Standardgruppe, aucun, aucun groupe, pas de groupe, sans groupe, sin grupo, no hay grupos, sem grupo, \
    nenhum grupo, nessun gruppo, senza gruppo, geen groep, geen groepen";
/// The text given to a formula whose result is not saved in the file.
pub const UNCALCULATED: &str = "#UNCALCULATED";
const SPREADSHEET_ERRORS: [&str; 7] = [
    "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!",
];

/// Matches soft hyphens, zero-width spaces, byte-order marks and direction marks.
fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}'
    ) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control()
}

pub fn trim(text: &str) -> &str {
    // An escape character is kept, or the rest of its terminal sequence would pass for text.
    text.trim_matches(|c| c != '\x1b' && (is_blank(c) || is_invisible(c)))
}

/// Makes the text one line, with single spaces and composed accents.
pub fn tidy(text: &str) -> String {
    let visible = text.chars().filter(|&c| !is_invisible(c));
    let composed: String = visible.map(narrow).nfc().collect();
    let words = composed.split(is_blank).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// Turns the full-width characters that East Asian keyboards type into ASCII.
fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from((u32::from(c) - u32::from('！')) as u8 + b'!'),
        _ => c,
    }
}

/// Tidies an id. It unwraps `="007"` and `'007`, which protect leading zeros, and turns `12.0` into
/// `12`.
pub fn identifier(text: &str) -> String {
    let text = tidy(text);
    let guarded = text
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'));
    let bare = guarded
        .or(text.strip_prefix('\'').filter(|rest| is_digits(rest)))
        .unwrap_or(&text);
    match bare.split_once('.') {
        Some((whole, "0")) if is_digits(whole) => whole.to_owned(),
        _ => bare.to_owned(),
    }
}

/// Whether the text only says that there is no group, or no partner.
pub fn is_placeholder(text: &str) -> bool {
    let text = identifier(text);
    static KEYS: LazyLock<HashSet<String>> =
        LazyLock::new(|| NO_GROUP.split(',').map(heading::key).collect());
    !text.contains(char::is_alphanumeric)
        || KEYS.contains(&heading::key(&text))
        || SPREADSHEET_ERRORS
            .iter()
            .any(|error| error.eq_ignore_ascii_case(&text))
}

pub fn group(text: &str) -> String {
    let group = identifier(text);
    match group.parse::<f64>() {
        _ if is_placeholder(text) => String::new(),
        Ok(number) if is_scientific(&group) => number.to_string(),
        _ => group,
    }
}

/// Splits `Ada Example <ada@example.edu>`, as mail programs copy it, into the name and the address.
pub fn mailbox(text: &str) -> Option<(&str, &str)> {
    let (name, address) = text.strip_suffix('>')?.rsplit_once('<')?;
    address
        .contains('@')
        .then(|| (trim(name).trim_matches('"'), address))
}

/// Drops a name or `mailto:` from before an address, and straightens a curly apostrophe.
pub fn address(text: &str) -> String {
    let address = mailbox(text).map_or(text, |(_, address)| address);
    identifier(address.strip_prefix("mailto:").unwrap_or(address)).replace('’', "'")
}

/// The error completes the sentence "this is not a usable login: ...".
pub fn login(text: &str) -> Result<Name, String> {
    let login = address(text);
    if is_scientific(&login) {
        return Err("a spreadsheet has rounded this number; format the column as text".to_owned());
    }
    login.parse::<Name>().map_err(|error| error.to_string())
}

/// The message for a cell that [`login`] has refused.
pub fn unusable(text: &str, why: &str) -> String {
    format!("{} is not a usable login: {why}", quoted(text))
}

pub fn is_login(text: &str) -> bool {
    login(text).is_ok()
}

/// Whether a row that starts with `text` is a comment, or the fence around a block of Markdown.
pub fn is_remark(text: &str) -> bool {
    text.starts_with("# ") || text.starts_with("```")
}

/// Whether the text is like `1.23457E+11`, which is how Excel saves a long number in CSV.
pub fn is_scientific(text: &str) -> bool {
    text.split_once("E+")
        .or_else(|| text.split_once("e+"))
        .is_some_and(|(mantissa, exponent)| {
            exponent.len() == 2
                && is_digits(exponent)
                && mantissa.splitn(2, ['.', ',']).all(is_digits)
        })
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_capitalised_word(text: &str) -> bool {
    text.strip_prefix(char::is_uppercase)
        .is_some_and(|rest| rest.chars().all(char::is_lowercase))
}
