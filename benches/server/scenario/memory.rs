//! What an idle connection costs in the server's own memory. The kernel's socket is extra.

use std::net::SocketAddr;

use anyhow::{Result, ensure};

use crate::client::Client;
use crate::report::{self, Bound::AtMost};
use crate::rig::Rig;
use crate::usage;

const CONNECTIONS: usize = 10_000;
/// For the files, pipes and listeners beside the connections.
const SPARE_DESCRIPTORS: usize = 200;

pub fn run(rig: &Rig) -> Result<()> {
    let (limit, needed) = (
        rlimit::increase_nofile_limit(u64::MAX)?,
        (CONNECTIONS + SPARE_DESCRIPTORS) as u64,
    );
    ensure!(
        limit >= needed,
        "this needs {needed} open files, and `ulimit -Hn` allows {limit}"
    );

    let (mut each, mut total) = (Vec::new(), Vec::new());
    for _ in 0..rig.slow_repetitions {
        let server = rig.guessd()?;
        // The first round pages in code, which is no cost of a connection.
        let _first = in_mid_round(server.address)?;
        let before = usage::resident_kib(server.pid())?;
        let idle: Vec<Client> = (0..CONNECTIONS)
            .map(|_| in_mid_round(server.address))
            .collect::<Result<_>>()?;
        let after = usage::resident_kib(server.pid())?;
        each.push((after - before) / CONNECTIONS as f64);
        total.push(after / 1024.0);
        // A plain close would hold each of these ports for a minute.
        idle.into_iter().try_for_each(Client::reset)?;
    }
    report::figure(
        "resident KiB a connection",
        &each,
        &[AtMost(1.72), AtMost(1.5)],
    );
    report::figure("resident MiB in all", &total, &[]);
    Ok(())
}

fn in_mid_round(address: SocketAddr) -> Result<Client> {
    let mut client = Client::guest(address)?;
    loop {
        client.ask("NEW guess 100", &["OK"])?;
        if !client
            .ask("GUESS 50", &["HIGHER", "LOWER", "CORRECT"])?
            .starts_with("CORRECT")
        {
            return Ok(client);
        }
    }
}
