//! Reads the cells of an .xlsx, .xls or .ods workbook with calamine, as a spreadsheet shows them.
//!
//! calamine has no memory limit, and a few kilobytes can describe gigabytes of cells. So each file is first
//! scanned for what it would cost to open, and refused if that is over the [`Budget`].

mod archive;
mod number_format;
mod ods;
mod xls;
mod xlsx;

use std::panic::catch_unwind;

use calamine::{Data, Dimensions, Range, SheetType, SheetVisible};

use super::error::quoted;
use super::table::{Area, Table};
use super::{MAX_BYTES, RosterError};

/// Each sheet is read and searched for a header. A term of weekly sheets fits.
const MAX_SHEETS: usize = 64;
const TOO_MANY_SHEETS: RosterError = RosterError::TooMuch("more than 64 sheets");
const MAX_MEMORY: usize = 256 << 20;

/// The visible sheets that are not empty, with their names.
type Sheets = Vec<(String, Table)>;
/// A cell's row and column, both counted from 0.
type Position = (u32, u32);

/// Returns `None` if `bytes` is not a workbook, and so may be text.
pub fn read(bytes: &[u8]) -> Option<Result<Sheets, RosterError>> {
    let read = match bytes.first_chunk()? {
        b"PK\x03\x04" => archive::read,
        b"\xD0\xCF\x11\xE0" => xls::read,
        _ => return None,
    };
    // The scans refuse the files on which calamine is known to panic. This catches any other.
    Some(catch_unwind(|| read(bytes)).unwrap_or_else(|_| Err(damaged("it cannot be parsed"))))
}

/// How many more bytes a workbook may take up.
struct Budget {
    left: usize,
    /// What the file is refused for once nothing is left.
    excess: &'static str,
}

impl Budget {
    /// For what calamine will allocate, as estimated by a scan.
    fn memory() -> Self {
        Self {
            left: MAX_MEMORY,
            excess: "it would take more than 256 MB of memory to open",
        }
    }

    /// For the cells of all sheets, which may hold as much text as a CSV file.
    fn text() -> Self {
        Self {
            left: MAX_BYTES,
            excess: "more than 20 MB of text",
        }
    }

    fn spend(&mut self, count: usize, bytes_each: usize) -> Result<(), RosterError> {
        let left = self.left.checked_sub(count.saturating_mul(bytes_each));
        self.left = left.ok_or(RosterError::TooMuch(self.excess))?;
        Ok(())
    }
}

/// Calls `read` with the name of each visible worksheet, and with the text budget that they share.
fn each_sheet(
    listed: Vec<calamine::Sheet>,
    mut read: impl FnMut(&str, &mut Budget) -> Result<Table, RosterError>,
) -> Result<Sheets, RosterError> {
    let (mut sheets, mut text) = (Vec::new(), Budget::text());
    let visible = listed.into_iter().filter(|sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
    });
    for (index, sheet) in visible.enumerate() {
        if index == MAX_SHEETS {
            return Err(TOO_MANY_SHEETS);
        }
        let table = read(&sheet.name, &mut text)?;
        if table.rows().len() > 0 {
            sheets.push((sheet.name, table));
        }
    }
    Ok(sheets)
}

/// Builds a table from cells that come row by row, from left to right.
fn table(
    cells: impl Iterator<Item = Result<(Position, String), RosterError>>,
    merged: &[Dimensions],
    text: &mut Budget,
) -> Result<Table, RosterError> {
    let (mut table, mut row_number, mut width) = (Table::default(), 0, 0);
    for cell in cells {
        let ((row, column), shown) = cell?;
        let (number, column) = (row as usize + 1, column as usize);
        if number != row_number {
            table.end_row(row_number, width)?;
        } else if column < width {
            return Err(damaged("a misplaced cell"));
        }
        text.spend(1, shown.len())?;
        table.push(column, &shown)?;
        (row_number, width) = (number, column + 1);
    }
    table.end_row(row_number, width)?;
    let areas = merged.iter().map(|Dimensions { start, end }| Area {
        rows: start.0 as usize + 1..=end.0 as usize + 1,
        columns: start.1 as usize..=end.1 as usize,
    });
    table
        .fill_merged(areas, &mut text.left)
        .ok_or(RosterError::TooMuch("too many merged cells"))?;
    Ok(table)
}

/// The filled cells, with their positions in the sheet and not in the range.
fn filled_cells(range: &Range<Data>) -> impl Iterator<Item = (Position, &Data)> {
    let (top, left) = range.start().unwrap_or_default();
    range
        .used_cells()
        .map(move |(row, column, value)| ((top + row as u32, left + column as u32), value))
}

/// A cell's text. `format` is its number format, or empty if it has none.
fn show(value: &Data, format: &str) -> String {
    match *value {
        Data::Int(number) => number_format::show(number as f64, format),
        Data::Float(number) => number_format::show(number, format),
        Data::Bool(truth) => u8::from(truth).to_string(),
        _ => value.to_string(),
    }
}

fn damaged(cause: impl ToString) -> RosterError {
    RosterError::DamagedWorkbook(quoted(&cause.to_string()))
}
