//! Splits text into cells.
//!
//! The `csv` crate is too forgiving here: it lets an unclosed quote swallow the rest of the class, does
//! not count blank rows, and misses a quote that follows a space.

use std::borrow::Cow;

use super::table::Table;
use super::{RosterError, header};

/// A tie goes to the earlier of these, since a name may hold a comma but hardly a tab.
const SEPARATORS: [char; 4] = ['\t', ';', ',', '|'];

pub fn split(text: &str, login_column: Option<&str>) -> Result<Table, RosterError> {
    let (separator, text) =
        declared_separator(text).unwrap_or_else(|| (guess(text, login_column), text));
    let mut table = Table::default();
    table.separator = Some(separator);
    fill(&mut table, text, separator, usize::MAX)?;
    Ok(table)
}

pub fn describe(table: &Table) -> &'static str {
    match table.separator {
        _ if table.rows().all(|row| row.width == 1) => "one column",
        Some('\t') => "separated by tabs",
        Some(';') => "separated by semicolons",
        Some(',') => "separated by commas",
        Some('|') => "separated by bars",
        _ => "separated as its sep= line says",
    }
}

/// Reads Excel's `sep=;` line, and returns the separator and the rest of the text. The line end
/// stays, so that rows keep their numbers.
fn declared_separator(text: &str) -> Option<(char, &str)> {
    let (line, rest) = text.split_at(text.find(['\r', '\n'])?);
    let (keyword, value) = line.trim_matches('"').split_once('=')?;
    let is_declared = keyword.eq_ignore_ascii_case("sep");
    is_declared.then_some((value.chars().next()?, rest))
}

/// Picks the separator that gives the best header, or else the one that splits the most rows.
fn guess(text: &str, login_column: Option<&str>) -> char {
    let fit = |&separator: &char| {
        let mut sample = Table::default();
        // A wrong separator can cause a quoting error. The rows before it are enough to judge by.
        let _ = fill(&mut sample, text, separator, header::SEARCH_ROWS);
        let split_rows = sample.rows().filter(|row| row.width > 1).count();
        (header::best_score(&sample, login_column), split_rows)
    };
    let present = SEPARATORS.into_iter().filter(|&c| text.contains(c));
    present.rev().max_by_key(fit).unwrap_or(',')
}

fn fill(
    table: &mut Table,
    mut text: &str,
    separator: char,
    max_rows: usize,
) -> Result<(), RosterError> {
    let (mut row, mut column) = (1, 0);
    while table.rows().len() < max_rows {
        let (cell, rest) = first_cell(text, separator).ok_or(RosterError::OpenQuote(row))?;
        table.push(column, &cell)?;
        column += 1;
        if let Some(rest) = rest.strip_prefix(separator) {
            text = rest;
            continue;
        }
        table.end_row(row, column)?;
        let after_crlf = rest.strip_prefix("\r\n");
        match after_crlf.or(rest.strip_prefix(['\r', '\n'])) {
            Some(rest) => (text, row, column) = (rest, row + 1, 0),
            None => break,
        }
    }
    Ok(())
}

/// Splits off the first cell. The rest starts at the separator or line end after it. Returns `None`
/// if a quote is not closed, or closes in the middle of a later row.
fn first_cell(text: &str, separator: char) -> Option<(Cow<'_, str>, &str)> {
    let cell_end = |text: &str| text.find([separator, '\r', '\n']).unwrap_or(text.len());
    let padding = |c| c != separator && matches!(c, ' ' | '\t' | '\u{a0}' | '\u{feff}');
    let Some(inside) = text.trim_start_matches(padding).strip_prefix('"') else {
        let (cell, rest) = text.split_at(cell_end(text));
        return Some((cell.into(), rest));
    };
    let mut close = inside.find('"')?;
    while inside[close + 1..].starts_with('"') {
        close += 2 + inside[close + 2..].find('"')?;
    }
    let (content, after) = (&inside[..close], &inside[close + 1..]);
    let (tail, rest) = after.split_at(cell_end(after));
    if super::cell::trim(tail).is_empty() {
        Some((content.replace("\"\"", "\"").into(), rest))
    } else if content.contains(['\r', '\n']) {
        None
    } else {
        // The quotes are part of the text, as in `"Kit" Marlowe`.
        Some((text[..text.len() - rest.len()].into(), rest))
    }
}
