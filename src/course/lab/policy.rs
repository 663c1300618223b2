//! Checks the keys of a lab file that set times, exceptions and partners.

use std::collections::BTreeMap;

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use serde::Deserialize;
use toml::{Spanned, Value};
use unicode_normalization::UnicodeNormalization;

use super::file::{LabEntry, line_at};
use super::{Exceptions, Late, PairSheet, Partners, Policy, Section, Times, shown, time, typing};
use crate::course::mistake::{Mistake, at};
use crate::course::points::Percent;
use crate::course::roster::{listed, section_key};
use crate::protocol::name::Name;

const MAX_LATE_DAYS: u32 = 1000;

pub type TimeEntry = Option<Spanned<Value>>;

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table such as { percent = 10, days = 3 }"
)]
pub struct LateEntry {
    percent: Spanned<f64>,
    days: Spanned<i64>,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table under a heading such as [section.\"Mon 9\"]"
)]
pub struct SectionEntry {
    opens: TimeEntry,
    closes: TimeEntry,
    late: Option<LateEntry>,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a table under a heading such as [student.\"ada\"]"
)]
pub struct StudentEntry {
    opens: TimeEntry,
    closes: TimeEntry,
    late: Option<LateEntry>,
    #[serde(default)]
    grant: Vec<Spanned<String>>,
    #[serde(default)]
    revoke: Vec<String>,
    #[serde(default)]
    note: String,
}

struct Reader<'a> {
    text: &'a str,
    zone: TimeZone,
    warnings: Vec<String>,
    /// The lines on which `closes` is a time such as 23:59:00.
    minute_short: Vec<usize>,
}

pub fn read(lab: &LabEntry, text: &str, local: &TimeZone) -> Result<Policy, Mistake> {
    let zone = match &lab.zone {
        Some(name) => time::zone(name.get_ref()).map_err(|cause| at(name, cause))?,
        None => local.clone(),
    };
    let mut reader = Reader {
        text,
        zone,
        warnings: Vec::new(),
        minute_short: Vec::new(),
    };
    reader.warnings.extend(time::zone_warning(&reader.zone));
    let times = reader.times(&lab.opens, &lab.closes, &lab.late)?;

    let mut sections = Vec::<Section>::new();
    for (heading, entry) in &lab.section {
        // Accents are composed and spaces single, as on the roster.
        let name: String = heading
            .get_ref()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .nfc()
            .collect();
        let key = section_key(&name);
        if sections.iter().any(|other| other.key == key) {
            return Err(at(
                heading,
                format!("the section {name:?} has two tables; join them"),
            ));
        }
        let own = reader.times(&entry.opens, &entry.closes, &entry.late)?;
        let [opens, closes] = [
            own.opens.as_ref().or(times.opens.as_ref()),
            own.closes.as_ref().or(times.closes.as_ref()),
        ];
        if closes.is_some() && closes <= opens {
            return Err(at(
                heading,
                "with the lab's own times, this section would close before it opens",
            ));
        }
        sections.push(Section {
            name,
            key,
            times: own,
        });
    }
    sections.sort_by(|a, b| a.key.cmp(&b.key));
    let mut students = BTreeMap::new();
    for (heading, entry) in &lab.student {
        let text = heading.get_ref();
        let login: Name = text.trim().parse().map_err(|cause| {
            at(
                heading,
                format!("{text:?} is not a student's login: {cause}"),
            )
        })?;
        if students
            .insert(login.key(), reader.exceptions(entry)?)
            .is_some()
        {
            return Err(at(
                heading,
                format!("the student {login} has two tables; join them"),
            ));
        }
    }
    let partners = match lab
        .partners
        .as_ref()
        .map(|file| (file.get_ref().trim(), file))
    {
        None => Partners::Roster,
        // A path such as "sheets\new.csv" is valid TOML, with a line end in it.
        Some((_, place)) if place.get_ref().contains(char::is_control) => {
            return Err(at(place, typing::BACKSLASH));
        }
        Some(("", place)) => {
            return Err(at(
                place,
                "partners is the name of a pair sheet, or \"none\"",
            ));
        }
        Some((file, _)) if file.eq_ignore_ascii_case("none") => Partners::Nobody,
        Some((file, place)) => {
            let line = line_at(text, place.span().start);
            Partners::Sheet(PairSheet {
                file: file.to_owned(),
                line,
                ..PairSheet::default()
            })
        }
    };

    let Reader {
        mut zone,
        mut warnings,
        minute_short,
        ..
    } = reader;
    if !minute_short.is_empty() {
        let lines = listed(minute_short.iter().map(|line| format!("line {line}")));
        warnings.push(format!(
            "{lines}: it closes as the hour's last minute begins, so work in that minute is late; to allow it, \
             write the seconds too, as in 23:59:59"
        ));
    }
    if zone.is_unknown() {
        warnings.push("the TZ variable names no known time zone, so times are shown in UTC".into());
        zone = TimeZone::UTC;
    }
    Ok(Policy {
        zone,
        times,
        sections,
        students,
        partners,
        warnings,
    })
}

