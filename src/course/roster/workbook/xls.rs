//! Reads an Excel 97-2003 workbook. calamine does not give its number formats, so the scan that adds up its
//! cost also notes those. The records are described in Microsoft's [MS-XLS].

use std::collections::HashMap;
use std::io::{Cursor, Read};

use calamine::{Reader, Xls, XlsError, XlsOptions};
use encoding_rs::{UTF_16LE, WINDOWS_1252};

use super::{
    Budget, MAX_BYTES, MAX_SHEETS, Position, RosterError, Sheets, TOO_MANY_SHEETS, damaged,
    each_sheet, filled_cells, show, table,
};

const FORMULA: u16 = 0x0006;
const EOF: u16 = 0x000A;
const DEFINED_NAME: u16 = 0x0018;
const FILE_PASSWORD: u16 = 0x002F;
const CONTINUE: u16 = 0x003C;
const SHEET: u16 = 0x0085;
const NUMBERS: u16 = 0x00BD;
const STYLE: u16 = 0x00E0;
const MERGED_CELLS: u16 = 0x00E5;
const SHARED_STRINGS: u16 = 0x00FC;
const SHARED_STRING_CELL: u16 = 0x00FD;
const NUMBER: u16 = 0x0203;
const ARRAY_FORMULA: u16 = 0x0221;
const SHORT_NUMBER: u16 = 0x027E;
const FORMAT: u16 = 0x041E;
const SHARED_FORMULA: u16 = 0x04BC;
const BOF: u16 = 0x0809;

/// calamine holds every cell between a sheet's first and last, in 64 bytes. This counts all sheets together.
const MAX_CELLS: usize = 2_000_000;
/// calamine keeps at most this many bytes for each byte of a record, apart from shared strings and formulas.
const GROWTH: usize = 16;

pub fn read(bytes: &[u8]) -> Result<Sheets, RosterError> {
    let formats = Formats::scan(&stream(bytes)?)?;
    let mut options = XlsOptions::default();
    options.max_cells = MAX_CELLS;
    let mut workbook =
        Xls::new_with_options(Cursor::new(bytes), options).map_err(|error| match error {
            XlsError::CellLimitExceeded { .. } => {
                RosterError::TooMuch("its sheets span more than 2 million cells")
            }
            error => damaged(error),
        })?;
    let indexes: HashMap<_, _> = workbook.sheet_names().into_iter().zip(1..).collect();
    each_sheet(workbook.sheets_metadata().to_vec(), |name, text| {
        let merged = workbook.merge_cells_by_sheet_name(name).map_err(damaged)?;
        let range = workbook.worksheet_range(name).map_err(damaged)?;
        let cells = filled_cells(&range).map(|(position, value)| {
            let format = formats.of(indexes[name], position).unwrap_or("");
            Ok((position, show(value, format)))
        });
        table(cells, &merged, text)
    })
}

/// Unpacks the workbook's records from the compound file around them.
fn stream(bytes: &[u8]) -> Result<Vec<u8>, RosterError> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(damaged)?;
    if file.exists("EncryptedPackage") {
        return Err(RosterError::Password);
    }
    let stream = file
        .open_stream("Workbook")
        .or_else(|_| file.open_stream("Book"));
    let stream = stream.map_err(|_| RosterError::Unsupported("an Office file but no workbook"))?;
    let mut records = Vec::new();
    let length = stream.take(MAX_BYTES as u64).read_to_end(&mut records);
    match length.map_err(damaged)? {
        MAX_BYTES => Err(RosterError::TooLarge),
        _ => Ok(records),
    }
}

#[derive(Default)]
struct Formats {
    /// The style of each number, by its sheet (counted from 1) and position.
    styles: HashMap<(usize, Position), u16>,
    format_of_style: Vec<u16>,
    codes: HashMap<u16, String>,
}

impl Formats {
    fn of(&self, sheet: usize, position: Position) -> Option<&str> {
        let style = usize::from(*self.styles.get(&(sheet, position))?);
        Some(self.codes.get(self.format_of_style.get(style)?)?)
    }

