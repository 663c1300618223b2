//! What one reply costs: guessd's `MOVE` against the floor and against Redis's `INCR`.

use anyhow::Result;

use crate::client::Client;
use crate::load::{self, Load, Run};
use crate::players::{PIPELINE_DEPTH, Repeater, done_if};
use crate::report::Bound::{AtLeast, AtMost};
use crate::report::{self, Bound, cpu_microseconds};
use crate::rig::{CLASS, Rig};

pub fn one_at_a_time(rig: &Rig) -> Result<()> {
    compare(rig, 1, &[AtMost(1.15), AtMost(1.0)], &[])
}

pub fn pipelined(rig: &Rig) -> Result<()> {
    compare(rig, PIPELINE_DEPTH, &[], &[AtLeast(2.5), AtLeast(4.0)])
}

fn compare(rig: &Rig, depth: usize, against_floor: &[Bound], against_redis: &[Bound]) -> Result<()> {
    let (guessd, floor, redis) = (rig.guessd()?, rig.floor()?, rig.redis()?);
    let mover = || Repeater::mover(depth);
    let counter = || Repeater::new("INCR k", depth, |line| done_if(line.starts_with(b":")));
    let mut loads = vec![
        Load::new(&guessd, CLASS, |_| Ok((Client::in_forecast(guessd.address)?, mover())))?,
        Load::new(&floor, CLASS, |_| Ok((Client::connect(floor.address)?, mover())))?,
    ];
    if let Some(redis) = &redis {
        loads.push(Load::new(redis, CLASS, |_| Ok((Client::connect(redis.address)?, counter())))?);
    }

    let runs = load::interleave(rig, &mut loads)?;
    let rows: Vec<(&str, &[Run])> =
        ["guessd", "floor", "Redis INCR"].into_iter().zip(runs.iter().map(Vec::as_slice)).collect();
    report::table("replies", &rows)?;
    let ratios = report::ratios(&runs[0], &runs[1], cpu_microseconds);
    report::figure("CPU a reply, times the floor's", &ratios, against_floor);
    if let Some(redis_runs) = runs.get(2) {
        let ratios = report::ratios(redis_runs, &runs[0], cpu_microseconds);
        report::figure("replies a CPU second, times Redis's", &ratios, against_redis);
    }
    Ok(())
}
