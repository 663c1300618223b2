//! The start of a lab: a whole class registers at once, and somebody else is already playing.

use std::time::Duration;

use anyhow::Result;

use crate::bystander;
use crate::client::Client;
use crate::load::Load;
use crate::players::Registrar;
use crate::report::{self, Bound::AtMost};
use crate::rig::{CLASS, Rig};

const BYSTANDERS: usize = 4;

pub fn run(rig: &Rig) -> Result<()> {
    let (mut runs, mut slowest_pings) = (Vec::new(), Vec::new());
    for _ in 0..rig.slow_repetitions {
        let server = rig.guessd()?;
        let guest = || Client::guest(server.address);
        let mut class = Load::new(&server, CLASS, |id| Ok((guest()?, Registrar::new(id))))?;
        let mut others: Vec<Client> = (0..BYSTANDERS).map(|_| guest()).collect::<Result<_>>()?;
        let (run, pings) =
            bystander::watch(&mut others, "PING", &["PONG"], || class.run(Duration::ZERO))?;
        runs.push(run);
        slowest_pings.push(report::milliseconds(&pings, 1.0));
    }
    report::table("logins", &[("guessd", &runs)])?;
    let seconds: Vec<f64> = runs.iter().map(|run| run.elapsed.as_secs_f64()).collect();
    report::figure(
        "seconds until all are in",
        &seconds,
        &[AtMost(10.0), AtMost(3.0)],
    );
    // The target is "nobody's", so it is the worst of all runs that counts.
    let slowest = slowest_pings.into_iter().fold(0.0, f64::max);
    report::figure("slowest PING of any run, ms", &[slowest], &[AtMost(100.0)]);
    Ok(())
}
