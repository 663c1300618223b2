//! The class in the data file: the tables `work`, `goals` and `visits`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::{Error, OptionalExtension, Row};
use serde_json::json;

use crate::course::activity::{Attempts, Visit, Visits};
use crate::course::class::{Class, Work};
use crate::course::credit::{Completion, Completions, Source};
use crate::course::lab::Lab;
use crate::course::points::Percent;
use crate::course::task::{Failure, Kind, Why};
use crate::protocol::player::AccountId;
use crate::store::{Result, Transaction, from_json, to_json};

/// The change log's topic for completions that a subcommand has added.
pub const COMPLETIONS: &str = "completions";

/// A source is stored as its index here.
const SOURCES: [Source; 3] = [Source::Own, Source::Group, Source::Announced];

/// A completion as `work.completions` holds it: time, source, login, the percentage kept, and goal.
type Stored<Login> = (i64, usize, Option<Login>, f64, Option<i64>);

/// Loads the roster, and every other account that has come to a lab or is among `logins`.
pub fn load_class<'a>(
    transaction: &Transaction<'_>,
    logins: impl Iterator<Item = &'a str>,
) -> Result<Class> {
    load(transaction, logins, None)
}

/// Loads the class with its work in one lab only, which is quick enough to do under the write lock.
pub fn load_lab<'a>(
    transaction: &Transaction<'_>,
    lab: &'a Lab,
    logins: impl Iterator<Item = &'a str>,
) -> Result<Class> {
    load(transaction, logins.chain(lab.logins()), Some(&lab.name))
}

fn load<'a>(
    transaction: &Transaction<'_>,
    logins: impl Iterator<Item = &'a str>,
    only_lab: Option<&str>,
) -> Result<Class> {
    let mut class = Class::default();
    let mut details = transaction.students()?;
    let mut select = transaction.0.prepare(
        "SELECT id, name FROM players WHERE id IN (SELECT player FROM students)
         OR EXISTS (SELECT 1 FROM visits WHERE player = id) OR EXISTS (SELECT 1 FROM work WHERE player = id)
         OR name IN (SELECT value FROM json_each(?1))",
    )?;
    let mut rows = select.query([json!(logins.collect::<Vec<_>>()).to_string()])?;
    while let Some(row) = rows.next()? {
        let id = row.get(0)?;
        class.set(id, row.get(1)?, details.remove(&id));
    }

    let mut select = transaction
        .0
        .prepare("SELECT player, kind, since, seen_at, labs, why, message FROM visits")?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        if let Some((student, kind)) = class.get_mut(row.get(0)?).zip(text(row, 1)?.parse().ok()) {
            let (since, at) = (microsecond(row.get(2)?)?, microsecond(row.get(3)?)?);
            student.visits.set(Visit {
                kind,
                since,
                at,
                labs: from_json(row, 4)?,
                failure: failure(row, 5)?,
            });
        }
    }

    let mut reader = CompletionReader::new(transaction)?;
    let mut select = transaction.0.prepare(
        "SELECT player, lab, task, completions, rounds, best_run, run, give_ups, why, message,
         first_seen, last_seen FROM work WHERE ?1 IS NULL OR lab = ?1",
    )?;
    let mut rows = select.query([only_lab])?;
    while let Some(row) = rows.next()? {
        let Some(student) = class.get_mut(row.get(0)?) else {
            continue;
        };
        let completions = reader.read(row, 3, student.name())?;
        let count = |column| row.get(column).map(i64::unsigned_abs);
        let time = |column| {
            row.get::<_, Option<i64>>(column)?
                .map(microsecond)
                .transpose()
        };
        let work = student.work_mut(text(row, 1)?, text(row, 2)?);
        work.completions = completions;
        work.attempts = Attempts {
            rounds: count(4)?,
            best_run: count(5)?,
            run: count(6)?,
            give_ups: count(7)?,
            failure: failure(row, 8)?.map(Box::new),
            first_seen: time(10)?,
            last_seen: time(11)?,
        };
    }
    Ok(class)
}

/// A subcommand calls this, so that a running server merges the student's completions with its own.
pub fn tell_server_of_completions(transaction: &Transaction<'_>, id: AccountId) -> Result<()> {
    transaction
        .0
        .execute("INSERT INTO changed VALUES (?1, ?2)", (COMPLETIONS, id))
        .map(drop)
}

/// Takes in the completions that another process has added for one student.
pub fn merge_completions(
    transaction: &Transaction<'_>,
    id: AccountId,
    class: &mut Class,
) -> Result<()> {
    let Some(student) = class.get_mut(id) else {
        return Ok(());
    };
    let mut reader = CompletionReader::new(transaction)?;
    let mut select = transaction
        .0
        .prepare_cached("SELECT lab, task, completions FROM work WHERE player = ?1")?;
    let mut rows = select.query([id])?;
    while let Some(row) = rows.next()? {
        let saved = reader.read(row, 2, student.name())?;
        student
            .work_mut(text(row, 0)?, text(row, 1)?)
            .merge_saved(&saved);
    }
    Ok(())
}

