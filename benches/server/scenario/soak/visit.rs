//! One visit: arrive as a guest or a regular, play some of a game, and leave well or badly.

use std::net::SocketAddr;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::games::{self, Seat};
use crate::client::Client;

/// With eight visitors and two seats, 64 accounts: few enough that `TOP` shows them all.
const NAMES_A_SEAT: usize = 4;
const OPPONENTS: [&str; 7] = ["constant", "opposite", "lab", "random", "shannon", "aaronson", "mindreader"];

pub struct Visitor {
    address: SocketAddr,
    id: usize,
    visits: u64,
    random: ChaCha8Rng,
}

impl Visitor {
    pub fn new(address: SocketAddr, id: usize) -> Self {
        Self { address, id, visits: 0, random: ChaCha8Rng::seed_from_u64(id as u64) }
    }

    pub fn visit(&mut self) -> Result<()> {
        self.visits += 1;
        // Never used twice, so a table that outlives its players shows as growth.
        let table = format!("table=t{}-{}", self.id, self.visits);
        // Half of all games are played to the end.
        let turns = if self.random.random() { games::MOVES } else { self.random.random_range(0..6) };
        let mut seat = self.arrive("a")?;
        match self.random.random_range(0..8) {
            0 | 1 => games::guess(&mut seat, turns)?,
            2 => games::feedback(&mut seat, turns)?,
            3 => games::forecast(&mut seat, OPPONENTS[self.random.random_range(0..OPPONENTS.len())], turns)?,
            4 => games::look_around(&mut seat)?,
            5 => games::wait_for_nobody(&mut seat, &table)?,
            game => {
                let mut partner = self.arrive("b")?;
                match (game, self.id) {
                    (6, _) => games::number_table(&mut seat, &mut partner, &table, turns)?,
                    // Only one visitor uses the public queue, so its two seats are sure to meet.
                    (_, 0) => games::duel(&mut seat, &mut partner, "", turns)?,
                    _ => games::duel(&mut seat, &mut partner, &table, turns)?,
                }
                self.leave(partner.client)?;
            }
        }
        self.leave(seat.client)
    }

    fn arrive(&mut self, seat: &str) -> Result<Seat> {
        let name = format!("regular-{}{seat}{}", self.id, self.random.random_range(0..NAMES_A_SEAT));
        let logged_in = self.random.random_ratio(2, 3);
        let client =
            if logged_in { Client::logged_in(self.address, &name) } else { Client::guest(self.address) };
        Ok(Seat { client: client?, logged_in })
    }

    fn leave(&mut self, mut client: Client) -> Result<()> {
        match self.random.random_range(0..5) {
            0 => {
                // A move that was waiting for a partner is answered first.
                if client.ask("QUIT", &["BYE", "OVER"])?.starts_with("OVER") {
                    client.expect(&["BYE"])?;
                }
                Ok(())
            }
            1 => Ok(()),
            2 => client.reset(),
            3 => client.send_unfinished("GUE").and_then(|()| client.reset()),
            _ => client.send("HELP\nTOP\nSTATE").and_then(|()| client.reset()),
        }
    }
}
