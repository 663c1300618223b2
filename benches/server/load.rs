//! Closed-loop load from one thread: each connection sends again as soon as it has all its replies.

use std::io::{ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use hdrhistogram::Histogram;
use mio::net::TcpStream;
use mio::{Events, Interest, Poll, Token};
use rand::seq::SliceRandom;

use crate::client::{Client, PATIENCE};
use crate::report;
use crate::rig::Rig;
use crate::server::Server;
use crate::usage::CpuMeter;

/// How soon a run notices its end when no reply wakes it.
const TICK: Duration = Duration::from_millis(20);
/// Holds the replies to any batch, so one read is enough.
const READ_BYTES: usize = 64 * 1024;

/// What one connection says, and what it makes of the replies.
pub trait Player {
    /// Appends the next batch of commands, and returns how many there are.
    fn speak(&mut self, commands: &mut Vec<u8>) -> usize;
    fn hear(&mut self, line: &[u8]) -> Heard;
}

pub enum Heard {
    /// A reply that completes one unit of the work being counted.
    Done,
    /// A right reply on the way to one.
    Step,
    /// A line of a list, before its end.
    Row,
    Wrong,
}

/// What one run saw.
pub struct Run {
    pub done: u64,
    pub wrong: u64,
    pub first_wrong: Option<String>,
    /// From sending a batch to its last reply.
    pub latency: Histogram<u64>,
    pub elapsed: Duration,
    pub server_cpu: Duration,
}

impl Run {
    pub fn new() -> Self {
        Self {
            done: 0,
            wrong: 0,
            first_wrong: None,
            latency: report::latency_histogram(),
            elapsed: Duration::ZERO,
            server_cpu: Duration::ZERO,
        }
    }

    fn add(&mut self, other: Self) -> Result<()> {
        self.done += other.done;
        self.wrong += other.wrong;
        self.first_wrong = self.first_wrong.take().or(other.first_wrong);
        self.elapsed += other.elapsed;
        self.server_cpu += other.server_cpu;
        Ok(self.latency.add(other.latency)?)
    }

    pub fn count(&mut self, heard: Heard, line: &[u8]) {
        match heard {
            Heard::Row | Heard::Step => {}
            Heard::Done => self.done += 1,
            Heard::Wrong => {
                self.wrong += 1;
                self.first_wrong
                    .get_or_insert_with(|| line.escape_ascii().to_string());
            }
        }
    }
}

struct Connection<P> {
    stream: TcpStream,
    player: P,
    owed: usize,
    sent_at: Instant,
    unfinished_line: Vec<u8>,
}

/// Connections that stay open from one run to the next.
pub struct Load<P> {
    poll: Poll,
    connections: Vec<Connection<P>>,
    server_pid: u32,
}

impl<P: Player> Load<P> {
    /// `join` is given each number below `count`, and returns a connection that is ready to play.
    pub fn new(
        server: &Server,
        count: usize,
        mut join: impl FnMut(usize) -> Result<(Client, P)>,
    ) -> Result<Self> {
        let poll = Poll::new()?;
        let mut connections = Vec::new();
        for index in 0..count {
            let (client, player) = join(index)?;
            let stream = client.into_stream();
            stream.set_nonblocking(true)?;
            let mut stream = TcpStream::from_std(stream);
            poll.registry()
                .register(&mut stream, Token(index), Interest::READABLE)?;
            let (sent_at, unfinished_line) = (Instant::now(), Vec::new());
            connections.push(Connection {
                stream,
                player,
                owed: 0,
                sent_at,
                unfinished_line,
            });
        }
        Ok(Self {
            poll,
            connections,
            server_pid: server.pid(),
        })
    }

    /// Plays for `length`, and then collects the replies still owed. Zero makes it one batch each.
    pub fn run(&mut self, length: Duration) -> Result<Run> {
        self.drive(length, || false)
    }

    /// Plays until `stop`, and abandons the replies still owed.
    pub fn run_until(mut self, stop: impl Fn() -> bool) -> Result<Run> {
        self.drive(Duration::MAX, stop)
    }

    /// Plays for `length`, and leaves the replies still owed to the next call: players who wait for each other
    /// cannot all be answered once some have stopped.
    pub fn resume(&mut self, length: Duration) -> Result<Run> {
        let start = Instant::now();
        self.drive(Duration::MAX, || start.elapsed() >= length)
    }

    pub fn players(&self) -> impl Iterator<Item = &P> {
        self.connections.iter().map(|connection| &connection.player)
    }

    fn drive(&mut self, length: Duration, stop: impl Fn() -> bool) -> Result<Run> {
        let mut run = Run::new();
        let mut events = Events::with_capacity(self.connections.len());
        let (mut commands, mut input) = (Vec::new(), vec![0; READ_BYTES]);
        let cpu = CpuMeter::start(self.server_pid)?;
        let start = Instant::now();
        for connection in &mut self.connections {
            match connection.owed {
                0 => connection.send(&mut commands, Instant::now())?,
                _ => connection.sent_at = start,
            }
        }
        let mut playing = self.connections.len();
        while playing > 0 && !stop() {
            ensure!(
                start.elapsed().saturating_sub(length) < PATIENCE,
                "{playing} connections got no reply"
            );
            match self.poll.poll(&mut events, Some(TICK)) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                polled => polled?,
            }
            for event in &events {
                let connection = &mut self.connections[event.token().0];
                if !connection.receive(&mut input, &mut run)? {
                    continue;
                }
                let now = Instant::now();
                run.latency
                    .saturating_record((now - connection.sent_at).as_micros() as u64);
                if now - start < length {
                    connection.send(&mut commands, now)?;
                } else {
                    playing -= 1;
                }
            }
        }
        Ok(Run {
            elapsed: start.elapsed(),
            server_cpu: cpu.elapsed()?,
            ..run
        })
    }
}

