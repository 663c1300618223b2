//! The filled cells of a sheet. Empty rows and cells take no room, so a sparse sheet stays small.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use super::{MAX_STUDENTS, RosterError, cell};

/// Leaves room for titles, headers and totals around the largest class.
const MAX_ROWS: usize = MAX_STUDENTS + 1000;
/// This is Excel's own limit.
const MAX_COLUMNS: usize = 16_384;
/// The memory that each copy of a merged cell takes, apart from its text.
const COPY_BYTES: usize = 32;

#[derive(Default)]
pub struct Table {
    /// The separator of a text file, or `None` for a workbook.
    pub separator: Option<char>,
    text: String,
    cells: Vec<Cell>,
    rows: Vec<RowSpan>,
}

/// The fields are small because a file can hold ten million cells.
#[derive(Clone, Copy)]
struct Cell {
    start: u32,
    len: u16,
    column: u16,
}

struct RowSpan {
    number: usize,
    width: usize,
    cells: Range<usize>,
}

/// A range of merged cells. Rows count from 1, and columns from 0.
pub struct Area {
    pub rows: RangeInclusive<usize>,
    pub columns: RangeInclusive<usize>,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub number: usize,
    /// The number of cells, including empty ones.
    pub width: usize,
    text: &'a str,
    cells: &'a [Cell],
}

impl Table {
    /// Adds a cell to the current row, left to right.
    pub fn push(&mut self, column: usize, text: &str) -> Result<(), RosterError> {
        let text = cell::trim(text);
        if text.is_empty() {
            return Ok(());
        }
        if column >= MAX_COLUMNS {
            return Err(RosterError::TooMuch("more than 16,384 columns"));
        }
        let start = u32::try_from(self.text.len()).map_err(|_| RosterError::TooLarge)?;
        let len =
            u16::try_from(text.len()).or(Err(RosterError::TooMuch("a cell of more than 64 KB")))?;
        let column = column as u16;
        self.cells.push(Cell { start, len, column });
        self.text.push_str(text);
        Ok(())
    }

    pub fn end_row(&mut self, number: usize, width: usize) -> Result<(), RosterError> {
        let cells = self.rows.last().map_or(0, |row| row.cells.end)..self.cells.len();
        if !cells.is_empty() {
            self.rows.push(RowSpan {
                number,
                width,
                cells,
            });
        }
        if self.rows.len() > MAX_ROWS {
            return Err(RosterError::TooManyStudents);
        }
        Ok(())
    }

    /// Copies each area's first cell to the rest of the area. A row with no cell outside the area
    /// is left alone, so that a title across the sheet stays one cell. Returns `None` if the copies
    /// would take more than `allowance` bytes.
    pub fn fill_merged(
        &mut self,
        areas: impl Iterator<Item = Area>,
        allowance: &mut usize,
    ) -> Option<()> {
        let mut copies = BTreeMap::<usize, BTreeMap<u16, Cell>>::new();
        for Area { rows, columns } in areas {
            let top = self
                .rows
                .binary_search_by_key(rows.start(), |row| row.number);
            let Ok(top) = top else { continue };
            let Some(&first) = self.row(&self.rows[top]).cell(*columns.start()) else {
                continue;
            };
            let is_inside = |cell: &Cell| columns.contains(&cell.column.into());
            let below = (top..).zip(&self.rows[top..]);
            for (index, row) in below.take_while(|(_, row)| rows.contains(&row.number)) {
                *allowance = allowance.checked_sub(COPY_BYTES)?;
                let cells = self.row(row).cells;
                if cells.first().is_none_or(is_inside) && cells.last().is_none_or(is_inside) {
                    continue;
                }
                for column in columns.clone().take_while(|&column| column < MAX_COLUMNS) {
                    *allowance = allowance.checked_sub(COPY_BYTES + usize::from(first.len))?;
                    let column = column as u16;
                    let copy = Cell { column, ..first };
                    copies.entry(index).or_default().insert(column, copy);
                }
            }
        }
        for (index, mut cells) in copies {
            let row = &mut self.rows[index];
            for &own in &self.cells[row.cells.clone()] {
                cells.entry(own.column).or_insert(own);
            }
            row.cells = self.cells.len()..self.cells.len() + cells.len();
            self.cells.extend(cells.into_values());
        }
        Some(())
    }

    /// The rows that have a filled cell.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.rows.iter().map(|span| self.row(span))
    }

    fn row(&self, span: &RowSpan) -> Row<'_> {
        Row {
            number: span.number,
            width: span.width,
            text: &self.text,
            cells: &self.cells[span.cells.clone()],
        }
    }
}

impl<'a> Row<'a> {
    /// The filled cells with their columns, counted from 0.
    pub fn cells(self) -> impl ExactSizeIterator<Item = (usize, &'a str)> {
        self.cells
            .iter()
            .map(move |cell| (cell.column.into(), self.text_of(cell)))
    }

    pub fn get(self, column: usize) -> &'a str {
        self.cell(column).map_or("", |cell| self.text_of(cell))
    }

    fn cell(self, column: usize) -> Option<&'a Cell> {
        let column = u16::try_from(column).ok()?;
        let found = self.cells.binary_search_by_key(&column, |cell| cell.column);
        Some(&self.cells[found.ok()?])
    }

    /// The text of the first filled cell.
    pub fn first(self) -> &'a str {
        self.texts().next().unwrap_or_default()
    }

    pub fn first_column(self) -> usize {
        self.cells.first().map_or(0, |cell| cell.column.into())
    }

    pub fn has_address(self) -> bool {
        self.texts().any(|text| text.contains('@'))
    }

    pub fn filled(self) -> usize {
        self.cells.len()
    }

    /// The text of each filled cell. A merged cell counts once.
    pub fn texts(self) -> impl Iterator<Item = &'a str> {
        self.cells
            .chunk_by(|left, right| left.start == right.start)
            .map(move |same| self.text_of(&same[0]))
    }

    fn text_of(self, cell: &Cell) -> &'a str {
        &self.text[cell.start as usize..][..cell.len.into()]
    }
}
