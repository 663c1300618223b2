//! A player that plays until the server dies, and remembers what it was told.

use std::io::Write;
use std::net::TcpStream;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

use tungstenite::{Message, WebSocket};

use crate::client::{Client, PATIENCE, Reply};
use crate::server::Guessd;

/// Task N of the lab is passed by guessing N.
pub const TASKS: i64 = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Game {
    Solo,
    Duel,
    League,
}

pub enum Link {
    Tcp(Client),
    Web(Box<WebSocket<TcpStream>>),
}

impl Link {
    fn send(&mut self, lines: &str) -> Option<()> {
        match self {
            Self::Tcp(client) => client.0.get_mut().write_all(lines.as_bytes()).ok(),
            Self::Web(socket) => socket.send(Message::text(lines)).ok(),
        }
    }

    fn read(&mut self) -> Option<Reply> {
        match self {
            Self::Tcp(client) => client.try_read().ok(),
            Self::Web(socket) => loop {
                if let Message::Text(line) = socket.read().ok()? {
                    break Some(Reply(line.to_string()));
                }
            },
        }
    }
}

/// Each bot has one result in flight at most, so the file holds what was announced, or one more.
pub struct Bot {
    pub name: String,
    pub game: Game,
    is_on_web: bool,
    pub results: AtomicI64,
    /// How many tasks it has passed, which it does in their order.
    pub passes: AtomicI64,
}

impl Bot {
    pub fn new(number: usize, game: Game) -> Self {
        Self {
            name: format!("bot{number}"),
            game,
            is_on_web: number % 2 == 1,
            results: 0.into(),
            passes: 0.into(),
        }
    }

    pub fn log_in(&self, server: &Guessd) -> Link {
        if !self.is_on_web {
            return Link::Tcp(server.player(&self.name));
        }
        let stream = TcpStream::connect(("127.0.0.1", server.port("Scoreboard"))).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let (socket, _) = tungstenite::client("ws://localhost/ws", stream).unwrap();
        let mut link = Link::Web(Box::new(socket));
        link.read().unwrap().is("HELLO");
        link.send(&format!("LOGIN {} secret", self.name));
        link.read().unwrap().is("OK");
        link
    }

    /// The lines to send, in batches that each end one round at most.
    fn script(&self) -> Vec<String> {
        let task = (self.passes.load(SeqCst) + 1).min(TASKS);
        match self.game {
            Game::Solo => vec![
                "NEW forecast\nMOVE 0\nMOVE -1\n".into(),
                format!("NEW {task} {task}\nGUESS {task}\n"),
            ],
            Game::Duel => vec![format!("NEW duel\n{}", "MOVE 1\n".repeat(100))],
            Game::League => vec!["NEW duel league=cup\nMOVE 1\n".into(), "MOVE -1\n".into()],
        }
    }

    /// Plays until the server dies.
    pub fn play(&self, mut link: Link) -> Option<()> {
        loop {
            for batch in self.script() {
                link.send(&batch)?;
                for _ in batch.lines() {
                    let reply = link.read()?;
                    assert!(reply.status() != "ERR", "{reply:?}");
                    assert!(reply.get("saved") != Some("no"), "{reply:?}");
                    self.results
                        .fetch_add(reply.get("saved").is_some().into(), SeqCst);
                    if let Some(task) = reply.get("passed") {
                        self.passes.store(task[1..].parse().unwrap(), SeqCst);
                    }
                }
            }
        }
    }

    /// Compares what a restarted server has with what was announced, and goes on from the former.
    pub fn check(&self, server: &Guessd) {
        let mut client = server.player(&self.name);
        let top = client.list(match self.game {
            Game::Solo => "TOP forecast-lab",
            Game::Duel => "TOP duel",
            Game::League => "TOP league-cup",
        });
        let own = top.iter().find(|row| row.get("name") == Some(&self.name));
        let results = own.map_or(0, |row| row.number("rounds"));
        for (what, announced, stored) in [
            ("results", &self.results, results),
            ("passes", &self.passes, passes(&mut client)),
        ] {
            let announced = announced.swap(stored, SeqCst);
            assert!(
                (announced..=announced + 1).contains(&stored),
                "{}: {announced} {what} announced, {stored} stored",
                self.name
            );
        }
        let total = |key| -> i64 {
            top.iter()
                .filter_map(|row| row.get(key)?.parse::<i64>().ok())
                .sum()
        };
        assert_eq!(total("wins"), total("losses"), "half a duel was saved");
    }
}

/// Counts the player's passes, which must be those of the first tasks.
pub fn passes(client: &mut Client) -> i64 {
    let rows = client.list("LAB");
    let is_passed = |row: &&Reply| row.get("passed") == Some("yes");
    let count = rows.iter().take_while(is_passed).count();
    assert_eq!(rows.iter().filter(is_passed).count(), count, "{rows:?}");
    count as i64
}
