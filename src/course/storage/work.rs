//! The class in the data file: the tables `passes`, `work` and `logins`.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::types::Type;
use rusqlite::{Error, Row};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::course::class::{Attempts, Class, Login, Work};
use crate::course::credit::{Completion, Source};
use crate::course::points::Percent;
use crate::course::task::Why;
use crate::protocol::player::AccountId;
use crate::store::{Result, Transaction};

const SELECT_PASSES: &str = "SELECT player, lab, task, passed_at, earned_by, credit FROM passes";

/// Loads the roster, and every other account that has come to a lab or is among `logins`.
pub fn load_class<'a>(
    transaction: &Transaction<'_>,
    logins: impl Iterator<Item = &'a str>,
) -> Result<Class> {
    let (mut class, mut details, mut names) =
        (Class::default(), transaction.students()?, Names::default());
    let mut select = transaction.0.prepare(
        "SELECT id, name, seen_at, has_failed FROM players LEFT JOIN logins ON player = id
         WHERE player IS NOT NULL OR id IN (SELECT player FROM students)
             OR EXISTS (SELECT 1 FROM work WHERE player = id) OR EXISTS (SELECT 1 FROM passes WHERE player = id)
             OR name IN (SELECT value FROM json_each(?1))",
    )?;
    let mut rows = select.query([json!(logins.collect::<Vec<_>>()).to_string()])?;
    while let Some(row) = rows.next()? {
        let (id, has_failed) = (row.get(0)?, row.get::<_, Option<bool>>(3)? == Some(true));
        class.set(id, row.get(1)?, details.remove(&id)).last_login =
            time(row, 2)?.map(|at| Login { at, has_failed });
    }

    let mut select = transaction.0.prepare(
        "SELECT player, lab, task, completed, shared, rounds, best_run, why, message, first_seen, last_seen FROM work",
    )?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let Some(student) = class.get_mut(row.get(0)?) else {
            continue;
        };
        let login = Arc::clone(student.name());
        read_work(
            row,
            login,
            student.work_mut(text(row, 1)?, text(row, 2)?),
            &mut names,
        )?;
    }
    read_passes(
        transaction.0.prepare(SELECT_PASSES)?.query([])?,
        &mut class,
        &mut names,
    )?;
    Ok(class)
}

/// Loads one student's passes again, after another process has changed them.
pub fn load_passes(transaction: &Transaction<'_>, id: AccountId, class: &mut Class) -> Result<()> {
    let mut select = transaction
        .0
        .prepare_cached(&format!("{SELECT_PASSES} WHERE player = ?1"))?;
    read_passes(select.query([id])?, class, &mut Names::default())
}

fn read_work(row: &Row<'_>, login: Arc<str>, work: &mut Work, names: &mut Names) -> Result<()> {
    for at in list(row, 3)? {
        work.completions.insert(Completion {
            at: microsecond(at, 3)?,
            by: Arc::clone(&login),
            source: Source::Own,
            kept: Percent::ZERO,
        });
    }
    for (at, by, credit) in list::<(i64, String, f64)>(row, 4)? {
        work.completions.insert(Completion {
            at: microsecond(at, 4)?,
            by: names.get(&by),
            source: Source::Group,
            kept: percent(credit),
        });
    }
    // A cause that only a later version knows is dropped.
    let why: Option<Why> = row
        .get_ref(7)?
        .as_str_or_null()?
        .and_then(|why| why.parse().ok());
    let count = |column| row.get(column).map(i64::unsigned_abs);
    work.attempts = Attempts {
        rounds: count(5)?,
        best_run: count(6)?,
        failure: why
            .zip(row.get(8)?)
            .map(|(why, message): (_, String)| why.because(message).into()),
        first_seen: time(row, 9)?,
        last_seen: time(row, 10)?,
    };
    Ok(())
}

