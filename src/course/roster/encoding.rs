//! Turns a file's bytes into text, or says what kind of file it is instead.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::RosterError;

/// The start of a file is enough to tell UTF-16 and binary data from other text.
const SAMPLE_BYTES: usize = 4096;
/// Text has a stray control byte at most; compressed data has about one in ten.
const BYTES_PER_CONTROL: usize = 20;
const OTHER_FORMATS: [(&[u8], &str); 7] = [
    (b"\xD0\xCF\x11\xE0", "an Excel 97-2003 workbook, or one with a password"),
    (b"%PDF-", "a PDF"),
    (b"{\\rtf", "rich text (RTF)"),
    (b"\x1F\x8B", "compressed with gzip"),
    (b"SQLite format 3", "a database"),
    (b"\xFF\xFE\0\0", "UTF-32 text"),
    (b"\0\0\xFE\xFF", "UTF-32 text"),
];
const MARKUP_STARTS: [&str; 5] = ["<!doctype", "<html", "<table", "<?xml", "<meta"];

/// The text and the name of its encoding.
pub fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, &'static str), RosterError> {
    if let Some((_, format)) = OTHER_FORMATS.iter().find(|(signature, _)| bytes.starts_with(signature)) {
        return Err(RosterError::Unsupported(format));
    }
    let (encoding, bom_len) = Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked_encoding(bytes), 0));
    let bytes = &bytes[bom_len..];
    let (text, name) = match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => (text, encoding.name()),
        None if encoding != UTF_8 => return Err(RosterError::DamagedText(encoding.name())),
        None if is_binary(bytes) => return Err(RosterError::Unsupported("not text")),
        None => (legacy_text(bytes).into(), "not UTF-8, so read as Windows-1252"),
    };
    let starts_with =
        |tag: &&str| text.trim_start().get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
    if MARKUP_STARTS.iter().any(starts_with) {
        return Err(RosterError::Unsupported("a web page or XML, whatever its name says"));
    }
    Ok((text, name))
}

/// Logins and separators are ASCII, which in UTF-16 puts zeros in every other byte.
fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let zeros = |offset| sample.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
    let dominant = |these: usize, those: usize| these > sample.len() / 8 && these > 4 * those;
    match (zeros(0), zeros(1)) {
        (even, odd) if dominant(odd, even) => UTF_16LE,
        (even, odd) if dominant(even, odd) => UTF_16BE,
        _ => UTF_8,
    }
}

fn is_binary(bytes: &[u8]) -> bool {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let controls = sample.iter().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    controls.count() > 1 + sample.len() / BYTES_PER_CONTROL
}

/// Line by line, so that one row added in an old editor does not garble the UTF-8 rows around it.
fn legacy_text(bytes: &[u8]) -> String {
    let lines = bytes.split_inclusive(|byte| matches!(byte, b'\r' | b'\n'));
    lines
        .map(|line| match str::from_utf8(line) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => WINDOWS_1252.decode_without_bom_handling(line).0,
        })
        .collect()
}
