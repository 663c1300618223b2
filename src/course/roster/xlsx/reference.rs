//! Cell references, and the ranges of merged cells.

use crate::course::roster::table::Area;

/// The column of `C7`, counted from 0.
pub fn column_of(reference: &str) -> Option<usize> {
    let mut letters = reference
        .bytes()
        .take_while(u8::is_ascii_alphabetic)
        .map(|letter| letter.to_ascii_uppercase());
    let number = letters.try_fold(0u16, |sum, letter| {
        sum.checked_mul(26)?.checked_add((letter - b'A' + 1).into())
    });
    usize::from(number?).checked_sub(1)
}

/// Such as `A2:A3`.
pub fn area(reference: &str) -> Option<Area> {
    let row_of = |cell: &str| {
        cell.trim_start_matches(|c: char| c.is_ascii_alphabetic())
            .parse()
            .ok()
    };
    let (first, last) = reference.split_once(':')?;
    Some(Area {
        rows: row_of(first)?..=row_of(last)?,
        columns: column_of(first)?..=column_of(last)?,
    })
}
