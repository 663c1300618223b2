//! What one reply costs: guessd's `MOVE` against the floor, Redis's `INCR` and another guessd.

use anyhow::Result;

use crate::client::Client;
use crate::load::{self, Load, Run};
use crate::players::{PIPELINE_DEPTH, Repeater, done_if};
use crate::report::Bound::{AtLeast, AtMost};
use crate::report::{self, Bound, cpu_microseconds};
use crate::rig::{CLASS, Rig};
use crate::server::Server;

const REDIS: &str = "Redis INCR";
const BASELINE: &str = "baseline";
/// Nothing here waits for the disk, so a turn can be very short.
const SLICES: u32 = 40;

pub fn one_at_a_time(rig: &Rig) -> Result<()> {
    compare(rig, 1, &[AtMost(1.1), AtMost(1.0)], &[])
}

pub fn pipelined(rig: &Rig) -> Result<()> {
    compare(rig, PIPELINE_DEPTH, &[], &[AtLeast(4.2), AtLeast(5.0)])
}

fn compare(
    rig: &Rig,
    depth: usize,
    against_floor: &[Bound],
    against_redis: &[Bound],
) -> Result<()> {
    let (guessd, floor, redis, baseline) =
        (rig.guessd()?, rig.floor()?, rig.redis()?, rig.baseline()?);
    let mover = || Repeater::mover(depth);
    let counter = || Repeater::new("INCR k", depth, |line| done_if(line.starts_with(b":")));
    let players = |server: &Server| {
        Load::new(server, CLASS, |_| {
            Ok((Client::in_forecast(server.address)?, mover()))
        })
    };
    let mut names = vec!["guessd", "floor"];
    let mut loads = vec![
        players(&guessd)?,
        Load::new(&floor, CLASS, |_| {
            Ok((Client::connect(floor.address)?, mover()))
        })?,
    ];
    if let Some(redis) = &redis {
        names.push(REDIS);
        loads.push(Load::new(redis, CLASS, |_| {
            Ok((Client::connect(redis.address)?, counter()))
        })?);
    }
    if let Some(baseline) = &baseline {
        names.push(BASELINE);
        loads.push(players(baseline)?);
    }

    let runs = load::interleave(rig, SLICES, &mut loads)?;
    let rows: Vec<(&str, &[Run])> = names
        .into_iter()
        .zip(runs.iter().map(Vec::as_slice))
        .collect();
    let runs_of = |name| rows.iter().find(|row| row.0 == name).map(|row| row.1);
    report::table("replies", &rows)?;
    let ratios = report::ratios(&runs[0], &runs[1], cpu_microseconds);
    report::figure("CPU a reply, times the floor's", &ratios, against_floor);
    if let Some(redis_runs) = runs_of(REDIS) {
        let ratios = report::ratios(redis_runs, &runs[0], cpu_microseconds);
        report::figure(
            "replies a CPU second, times Redis's",
            &ratios,
            against_redis,
        );
    }
    if let Some(baseline_runs) = runs_of(BASELINE) {
        let ratios = report::ratios(&runs[0], baseline_runs, cpu_microseconds);
        report::figure("CPU a reply, times the baseline's", &ratios, &[]);
    }
    Ok(())
}
