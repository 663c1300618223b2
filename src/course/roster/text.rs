//! Turns a file's bytes into text, or says what kind of file it is instead.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use super::RosterError;

/// Text may have a stray zero byte. Compressed data has one in 256, and UTF-16 far more.
const BYTES_PER_ZERO: usize = 1000;
/// The detector is slow, and this holds a thousand names from the first that is not ASCII.
const SAMPLE_BYTES: usize = 64 * 1024;
/// The first characters, in any letter case, of files that are mistaken for class lists.
const OTHER_FORMATS: [(&[&str], &str); 3] = [
    (&["%PDF-"], "a PDF"),
    (&["{\\rtf"], "rich text (RTF)"),
    (
        &["<!doctype", "<html", "<table", "<?xml", "<meta"],
        "a web page or XML, whatever its name says",
    ),
];

/// Returns the text and the encoding that was used. A byte-order mark overrules `chosen`.
pub fn decode<'a>(
    bytes: &'a [u8],
    chosen: Option<&'static Encoding>,
) -> Result<(Cow<'a, str>, &'static Encoding), RosterError> {
    let (text, encoding, is_damaged) = chosen.unwrap_or_else(|| guess(bytes)).decode(bytes);
    let zeros = text.trim_end_matches('\0').matches('\0').count();
    let starts_with = |start: &&str| {
        let found = text.trim_start().get(..start.len());
        found.is_some_and(|found| found.eq_ignore_ascii_case(start))
    };
    let mut formats = OTHER_FORMATS.iter();
    match formats.find(|(starts, _)| starts.iter().any(starts_with)) {
        Some((_, format)) => Err(RosterError::Unsupported(format)),
        None if zeros > 1 + bytes.len() / BYTES_PER_ZERO => Err(RosterError::NotText),
        None if is_damaged => Err(RosterError::DamagedText(encoding.name())),
        None => Ok((text, encoding)),
    }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let end = (Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES).min(bytes.len());
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}
