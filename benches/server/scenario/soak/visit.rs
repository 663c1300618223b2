//! One visit: arrive as a guest or a regular, by TCP or WebSocket, play some of a game, and leave well or badly.

use std::net::SocketAddr;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::games::{self, Seat};
use super::labs;
use crate::client::Client;

/// With eight players and two seats, 64 accounts on the boards: few enough that `TOP` shows them all.
const NAMES_A_SEAT: usize = 4;
const OPPONENTS: &[&str] = &[
    "constant",
    "opposite",
    "lab",
    "random",
    "shannon",
    "aaronson",
    "mindreader",
];
const HOUSE_BOTS: &[&str] = &[
    "constant",
    "cycle",
    "coin",
    "human",
    "shannon",
    "aaronson",
    "mindreader",
    "ensemble",
];
/// A WebSocket cannot have the first, which is drilled.
const TASKS: &[&str] = &["framing", "search", "answering", "pipelining"];
pub const LEAGUES: &[&str] = &["house", "soak"];

/// Tasks and leagues have visitors of their own, because their waits would hold up all other play.
#[derive(Clone, Copy)]
pub enum Kind {
    Player,
    Student,
    Entrant,
}

pub struct Visitor {
    address: SocketAddr,
    web: SocketAddr,
    id: usize,
    kind: Kind,
    visits: u64,
    random: ChaCha8Rng,
}

impl Visitor {
    pub fn new(address: SocketAddr, web: SocketAddr, id: usize, kind: Kind) -> Self {
        Self {
            address,
            web,
            id,
            kind,
            visits: 0,
            random: ChaCha8Rng::seed_from_u64(id as u64),
        }
    }

    pub fn visit(&mut self) -> Result<()> {
        self.visits += 1;
        // Half of all games are played to the end.
        let turns = if self.random.random() {
            games::MOVES
        } else {
            self.random.random_range(0..6)
        };
        let mut seat = self.arrive("a")?;
        match self.kind {
            Kind::Player => self.play(&mut seat, turns)?,
            Kind::Student => {
                let task = self.pick(&TASKS[usize::from(seat.in_browser)..]);
                labs::attempt(&mut seat, task, turns)?;
            }
            Kind::Entrant => games::league(&mut seat, self.pick(LEAGUES), turns)?,
        }
        self.leave(seat.client)
    }

    fn play(&mut self, seat: &mut Seat, turns: usize) -> Result<()> {
        // Never used twice, so a table that outlives its players shows as growth.
        let table = format!("table=t{}-{}", self.id, self.visits);
        let lies = self.random.random_range(1..=3);
        match self.random.random_range(0..11) {
            0 | 1 => games::guess(seat, "guess 100", turns).map(drop),
            2 => games::feedback(seat, "feedback 1 100", turns).map(drop),
            3 => games::forecast(seat, self.pick(OPPONENTS), turns),
            4 => games::look_around(seat),
            5 => games::wait_for_nobody(seat, &table),
            6 => games::guess_with_lies(seat, lies, turns),
            7 => games::feedback(seat, &format!("feedback 1 100 lies={lies}"), turns).map(drop),
            8 => games::practise(seat, self.pick(HOUSE_BOTS), turns),
            game => {
                let mut partner = self.arrive("b")?;
                match (game, self.id) {
                    (9, _) => games::number_table(seat, &mut partner, &table, turns)?,
                    // Only one visitor uses the public queue, so its two seats are sure to meet.
                    (_, 0) => games::duel(seat, &mut partner, "", turns)?,
                    _ => games::duel(seat, &mut partner, &table, turns)?,
                }
                self.leave(partner.client)
            }
        }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.random_range(0..choices.len())]
    }

    fn arrive(&mut self, seat: &str) -> Result<Seat> {
        // An entrant keeps to one name, or the league would wait for those that are away.
        let (logged_in, name) = match self.kind {
            Kind::Entrant => (true, 0),
            _ => (
                self.random.random_ratio(2, 3),
                self.random.random_range(0..NAMES_A_SEAT),
            ),
        };
        let in_browser = self.random.random_ratio(1, 3);
        let mut client = if in_browser {
            Client::in_browser(self.web)
        } else {
            Client::guest(self.address)
        }?;
        if logged_in {
            client.log_in(&format!("regular-{}{seat}{name}", self.id))?;
        }
        Ok(Seat {
            client,
            logged_in,
            in_browser,
        })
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
            _ => client
                .send("HELP\nTOP\nSTATE")
                .and_then(|()| client.reset()),
        }
    }
}