impl Reader<'_> {
    fn times(
        &mut self,
        opens: &TimeEntry,
        closes: &TimeEntry,
        late: &Option<LateEntry>,
    ) -> Result<Times, Mistake> {
        let late = late.as_ref().map(LateEntry::check).transpose()?;
        let times = Times {
            opens: self.time(opens)?,
            closes: self.time(closes)?,
            late,
        };
        if let Some((place, time)) = closes.as_ref().zip(times.closes.as_ref())
            && (time.minute(), time.second()) == (59, 0)
        {
            self.minute_short
                .push(line_at(self.text, place.span().start));
        }
        match closes {
            Some(place) if times.closes <= times.opens => {
                Err(at(place, "the lab must close after it opens"))
            }
            _ => Ok(times),
        }
    }

    fn time(&mut self, entry: &TimeEntry) -> Result<Option<ZonedDateTime>, Mistake> {
        let Some(value) = entry else { return Ok(None) };
        let text = match value.get_ref() {
            Value::Datetime(datetime) => datetime.to_string(),
            other => other.as_str().unwrap_or_default().trim().to_owned(),
        };
        let read = time::read(&text, &self.zone).map_err(|cause| at(value, cause))?;
        let warning = time::zone_warning(read.time.time_zone());
        self.warnings
            .extend(warning.filter(|warning| !self.warnings.contains(warning)));
        if read.is_ambiguous {
            let (line, taken) = (line_at(self.text, value.span().start), shown(&read.time));
            self.warnings.push(format!(
                "line {line}: the clocks change at {text}, which is taken as {taken}"
            ));
        }
        Ok(Some(read.time))
    }

    fn exceptions(&mut self, entry: &StudentEntry) -> Result<Exceptions, Mistake> {
        let is_revoked = |task: &str| {
            entry
                .revoke
                .iter()
                .any(|revoked| revoked.eq_ignore_ascii_case(task))
        };
        if let Some(task) = entry.grant.iter().find(|task| is_revoked(task.get_ref())) {
            return Err(at(
                task,
                format!("{:?} is both granted and revoked", task.get_ref()),
            ));
        }
        Ok(Exceptions {
            times: self.times(&entry.opens, &entry.closes, &entry.late)?,
            grant: entry
                .grant
                .iter()
                .map(|task| task.get_ref().clone())
                .collect(),
            revoke: entry.revoke.clone(),
            note: entry
                .note
                .split(char::is_control)
                .collect::<Vec<_>>()
                .join(" ")
                .trim()
                .to_owned(),
        })
    }
}

impl LateEntry {
    fn check(&self) -> Result<Late, Mistake> {
        let percent = Percent::new(*self.percent.get_ref());
        let days = u32::try_from(*self.days.get_ref())
            .ok()
            .filter(|&days| days <= MAX_LATE_DAYS);
        Ok(Late {
            percent: percent.ok_or_else(|| at(&self.percent, "percent must be from 0 to 100"))?,
            days: days.ok_or_else(|| {
                at(
                    &self.days,
                    format!("days must be from 0 to {MAX_LATE_DAYS}"),
                )
            })?,
        })
    }
}