/// Does nothing if the account has been removed meanwhile.
pub fn save_work(
    transaction: &Transaction<'_>,
    id: AccountId,
    lab: &str,
    work: &Work,
) -> Result<()> {
    let mut stored = Vec::<Stored<&str>>::new();
    let mut last_goal = None;
    for Completion {
        at,
        by,
        source,
        kept,
        goal,
    } in work.unsaved.as_deref().unwrap_or(&work.completions).iter()
    {
        let goal_id = match last_goal {
            Some((last, id)) if last == goal => id,
            _ => goal
                .as_ref()
                .map(|goal| goal_id(transaction, goal))
                .transpose()?,
        };
        last_goal = Some((goal, goal_id));
        let by = (*source != Source::Own).then_some(&**by);
        stored.push((
            at.as_microsecond(),
            SOURCES
                .iter()
                .position(|each| each == source)
                .unwrap_or_default(),
            by,
            f64::from(*kept),
            goal_id,
        ));
    }
    let attempts = &work.attempts;
    let [rounds, best_run, run, give_ups] = [
        attempts.rounds,
        attempts.best_run,
        attempts.run,
        attempts.give_ups,
    ]
    .map(|count| i64::try_from(count).unwrap_or(i64::MAX));
    let [first_seen, last_seen] =
        [attempts.first_seen, attempts.last_seen].map(|time| time.map(Timestamp::as_microsecond));
    let (why, message) = columns(attempts.failure.as_deref());
    let mut save = transaction.0.prepare_cached(
        "INSERT OR REPLACE INTO work (player, lab, task, completions, rounds, best_run, run, give_ups,
         why, message, first_seen, last_seen)
         SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12 FROM players WHERE id = ?1",
    )?;
    save.execute((
        id,
        lab,
        &*work.task,
        to_json(&stored)?,
        rounds,
        best_run,
        run,
        give_ups,
        why,
        message,
        first_seen,
        last_seen,
    ))
    .map(drop)
}

/// Does nothing if the account has been removed meanwhile.
pub fn save_visits(transaction: &Transaction<'_>, id: AccountId, visits: &Visits) -> Result<()> {
    transaction
        .0
        .prepare_cached("DELETE FROM visits WHERE player = ?1")?
        .execute([id])?;
    let mut save = transaction.0.prepare_cached(
        "INSERT INTO visits SELECT id, ?2, ?3, ?4, ?5, ?6, ?7 FROM players WHERE id = ?1",
    )?;
    for visit in visits.iter() {
        let (since, at) = (visit.since.as_microsecond(), visit.at.as_microsecond());
        let (why, message) = columns(visit.failure.as_ref());
        save.execute((
            id,
            <&str>::from(visit.kind),
            since,
            at,
            to_json(&visit.labs)?,
            why,
            message,
        ))?;
    }
    Ok(())
}

/// The goal's id in the table `goals`, to which it is added if it is new.
fn goal_id(transaction: &Transaction<'_>, goal: &Kind) -> Result<i64> {
    let goal = to_json(goal)?;
    let mut select = transaction
        .0
        .prepare_cached("SELECT id FROM goals WHERE goal = ?1")?;
    match select.query_row([&goal], |row| row.get(0)).optional()? {
        Some(id) => Ok(id),
        None => transaction
            .0
            .prepare_cached("INSERT INTO goals (goal) VALUES (?1)")?
            .insert([&goal]),
    }
}

/// Keeps one copy of each goal and each login, however many completions have it.
struct CompletionReader {
    goals: HashMap<i64, Arc<Kind>>,
    logins: HashSet<Arc<str>>,
}

impl CompletionReader {
    fn new(transaction: &Transaction<'_>) -> Result<Self> {
        let mut select = transaction.0.prepare_cached("SELECT id, goal FROM goals")?;
        let goals = select.query_map([], |row| Ok((row.get(0)?, from_json(row, 1)?)))?;
        Ok(Self {
            goals: goals.collect::<Result<_>>()?,
            logins: HashSet::new(),
        })
    }

    fn read(&mut self, row: &Row<'_>, column: usize, student: &Arc<str>) -> Result<Completions> {
        let mut completions = Completions::default();
        for (at, source, by, kept, goal) in from_json::<Vec<Stored<String>>>(row, column)? {
            completions.insert(Completion {
                at: microsecond(at)?,
                by: by.map_or_else(|| Arc::clone(student), |login| self.shared_copy(login)),
                source: *SOURCES
                    .get(source)
                    .ok_or(Error::IntegralValueOutOfRange(column, source as i64))?,
                kept: Percent::new(kept.clamp(0.0, 100.0)).unwrap_or_default(),
                goal: goal.and_then(|id| self.goals.get(&id).cloned()),
            });
        }
        Ok(completions)
    }

    fn shared_copy(&mut self, login: String) -> Arc<str> {
        self.logins.get(&*login).cloned().unwrap_or_else(|| {
            let login = Arc::<str>::from(login);
            self.logins.insert(Arc::clone(&login));
            login
        })
    }
}

/// Reads `why` and the `message` after it. A cause that only a later version knows is dropped.
fn failure(row: &Row<'_>, column: usize) -> Result<Option<Failure>> {
    let why: Option<Why> = row
        .get_ref(column)?
        .as_str_or_null()?
        .and_then(|why| why.parse().ok());
    let message: Option<String> = row.get(column + 1)?;
    Ok(why.zip(message).map(|(why, message)| why.because(message)))
}

fn columns(failure: Option<&Failure>) -> (Option<&str>, Option<&str>) {
    failure
        .map(|failure| (<&str>::from(failure.why), &*failure.message))
        .unzip()
}

fn text<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a str> {
    Ok(row.get_ref(column)?.as_str()?)
}

fn microsecond(at: i64) -> Result<Timestamp> {
    Timestamp::from_microsecond(at).map_err(|_| Error::IntegralValueOutOfRange(0, at))
}
