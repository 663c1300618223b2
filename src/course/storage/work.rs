//! The tables `work` and `goals`.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rusqlite::{CachedStatement, Error, OptionalExtension, Row};

use super::Scope;
use super::columns::{failure_columns, microsecond, read_failure, text};
use crate::course::activity::Attempts;
use crate::course::class::{Class, Student, Work};
use crate::course::credit::{Completion, Completions, Source};
use crate::course::moment::Moment;
use crate::course::points::Percent;
use crate::course::task::Kind;
use crate::protocol::player::AccountId;
use crate::store::{Result, Transaction, from_json, to_json};

/// The change log's topic for completions that a subcommand has added.
pub const COMPLETIONS: &str = "completions";

/// A source is stored as its index here.
const SOURCES: [Source; 3] = [Source::Own, Source::Group, Source::Announced];

/// A completion as `work.completions` holds it: time, source, login, the percentage kept, and goal.
/// No character of a login needs an escape in JSON, so it can be borrowed.
type Stored<'a> = (i64, usize, Option<&'a str>, f64, Option<i64>);

/// Reads one student's work at a time. It keeps one copy of each goal and each name, however many
/// rows have it.
pub struct WorkReader<'a> {
    select: CachedStatement<'a>,
    scope: Scope<'a>,
    goals: HashMap<i64, Arc<Kind>>,
    names: Names,
}

#[derive(Default)]
struct Names(HashSet<Arc<str>>);

impl<'a> WorkReader<'a> {
    pub fn new(transaction: &'a Transaction<'_>, scope: Scope<'a>) -> Result<Self> {
        let attempts = match scope {
            Scope::Completions => "",
            _ => ", rounds, best_run, run, give_ups, why, message, first_seen, last_seen",
        };
        let in_lab = if matches!(scope, Scope::Lab(_)) {
            "AND lab = ?2"
        } else {
            ""
        };
        let select = format!(
            "SELECT lab, task, completions{attempts} FROM work WHERE player = ?1 {in_lab} ORDER BY lab"
        );
        let mut goals = transaction.0.prepare_cached("SELECT id, goal FROM goals")?;
        let goals = goals.query_map([], |row| Ok((row.get(0)?, from_json(row, 1)?)))?;
        Ok(Self {
            select: transaction.0.prepare_cached(&select)?,
            scope,
            goals: goals.collect::<Result<_>>()?,
            names: Names::default(),
        })
    }

    /// Each lab's name, and the student's work under it.
    pub fn work_of(&mut self, student: &Student) -> Result<Vec<(Arc<str>, Vec<Work>)>> {
        let mut labs = Vec::<(Arc<str>, Vec<Work>)>::new();
        let mut rows = match self.scope {
            Scope::Lab(lab) => self.select.query((student.id, lab))?,
            _ => self.select.query([student.id])?,
        };
        while let Some(row) = rows.next()? {
            let mut work = Work {
                task: self.names.shared(text(row, 1)?),
                completions: read_completions(row, student, &self.goals, &mut self.names)?,
                ..Work::default()
            };
            if self.scope != Scope::Completions {
                work.attempts = read_attempts(row)?;
            }
            let lab = text(row, 0)?;
            match labs.last_mut() {
                Some((last, all)) if **last == *lab => all.push(work),
                _ => labs.push((self.names.shared(lab), vec![work])),
            }
        }
        Ok(labs)
    }
}

impl Names {
    fn shared(&mut self, name: &str) -> Arc<str> {
        self.0.get(name).cloned().unwrap_or_else(|| {
            let name = Arc::<str>::from(name);
            self.0.insert(Arc::clone(&name));
            name
        })
    }
}

fn read_completions(
    row: &Row<'_>,
    student: &Student,
    goals: &HashMap<i64, Arc<Kind>>,
    names: &mut Names,
) -> Result<Completions> {
    let stored: Vec<Stored<'_>> = from_json(row, 2)?;
    let mut all = Vec::with_capacity(stored.len());
    for (at, source, by, kept, goal) in stored {
        all.push(Completion {
            at: microsecond(at)?.into(),
            by: by.map_or_else(|| Arc::clone(student.name()), |login| names.shared(login)),
            source: *SOURCES
                .get(source)
                .ok_or(Error::IntegralValueOutOfRange(2, source as i64))?,
            kept: Percent::new(kept.clamp(0.0, 100.0)).unwrap_or_default(),
            goal: goal.and_then(|id| goals.get(&id).cloned()),
        });
    }
    Ok(all.into())
}

fn read_attempts(row: &Row<'_>) -> Result<Attempts> {
    let count = |column| {
        row.get(column)
            .map(|count: i64| u32::try_from(count).unwrap_or(u32::MAX))
    };
    let time = |column| {
        let at: Option<i64> = row.get(column)?;
        at.map(|at| microsecond(at).map(Moment::from)).transpose()
    };
    Ok(Attempts {
        rounds: row.get(3).map(i64::unsigned_abs)?,
        best_run: count(4)?,
        run: count(5)?,
        give_ups: count(6)?,
        failure: read_failure(row, 7)?.map(Box::new),
        first_seen: time(9)?,
        last_seen: time(10)?,
    })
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
    for (lab, all) in WorkReader::new(transaction, Scope::Completions)?.work_of(student)? {
        for saved in all {
            student
                .work_mut(&lab, &saved.task)
                .merge_saved(&saved.completions);
        }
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
    let mut stored = Vec::<Stored<'_>>::new();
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
    let rounds = i64::try_from(attempts.rounds).unwrap_or(i64::MAX);
    let [first_seen, last_seen] =
        [attempts.first_seen, attempts.last_seen].map(|time| time.map(Moment::as_microsecond));
    let (why, message) = failure_columns(attempts.failure.as_deref());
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
        attempts.best_run,
        attempts.run,
        attempts.give_ups,
        why,
        message,
        first_seen,
        last_seen,
    ))
    .map(drop)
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
