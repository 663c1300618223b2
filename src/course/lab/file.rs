//! Reads a lab file, and reports a mistake with its line.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::tz::TimeZone;
use serde::Deserialize;
use toml::Spanned;

use super::policy::{self, LateEntry, SectionEntry, StudentEntry, TimeEntry};
use super::{Description, Lab, time, typing};
use crate::course::controls::spell_out_controls;
use crate::course::mistake::{Mistake, at};
use crate::course::task::{Task, TaskEntry};

pub const EXAMPLE: &str = include_str!("example.toml");
pub const SERVER_EXAMPLE: &str = include_str!("server_example.toml");

const MAX_TASKS: usize = 100;
/// The top-level keys that students may see. A task is judged by its own table alone.
const PUBLIC_KEYS: [&str; 3] = ["name", "description", "task"];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct LabError {
    pub line: usize,
    pub cause: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabEntry {
    name: Spanned<String>,
    #[serde(default)]
    description: Description,
    pub zone: Option<Spanned<String>>,
    pub opens: TimeEntry,
    pub closes: TimeEntry,
    pub late: Option<LateEntry>,
    pub partners: Option<Spanned<String>>,
    #[serde(default)]
    pub section: BTreeMap<Spanned<String>, SectionEntry>,
    #[serde(default)]
    pub student: BTreeMap<Spanned<String>, StudentEntry>,
    #[serde(default)]
    task: Vec<TaskEntry>,
}

impl Lab {
    /// `local` is the zone of a file that names none, or [`TimeZone::unknown`]. The id is `lab`.
    pub fn parse(bytes: &[u8], local: &TimeZone) -> Result<Self, LabError> {
        Self::parse_with(bytes, local, |entry| entry)
    }

    /// Reads the name and the tasks, and leaves the policy unchecked and at its default.
    pub fn parse_tasks(bytes: &[u8]) -> Result<Self, LabError> {
        Self::parse_with(bytes, &TimeZone::UTC, |entry| LabEntry {
            zone: None,
            opens: None,
            closes: None,
            late: None,
            partners: None,
            section: BTreeMap::new(),
            student: BTreeMap::new(),
            ..entry
        })
    }

    fn parse_with(
        bytes: &[u8],
        local: &TimeZone,
        select: fn(LabEntry) -> LabEntry,
    ) -> Result<Self, LabError> {
        let text = text_of(bytes);
        toml::from_str::<LabEntry>(&text)
            .map_err(|error| in_plain_words(&error, &text))
            .and_then(|entry| select(entry).check(&text, local))
            .map_err(|Mistake(offset, cause)| LabError {
                line: line_at(&text, offset),
                cause: spell_out_controls(&cause),
            })
    }
}

/// The value of `partners`, whatever mistakes the other keys have.
pub fn partners_in(bytes: &[u8]) -> Option<String> {
    let table: toml::Table = text_of(bytes).parse().ok()?;
    Some(table.get("partners")?.as_str()?.trim().to_owned())
}

fn text_of(bytes: &[u8]) -> String {
    // Follows a byte-order mark, since Notepad may save as UTF-16.
    let text = encoding_rs::UTF_8
        .decode(bytes)
        .0
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    // Text copied from a web page has no-break spaces, which no editor shows.
    text.replace('\u{a0}', " ")
}

pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}

fn in_plain_words(error: &toml::de::Error, text: &str) -> Mistake {
    let offset = error.span().map_or(0, |span| span.start);
    let message = error.message().trim().replace('\n', "; ");
    let is_syntax = text.parse::<toml::Table>().is_err();
    if is_syntax && let Some(slip) = typing::slip(text, offset, &message) {
        return Mistake(offset, slip.into());
    }
    let line = text
        .lines()
        .nth(line_at(text, offset) - 1)
        .unwrap_or_default();
    let (key, value) = line
        .split('#')
        .next()
        .unwrap_or_default()
        .split_once('=')
        .unwrap_or_default();
    let (key, value) = (key.trim(), value.trim());
    let is_labs_key = ["zone", "opens", "closes", "late", "partners"].contains(&key);
    let is_heading = line.trim_start().starts_with('[');
    let cause = if is_syntax
        && matches!(key.rsplit('.').next(), Some("opens" | "closes"))
        && !message.contains("duplicate")
    {
        match time::read(value, &TimeZone::UTC) {
            Ok(_) => format!("put this time in quotes: \"{value}\""),
            Err(_) if value.starts_with(['"', '\'']) => message,
            Err(cause) => cause,
        }
    } else if is_labs_key && message.starts_with(&format!("unknown field `{key}`")) {
        format!("{message}. A key of the whole lab goes above the first [heading]")
    } else if is_heading
        && !line.contains('"')
        && (line.contains("[student.") || line.contains("[section."))
    {
        format!(
            "{message}. Put the name in quotes, as in [student.\"jose.n\"] or [section.\"Mon 9\"]"
        )
    } else {
        message
            .replace("expected f64", "expected a number")
            .replace("expected i64", "expected a whole number")
            .replace("expected a sequence", "expected a list in [brackets]")
    };
    Mistake(offset, cause)
}

impl LabEntry {
    fn check(&self, text: &str, local: &TimeZone) -> Result<Lab, Mistake> {
        let name = self.name.get_ref().trim().to_owned();
        if name.is_empty()
            || name.contains(|character: char| character.is_control() || character == '\u{fffd}')
        {
            return Err(at(
                &self.name,
                "the lab needs a name of plain text, and the file must be saved as UTF-8",
            ));
        }
        let policy = policy::read(self, text, local)?;
        let mut tasks: Vec<Arc<Task>> = Vec::new();
        for entry in &self.task {
            if tasks
                .iter()
                .any(|task| task.name.eq_ignore_ascii_case(entry.name.get_ref()))
            {
                return Err(at(
                    &entry.name,
                    "an earlier task has this name; give each its own",
                ));
            }
            if tasks.len() == MAX_TASKS {
                return Err(at(
                    &entry.name,
                    format!("a lab has {MAX_TASKS} tasks at most; split it in two"),
                ));
            }
            tasks.push(entry.check()?.into());
        }
        if tasks.is_empty() {
            return Err(at(
                &self.name,
                "the lab has no [[task]]; `guessd lab example` shows some",
            ));
        }
        Ok(Lab {
            id: "lab".into(),
            name,
            description: self.description.clone(),
            tasks,
            policy,
            public_file: public_file(text)?,
        })
    }
}

/// Writes the public keys afresh from their parsed values, so that no comment survives.
fn public_file(text: &str) -> Result<String, Mistake> {
    let mut table: toml::Table = text.parse().map_err(|error| in_plain_words(&error, text))?;
    table.retain(|key, _| PUBLIC_KEYS.contains(&key));
    Ok(table.to_string())
}
