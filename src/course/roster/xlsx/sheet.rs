//! Reads the rows of a worksheet.

use std::borrow::Cow;

use quick_xml::events::BytesStart;

use super::damaged;
use super::number_format::Formats;
use super::reference::{area, column_of};
use super::xml::{self, Node, attribute, number};
use crate::course::roster::cell::UNCALCULATED;
use crate::course::roster::table::Table;
use crate::course::roster::{MAX_BYTES, RosterError};

/// Twenty different texts for each student of the largest class.
const MAX_SHARED_STRINGS: usize = 2_000_000;
/// A workbook may hold as much text as a CSV file. Cells can repeat one long shared string, so the
/// unpacked size does not bound this.
const MAX_TEXT_BYTES: usize = MAX_BYTES;
/// Several for each student of the largest class.
const MAX_MERGED_AREAS: usize = 500_000;
const TOO_MANY_MERGED: &str = "too many merged cells";

/// Gathers the text of a string or cell, without the reading aids of Japanese names.
#[derive(Default)]
struct Text {
    gathered: String,
    in_value: bool,
    in_reading_aid: bool,
}

impl Text {
    fn follow(&mut self, node: Node) -> Result<(), RosterError> {
        match node {
            Node::Open("t" | "v", _) => self.in_value = true,
            Node::Close("t" | "v") => self.in_value = false,
            Node::Open("rPh", _) => self.in_reading_aid = true,
            Node::Close("rPh") => self.in_reading_aid = false,
            Node::Text(text) if self.in_value && !self.in_reading_aid => {
                if self.gathered.len() + text.len() > MAX_TEXT_BYTES {
                    return Err(too_much_text());
                }
                self.gathered.push_str(text);
            }
            _ => {}
        }
        Ok(())
    }
}

fn too_much_text() -> RosterError {
    RosterError::TooMuch("more than 20 MB of text")
}

pub struct SharedStrings {
    text: String,
    bounds: Vec<usize>,
}

impl SharedStrings {
    pub fn parse(xml: &str) -> Result<Self, RosterError> {
        let (mut text, mut bounds) = (Text::default(), vec![0]);
        xml::walk(xml, |node| {
            match node {
                Node::Close("si") if bounds.len() > MAX_SHARED_STRINGS => {
                    return Err(too_much_text());
                }
                Node::Close("si") => bounds.push(text.gathered.len()),
                _ => text.follow(node)?,
            }
            Ok(())
        })?;
        Ok(Self {
            text: text.gathered,
            bounds,
        })
    }

    fn get(&self, index: &str) -> Option<&str> {
        let bounds = self.bounds.get(index.trim().parse::<usize>().ok()?..)?;
        Some(&self.text[*bounds.first()?..*bounds.get(1)?])
    }
}

#[derive(Default)]
struct Cell {
    column: usize,
    kind: String,
    style: usize,
    has_formula: bool,
    /// Some writers repeat an inline string as the value.
    has_inline_string: bool,
    text: Text,
}

impl Cell {
    /// Without a reference such as `C7`, a cell follows the one before it.
    fn open(tag: &BytesStart, next_column: usize) -> Result<Self, RosterError> {
        let column =
            attribute(tag, "r").map_or(Some(next_column), |reference| column_of(&reference));
        Ok(Self {
            column: column
                .filter(|&column| column >= next_column)
                .ok_or_else(|| damaged("a misplaced cell"))?,
            kind: attribute(tag, "t").unwrap_or_default().into_owned(),
            style: number(tag, "s").unwrap_or(0),
            ..Self::default()
        })
    }
}

pub struct Reader {
    strings: SharedStrings,
    formats: Formats,
    /// Shared by all sheets.
    text_allowance: usize,
}

impl Reader {
    pub fn new(strings: SharedStrings, formats: Formats) -> Self {
        Self {
            strings,
            formats,
            text_allowance: MAX_TEXT_BYTES,
        }
    }

    pub fn read(&mut self, xml: &str) -> Result<Table, RosterError> {
        let (mut table, mut cell, mut merged) = (Table::default(), None, Vec::new());
        let (mut row, mut next_column, mut allowance) = (0usize, 0, self.text_allowance);
        xml::walk(xml, |node| {
            match (node, &mut cell) {
                (Node::Open("row", tag), None) => {
                    row = number(tag, "r").unwrap_or(row.saturating_add(1))
                }
                (Node::Close("row"), None) => {
                    table.end_row(row, std::mem::take(&mut next_column))?
                }
                (Node::Open("c", tag), None) => cell = Some(Cell::open(tag, next_column)?),
                (Node::Close("c"), Some(open)) => {
                    let shown = self.show(open)?;
                    allowance = allowance
                        .checked_sub(shown.len())
                        .ok_or_else(too_much_text)?;
                    table.push(open.column, &unescaped(&shown))?;
                    next_column = open.column + 1;
                    cell = None;
                }
                (Node::Open("f", _), Some(open)) => open.has_formula = true,
                (Node::Open("is", _), Some(open)) => {
                    (open.text, open.has_inline_string) = (Text::default(), true)
                }
                (Node::Open("v", _), Some(open)) if open.has_inline_string => {}
                (Node::Open("mergeCell", tag), None) if merged.len() < MAX_MERGED_AREAS => {
                    merged.extend(attribute(tag, "ref").and_then(|reference| area(&reference)));
                }
                (Node::Open("mergeCell", _), None) => {
                    return Err(RosterError::TooMuch(TOO_MANY_MERGED));
                }
                (_, Some(open)) => open.text.follow(node)?,
                (_, None) => {}
            }
            Ok(())
        })?;
        table
            .fill_merged(&merged, &mut allowance)
            .ok_or(RosterError::TooMuch(TOO_MANY_MERGED))?;
        self.text_allowance = allowance;
        Ok(table)
    }

    fn show<'a>(&'a self, cell: &'a Cell) -> Result<Cow<'a, str>, RosterError> {
        let stored = cell.text.gathered.as_str();
        Ok(match cell.kind.as_str() {
            // Scripts write formulas without results. Left empty, a row of them would vanish unnoticed.
            "" | "n" if stored.is_empty() && cell.has_formula => UNCALCULATED.into(),
            _ if stored.is_empty() => "".into(),
            "s" => self
                .strings
                .get(stored)
                .ok_or_else(|| damaged("a cell's text is missing"))?
                .into(),
            "" | "n" => self.formats.show(stored, cell.style).into(),
            _ => stored.into(),
        })
    }
}

/// Excel writes control characters as `_x000D_`, and an underscore that would look like one as `_x005F_`.
fn unescaped(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("_x") {
        plain.push_str(before);
        let code = after
            .get(..5)
            .and_then(|code| u32::from_str_radix(code.strip_suffix('_')?, 16).ok());
        match code.and_then(char::from_u32) {
            Some(c) => {
                plain.push(c);
                rest = &after[5..];
            }
            None => {
                plain.push_str("_x");
                rest = after;
            }
        }
    }
    plain + rest
}
