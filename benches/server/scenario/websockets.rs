//! A lecture hall on its phones. Moves fall due on a timetable, and a reply's time counts from then, so a stall
//! of the server or of this client cannot hide the moves that it held up.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use mio::net::TcpStream;
use mio::{Events, Interest, Poll, Token};
use tungstenite::protocol::Role;
use tungstenite::{Error, Message, WebSocket};

use crate::client::{self, Client, PATIENCE};
use crate::load::{self, Run};
use crate::players::{done_if, is_move_reply, says};
use crate::report::{self, Bound::AtMost, milliseconds};
use crate::rig::Rig;
use crate::usage::{self, CpuMeter};

const PLAYERS: usize = 1_000;
const PACE: Duration = Duration::from_millis(100);
/// The move that scores a game, and so costs most.
const RANKED_MOVES: usize = 100;

pub fn run(rig: &Rig) -> Result<()> {
    let (server, web) = rig.guessd_with_web(&rig.new_data_file()?, None)?;
    let poll = Poll::new()?;
    let mut players = Vec::new();
    for index in 0..PLAYERS {
        // Head starts spread the scoring moves evenly over the first ten seconds.
        let mut player = Browser::join(web, index % RANKED_MOVES)?;
        poll.registry()
            .register(player.socket.get_mut(), Token(index), Interest::READABLE)?;
        players.push(player);
    }
    let mut hall = Hall {
        poll,
        players,
        server_pid: server.pid(),
    };
    let runs = load::take_turns(rig, 1, &mut [&mut |length| hall.play(length)])?.remove(0);
    report::table("moves", &[("guessd", &runs)])?;
    let at = |quantile| {
        runs.iter()
            .map(|run| milliseconds(&run.latency, quantile))
            .collect::<Vec<_>>()
    };
    report::figure("p99, ms", &at(0.99), &[AtMost(20.0)]);
    report::figure("slowest reply, ms", &at(1.0), &[]);
    report::figure(
        "resident MiB",
        &[usage::resident_kib(server.pid())? / 1024.0],
        &[],
    );
    Ok(())
}

struct Hall {
    poll: Poll,
    players: Vec<Browser>,
    server_pid: u32,
}

impl Hall {
    /// The players move in turn, evenly spaced.
    fn play(&mut self, length: Duration) -> Result<Run> {
        let gap = PACE / PLAYERS as u32;
        let moves = length.div_duration_f64(gap) as u64;
        let (mut run, mut sent, mut events) = (Run::new(), 0, Events::with_capacity(PLAYERS));
        let cpu = CpuMeter::start(self.server_pid)?;
        let start = Instant::now();
        let mut due = start;
        while run.done + run.wrong < moves {
            ensure!(
                start.elapsed() < length + PATIENCE,
                "{} moves got no reply",
                sent - run.done - run.wrong
            );
            while sent < moves && due <= Instant::now() {
                self.players[sent as usize % PLAYERS].send(due)?;
                (sent, due) = (sent + 1, due + gap);
            }
            // The wait is rounded up to a millisecond, which counts against the server.
            match self.poll.poll(&mut events, Some(gap)) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                polled => polled?,
            }
            events
                .iter()
                .try_for_each(|event| self.players[event.token().0].receive(&mut run))?;
        }
        Ok(Run {
            elapsed: start.elapsed(),
            server_cpu: cpu.elapsed()?,
            ..run
        })
    }
}

struct Browser {
    socket: WebSocket<TcpStream>,
    answered: usize,
    /// The bit of each move that has no reply yet, and when it was due.
    owed: VecDeque<(u8, Instant)>,
}

impl Browser {
    fn join(web: SocketAddr, head_start: usize) -> Result<Self> {
        let mut client = Client::in_browser(web)?;
        client.ask(
            &format!("NEW forecast mindreader{}", "\nMOVE 1".repeat(head_start)),
            &["OK"],
        )?;
        (0..head_start).try_for_each(|_| client.expect(&["WON", "LOST"]).map(drop))?;
        let stream = client.into_stream();
        stream.set_nonblocking(true)?;
        let (stream, config) = (TcpStream::from_std(stream), client::websocket_config());
        let socket = WebSocket::from_raw_socket(stream, Role::Client, Some(config));
        Ok(Self {
            socket,
            answered: head_start,
            owed: VecDeque::new(),
        })
    }

    fn send(&mut self, due: Instant) -> Result<()> {
        let bit = rand::random_range(0..=1);
        self.owed.push_back((bit, due));
        Ok(self.socket.send(Message::text(format!("MOVE {bit}")))?)
    }

    fn receive(&mut self, run: &mut Run) -> Result<()> {
        loop {
            let text = match self.socket.read() {
                Ok(Message::Text(text)) => text,
                Ok(Message::Ping(_)) => continue,
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
                other => bail!("the server sent {:?}", other?),
            };
            let Some((bit, due)) = self.owed.pop_front() else {
                bail!("the server sent \"{text}\" unasked")
            };
            run.latency
                .saturating_record(due.elapsed().as_micros() as u64);
            self.answered += 1;
            let (line, fields) = (
                text.as_bytes(),
                [format!("yours={bit}"), format!("moves={}", self.answered)],
            );
            run.count(
                done_if(is_move_reply(line) && fields.iter().all(|field| says(line, field))),
                line,
            );
        }
    }
}
