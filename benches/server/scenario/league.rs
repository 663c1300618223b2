//! What a league's move costs beside a solo move, with its share of pairing and of saving results.

use std::net::SocketAddr;

use anyhow::Result;

use crate::client::Client;
use crate::filler;
use crate::load::{self, Heard, Load, Player, Run};
use crate::players::{Repeater, done_if, is_move_reply, says};
use crate::report::{self, Bound::AtMost, cpu_microseconds};
use crate::rig::{CLASS, Rig};

const NEW: &str = "NEW duel league=bench";
const HOUSE_BOTS: usize = 12;

pub fn run(rig: &Rig) -> Result<()> {
    let data = rig.new_data_file()?;
    filler::fill(rig, &data, CLASS, |_| Ok(()))?;
    let (league, solo) = (rig.guessd_on(&data)?, rig.guessd()?);
    let mut movers = Load::new(&solo, CLASS, |_| {
        Ok((Client::in_forecast(solo.address)?, Repeater::mover(1)))
    })?;
    let mut clients = past_the_house_bots(league.address)?;
    let mut entrants = Load::new(&league, CLASS, |_| {
        Ok((clients.remove(0), Entrant::default()))
    })?;

    let runs = load::take_turns(
        rig,
        10,
        &mut [&mut |length| entrants.resume(length), &mut |length| {
            movers.run(length)
        }],
    )?;
    report::table("replies", &[("league", &runs[0]), ("solo", &runs[1])])?;
    let ratios = report::ratios(&runs[0], &runs[1], cpu_microseconds);
    report::figure("CPU a reply, times a solo move's", &ratios, &[AtMost(2.0)]);
    // Games outlast a run and end together, so the median run may have few results to save.
    report::figure(
        "the same over all runs",
        &[mean_cpu(&runs[0]) / mean_cpu(&runs[1])],
        &[AtMost(2.0)],
    );
    let sum = |count: fn(&Entrant) -> u64| entrants.players().map(count).sum::<u64>();
    println!(
        "  results saved: {}, against house bots: {}",
        sum(|e| e.results),
        sum(|e| e.house_results)
    );
    Ok(())
}

/// The server gives a newcomer the house bots first, as they are always free. A game of one move with each leaves
/// the entrants to meet each other, as they do in most of a large league's games.
fn past_the_house_bots(address: SocketAddr) -> Result<Vec<Client>> {
    let mut clients: Vec<Client> = (0..CLASS)
        .map(|id| Client::logged_in(address, &filler::name(id)))
        .collect::<Result<_>>()?;
    for _ in 0..HOUSE_BOTS {
        clients
            .iter_mut()
            .try_for_each(|client| client.send(&format!("{NEW}\nMOVE 1\nMOVE -1")))?;
        for client in &mut clients {
            client.expect(&["OK"])?;
            client.expect(&["WON", "LOST"])?;
            client.expect(&["OVER"])?;
        }
    }
    Ok(clients)
}

fn mean_cpu(runs: &[Run]) -> f64 {
    let seconds: f64 = runs.iter().map(|run| run.server_cpu.as_secs_f64()).sum();
    seconds / runs.iter().map(|run| run.done).sum::<u64>() as f64
}

/// Plays whole games of random bits, one command at a time.
#[derive(Default)]
struct Entrant {
    is_playing: bool,
    results: u64,
    house_results: u64,
}

impl Player for Entrant {
    fn speak(&mut self, commands: &mut Vec<u8>) -> usize {
        let command = match self.is_playing {
            true if rand::random() => "MOVE 0",
            true => "MOVE 1",
            false => NEW,
        };
        commands.extend_from_slice(command.as_bytes());
        commands.push(b'\n');
        1
    }

    fn hear(&mut self, line: &[u8]) -> Heard {
        if !self.is_playing {
            self.is_playing = line.starts_with(b"OK ") && says(line, "league=bench");
            return done_if(self.is_playing);
        }
        self.is_playing = is_move_reply(line) && line.ends_with(b" opponent=hidden");
        if self.is_playing {
            return Heard::Done;
        }
        self.results += 1;
        self.house_results += u64::from(memchr::memmem::find(line, b" opponent=house:").is_some());
        done_if(is_move_reply(line) && says(line, "left=0") && says(line, "saved=yes"))
    }
}
