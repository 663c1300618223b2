//! Whether memory, descriptors and the data file stay flat while the same players come and go.

mod games;
mod visit;

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use self::visit::Visitor;
use crate::client::Client;
use crate::rig::Rig;
use crate::server::Server;
use crate::usage;

const VISITORS: usize = 8;
/// One a minute at the usual length.
const SAMPLES: u32 = 10;
/// Between a visitor's visits, so that closed connections do not use up the client's ports.
const PAUSE: Duration = Duration::from_millis(10);
/// The server may take a second to finish closing a connection.
const SETTLING_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
struct Tally {
    visits: AtomicU64,
    failures: AtomicU64,
}

pub fn run(rig: &Rig) -> Result<()> {
    let data = rig.new_data_file()?;
    let server = rig.guessd_on(&data)?;
    let mut observer = Client::guest(server.address)?;
    let descriptors_at_start = usage::descriptors(server.pid())?;
    let (tally, over) = (Tally::default(), AtomicBool::new(false));

    println!("  seconds    visits  failures  resident KiB  descriptors  data KiB   WAL KiB");
    let start = Instant::now();
    thread::scope(|scope| {
        for id in 0..VISITORS {
            let (visitor, tally, over) = (Visitor::new(server.address, id), &tally, &over);
            scope.spawn(move || keep_visiting(visitor, tally, over));
        }
        let sampled = (1..=SAMPLES).try_for_each(|sample| {
            thread::sleep((rig.soak_length * sample / SAMPLES).saturating_sub(start.elapsed()));
            print_sample(start, &tally, &server, &data)
        });
        over.store(true, Relaxed);
        sampled
    })?;

    thread::sleep(SETTLING_TIME);
    println!("  After everybody has left:");
    print_sample(start, &tally, &server, &data)?;
    let failures = tally.failures.into_inner();
    ensure!(failures == 0, "{failures} visits failed");
    let descriptors = usage::descriptors(server.pid())?;
    ensure!(descriptors <= descriptors_at_start, "{descriptors} descriptors, from {descriptors_at_start}");
    check_nobody_lingers(&mut observer)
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

fn print_sample(start: Instant, tally: &Tally, server: &Server, data: &Path) -> Result<()> {
    println!(
        "  {:>7}{:>10}{:>10}{:>14}{:>13}{:>10}{:>10}",
        start.elapsed().as_secs(),
        tally.visits.load(Relaxed),
        tally.failures.load(Relaxed),
        usage::resident_kib(server.pid())?,
        usage::descriptors(server.pid())?,
        fs::metadata(data)?.len() / 1024,
        fs::metadata(data.with_extension("db-wal")).map_or(0, |log| log.len() / 1024),
    );
    Ok(())
}

fn check_nobody_lingers(observer: &mut Client) -> Result<()> {
    for board in ["guess-100", "forecast-lab", "duel"] {
        let rows = observer.list(&format!("TOP {board} 100"))?;
        ensure!(!rows.iter().any(|row| row.contains("name=guest-")), "a guest is left on {board}: {rows:?}");
    }
    let tables = observer.list("TABLES")?;
    let end = tables.last().and_then(|end| end.split('#').next()).unwrap_or_default();
    let all_zero = end.split_whitespace().skip(1).all(|count| count.ends_with("=0"));
    ensure!(all_zero && !tables.iter().any(|row| row.starts_with("ROW")), "a table is left: {tables:?}");
    Ok(())
}
