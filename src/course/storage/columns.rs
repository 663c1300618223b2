//! Values that several of the course's tables hold.

use jiff::Timestamp;
use rusqlite::{Error, Row};

use crate::course::task::{Failure, Why};
use crate::store::Result;

/// Reads `why` and the `message` after it. A cause that only a later version knows is dropped.
pub fn read_failure(row: &Row<'_>, column: usize) -> Result<Option<Failure>> {
    let code = row.get_ref(column)?.as_str_or_null()?;
    let Some(why) = code.and_then(|code| code.parse::<Why>().ok()) else {
        return Ok(None);
    };
    let message: Option<String> = row.get(column + 1)?;
    Ok(message.map(|message| why.because(message)))
}

/// The values of `why` and `message`.
pub fn failure_columns(failure: Option<&Failure>) -> (Option<&str>, Option<&str>) {
    failure
        .map(|failure| (<&str>::from(failure.why), &*failure.message))
        .unzip()
}

pub fn text<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a str> {
    Ok(row.get_ref(column)?.as_str()?)
}

pub fn microsecond(at: i64) -> Result<Timestamp> {
    Timestamp::from_microsecond(at).map_err(|_| Error::IntegralValueOutOfRange(0, at))
}
