//! Reads and shows the times of a lab file.

use jiff::civil::Date;
use jiff::fmt::temporal::{Pieces, PiecesOffset};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

const HOW_TO_WRITE: &str = "write a date and a time, such as 2030-01-15T16:00:00";
/// No time with its zone is longer than this. It bounds the search for a suffix.
const LONGEST_TIME: usize = 100;

pub struct Time {
    pub time: ZonedDateTime,
    /// The clocks skip it or show it twice.
    pub is_ambiguous: bool,
}

/// Writes a time like `2030-01-15 16:00 EST`, with seconds only if there are any.
pub fn shown(time: &ZonedDateTime) -> String {
    time.strftime(if time.second() == 0 {
        "%F %R %Z"
    } else {
        "%F %T %Z"
    })
    .to_string()
}

pub fn zone(name: &str) -> Result<TimeZone, String> {
    TimeZone::get(name.trim()).ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
        format!("{name:?} is not a time zone that this machine knows; write one such as \"America/New_York\"")
    })
}

/// Warns of a zone that is usually named in the belief that it follows a place's clocks all year.
pub fn zone_warning(zone: &TimeZone) -> Option<String> {
    let name = zone.iana_name()?;
    let (trap, place) = match name {
        "EST" => ("", "America/New_York"),
        "MST" => ("", "America/Denver"),
        "GMT" | "Greenwich" => ("", "Europe/London"),
        _ if name.starts_with("Etc/GMT+") => (" is behind UTC, and", "America/New_York"),
        _ if name.starts_with("Etc/GMT-") => (" is ahead of UTC, and", "Europe/Berlin"),
        _ => return None,
    };
    Some(format!(
        "the zone {name}{trap} has no daylight time, so summer deadlines are an hour off where the clocks change; \
         name a place, such as {place:?}"
    ))
}

/// A time with neither an offset nor a zone in brackets is in `zone`, which must then be known.
pub fn read(text: &str, zone: &TimeZone) -> Result<Time, String> {
    let pieces = pieces(text).ok_or_else(|| {
        impossible(text)
            .or_else(|| bad_suffix(text))
            .unwrap_or(HOW_TO_WRITE.into())
    })?;
    let named = pieces.to_time_zone().map_err(|_| {
        format!(
            "the zone in {text:?} is not one that this machine knows; write one such as [America/New_York]"
        )
    })?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let Some(offset) = pieces.offset() else {
        let zone = named.as_ref().unwrap_or(zone);
        if zone.is_unknown() {
            return Err(
                "this is a local time, but the TZ variable names no known time zone; correct TZ, \
                        or add a line such as zone = \"America/New_York\""
                    .into(),
            );
        }
        let time = zone.to_ambiguous_zoned_datetime(local);
        let is_ambiguous = time.is_ambiguous();
        return Ok(Time {
            time: time.compatible().map_err(|_| HOW_TO_WRITE)?,
            is_ambiguous,
        });
    };
    let instant: Timestamp = offset
        .to_numeric_offset()
        .to_timestamp(local)
        .map_err(|_| HOW_TO_WRITE)?;
    if let (Some(named), PiecesOffset::Numeric(given)) = (&named, offset)
        && named.to_offset(instant) != given.offset()
    {
        return Err(format!(
            "the offset in {text:?} is not that zone's on that date; leave out one of them"
        ));
    }
    let zone = named.unwrap_or_else(|| {
        if zone.is_unknown() {
            TimeZone::UTC
        } else {
            zone.clone()
        }
    });
    Ok(Time {
        time: instant.to_zoned_datetime(zone),
        is_ambiguous: false,
    })
}

/// Parses a date with a time. A date alone is refused, since it could mean the start of that day or
/// its end.
fn pieces(text: &str) -> Option<Pieces<'_>> {
    Pieces::parse(text)
        .ok()
        .filter(|pieces| pieces.time().is_some() && text.contains(':'))
}

/// If `text` has the form of a time, but its day or its hour does not exist, an error message.
fn impossible(text: &str) -> Option<String> {
    let (day, rest) = text.split_at_checked("2030-01-15".len())?;
    if day.replace(|c: char| c.is_ascii_digit(), "0") != "0000-00-00" {
        return None;
    }
    let Ok(date) = day.parse::<Date>() else {
        return Some(format!(
            "there is no such day as {day}; the order is year, month, day"
        ));
    };
    let hour: u8 = rest.get(1..)?.split_once(':')?.0.parse().ok()?;
    let next = date.tomorrow().ok().filter(|_| hour >= 24)?;
    Some(format!(
        "a day's hours run from 00 to 23; for the midnight that ends {day}, write {next}T00:00:00"
    ))
}

/// If `text` is a good time with something after it, an error message about that suffix.
pub fn bad_suffix(text: &str) -> Option<String> {
    let end = (0..text.len().min(LONGEST_TIME))
        .rev()
        .find(|&end| text.get(..end).and_then(pieces).is_some())?;
    let suffix: String = text[end..].chars().take(LONGEST_TIME).collect();
    Some(format!(
        "{suffix:?} after the time is not understood. Use the 24-hour clock, and for a zone either an offset with \
         no space, as in 2030-01-15T16:00:00-05:00, or a line such as zone = \"America/New_York\""
    ))
}
