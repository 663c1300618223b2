//! Reads an .ods workbook. calamine gives neither its merged cells nor its number formats, so the scan that
//! adds up its repeat counts also notes those.

use std::collections::HashMap;
use std::io::Cursor;

use calamine::{Data, Dimensions, Ods, OdsError, Reader};
use quick_xml::events::{BytesStart, Event};

use super::archive::{NO_WORKBOOK, parser};
use super::{
    Budget, Position, RosterError, Sheets, damaged, each_sheet, filled_cells, show, table,
};

use crate::course::roster::cell;

/// calamine holds a value and a formula, twice over, for every cell between A1 and the last filled one.
const CELL_BYTES: usize = 128;

#[derive(Default)]
pub struct Layout {
    merged: Vec<Dimensions>,
    /// The text of each whole number whose format makes an id of it, such as `007`.
    ids: HashMap<Position, String>,
}

/// `layouts` has one entry for each sheet, in the file's order.
pub fn read(bytes: &[u8], layouts: &[Layout]) -> Result<Sheets, RosterError> {
    let mut workbook = Ods::new(Cursor::new(bytes)).map_err(|error| match error {
        OdsError::FileNotFound(_) | OdsError::InvalidMime(_) => NO_WORKBOOK,
        OdsError::Password => RosterError::Password,
        error => damaged(error),
    })?;
    let layouts: HashMap<_, _> = workbook.sheet_names().into_iter().zip(layouts).collect();
    each_sheet(workbook.sheets_metadata().to_vec(), |name, text| {
        let layout = layouts
            .get(name)
            .ok_or_else(|| damaged("a sheet is missing"))?;
        let range = workbook.worksheet_range(name).map_err(damaged)?;
        let cells = filled_cells(&range).map(|(position, value)| {
            match (value, layout.ids.get(&position)) {
                (Data::Float(_), Some(id)) => Ok((position, id.clone())),
                _ => Ok((position, show(value, ""))),
            }
        });
        table(cells, &layout.merged, text)
    })
}

/// Charges for the cells in `content.xml`, and returns each sheet's layout.
pub fn scan(xml: &[u8], memory: &mut Budget) -> Result<Vec<Layout>, RosterError> {
    let (mut parser, mut layouts, mut sheet) = (parser(xml), Vec::new(), None::<Sheet>);
    // An error is left for calamine to report, since it can tell damage from a password.
    while let Ok(event) = parser.read_event() {
        match (event, &mut sheet) {
            (Event::Start(tag), open) => match (tag.name().into_inner(), open) {
                ("table:table", None) if attribute(&tag, "table:name").is_some() => {
                    sheet = Some(Sheet::default());
                }
                ("table:table-row", Some(open)) => {
                    open.row = open.row.saturating_add(open.rows);
                    (open.rows, open.column) = (count(&tag, "table:number-rows-repeated")?, 0);
                }
                ("table:table-cell" | "table:covered-table-cell", Some(open)) => {
                    let (text, bytes) = content(&mut parser)?;
                    open.add_cell(&tag, text, bytes, memory)?;
                }
                _ => {}
            },
            (Event::End(tag), _) if tag.name().into_inner() == "table:table" => {
                layouts.extend(sheet.take().map(|sheet| sheet.layout));
            }
            (Event::Eof, _) => break,
            _ => {}
        }
    }
    Ok(layouts)
}

/// The state of the scan in one sheet.
#[derive(Default)]
struct Sheet {
    layout: Layout,
    row: u32,
    /// How many times the current row is repeated.
    rows: u32,
    column: u32,
    /// The width of the filled part of the sheet so far.
    width: u32,
    cells_charged: usize,
}

impl Sheet {
    fn add_cell(
        &mut self,
        tag: &BytesStart,
        text: String,
        bytes: usize,
        memory: &mut Budget,
    ) -> Result<(), RosterError> {
        let start = (self.row, self.column);
        let columns = count(tag, "table:number-columns-repeated")?;
        self.column = self.column.saturating_add(columns);
        let holds_value = |key: &str| key.contains("value") || key == "table:formula";
        let mut attributes = tag.attributes();
        if attributes
            .with_checks(false)
            .all(|found| found.is_ok_and(|found| !holds_value(found.key.into_inner())))
        {
            return Ok(());
        }
        let bottom = self.row.saturating_add(self.rows);
        self.width = self.width.max(self.column);
        let cells = (bottom as usize).saturating_mul(self.width as usize);
        memory.spend(cells - self.cells_charged, CELL_BYTES)?;
        self.cells_charged = cells;
        let copies = self.rows as usize * columns as usize;
        memory.spend(copies, 2 * (tag.len() + bytes))?;

        let down = count(tag, "table:number-rows-spanned")? - 1;
        let across = count(tag, "table:number-columns-spanned")? - 1;
        let end = (start.0.saturating_add(down), start.1.saturating_add(across));
        if end != start {
            self.layout.merged.push(Dimensions { start, end });
        }
        let is_id = |number: String| {
            number != text
                && cell::is_digits(&number)
                && text.replace(['-', ' '], "").contains(&number)
                && text
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "- ".contains(c))
        };
        if attribute(tag, "office:value").is_some_and(is_id) {
            for row in self.row..bottom {
                let copies = (start.1..self.column).map(|column| ((row, column), text.clone()));
                self.layout.ids.extend(copies);
            }
        }
        Ok(())
    }
}

/// Reads to the end of a cell. Returns its last run of text, which follows any comment on the cell, and an upper
/// bound on the length of all its text.
fn content(parser: &mut quick_xml::Reader<&[u8]>) -> Result<(String, usize), RosterError> {
    let (mut text, mut bytes) = (String::new(), 0usize);
    loop {
        let more = match parser.read_event().map_err(damaged)? {
            Event::Start(tag) if tag.name().into_inner().starts_with("table:table") => {
                return Err(damaged("a table inside a cell"));
            }
            // `text:s` stands for a number of spaces.
            Event::Start(tag) => count(&tag, "text:c")? as usize,
            Event::End(tag) if tag.name().into_inner().ends_with("table-cell") => {
                return Ok((text, bytes));
            }
            Event::Text(run) if !run.trim().is_empty() => {
                text = run.to_string();
                run.len()
            }
            Event::Eof => return Err(damaged("a part is cut short")),
            other => other.len(),
        };
        bytes = bytes.saturating_add(more);
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}

/// The value of an attribute that counts something, and is 1 by default.
fn count(tag: &BytesStart, name: &str) -> Result<u32, RosterError> {
    let count = attribute(tag, name).map_or(Ok(1), |text| text.parse());
    let count = count.map_err(|_| damaged(format!("{name} is not a count")))?;
    Ok(count.max(1))
}
