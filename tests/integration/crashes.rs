//! SIGKILL under load: nothing announced as saved is lost, and nothing is counted twice.
//!
//! `KILLS=1000 cargo test --test integration crashes -- --nocapture` is the long version.

use std::io::Write;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use argon2::{Algorithm, Argon2, Params, PasswordHasher, Version};
use rand::{RngExt, SeedableRng};

use crate::client::Client;
use crate::server::{Folder, Guessd, eventually};

const SOLO_BOTS: usize = 3;
const DUEL_BOTS: usize = 4;
const TASKS: usize = 40;
/// By then the bots have passed most tasks.
const KILLS_OF_ONE_FILE: usize = 10;
const LONGEST_LIFE: Duration = Duration::from_millis(200);

/// Each bot has one result in flight at most, so the file holds what was announced, or one more.
struct Bot {
    name: String,
    is_solo: bool,
    announced: AtomicI64,
    /// How many tasks it was told it had passed, which it does in their order.
    passes: AtomicI64,
}

impl Bot {
    fn script(&self) -> String {
        if !self.is_solo {
            return format!("NEW duel\n{}", "MOVE 1\n".repeat(100));
        }
        let task = (self.passes.load(SeqCst) + 1).min(TASKS as i64);
        format!("NEW forecast\nMOVE 0\nMOVE -1\nNEW {task} {task}\nGUESS {task}\n")
    }

    /// Plays until the server dies. A solo bot sends no line ahead, lest it have two results in flight.
    fn play(&self, mut client: Client) -> Option<()> {
        loop {
            let script = self.script();
            for batch in if self.is_solo {
                script.split_inclusive('\n').collect()
            } else {
                vec![&*script]
            } {
                client.0.get_mut().write_all(batch.as_bytes()).ok()?;
                for _ in batch.lines() {
                    let reply = client.try_read().ok()?;
                    assert!(
                        reply.status() != "ERR" && reply.get("saved") != Some("no"),
                        "{reply:?}"
                    );
                    self.announced
                        .fetch_add(reply.get("saved").is_some().into(), SeqCst);
                    if let Some(task) = reply.get("passed") {
                        self.passes.store(task[1..].parse().unwrap(), SeqCst);
                    }
                }
            }
        }
    }

    fn check(&self, client: &mut Client) {
        let top = client.list(if self.is_solo {
            "TOP forecast-lab"
        } else {
            "TOP duel"
        });
        let stored = top
            .iter()
            .find(|row| row.get("name") == Some(&self.name))
            .map_or(0, |row| row.number("rounds"));
        let announced = self.announced.swap(stored, SeqCst);
        assert!(
            (announced..=announced + 1).contains(&stored),
            "{}: {announced} announced, {stored} stored",
            self.name
        );
        let total = |key| {
            top.iter()
                .filter_map(|row| row.get(key)?.parse::<i64>().ok())
                .sum::<i64>()
        };
        assert_eq!(total("wins"), total("losses"), "half a duel was saved");
        for row in &client.list("LAB")[..self.passes.load(SeqCst) as usize] {
            row.is("passed=yes");
        }
    }
}

/// The accounts get argon2's least cost, since each restart makes them log in again.
fn folder_for(bots: &[Bot]) -> Folder {
    let tasks = (1..=TASKS).map(|n| format!("[[task]]\nname = 't{n}'\ngame = '{n} {n}'\n"));
    let folder = Folder::new();
    drop(
        folder
            .write(
                "lab.toml",
                format!("name = 'lab'\n{}", tasks.collect::<String>()),
            )
            .serve(""),
    );
    let argon2 = Argon2::new(
        Algorithm::Argon2id,
        Version::V0x13,
        Params::new(8, 1, 1, None).unwrap(),
    );
    let hash = argon2
        .hash_password_with_salt(b"secret", b"some salt")
        .unwrap();
    let rows: Vec<_> = bots
        .iter()
        .map(|Bot { name, .. }| format!("('{name}', '{name}', '{hash}')"))
        .collect();
    folder.sql(&format!(
        "INSERT INTO players (name, alias, password_hash) VALUES {}",
        rows.join(",")
    ));
    folder
}

fn restart_and_check(folder: &Folder, bots: &[Bot]) -> (Guessd, Vec<Client>) {
    let server = folder.serve("--lab lab.toml");
    let mut clients: Vec<_> = bots.iter().map(|bot| server.player(&bot.name)).collect();
    bots.iter()
        .zip(&mut clients)
        .for_each(|(bot, client)| bot.check(client));
    (server, clients)
}

/// Returns the solo results, the duels and the passes that were made.
fn kill_repeatedly(lives: &[Duration]) -> [i64; 3] {
    let bot = |n| Bot {
        name: format!("bot{n}"),
        is_solo: n < SOLO_BOTS,
        announced: 0.into(),
        passes: 0.into(),
    };
    let bots: Vec<_> = (0..SOLO_BOTS + DUEL_BOTS).map(bot).collect();
    let folder = folder_for(&bots);
    for &life in lives {
        let (server, clients) = restart_and_check(&folder, &bots);
        let results = || {
            bots.iter()
                .map(|bot| bot.announced.load(SeqCst))
                .sum::<i64>()
        };
        let at_start = results();
        thread::scope(|scope| {
            for (bot, client) in bots.iter().zip(clients) {
                scope.spawn(|| bot.play(client));
            }
            eventually("all have results", || {
                bots.iter().all(|bot| {
                    if bot.is_solo {
                        &bot.passes
                    } else {
                        &bot.announced
                    }
                    .load(SeqCst)
                        > 0
                })
            });
            // On a loaded machine, the kill could otherwise come before any saving.
            eventually("results are being saved", || results() > at_start);
            thread::sleep(life);
            server.kill();
        });
    }
    restart_and_check(&folder, &bots);
    let (solo, duel) = bots.split_at(SOLO_BOTS);
    let results = |bots: &[Bot]| {
        bots.iter()
            .map(|bot| bot.announced.load(SeqCst))
            .sum::<i64>()
    };
    [
        results(solo),
        results(duel) / 2,
        solo.iter().map(|bot| bot.passes.load(SeqCst)).sum(),
    ]
}

#[test]
fn kills_at_random_moments_lose_nothing_and_double_nothing() {
    let kills = std::env::var("KILLS").map_or(KILLS_OF_ONE_FILE, |kills| kills.parse().unwrap());
    let mut moments = rand_chacha::ChaCha8Rng::seed_from_u64(7878);
    let lives: Vec<_> = (0..kills)
        .map(|_| moments.random_range(Duration::ZERO..LONGEST_LIFE))
        .collect();
    let counts: Vec<_> = lives
        .chunks(KILLS_OF_ONE_FILE)
        .map(kill_repeatedly)
        .collect();
    let [results, duels, passes] =
        [0, 1, 2].map(|kind| counts.iter().map(|count| count[kind]).sum::<i64>());
    println!(
        "{kills} kills: {results} solo results, {duels} duels and {passes} passes, none lost or doubled"
    );
}