fn read_passes(mut rows: rusqlite::Rows<'_>, class: &mut Class, names: &mut Names) -> Result<()> {
    while let Some(row) = rows.next()? {
        let Some(student) = class.get_mut(row.get(0)?) else {
            continue;
        };
        let at = microsecond(row.get::<_, i64>(3)?.saturating_mul(1_000_000), 3)?;
        let pass = Completion {
            at,
            by: names.get(text(row, 4)?),
            source: Source::Announced,
            kept: percent(row.get(5)?),
        };
        let is_own = pass.by.eq_ignore_ascii_case(student.key());
        let completions = &mut student.work_mut(text(row, 1)?, text(row, 2)?).completions;
        // Format 1 kept nothing else of a completion, and a pair sheet may share it.
        if is_own && completions.from(Source::Own).next().is_none() {
            completions.insert(Completion {
                source: Source::Own,
                kept: Percent::ZERO,
                ..pass.clone()
            });
        }
        completions.announce(pass);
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
    let completions = work.unsaved.as_deref().unwrap_or(&work.completions);
    let own: Vec<_> = completions
        .from(Source::Own)
        .map(|own| own.at.as_microsecond())
        .collect();
    let shared: Vec<_> = completions
        .from(Source::Group)
        .map(|pass| (pass.at.as_microsecond(), &*pass.by, f64::from(pass.kept)))
        .collect();
    let Attempts {
        rounds,
        best_run,
        failure,
        first_seen,
        last_seen,
    } = &work.attempts;
    let (why, message) = failure
        .as_ref()
        .map(|failure| (<&str>::from(failure.why), &failure.message))
        .unzip();
    let [rounds, best_run] =
        [rounds, best_run].map(|&count| i64::try_from(count).unwrap_or(i64::MAX));
    let [first_seen, last_seen] =
        [first_seen, last_seen].map(|time| time.map(|time| time.as_microsecond()));
    let (own, shared) = (json!(own).to_string(), json!(shared).to_string());
    let mut save = transaction.0.prepare_cached(
        "INSERT OR REPLACE INTO work SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11 FROM players WHERE id = ?1",
    )?;
    save.execute((
        id,
        lab,
        &*work.task,
        own,
        shared,
        rounds,
        best_run,
        why,
        message,
        first_seen,
        last_seen,
    ))?;

    let Some(pass) = work
        .unsaved
        .as_ref()
        .and_then(|unsaved| unsaved.from(Source::Announced).next())
    else {
        return Ok(());
    };
    let mut save = transaction.0.prepare_cached(
        "INSERT INTO passes SELECT id, ?2, ?3, ?4, ?5, ?6 FROM players WHERE id = ?1
         ON CONFLICT DO UPDATE SET passed_at = ?4, earned_by = ?5, credit = ?6 WHERE credit < ?6",
    )?;
    save.execute((
        id,
        lab,
        &*work.task,
        pass.at.as_second(),
        &*pass.by,
        f64::from(pass.kept),
    ))
    .map(drop)
}

pub fn save_login(transaction: &Transaction<'_>, id: AccountId, login: Login) -> Result<()> {
    let mut save = transaction.0.prepare_cached(
        "INSERT OR REPLACE INTO logins SELECT id, ?2, ?3 FROM players WHERE id = ?1",
    )?;
    save.execute((id, login.at.as_microsecond(), login.has_failed))
        .map(drop)
}

/// One copy of each login, however many passes name it.
#[derive(Default)]
struct Names(HashSet<Arc<str>>);

impl Names {
    fn get(&mut self, name: &str) -> Arc<str> {
        self.0.get(name).cloned().unwrap_or_else(|| {
            let name = Arc::<str>::from(name);
            self.0.insert(Arc::clone(&name));
            name
        })
    }
}

fn text<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a str> {
    Ok(row.get_ref(column)?.as_str()?)
}

fn list<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<Vec<T>> {
    serde_json::from_str(text(row, column)?)
        .map_err(|error| Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

fn time(row: &Row<'_>, column: usize) -> Result<Option<Timestamp>> {
    row.get::<_, Option<i64>>(column)?
        .map(|at| microsecond(at, column))
        .transpose()
}

fn microsecond(at: i64, column: usize) -> Result<Timestamp> {
    Timestamp::from_microsecond(at).map_err(|_| Error::IntegralValueOutOfRange(column, at))
}

fn percent(credit: f64) -> Percent {
    Percent::new(credit.clamp(0.0, 100.0)).unwrap_or_default()
}

/// Makes the passes that an account has earned for its partners follow its new name.
pub fn rename_earner(transaction: &Transaction<'_>, old: &str, new: &str) -> Result<()> {
    transaction
        .0
        .execute(
            "UPDATE passes SET earned_by = ?2 WHERE earned_by = ?1",
            [old, new],
        )
        .map(drop)
}
