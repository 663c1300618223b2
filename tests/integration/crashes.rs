//! SIGKILL under load: nothing announced as saved is lost, and nothing is counted twice.
//!
//! `KILLS=200 cargo test --release --test integration crashes -- --nocapture` is the long version.

use std::io::Write;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use rand::{RngExt, SeedableRng};

use crate::client::Client;
use crate::server::{Folder, Guessd};

const BOTS: usize = 6;
const TASKS: usize = 40;

/// Each bot has one result in flight at most, so the file holds what was announced, or one more.
struct Bot {
    name: String,
    board: &'static str,
    script: String,
    announced: AtomicI64,
}

impl Bot {
    fn new(number: usize) -> Self {
        let (board, script) = match number % 3 {
            0 => ("forecast-lab", "NEW forecast\nMOVE 0\nMOVE -1\n".to_owned()),
            _ => ("duel", format!("NEW duel\n{}", format!("MOVE {}\n", number % 2).repeat(100))),
        };
        Self { name: format!("bot{number}"), board, script, announced: AtomicI64::new(0) }
    }

    /// Plays until the server dies, and returns the tasks that it was told it had passed.
    fn play(&self, mut client: Client) -> Vec<String> {
        let mut passed = Vec::new();
        while client.0.get_mut().write_all(self.script.as_bytes()).is_ok() {
            for _ in self.script.lines() {
                let Ok(reply) = client.try_read() else { return passed };
                assert!(reply.status() != "ERR" && reply.get("saved") != Some("no"), "{reply:?}");
                self.announced.fetch_add(reply.get("saved").is_some().into(), SeqCst);
                passed.extend(
                    reply.get("passed").into_iter().flat_map(|tasks| tasks.split(',')).map(String::from),
                );
            }
        }
        passed
    }

    fn check(&self, client: &mut Client, passed: &[String]) {
        let top = client.list(&format!("TOP {}", self.board));
        let stored =
            top.iter().find(|row| row.get("name") == Some(&self.name)).map_or(0, |row| row.number("rounds"));
        let announced = self.announced.swap(stored, SeqCst);
        assert!(
            (announced..=announced + 1).contains(&stored),
            "{}: {announced} announced, {stored} stored",
            self.name
        );
        let total = |key| top.iter().filter_map(|row| row.get(key)?.parse::<i64>().ok()).sum::<i64>();
        assert_eq!(total("wins"), total("losses"), "half a duel was saved");
        let lab = client.list("LAB");
        passed.iter().for_each(|task| {
            assert!(lab.iter().any(|row| row.0.contains(&format!("task={task} passed=yes"))), "{task}")
        });
    }
}

/// Passes come one after another for as long as the server lives.
fn serve_lab(folder: &Folder, number: usize) -> Guessd {
    let tasks = (1..=TASKS)
        .map(|n| format!("[[task]]\nname = 't{n}'\ngame = 'forecast'\nmoves = 1\nrounds = {}\n", n * n));
    folder
        .write("lab.toml", format!("name = 'lab {number}'\n{}", tasks.collect::<String>()))
        .serve("--lab lab.toml")
}

#[test]
fn kills_at_random_moments_lose_nothing_and_double_nothing() {
    let kills = std::env::var("KILLS").map_or(5, |kills| kills.parse().unwrap());
    let (folder, bots) = (Folder::new(), (0..BOTS).map(Bot::new).collect::<Vec<_>>());
    let (mut moments, mut passes) = (rand_chacha::ChaCha8Rng::seed_from_u64(7878), 0);
    for kill in 0..kills {
        let server = serve_lab(&folder, kill);
        let clients: Vec<_> = bots.iter().map(|bot| server.player(&bot.name)).collect();
        let passed: Vec<_> = thread::scope(|scope| {
            let threads: Vec<_> =
                bots.iter().zip(clients).map(|(bot, client)| scope.spawn(|| bot.play(client))).collect();
            if kill == 0 {
                crate::server::eventually("all have results", || {
                    bots.iter().all(|bot| bot.announced.load(SeqCst) > 0)
                });
            }
            thread::sleep(Duration::from_micros(moments.random_range(0..300_000)));
            server.kill();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        let server = serve_lab(&folder, kill);
        bots.iter().zip(&passed).for_each(|(bot, passed)| bot.check(&mut server.player(&bot.name), passed));
        passes += passed.concat().len();
    }
    let results: i64 = bots.iter().map(|bot| bot.announced.load(SeqCst)).sum();
    println!("{kills} kills: {results} results and {passes} passes, none lost and none doubled");
    assert!(passes > 0);
}
