//! Whether a large course slows the gradebook, the staff page or play.

mod term;

use std::fs;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use self::term::{CURRENT_LAB, STUDENTS};
use crate::client::{Client, PATIENCE};
use crate::filler;
use crate::load::{self, Load, Player, Run};
use crate::players::{PIPELINE_DEPTH, Repeater, Searcher, says};
use crate::report::Bound::{AtLeast, AtMost};
use crate::report::{self, cpu_microseconds, per_second};
use crate::rig::{CLASS, Rig};
use crate::server::Server;
use crate::staff::Staff;
use crate::usage;

/// The staff page is fetched once in this much play.
const STAFF_PAUSE: Duration = Duration::from_secs(1);
/// Short and unranked, so that neither long searches nor the disk dilute the judge's cost.
const SEARCH: &str = "guess 1 100 adaptive";

pub fn run(rig: &Rig) -> Result<()> {
    let (data, plain_data, labs) = (rig.new_data_file()?, rig.new_data_file()?, term::labs()?);
    let folder = data.with_file_name("labs");
    fs::create_dir(&folder)?;
    labs.iter().try_for_each(|lab| lab.write(&folder))?;
    filler::fill(rig, &plain_data, STUDENTS, term::enrol)?;
    let points = filler::fill(rig, &data, STUDENTS, |transaction| {
        term::enrol(transaction)?;
        term::add_work(transaction, &labs)
    })?;

    let launch = Instant::now();
    let (course, web) = rig.guessd_with_web(&data, Some(&folder))?;
    report::figure("seconds to start", &[launch.elapsed().as_secs_f64()], &[]);
    let times: Vec<f64> = (0..rig.slow_repetitions)
        .map(|_| time_gradebook(rig, &data, &folder, points))
        .collect::<Result<_>>()?;
    report::figure(
        "seconds for the term's gradebook",
        &times,
        &[AtMost(0.48), AtMost(0.24)],
    );

    let ((plain, _), staff) = (
        rig.guessd_with_web(&plain_data, None)?,
        Staff::new(rig, &data, web)?,
    );
    let counts =
        |end: &[u8]| says(end, "task=search") && memchr::memmem::find(end, b" why=").is_none();
    let mut searching = [
        searchers(&course, counts)?,
        searchers(&plain, |end| says(end, "attempts=7"))?,
    ];
    compare(rig, &staff, "rounds", &mut searching)?;
    let [busy_class, _] = searching;
    time_changes(rig, &course, &staff, busy_class)?;
    compare(
        rig,
        &staff,
        "pipelined",
        &mut [movers(&course)?, movers(&plain)?],
    )?;
    report::figure(
        "resident MiB",
        &[usage::resident_kib(course.pid())? / 1024.0],
        &[],
    );
    Ok(())
}

/// The gradebook must have every student, and `points` in all.
fn time_gradebook(rig: &Rig, data: &Path, labs: &Path, points: f64) -> Result<f64> {
    let start = Instant::now();
    let text = rig.subcommand(
        data,
        &["gradebook".as_ref(), "--lab".as_ref(), labs.as_ref()],
    )?;
    let elapsed = start.elapsed();
    let mut gradebook = csv::Reader::from_reader(text.as_bytes());
    let column = gradebook
        .headers()?
        .iter()
        .position(|heading| heading == "points");
    let column = column.context("the gradebook has no column of points")?;
    let grades: Vec<f64> = gradebook
        .records()
        .map(|row| Ok(row?[column].parse()?))
        .collect::<Result<_>>()?;
    let (rows, sum) = (grades.len(), grades.iter().sum::<f64>());
    ensure!(
        rows == STUDENTS,
        "the gradebook has {rows} students, not {STUDENTS}"
    );
    ensure!(
        (sum - points).abs() < 0.01,
        "the gradebook has {sum} points in all, not {points}"
    );
    Ok(elapsed.as_secs_f64())
}

fn searchers(server: &Server, is_right_end: fn(&[u8]) -> bool) -> Result<Load<Searcher>> {
    Load::new(server, CLASS, |id| {
        let client = Client::logged_in(server.address, &filler::name(id))?;
        Ok((client, Searcher::new(SEARCH, "ranked=no", is_right_end)))
    })
}

