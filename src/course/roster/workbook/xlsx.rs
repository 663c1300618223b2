//! Reads an .xlsx workbook one cell at a time, so that the gaps in a sheet cost nothing.

use std::collections::HashSet;
use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx, XlsxError};
use quick_xml::events::Event;

use super::archive::NO_WORKBOOK;
use super::{Budget, Position, RosterError, Sheets, damaged, each_sheet, show, table};
use crate::course::roster::cell::UNCALCULATED;

/// Several sheets can name the same part, so the unpacked size alone does not bound the time.
const MAX_BYTES_PARSED: usize = 1 << 30;

pub fn read(bytes: &[u8], largest_part: usize) -> Result<Sheets, RosterError> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|error| match error {
        XlsxError::FileNotFound(_) => NO_WORKBOOK,
        error => damaged(error),
    })?;
    let listed = workbook.sheets_metadata().to_vec();
    if listed.is_empty() {
        return Err(NO_WORKBOOK);
    } else if listed.len().saturating_mul(largest_part) > MAX_BYTES_PARSED {
        return Err(RosterError::TooMuch("many sheets, with a very large one"));
    }
    each_sheet(listed, |name, text| {
        let merged = workbook.merge_cells_by_sheet_name(name).map_err(damaged)?;
        let uncalculated = uncalculated(&mut workbook, name, text)?;
        let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        let cells = std::iter::from_fn(|| {
            let next = reader.next_cell_with_style_id().transpose()?;
            Some(next.map_err(damaged).map(|(cell, style)| {
                let position = cell.get_position();
                if uncalculated.contains(&position) {
                    return (position, UNCALCULATED.to_owned());
                }
                let style = reader.styles().get(style);
                let format = style.and_then(|style| style.number_format.as_ref());
                let format = format.map_or("", |format| &format.format_code);
                (position, show(&cell.get_value().clone().into(), format))
            }))
        });
        table(cells, &merged, text)
    })
}

/// Finds the formulas that have no saved result, as scripts write them. Read as empty cells, a row of
/// them would vanish unnoticed.
fn uncalculated(
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    sheet: &str,
    text: &mut Budget,
) -> Result<HashSet<Position>, RosterError> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut positions = HashSet::new();
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            text.spend(1, size_of::<Position>())?;
            positions.insert(cell.pos);
        }
    }
    Ok(positions)
}

/// Refuses a cell whose value is not its last element, as the format requires. calamine would read it as empty.
#[derive(Default)]
pub struct CellOrder {
    is_inline: bool,
    last: Option<Element>,
    has_value: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Formula,
    Value,
    InlineString,
}

impl CellOrder {
    pub fn check(&mut self, event: &Event) -> Result<(), RosterError> {
        match event {
            Event::Start(tag) => match tag.local_name().into_inner() {
                "c" => {
                    *self = Self {
                        is_inline: tag.contains("inlineStr"),
                        ..Self::default()
                    }
                }
                "f" => self.last = Some(Element::Formula),
                "v" => self.last = Some(Element::Value),
                "is" => self.last = Some(Element::InlineString),
                _ => {}
            },
            Event::Text(text) if !text.trim().is_empty() => {
                self.has_value |= matches!(self.last, Some(Element::Value | Element::InlineString));
            }
            Event::End(tag) if tag.local_name().into_inner() == "c" => {
                let is_lost = self.last == Some(Element::Formula)
                    || self.is_inline && self.last == Some(Element::Value);
                if self.has_value && is_lost {
                    return Err(damaged("a cell's value is out of place"));
                }
            }
            _ => {}
        }
        Ok(())
    }
}
