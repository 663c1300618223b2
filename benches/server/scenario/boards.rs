//! Whether a result, a `TOP` and start-up stay cheap as a board grows tenfold.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::client::{self, Client};
use crate::filler;
use crate::load::{self, Heard, Load, Player};
use crate::players::{Repeater, done_if, is_move_reply, says, step_if};
use crate::report::{self, Bound::AtMost, cpu_microseconds};
use crate::rig::Rig;
use crate::server::Server;

/// The board where a result takes the fewest commands, so that little else dilutes its cost.
const BOARD: &str = "forecast-lab";
const LARGE: usize = 100_000;
const SMALL: usize = 10_000;
/// Enough to keep the server busy. Each costs a password hash to set up.
const BOTS: usize = 50;

pub fn run(rig: &Rig) -> Result<()> {
    let (large, small) = (rig.new_data_file()?, rig.new_data_file()?);
    for (data, players) in [(&large, LARGE), (&small, SMALL)] {
        filler::fill(rig, data, players, |transaction| {
            filler::add_scores(transaction, BOARD, players)
        })?;
    }
    let mut start_ups = Vec::new();
    for _ in 0..rig.slow_repetitions {
        let launch = Instant::now();
        let _server = start(rig, &large, LARGE)?;
        start_ups.push(launch.elapsed().as_secs_f64());
    }
    report::figure(
        "seconds from launch to the first TOP of 100,000",
        &start_ups,
        &[AtMost(2.0)],
    );

    let servers = [start(rig, &large, LARGE)?, start(rig, &small, SMALL)?];
    compare(rig, &servers, "results", || Quitter)?;
    compare(rig, &servers, "TOPs", || {
        Repeater::new(&format!("TOP {BOARD}"), 1, judge_list)
    })
}

/// Returns once the server shows the whole board.
fn start(rig: &Rig, data: &Path, players: usize) -> Result<Server> {
    let server = rig.guessd_on(data)?;
    let end = Client::guest(server.address)?
        .list(&format!("TOP {BOARD}"))?
        .pop()
        .unwrap_or_default();
    ensure!(
        client::number(&end, "players")? == players as i64,
        "expected {players} players, got {end:?}"
    );
    Ok(server)
}

fn compare<P: Player>(
    rig: &Rig,
    servers: &[Server; 2],
    unit: &str,
    player: impl Fn() -> P,
) -> Result<()> {
    let load = |server: &Server| {
        Load::new(server, BOTS, |id| {
            Ok((
                Client::logged_in(server.address, &format!("bot-{id}"))?,
                player(),
            ))
        })
    };
    let runs = load::interleave(rig, 5, &mut [load(&servers[0])?, load(&servers[1])?])?;
    report::table(
        unit,
        &[("100,000 players", &runs[0]), ("10,000 players", &runs[1])],
    )?;
    let ratios = report::ratios(&runs[0], &runs[1], cpu_microseconds);
    report::figure(
        &format!("CPU for {unit}, times the smaller board's"),
        &ratios,
        &[AtMost(1.5)],
    );
    Ok(())
}

fn judge_list(line: &[u8]) -> Heard {
    if line.starts_with(b"ROW ") || line.starts_with(b"#") {
        return Heard::Row;
    }
    done_if(line.starts_with(b"END "))
}

/// Gets a saved result from each batch: a game of one move. A coin picks it, so the score keeps changing.
struct Quitter;

impl Player for Quitter {
    fn speak(&mut self, commands: &mut Vec<u8>) -> usize {
        commands.extend_from_slice(b"NEW forecast lab\n");
        commands.extend_from_slice(if rand::random() {
            b"MOVE 0\n"
        } else {
            b"MOVE 1\n"
        });
        commands.extend_from_slice(b"MOVE -1\n");
        3
    }

    fn hear(&mut self, line: &[u8]) -> Heard {
        if line.starts_with(b"OVER ") {
            return done_if(says(line, "saved=yes"));
        }
        step_if(is_move_reply(line) || says(line, "ranked=yes"))
    }
}
