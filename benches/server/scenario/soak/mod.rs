//! Whether memory, descriptors and the data file stay flat while the same players come and go.

mod games;
mod labs;
mod visit;

use std::fs;
use std::iter::repeat_n;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use self::visit::{Kind, LEAGUES, Visitor};
use crate::client::{self, Client};
use crate::report::{self, Bound::AtMost};
use crate::rig::Rig;
use crate::server::Server;
use crate::staff::Staff;
use crate::usage;

const VISITORS: [(Kind, usize); 3] = [(Kind::Player, 8), (Kind::Student, 4), (Kind::Entrant, 4)];
const EDIT_INTERVAL: Duration = Duration::from_secs(3);
/// One a minute at the usual length.
const SAMPLES: u32 = 10;
/// Between a visitor's visits, so that closed connections do not use up the client's ports.
const PAUSE: Duration = Duration::from_millis(10);
/// The server may take a second to finish closing a connection, and two to notice an edit.
const SETTLING_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
struct Tally {
    visits: AtomicU64,
    failures: AtomicU64,
}

pub fn run(rig: &Rig) -> Result<()> {
    let data = rig.new_data_file()?;
    let folder = data.with_file_name("labs");
    fs::create_dir(&folder)?;
    labs::write(&folder, 1)?;
    let (server, web) = rig.guessd_with_web(&data, Some(&folder))?;
    let staff = Staff::new(rig, &data, web)?;
    let mut observer = Client::guest(server.address)?;
    let descriptors_at_start = usage::descriptors(server.pid())?;
    let (tally, over) = (Tally::default(), AtomicBool::new(false));

    println!("  seconds    visits  failures  resident KiB  descriptors  data KiB   WAL KiB");
    let start = Instant::now();
    let (samples, last_edit) = thread::scope(|scope| {
        for (id, kind) in VISITORS
            .into_iter()
            .flat_map(|(kind, count)| repeat_n(kind, count))
            .enumerate()
        {
            let (visitor, tally, over) =
                (Visitor::new(server.address, web, id, kind), &tally, &over);
            scope.spawn(move || keep_visiting(visitor, tally, over));
        }
        let teacher = scope.spawn(|| keep_teaching(&folder, &staff, &over));
        let samples = (1..=SAMPLES).map(|sample| {
            thread::sleep((rig.soak_length * sample / SAMPLES).saturating_sub(start.elapsed()));
            print_sample(start, &tally, &server, &data)
        });
        let samples = samples.collect::<Result<Vec<_>>>();
        over.store(true, Relaxed);
        anyhow::Ok((samples?, teacher.join().expect("the teacher panicked")?))
    })?;

    thread::sleep(SETTLING_TIME);
    println!("  After everybody has left:");
    print_sample(start, &tally, &server, &data)?;
    let (first_half, second_half) = samples.split_at(samples.len() / 2);
    for (index, what) in ["resident memory", "data file", "WAL"]
        .into_iter()
        .enumerate()
    {
        let most = |half: &[[f64; 3]]| half.iter().map(|sample| sample[index]).fold(0.0, f64::max);
        let growth = most(second_half) / most(first_half);
        report::figure(
            &format!("largest {what} in the second half, times the first's"),
            &[growth],
            &[AtMost(1.1)],
        );
    }
    let failures = tally.failures.into_inner();
    ensure!(failures == 0, "{failures} visits failed");
    let descriptors = usage::descriptors(server.pid())?;
    ensure!(
        descriptors <= descriptors_at_start,
        "{descriptors} descriptors, from {descriptors_at_start}"
    );
    labs::check_edit(&mut observer, last_edit)?;
    check_leagues_were_played(&mut observer)?;
    check_nobody_lingers(&mut observer, &staff)
}

/// Edits the labs and looks at the staff page. Returns the number of the last edit.
fn keep_teaching(folder: &Path, staff: &Staff, over: &AtomicBool) -> Result<u64> {
    let mut edit = 1;
    while !over.load(Relaxed) {
        thread::sleep(EDIT_INTERVAL);
        edit += 1;
        labs::write(folder, edit)?;
        staff.fetch(labs::EDITED_LAB)?.students()?;
    }
    Ok(edit)
}

fn keep_visiting(mut visitor: Visitor, tally: &Tally, over: &AtomicBool) {
    while !over.load(Relaxed) {
        if let Err(error) = visitor.visit()
            && tally.failures.fetch_add(1, Relaxed) == 0
        {
            println!("  The first failure: {error:#}");
        }
        tally.visits.fetch_add(1, Relaxed);
        thread::sleep(PAUSE);
    }
}

/// Returns the KiB of resident memory, of the data file and of its log.
fn print_sample(start: Instant, tally: &Tally, server: &Server, data: &Path) -> Result<[f64; 3]> {
    let resident = usage::resident_kib(server.pid())?;
    let file = fs::metadata(data)?.len() / 1024;
    let log = fs::metadata(data.with_extension("db-wal")).map_or(0, |log| log.len() / 1024);
    println!(
        "  {:>7}{:>10}{:>10}{resident:>14}{:>13}{file:>10}{log:>10}",
        start.elapsed().as_secs(),
        tally.visits.load(Relaxed),
        tally.failures.load(Relaxed),
        usage::descriptors(server.pid())?,
    );
    Ok([resident, file as f64, log as f64])
}

fn check_leagues_were_played(observer: &mut Client) -> Result<()> {
    for league in LEAGUES {
        let end = observer
            .list(&format!("TOP league-{league}"))?
            .pop()
            .unwrap_or_default();
        ensure!(
            client::number(&end, "players")? > 0,
            "the league {league} has no result"
        );
    }
    Ok(())
}

fn check_nobody_lingers(observer: &mut Client, staff: &Staff) -> Result<()> {
    for student in staff.fetch(labs::EDITED_LAB)?.students()? {
        ensure!(
            !student.online,
            "the staff page still has {} online",
            student.name
        );
    }
    for board in ["guess-100", "guess-lies", "forecast-lab", "duel"] {
        let rows = observer.list(&format!("TOP {board} 100"))?;
        ensure!(
            !rows.iter().any(|row| row.contains("name=guest-")),
            "a guest is left on {board}: {rows:?}"
        );
    }
    let tables = observer.list("TABLES")?;
    let end = tables
        .last()
        .and_then(|end| end.split('#').next())
        .unwrap_or_default();
    let all_zero = end
        .split_whitespace()
        .skip(1)
        .all(|count| count.ends_with("=0"));
    ensure!(
        all_zero && !tables.iter().any(|row| row.starts_with("ROW")),
        "a table is left: {tables:?}"
    );
    Ok(())
}
