//! The times that hold for one student, and what a completion at a given moment is worth under them.

use std::fmt;

use jiff::{Span, Timestamp, ZonedDateTime};

use super::{Late, Policy, Section, Times, shown};
use crate::course::points::Percent;
use crate::course::roster::section_key;

const DAY_SECONDS: i64 = 24 * 60 * 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Terms<'a> {
    pub opens: Option<&'a ZonedDateTime>,
    pub closes: Option<&'a ZonedDateTime>,
    /// The late policy of each of the student's sections that has one. The most generous applies.
    late: Vec<Late>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Early,
    OnTime,
    /// It earns `percent`, which is above zero.
    Late {
        days: u32,
        percent: Percent,
    },
    TooLate,
}

impl Timing {
    pub fn percent(self) -> Percent {
        match self {
            Self::Early | Self::TooLate => Percent::ZERO,
            Self::OnTime => Percent::FULL,
            Self::Late { percent, .. } => percent,
        }
    }
}

impl Policy {
    /// Each key comes from the table of `login` (in lower case), else from the most generous of the `sections` that
    /// set it, else from the lab.
    pub fn terms<'a>(
        &'a self,
        login: Option<&str>,
        sections: impl IntoIterator<Item = &'a Section>,
    ) -> Terms<'a> {
        let student = login
            .and_then(|login| self.students.get(login))
            .map(|student| &student.times);
        let sections: Vec<_> = sections.into_iter().map(|section| &section.times).collect();
        let levels: [&[&Times]; 3] = [student.as_slice(), &sections, &[&self.times]];
        let late = |level: &[&Times]| {
            level
                .iter()
                .filter_map(|times| times.late)
                .collect::<Vec<_>>()
        };
        Terms {
            opens: levels
                .iter()
                .find_map(|level| level.iter().filter_map(|times| times.opens.as_ref()).min()),
            closes: levels
                .iter()
                .find_map(|level| level.iter().filter_map(|times| times.closes.as_ref()).max()),
            late: levels
                .into_iter()
                .map(late)
                .find(|late| !late.is_empty())
                .unwrap_or_default(),
        }
    }

    /// The terms of a section's students, or of those in no section.
    pub fn section_terms(&self, section: Option<&str>) -> Terms<'_> {
        self.terms(
            None,
            section.and_then(|name| self.section(&section_key(name))),
        )
    }

    pub fn section(&self, key: &str) -> Option<&Section> {
        let index = self
            .sections
            .binary_search_by_key(&key, |section| &section.key);
        index.ok().map(|index| &self.sections[index])
    }
}

impl Terms<'_> {
    pub fn is_early(&self, at: Timestamp) -> bool {
        self.opens.is_some_and(|opens| at < opens.timestamp())
    }

    pub fn timing(&self, at: Timestamp) -> Timing {
        if self.is_early(at) {
            return Timing::Early;
        }
        let Some(closes) = self.closes.filter(|closes| at >= closes.timestamp()) else {
            return Timing::OnTime;
        };
        if self.late.is_empty() {
            return Timing::TooLate;
        }
        let days = days_begun(closes, at);
        let left = self
            .late
            .iter()
            .filter(|late| days <= late.days)
            .map(|late| late.percent.left_after(days));
        match left.max() {
            Some(percent) if percent > Percent::ZERO => Timing::Late { days, percent },
            _ => Timing::TooLate,
        }
    }

    /// Whether a completion at `now` would earn anything.
    pub fn is_open(&self, now: Timestamp) -> bool {
        self.timing(now).percent() > Percent::ZERO
    }

    /// When the last late day that earns something ends, if there is one.
    pub fn late_until(&self) -> Option<ZonedDateTime> {
        let earning = |late: &Late| {
            (1..=late.days).rfind(|&day| late.percent.left_after(day) > Percent::ZERO)
        };
        after(self.closes?, self.late.iter().filter_map(earning).max()?)
    }

    /// Whether there is a moment from `now` on at which both are open.
    pub fn overlaps(&self, other: &Terms<'_>, now: Timestamp) -> bool {
        let openings = self.opens.into_iter().chain(other.opens);
        let first = openings.map(ZonedDateTime::timestamp).fold(now, Ord::max);
        self.is_open(first) && other.is_open(first)
    }

    pub fn is_never_open(&self) -> bool {
        self.opens
            .zip(self.closes)
            .is_some_and(|(opens, closes)| closes <= opens)
    }
}

/// Days are the calendar's, so each ends at the deadline's time of day even when the clocks have changed.
fn after(time: &ZonedDateTime, days: u32) -> Option<ZonedDateTime> {
    time.checked_add(Span::new().try_days(days).ok()?).ok()
}

/// How many late days have begun at `at`. The first begins at the moment of closing.
fn days_begun(closes: &ZonedDateTime, at: Timestamp) -> u32 {
    // Start a day low, so that daylight saving cannot overshoot.
    let mut days =
        ((at.as_second() - closes.timestamp().as_second()) / DAY_SECONDS - 1).max(1) as u32;
    while after(closes, days).is_some_and(|end| end.timestamp() <= at) {
        days += 1;
    }
    days
}

/// Spells the times out, so that a teacher can check them. `{:#}` adds each time in UTC.
impl fmt::Display for Terms<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_utc = f.alternate();
        let in_full = |time: &ZonedDateTime| {
            let utc = if has_utc {
                format!(" ({})", time.timestamp())
            } else {
                String::new()
            };
            format!("{} {}{utc}", time.strftime("%a"), shown(time))
        };
        match self.opens {
            Some(opens) => write!(f, "opens {}, ", in_full(opens))?,
            None if self.closes.is_none() => return f.write_str("always open"),
            None => {}
        }
        let Some(closes) = self.closes else {
            return f.write_str("never closes");
        };
        write!(f, "closes {}", in_full(closes))?;
        if let Some(until) = self.late_until() {
            let cuts: Vec<_> = self
                .late
                .iter()
                .map(|late| format!("{}%", late.percent))
                .collect();
            write!(
                f,
                ", then {} off a day until {}",
                cuts.join(" or "),
                shown(&until)
            )?;
        }
        Ok(())
    }
}
