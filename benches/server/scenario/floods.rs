//! Whether honest players can still log in while others keep the password hasher busy.

use std::io::Write;
use std::net::SocketAddr;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::client::{Client, PASSWORD, PATIENCE};
use crate::load::{Heard, Load, Player};
use crate::players::{Registrar, done_if, says};
use crate::report;
use crate::rig::{CLASS, Rig};
use crate::usage;

/// The account whose password is being guessed.
const TARGET: &str = "target";
const REGULAR: &str = "regular";
const HONEST: [(&str, &str); 3] = [
    (TARGET, "the guessed-at account's owner"),
    (REGULAR, "another account"),
    ("newcomer", "a new name"),
];
/// How long a person who is told `busy` takes to try again.
const RETRY_PAUSE: Duration = Duration::from_millis(500);

pub fn run(rig: &Rig) -> Result<()> {
    println!("  Wrong passwords");
    measure(rig, &HONEST, |id| Guesser { id, guesses: 0 })?;
    println!("  Registrations");
    measure(rig, &HONEST[1..], |id| Persistent(Registrar::new(id)))
}

fn measure<P: Player>(
    rig: &Rig,
    honest: &[(&str, &str)],
    flooder: impl Fn(usize) -> P,
) -> Result<()> {
    let (mut waits, mut peaks, mut rates) =
        (vec![Vec::new(); honest.len()], Vec::new(), Vec::new());
    for _ in 0..rig.slow_repetitions {
        // The restart makes the server forget the logins that it has just checked.
        let data = rig.new_data_file()?;
        let first = rig.guessd_on(&data)?;
        Client::logged_in(first.address, TARGET)?;
        Client::logged_in(first.address, REGULAR)?;
        drop(first);
        let server = rig.guessd_on(&data)?;

        let flood = Load::new(&server, CLASS, |id| {
            Ok((Client::guest(server.address)?, flooder(id)))
        })?;
        let arrive = |name| {
            thread::sleep(rig.run_length); // The flood gets a head start.
            log_in(server.address, name)
        };
        let run = thread::scope(|scope| {
            let logins: Vec<_> = honest
                .iter()
                .map(|(name, _)| scope.spawn(|| arrive(name)))
                .collect();
            let run = flood.run_until(|| logins.iter().all(|login| login.is_finished()));
            for (login, waits) in logins.into_iter().zip(&mut waits) {
                waits.push(login.join().expect("a login panicked")?.as_secs_f64());
            }
            run
        })?;
        report::check(&run)?;
        rates.push(report::per_second(&run));
        peaks.push(usage::peak_resident_kib(server.pid())? / 1024.0);
    }
    for ((_, who), waits) in honest.iter().zip(&waits) {
        report::figure(&format!("  seconds to log in, {who}"), waits, &[]);
    }
    report::figure("  replies to the flood a second", &rates, &[]);
    report::figure("  peak resident MiB", &peaks, &[]);
    Ok(())
}

/// The time from connecting to being let in, retries included.
fn log_in(address: SocketAddr, name: &str) -> Result<Duration> {
    let start = Instant::now();
    let mut client = Client::guest(address)?;
    while !client
        .ask(
            &format!("LOGIN {name} {PASSWORD}"),
            &["OK", "ERR code=busy"],
        )?
        .starts_with("OK")
    {
        ensure!(
            start.elapsed() < PATIENCE,
            "{name} was still told `busy` after {PATIENCE:?}"
        );
        thread::sleep(RETRY_PAUSE);
    }
    Ok(start.elapsed())
}

/// Never tries a password twice, so the server cannot answer from memory.
struct Guesser {
    id: usize,
    guesses: u64,
}

impl Player for Guesser {
    fn speak(&mut self, commands: &mut Vec<u8>) -> usize {
        self.guesses += 1;
        writeln!(
            commands,
            "LOGIN {TARGET} wrong-{}-{}",
            self.id, self.guesses
        )
        .expect("a Vec has room");
        1
    }

    fn hear(&mut self, line: &[u8]) -> Heard {
        done_if(says(line, "code=bad_login") || says(line, "code=busy"))
    }
}

/// A registrar for whom `busy` is a fair answer.
struct Persistent(Registrar);

impl Player for Persistent {
    fn speak(&mut self, commands: &mut Vec<u8>) -> usize {
        self.0.speak(commands)
    }

    fn hear(&mut self, line: &[u8]) -> Heard {
        if says(line, "code=busy") {
            Heard::Done
        } else {
            self.0.hear(line)
        }
    }
}
