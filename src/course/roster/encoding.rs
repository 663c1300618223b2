//! Turns a file's bytes into text, or says what kind of file it is instead.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::RosterError;
use super::error::quoted;

/// The start of a file is enough to tell UTF-16 and binary data from other text.
const SAMPLE_BYTES: usize = 4096;
/// Hundreds of names, which is plenty to tell one old encoding from another.
const LEGACY_SAMPLE_BYTES: usize = 16_384;
const WESTERN_PUNCTUATION: &str = "\u{a0}\u{ad}‘’‚“”„«»–—…•·´°€";
/// How many cells the teacher is shown, to judge a guessed encoding by.
const EXAMPLES: usize = 3;
/// Text has a stray control byte at most; compressed data has about one in ten.
const BYTES_PER_CONTROL: usize = 20;
const OTHER_FORMATS: [(&[u8], &str); 6] = [
    (b"%PDF-", "a PDF"),
    (b"{\\rtf", "rich text (RTF)"),
    (b"\x1F\x8B", "compressed with gzip"),
    (b"SQLite format 3", "a database"),
    (b"\xFF\xFE\0\0", "UTF-32 text"),
    (b"\0\0\xFE\xFF", "UTF-32 text"),
];
const MARKUP_STARTS: [&str; 5] = ["<!doctype", "<html", "<table", "<?xml", "<meta"];

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// The encoding, in words for the teacher.
    pub reading: String,
    /// Whether it is neither Unicode nor Western, so that a wrong guess would garble the headings too.
    pub is_doubtful: bool,
}

pub fn decode(bytes: &[u8]) -> Result<Decoded<'_>, RosterError> {
    if let Some((_, format)) = OTHER_FORMATS
        .iter()
        .find(|(signature, _)| bytes.starts_with(signature))
    {
        return Err(RosterError::Unsupported(format));
    }
    let (encoding, bom_len) =
        Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked_encoding(bytes), 0));
    let bytes = &bytes[bom_len..];
    let decoded = match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => Decoded {
            text,
            reading: encoding.name().into(),
            is_doubtful: false,
        },
        None if encoding != UTF_8 => return Err(RosterError::DamagedText(encoding.name())),
        None if is_binary(bytes) => return Err(RosterError::Unsupported("not text")),
        None => legacy(bytes),
    };
    let starts_with = |tag: &&str| {
        decoded
            .text
            .trim_start()
            .get(..tag.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(tag))
    };
    if MARKUP_STARTS.iter().any(starts_with) {
        return Err(RosterError::Unsupported(
            "a web page or XML, whatever its name says",
        ));
    }
    Ok(decoded)
}

/// Logins and separators are ASCII, which in UTF-16 puts zeros in every other byte.
fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let zeros = |offset| {
        sample
            .iter()
            .skip(offset)
            .step_by(2)
            .filter(|&&byte| byte == 0)
            .count()
    };
    let dominant = |these: usize, those: usize| these > sample.len() / 8 && these > 4 * those;
    match (zeros(0), zeros(1)) {
        (even, odd) if dominant(odd, even) => UTF_16LE,
        (even, odd) if dominant(even, odd) => UTF_16BE,
        _ => UTF_8,
    }
}

fn is_binary(bytes: &[u8]) -> bool {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let controls = sample
        .iter()
        .filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    controls.count() > 1 + sample.len() / BYTES_PER_CONTROL
}

/// Line by line, so that one row added in an old editor does not garble the UTF-8 rows around it.
fn legacy(bytes: &[u8]) -> Decoded<'static> {
    let lines = || bytes.split_inclusive(|byte| matches!(byte, b'\r' | b'\n'));
    let sample: Vec<u8> = lines()
        .filter(|line| str::from_utf8(line).is_err())
        .flatten()
        .copied()
        .take(LEGACY_SAMPLE_BYTES)
        .collect();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, false);
    let guess = detector.guess(None, Utf8Detection::Deny);
    // A few names are too little for the detector to tell one Latin alphabet from another.
    let (western, guessed) = (
        WINDOWS_1252.decode_without_bom_handling(&sample).0,
        guess.decode_without_bom_handling(&sample).0,
    );
    let (encoding, sample) = if looks_western(&western) {
        (WINDOWS_1252, &western)
    } else {
        (guess, &guessed)
    };

    let mut reading = format!(
        "not UTF-8, so read as {}",
        encoding.name().replace("windows", "Windows")
    );
    let is_doubtful = encoding != WINDOWS_1252;
    if is_doubtful || western != guessed {
        let cells = sample
            .split(['\r', '\n', '\t', ',', ';', '"'])
            .filter(|cell| !cell.is_ascii());
        let examples: Vec<_> = cells.take(EXAMPLES).map(quoted).collect();
        reading += &format!(
            " (if {} is garbled, save the file as CSV UTF-8)",
            examples.join(" or ")
        );
    }
    // A line of two-byte characters is now and then valid UTF-8 by chance.
    let decode = |line| match str::from_utf8(line) {
        Ok(text) if encoding.is_single_byte() => Cow::Borrowed(text),
        _ => encoding.decode_without_bom_handling(line).0,
    };
    Decoded {
        text: lines().map(decode).collect::<String>().into(),
        reading,
        is_doubtful,
    }
}

/// Other alphabets, read as Windows-1252, give symbols inside words, or words of nothing but accented letters.
fn looks_western(text: &str) -> bool {
    let has_symbol = |word: &str| word.contains(|c: char| !c.is_ascii() && !c.is_alphabetic());
    let mut words = text.split(|c: char| {
        c.is_ascii() && !c.is_ascii_alphabetic() || WESTERN_PUNCTUATION.contains(c)
    });
    words.all(|word| {
        word.chars().count() < 2 || !has_symbol(word) && word.contains(|c: char| c.is_ascii())
    })
}