/// Their game is a task's, which is judged at move 100. They play on.
fn movers(server: &Server) -> Result<Load<Repeater>> {
    Load::new(server, CLASS, |id| {
        let mut client = Client::logged_in(server.address, &filler::name(id))?;
        client.ask("NEW forecast lab", &["OK"])?;
        Ok((client, Repeater::mover(PIPELINE_DEPTH)))
    })
}

fn compare<P: Player>(
    rig: &Rig,
    staff: &Staff,
    unit: &str,
    [course, plain]: &mut [Load<P>; 2],
) -> Result<()> {
    let mut fetches = Vec::new();
    let mut until_fetch = Duration::ZERO;
    let mut watched = |length| {
        let is_due = until_fetch.is_zero();
        until_fetch = if is_due { STAFF_PAUSE } else { until_fetch }.saturating_sub(length);
        if is_due {
            with_staff_page(staff, &mut fetches, || course.run(length))
        } else {
            course.run(length)
        }
    };
    let runs = load::take_turns(rig, 5, &mut [&mut watched, &mut |length| plain.run(length)])?;
    report::table(unit, &[("with labs", &runs[0]), ("without", &runs[1])])?;
    let ratios = |figure| report::ratios(&runs[0], &runs[1], figure);
    report::figure(
        "rate, times that without labs",
        &ratios(per_second),
        &[AtLeast(0.9), AtLeast(0.97)],
    );
    report::figure(
        "CPU each, times that without labs",
        &ratios(cpu_microseconds),
        &[],
    );
    report::figure("ms to fetch the staff page meanwhile", &fetches, &[]);
    Ok(())
}

/// Fetches the staff page once while the class plays, and adds the milliseconds that it took to `fetches`.
fn with_staff_page(
    staff: &Staff,
    fetches: &mut Vec<f64>,
    play: impl FnOnce() -> Result<Run>,
) -> Result<Run> {
    let start = Instant::now();
    let (run, (page, time)) = thread::scope(|scope| {
        let fetch = scope.spawn(|| (staff.fetch(CURRENT_LAB), start.elapsed()));
        (play(), fetch.join().expect("the fetch panicked"))
    });
    let page = page?;
    let students = page.students()?;
    let (all, online) = (
        students.len(),
        students.iter().filter(|student| student.online).count(),
    );
    ensure!(
        all == STUDENTS && online >= CLASS,
        "the staff page has {all} students, {online} online"
    );
    fetches.push(time.as_secs_f64() * 1e3);
    run
}

/// While the class plays, other students pass a task, one after another.
fn time_changes(rig: &Rig, server: &Server, staff: &Staff, class: Load<Searcher>) -> Result<()> {
    // One of each pair, since the other shares the pass.
    let names = (CLASS..STUDENTS)
        .step_by(2)
        .take(rig.repetitions)
        .map(filler::name);
    let (run, delays) = thread::scope(|scope| {
        let passes = scope.spawn(|| {
            names
                .map(|name| time_change(server, staff, &name))
                .collect::<Result<Vec<_>>>()
        });
        (
            class.run_until(|| passes.is_finished()),
            passes.join().expect("a student panicked"),
        )
    });
    report::figure(
        "ms from a passing move until a fetch shows it",
        &delays?,
        &[],
    );
    report::check(&run?)
}

fn time_change(server: &Server, staff: &Staff, name: &str) -> Result<f64> {
    let passed = || -> Result<(usize, Instant)> {
        let (page, arrival) = (staff.fetch(CURRENT_LAB)?, Instant::now());
        let student = page
            .students()?
            .into_iter()
            .find(|student| student.name == name);
        Ok((
            student
                .with_context(|| format!("the staff page lacks {name}"))?
                .passed,
            arrival,
        ))
    };
    let (mut student, (before, _)) = (Client::logged_in(server.address, name)?, passed()?);
    student.ask(&format!("NEW task=hello lab={CURRENT_LAB}"), &["OK"])?;
    let start = Instant::now();
    let end = student.ask("GUESS 100", &["CORRECT"])?;
    ensure!(
        says(end.as_bytes(), "passed=hello"),
        "expected a pass, got {end:?}"
    );
    loop {
        let (now, arrival) = passed()?;
        if now == before + 1 {
            return Ok((arrival - start).as_secs_f64() * 1e3);
        }
        ensure!(
            start.elapsed() < PATIENCE,
            "the staff page never showed {name}'s pass"
        );
    }
}
