//! Whether one client that sends without ever waiting can spoil the game for the others.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::bystander;
use crate::client::Client;
use crate::players::is_move_reply;
use crate::report::{self, Bound::AtMost, milliseconds};
use crate::rig::Rig;

const BYSTANDERS: usize = 20;
/// Far more than the server reads at once, so it never finds this socket empty.
const COPIES_A_WRITE: usize = 10_000;
/// Input that the server must work through and never answers: blank lines, padding, and a key typed and erased.
const NOISE: &[u8] = b"\n\r\n\0\0x\x7f";
/// Large, so that reading the replies takes little of the core that the bystanders share.
const READ_BYTES: usize = 256 * 1024;

pub fn run(rig: &Rig) -> Result<()> {
    let server = rig.guessd()?;
    let mut others: Vec<Client> = (0..BYSTANDERS)
        .map(|_| Client::in_forecast(server.address))
        .collect::<Result<_>>()?;
    let (mut alone, mut beside, mut beside_noise) = (Vec::new(), Vec::new(), Vec::new());
    let mut rates = Vec::new();
    for _ in 0..rig.repetitions {
        let quiet = || {
            thread::sleep(rig.run_length);
            Ok(())
        };
        alone.push(bystander::watch(&mut others, "MOVE 1", &["WON", "LOST"], quiet)?.1);
        let runaway = || run_away(server.address, rig.run_length);
        let (rate, latency) = bystander::watch(&mut others, "MOVE 1", &["WON", "LOST"], runaway)?;
        beside.push(latency);
        rates.push(rate / 1e6);
        let noise = || make_noise(server.address, rig.run_length);
        beside_noise.push(bystander::watch(&mut others, "MOVE 1", &["WON", "LOST"], noise)?.1);
    }
    let at = |runs: &[_], quantile| {
        runs.iter()
            .map(|run| milliseconds(run, quantile))
            .collect::<Vec<_>>()
    };
    report::figure("the runaway's replies a second, millions", &rates, &[]);
    report::figure("the others' p50 without it, ms", &at(&alone, 0.5), &[]);
    report::figure("the others' p99 without it, ms", &at(&alone, 0.99), &[]);
    report::figure("the others' p50 beside it, ms", &at(&beside, 0.5), &[]);
    report::figure(
        "the others' p99 beside it, ms",
        &at(&beside, 0.99),
        &[AtMost(10.0)],
    );
    report::figure(
        "the others' p99 beside blank lines, ms",
        &at(&beside_noise, 0.99),
        &[AtMost(10.0)],
    );
    Ok(())
}

/// Sends moves for `length` while a second thread reads. Returns the replies a second.
fn run_away(address: SocketAddr, length: Duration) -> Result<f64> {
    let stream = Client::in_forecast(address)?.into_stream();
    let start = Instant::now();
    let (sent, answered) = thread::scope(|scope| {
        let reader = scope.spawn(|| count_move_replies(&stream));
        (
            send_repeatedly(&stream, b"MOVE 1\n", length),
            reader.join().expect("the reader panicked"),
        )
    });
    let (answered, sent) = (answered?, sent?);
    ensure!(
        answered == sent,
        "the runaway sent {sent} moves, and {answered} were played"
    );
    Ok(answered as f64 / start.elapsed().as_secs_f64())
}

fn make_noise(address: SocketAddr, length: Duration) -> Result<()> {
    let stream = Client::guest(address)?.into_stream();
    send_repeatedly(&stream, NOISE, length)?;
    ensure!(
        count_move_replies(&stream)? == 0,
        "noise was played as a move"
    );
    Ok(())
}

/// Returns how often it sent `input`.
fn send_repeatedly(mut stream: &TcpStream, input: &[u8], length: Duration) -> Result<usize> {
    let burst = input.repeat(COPIES_A_WRITE);
    let (start, mut sent) = (Instant::now(), 0);
    while start.elapsed() < length {
        stream.write_all(&burst)?;
        sent += COPIES_A_WRITE;
    }
    stream.shutdown(Shutdown::Write)?;
    Ok(sent)
}

fn count_move_replies(stream: &TcpStream) -> Result<usize> {
    let mut replies = BufReader::with_capacity(READ_BYTES, stream);
    let (mut line, mut count) = (Vec::new(), 0);
    while replies.read_until(b'\n', &mut line)? > 0 {
        count += usize::from(is_move_reply(&line));
        line.clear();
    }
    Ok(count)
}
