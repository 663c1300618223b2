//! A large course in its last week: the lab files, the roster, and the work done so far.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Transaction, params};

use crate::filler;

pub const STUDENTS: usize = 2_000;
const LABS: usize = 20;
const SECTIONS: usize = 40;
/// The id of the last lab. It and the one before are open.
pub const CURRENT_LAB: &str = "week-20";
/// Each lab starts with these, and in the current one nobody has tried them.
const FRESH_TASKS: usize = 3;
const LATE_CREDIT: f64 = 90.0;
const OPPONENTS: [&str; 5] = ["lab", "shannon", "aaronson", "mindreader", "opposite"];

/// One opens every week, and stays open for ten days.
pub struct Lab {
    weeks_ago: usize,
    name: String,
    opens: Timestamp,
    closes: Timestamp,
}

pub fn labs() -> Result<Vec<Lab>> {
    let now = Timestamp::from_second(Timestamp::now().as_second())?;
    let lab = |weeks_ago| {
        let opens = now - hours(24 + weeks_ago * 7 * 24);
        Lab {
            weeks_ago,
            name: format!("week-{:02}", LABS - weeks_ago),
            opens,
            closes: opens + hours(10 * 24),
        }
    };
    Ok((0..LABS).rev().map(lab).collect())
}

fn hours(count: usize) -> SignedDuration {
    SignedDuration::from_hours(count as i64)
}

impl Lab {
    /// Each task's name, game and other keys. The current lab's range is 1..100, and its opponent is `lab`.
    fn tasks(&self) -> [(&'static str, String, &'static str); 10] {
        let (max, opponent) = (
            100 * (self.weeks_ago + 1),
            OPPONENTS[self.weeks_ago % OPPONENTS.len()],
        );
        [
            ("hello", format!("guess {max} {max}"), ""),
            (
                "search",
                format!("guess 1 {max} adaptive"),
                "rounds = 20\nwithin_par = true",
            ),
            ("outwit", format!("forecast {opponent}"), "min_score = 50"),
            ("plain", format!("guess 1 {max}"), "rounds = 3"),
            ("answering", format!("feedback 1 {max}"), "rounds = 5"),
            (
                "dealt",
                format!("guess 1 {max}00"),
                "strict = true\nrounds = 20\nwithin_par = true",
            ),
            (
                "truthful",
                format!("feedback 1 {max}00"),
                "strict = true\nrounds = 10",
            ),
            (
                "framing",
                format!("guess 1 {max}0"),
                "strict = true\nrounds = 10\ndrill = true",
            ),
            (
                "pipelining",
                "forecast constant".into(),
                "strict = true\nmoves = 200\ndelay_ms = 50",
            ),
            (
                "lie",
                format!("guess 1 {max}00 lies=1"),
                "strict = true\nrounds = 10\nwithin_par = true",
            ),
        ]
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let Self {
            name,
            opens,
            closes,
            ..
        } = self;
        let mut text = format!("name = \"{name}\"\nopens = {opens}\ncloses = {closes}\n");
        writeln!(
            text,
            "late = {{ percent = {}, days = 3 }}",
            100.0 - LATE_CREDIT
        )?;
        for section in 0..SECTIONS {
            writeln!(
                text,
                "[section.S{section}]\ncloses = {}",
                *closes + hours(section % 8)
            )?;
        }
        for (task, game, keys) in self.tasks() {
            writeln!(
                text,
                "[[task]]\nname = \"{task}\"\ngame = \"{game}\"\n{keys}"
            )?;
        }
        Ok(fs::write(folder.join(name).with_extension("toml"), text)?)
    }

    /// When a pair completed a task and for what credit, or `None` if they tried and failed.
    fn outcome(&self, pair: usize, task: usize) -> Option<(Timestamp, f64)> {
        let is_closed = self.weeks_ago >= 2;
        match (7 * pair + 3 * self.weeks_ago + task) % 20 {
            0 => None,
            1 if is_closed => Some((self.closes + hours(12), LATE_CREDIT)),
            2..8 if !is_closed => None,
            _ => Some((self.opens + hours(1 + pair % 12), 100.0)),
        }
    }
}

/// Neighbours are partners.
pub fn enrol(transaction: &Transaction<'_>) -> Result<()> {
    let mut add = transaction.prepare(
        "INSERT INTO students (player, full_name, student_id, section, partner_group, source)
         VALUES (?1 + 1, 'Student Number ' || ?1, 1000000 + ?1, 'S' || ?2, 'pair-' || (?1 / 2), '{}')",
    )?;
    for student in 0..STUDENTS {
        add.execute([student as i64, (student / 2 % SECTIONS) as i64])?;
    }
    Ok(())
}

/// Returns the points that the whole class has earned.
pub fn add_work(transaction: &Transaction<'_>, labs: &[Lab]) -> Result<f64> {
    let mut add_work = transaction.prepare(
        "INSERT INTO work (player, lab, task, completions, why, message, first_seen, last_seen, rounds, best_run)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7, 30, 1)",
    )?;
    let tasks_of = |lab: &Lab| lab.tasks().map(|(name, ..)| name);
    let labs: Vec<_> = labs.iter().map(|lab| (lab, tasks_of(lab))).collect();
    let mut credits = 0.0;
    for student in 0..STUDENTS {
        let (id, partner) = (student as i64 + 1, filler::name(student ^ 1));
        for (lab, tasks) in &labs {
            let fresh = if lab.weeks_ago == 0 { FRESH_TASKS } else { 0 };
            for (index, task) in tasks.iter().enumerate().skip(fresh) {
                let Some((at, credit)) = lab.outcome(student / 2, index) else {
                    let (at, message) = (
                        lab.opens.as_microsecond(),
                        "You left the round before its end.",
                    );
                    add_work.execute(params![id, lab.name, task, "[]", "left", message, at])?;
                    continue;
                };

                let (at, none) = (at.as_microsecond(), None::<&str>);
                // The student's own completion, which was announced, and their partner's.
                let completions =
                    format!("[[{at},0,null,{credit},null],[{at},1,\"{partner}\",{credit},null]]");
                add_work.execute(params![id, lab.name, task, completions, none, none, at])?;
                credits += credit;
            }
        }
    }
    Ok(credits / 100.0)
}