    /// Visits the workbook's own records and then each sheet's, as calamine will.
    fn scan(stream: &[u8]) -> Result<Self, RosterError> {
        let (mut formats, mut memory, mut strings) =
            (Self::default(), Budget::memory(), Vec::new());
        let (mut formulas, mut longest_formula, mut longest_name) = (0, 0, GROWTH);
        let (mut starts, mut sheet) = (vec![0], 0);
        while let Some(&start) = starts.get(sheet) {
            let (mut rest, mut depth) = (stream.get(start..).unwrap_or_default(), 0);
            while let Some((kind, data)) = record(&mut rest) {
                memory.spend(GROWTH, 4 + data.len())?;
                let word = |index: usize| word(data, index).ok_or_else(malformed);
                match kind {
                    FILE_PASSWORD => return Err(RosterError::Password),
                    // A chart inside a sheet has its own BOF and EOF.
                    BOF => depth += 1,
                    EOF if depth <= 1 => break,
                    EOF => depth -= 1,
                    SHEET if starts.len() > 4 * MAX_SHEETS => return Err(TOO_MANY_SHEETS),
                    SHEET => starts.push(usize::from(word(0)?) + (usize::from(word(1)?) << 16)),
                    SHARED_STRINGS => {
                        strings = string_lengths(data, &mut rest, &mut memory)?;
                    }
                    SHARED_STRING_CELL => {
                        let index = usize::from(word(3)?) + (usize::from(word(4)?) << 16);
                        memory.spend(6, strings.get(index).copied().unwrap_or(0).into())?;
                    }
                    STYLE => formats.format_of_style.push(word(1)?),
                    FORMAT => formats.codes.extend(word(0).ok().zip(format_code(data))),
                    // calamine panics if these counts do not match the record's length.
                    MERGED_CELLS
                        if data.len() < 2 + 8 * usize::from(word(0)?) || word(0)? > 8000 =>
                    {
                        return Err(malformed());
                    }
                    NUMBERS if word(1)? > word((data.len() / 2).saturating_sub(1))? => {
                        return Err(malformed());
                    }
                    NUMBER | SHORT_NUMBER | FORMULA | NUMBERS if depth == 1 => {
                        let count = if kind == NUMBERS {
                            (data.len() / 6).saturating_sub(1)
                        } else {
                            1
                        };
                        for index in 0..count {
                            let position = (word(0)?.into(), u32::from(word(1)?) + index as u32);
                            formats
                                .styles
                                .insert((sheet, position), word(2 + 3 * index)?);
                        }
                    }
                    _ => {}
                }
                if matches!(kind, FORMULA | SHARED_FORMULA | ARRAY_FORMULA) {
                    (formulas, longest_formula) = (formulas + 1, longest_formula.max(data.len()));
                } else if matches!(kind, SHEET | DEFINED_NAME) {
                    longest_name = longest_name.max(data.len().min(255));
                }
            }
            sheet += 1;
        }
        // calamine writes out each formula as text, in which a few bytes can become a name.
        memory.spend(formulas, longest_formula * longest_name)?;
        Ok(formats)
    }
}

fn malformed() -> RosterError {
    damaged("a record has the wrong length")
}

/// Takes the next record's type and data from `stream`.
fn record<'a>(stream: &mut &'a [u8]) -> Option<(u16, &'a [u8])> {
    let header = stream.split_off(..4)?;
    let (kind, length) = (word(header, 0)?, word(header, 1)?);
    Some((kind, stream.split_off(..usize::from(length))?))
}

/// The 16-bit word at `index`, which counts words.
fn word(data: &[u8], index: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*data.get(2 * index..)?.first_chunk()?))
}

fn format_code(data: &[u8]) -> Option<String> {
    let (encoding, code) = match data.get(4)? & 1 {
        0 => (WINDOWS_1252, &data[5..]),
        _ => (UTF_16LE, &data[5..]),
    };
    Some(encoding.decode_without_bom_handling(code).0.into_owned())
}

/// The length of each shared string, since calamine copies a string into every cell that uses it. The table
/// starts in `first`, and goes on in the CONTINUE records at the start of `stream`.
fn string_lengths(
    first: &[u8],
    stream: &mut &[u8],
    memory: &mut Budget,
) -> Result<Vec<u16>, RosterError> {
    let mut pieces = Vec::new();
    while word(stream, 0) == Some(CONTINUE) {
        let (_, piece) = record(stream).ok_or_else(malformed)?;
        // calamine's time grows with the square of the number of pieces.
        memory.spend(1, GROWTH * piece.len() + pieces.len())?;
        pieces.push(piece);
    }
    let (mut data, mut pieces) = (first.get(8..).ok_or_else(malformed)?, pieces.into_iter());
    let mut lengths = Vec::new();
    while !data.is_empty() || pieces.len() > 0 {
        lengths.push(skip_string(&mut data, &mut pieces).ok_or_else(malformed)?);
    }
    Ok(lengths)
}

/// Steps over one string, and returns its length in characters.
fn skip_string<'a>(
    data: &mut &'a [u8],
    pieces: &mut impl Iterator<Item = &'a [u8]>,
) -> Option<u16> {
    if data.is_empty() {
        *data = pieces.next()?;
    }
    let (len, mut flags) = (word(data.split_off(..2)?, 0)?, *data.split_off_first()?);
    // Formatting runs and a phonetic reading may follow the characters.
    let mut trailer = 0;
    if flags & 8 != 0 {
        trailer += 4 * u64::from(word(data.split_off(..2)?, 0)?);
    }
    if flags & 4 != 0 {
        trailer += u64::from(u32::from_le_bytes(*data.split_off(..4)?.first_chunk()?));
    }
    // Each piece says again whether its characters take one byte or two.
    let mut left = usize::from(len);
    while left > data.len() >> (flags & 1) {
        left -= data.len() >> (flags & 1);
        *data = pieces.next()?;
        flags = *data.split_off_first()?;
    }
    *data = &data[left << (flags & 1)..];
    while trailer > data.len() as u64 {
        trailer -= data.len() as u64;
        *data = pieces.next()?;
    }
    *data = &data[trailer as usize..];
    Some(len)
}