impl<P: Player> Connection<P> {
    fn send(&mut self, commands: &mut Vec<u8>, now: Instant) -> Result<()> {
        commands.clear();
        self.owed = self.player.speak(commands);
        self.sent_at = now;
        // The last batch has been answered, so the socket has room for this one.
        self.stream.write_all(commands).context("cannot send")
    }

    /// Returns whether this read completed the batch.
    fn receive(&mut self, input: &mut [u8], run: &mut Run) -> Result<bool> {
        let kept = self.unfinished_line.len();
        let length = match self.stream.read(&mut input[kept..]) {
            Ok(0) => bail!("the server closed a connection"),
            Ok(read) => kept + read,
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
            Err(error) => return Err(error).context("cannot receive"),
        };
        ensure!(
            length < input.len(),
            "the server sent far more than was asked for"
        );
        input[..kept].copy_from_slice(&self.unfinished_line);

        let mut line_start = 0;
        for line_end in memchr::memchr_iter(b'\n', &input[..length]) {
            let line = input[line_start..line_end].trim_ascii_end();
            line_start = line_end + 1;
            ensure!(
                self.owed > 0,
                "the server sent \"{}\" unasked",
                line.escape_ascii()
            );
            match self.player.hear(line) {
                Heard::Row => continue,
                heard => run.count(heard, line),
            }
            self.owed -= 1;
        }
        self.unfinished_line.clear();
        self.unfinished_line
            .extend_from_slice(&input[line_start..length]);
        Ok(line_start > 0 && self.owed == 0)
    }
}

/// Plays for about as long as it is told.
pub type Turn<'a> = &'a mut dyn FnMut(Duration) -> Result<Run>;

/// Warms the loads up, then runs them in turn. Returns each load's runs.
///
/// A shared machine changes its speed within a second. So each run is the sum of `slices` short turns, between which
/// the other loads take theirs.
pub fn interleave<P: Player>(
    rig: &Rig,
    slices: u32,
    loads: &mut [Load<P>],
) -> Result<Vec<Vec<Run>>> {
    let mut turns: Vec<_> = loads
        .iter_mut()
        .map(|load| |length| load.run(length))
        .collect();
    take_turns(
        rig,
        slices,
        &mut turns
            .iter_mut()
            .map(|turn| turn as Turn<'_>)
            .collect::<Vec<_>>(),
    )
}

/// The same for loads of different kinds.
pub fn take_turns(rig: &Rig, slices: u32, turns: &mut [Turn<'_>]) -> Result<Vec<Vec<Run>>> {
    let mut runs = Vec::new();
    for turn in turns.iter_mut() {
        turn(rig.run_length / 4)?;
        runs.push(Vec::from_iter((0..rig.repetitions).map(|_| Run::new())));
    }
    let mut order = Vec::from_iter(0..turns.len());
    for slice in 0..rig.repetitions * slices as usize {
        // A load's cost depends a little on what ran before it.
        order.shuffle(&mut rand::rng());
        for &index in &order {
            runs[index][slice / slices as usize].add(turns[index](rig.run_length / slices)?)?;
        }
    }
    Ok(runs)
}
