//! Reads a lab file, and reports a mistake with its line.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::Lab;
use crate::course::mistake::{Mistake, at};
use crate::course::task::{Task, TaskEntry};

pub const EXAMPLE: &str = include_str!("example.toml");

/// The names of all tasks, with their commas, must fit one reply beside the result that passed them.
const MAX_NAME_BYTES: usize = 240;
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct LabError {
    line: usize,
    cause: String,
}

fn in_plain_words(error: &toml::de::Error, text: &str) -> Mistake {
    let offset = error.span().map_or(0, |span| span.start);
    if text.get(offset..).is_some_and(|rest| rest.starts_with(['“', '”', '„', '‘', '’'])) {
        return Mistake(offset, "a word processor has curled these quotes; type straight ones: \"".into());
    }
    let message = error.message().trim().replace('\n', "; ");
    Mistake(
        offset,
        message
            .replace("expected f64", "expected a number")
            .replace("expected i64", "expected a whole number"),
    )
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LabEntry {
    name: Spanned<String>,
    opens: Option<Spanned<Value>>,
    closes: Option<Spanned<Value>>,
    #[serde(default)]
    task: Vec<TaskEntry>,
}

impl Lab {
    pub fn load(path: &Path) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
        match read {
            Err(error) => Err(format!("cannot read the lab file {}: {error}", path.display())),
            Ok(length) if length as u64 > MAX_FILE_BYTES => {
                Err(format!("{} is too large to be a lab file", path.display()))
            }
            Ok(_) => Self::parse(&bytes, &TimeZone::system())
                .map_err(|error| format!("{}, {error}", path.display())),
        }
    }

    /// Times without an offset are in `zone`.
    pub fn parse(bytes: &[u8], zone: &TimeZone) -> Result<Self, LabError> {
        // Follows a byte-order mark, since Notepad may save as UTF-16.
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
        // Text copied from a web page has no-break spaces, which no editor shows.
        let text = text.replace('\u{a0}', " ");
        toml::from_str::<LabEntry>(&text)
            .map_err(|error| in_plain_words(&error, &text))
            .and_then(|entry| entry.check(zone))
            .map_err(|Mistake(offset, cause)| {
                let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
                LabError { line, cause }
            })
    }
}

impl LabEntry {
    fn check(self, zone: &TimeZone) -> Result<Lab, Mistake> {
        let name = self.name.get_ref().trim().to_owned();
        if name.is_empty()
            || name.contains(|character: char| character.is_control() || character == '\u{fffd}')
        {
            return Err(at(
                &self.name,
                "the lab needs a name of plain text, and the file must be saved as UTF-8",
            ));
        }
        let [opens, closes] = [&self.opens, &self.closes]
            .map(|value| value.as_ref().map(|value| time(value, zone)).transpose());
        let (opens, closes) = (opens?, closes?);
        if let (Some(opens), Some(closes), Some(place)) = (opens, closes, &self.closes)
            && closes <= opens
        {
            return Err(at(place, "the lab must close after it opens"));
        }
        let mut tasks: Vec<Task> = Vec::new();
        for entry in &self.task {
            if tasks.iter().any(|task| task.name.eq_ignore_ascii_case(entry.name.get_ref())) {
                return Err(at(&entry.name, "an earlier task has this name; give each its own"));
            }
            tasks.push(entry.check()?);
            if tasks.iter().map(|task| task.name.len() + 1).sum::<usize>() > MAX_NAME_BYTES {
                return Err(at(
                    &entry.name,
                    format!("the tasks' names exceed {MAX_NAME_BYTES} characters in all"),
                ));
            }
        }
        if tasks.is_empty() {
            return Err(at(&self.name, "the lab has no [[task]]; `guessd lab example` shows three"));
        }
        Ok(Lab { name, opens, closes, tasks: tasks.into_iter().map(Into::into).collect() })
    }
}

fn time(value: &Spanned<Value>, zone: &TimeZone) -> Result<Timestamp, Mistake> {
    let text = match value.get_ref() {
        Value::Datetime(datetime) => datetime.to_string(),
        other => other.as_str().unwrap_or_default().trim().to_owned(),
    };
    let local = || text.parse::<civil::DateTime>().and_then(|local| zone.to_timestamp(local));
    // A date alone could mean the start of that day or its end.
    let time = text.parse().or_else(|_| local()).ok().filter(|_| text.contains(':'));
    time.ok_or_else(|| at(value, "write a date and a time, such as 2030-01-15T16:00:00"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Lab, LabError> {
        Lab::parse(text.as_bytes(), &TimeZone::fixed(jiff::tz::offset(2)))
    }

    #[test]
    fn the_example_sets_three_tasks() {
        let tasks = parse(EXAMPLE).unwrap().tasks.iter().map(ToString::to_string).collect::<Vec<_>>();
        let search = "NEW guess 1 1000000 adaptive: finish within 20 attempts, 20 rounds in a row";
        assert_eq!(
            tasks,
            [search, "NEW forecast lab: score 50 or more at move 100", &format!("DRILL on, then {search}")]
        );
    }

    #[test]
    fn notepad_old_macs_and_web_pages_give_the_same_lab() {
        let utf16: Vec<u8> = format!("\u{feff}{EXAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(Lab::parse(&utf16, &TimeZone::UTC), parse(EXAMPLE));
        assert_eq!(parse(&EXAMPLE.replace('\n', "\r")), parse(EXAMPLE));
        assert_eq!(parse(&EXAMPLE.replace(' ', "\u{a0}")), parse(EXAMPLE));
    }

    #[test]
    fn times_are_local_unless_they_say_otherwise() {
        for written in
            ["2030-01-15T16:00:00", "'2030-01-15 16:00'", "2030-01-15T14:00:00Z", "2030-01-15 15:00:00+01:00"]
        {
            let lab = parse(&format!("closes = {written}\n{EXAMPLE}")).unwrap();
            assert_eq!(lab.closes, "2030-01-15T14:00:00Z".parse().ok(), "{written}");
        }
    }

    #[test]
    fn a_mistake_is_reported_with_its_line() {
        let cases = [
            ("rounds = 20 ", "round = 20 ", "unknown field `round`"),
            ("rounds = 20 ", "rounds = 0 ", "1 or more"),
            ("min_score = 50", "min_score = 101", "100 at most"),
            ("min_score = 50", "max_attempts = 50", "belong to guess"),
            ("within_par = true ", "max_attempts = 19 ", "fewer than 20"),
            ("\"forecast lab\"", "\"forecast lab seed=1\"", "never count"),
            ("\"forecast lab\"", "\"forecast lob\"", "lob is not an opponent"),
            ("\"outwit\"", "\"SEARCH\"", "earlier task"),
            ("\"outwit\"", "\"out wit\"", "ASCII letters"),
            ("\"forecast lab\"", "“forecast lab”", "curled"),
            ("points = 1", "points = '1'", "expected a number"),
            ("rounds = 20 ", "rounds = 2.5 ", "expected a whole number"),
            ("points = 1", "points = nan", "points must be"),
            ("# closes = 2030-01-15T16:00:00", "closes = 2030-01-15", "a date and a time"),
        ];
        for (right, wrong, cause) in cases {
            let error = parse(&EXAMPLE.replacen(right, wrong, 1)).unwrap_err();
            assert_eq!(
                Some(error.line - 1),
                EXAMPLE.lines().position(|line| line.contains(right)),
                "{error}"
            );
            assert!(error.cause.contains(cause), "{error}");
        }
    }
}
