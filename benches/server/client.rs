//! A plain blocking client, for setting things up and for work that is not timed by the microsecond.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use socket2::SockRef;

/// A reply that takes longer is taken to be lost.
pub const PATIENCE: Duration = Duration::from_secs(60);
/// The password of every account made here.
pub const PASSWORD: &str = "benchmark";
/// A `Client` has nothing but replies of one line to hold, and there may be 10,000 of them.
const BUFFER_BYTES: usize = 1024;

pub struct Client {
    stream: BufReader<TcpStream>,
}

impl Client {
    /// Connects to a server that sends no greeting.
    pub fn connect(address: SocketAddr) -> Result<Self> {
        let stream = TcpStream::connect(address).with_context(|| format!("cannot connect to {address}"))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        Ok(Self { stream: BufReader::with_capacity(BUFFER_BYTES, stream) })
    }

    pub fn guest(address: SocketAddr) -> Result<Self> {
        let mut client = Self::connect(address)?;
        client.expect(&["HELLO"])?;
        Ok(client)
    }

    pub fn logged_in(address: SocketAddr, name: &str) -> Result<Self> {
        let mut client = Self::guest(address)?;
        client.ask(&format!("LOGIN {name} {PASSWORD}"), &["OK"])?;
        Ok(client)
    }

    /// A guest in a game against `lab`.
    pub fn in_forecast(address: SocketAddr) -> Result<Self> {
        let mut client = Self::guest(address)?;
        client.ask("NEW forecast lab", &["OK"])?;
        Ok(client)
    }

    pub fn send(&mut self, command: &str) -> Result<()> {
        self.send_unfinished(&format!("{command}\n"))
    }

    pub fn send_unfinished(&mut self, text: &str) -> Result<()> {
        self.stream.get_mut().write_all(text.as_bytes()).context("cannot send")
    }

    /// Reads a line, which must start with one of `starts`.
    pub fn expect(&mut self, starts: &[&str]) -> Result<String> {
        let mut line = String::new();
        self.stream.read_line(&mut line).with_context(|| format!("no reply, expected {starts:?}"))?;
        ensure!(line.ends_with('\n'), "the server closed the connection, expected {starts:?}");
        line.truncate(line.trim_end().len());
        ensure!(starts.iter().any(|start| line.starts_with(start)), "expected {starts:?}, got {line:?}");
        Ok(line)
    }

    pub fn ask(&mut self, command: &str, starts: &[&str]) -> Result<String> {
        self.send(command)?;
        self.expect(starts).with_context(|| format!("after {command:?}"))
    }

    /// Sends a list command and returns every line of the reply, `END` last.
    pub fn list(&mut self, command: &str) -> Result<Vec<String>> {
        self.send(command)?;
        let mut lines: Vec<String> = Vec::new();
        while !lines.last().is_some_and(|line| line.starts_with("END")) {
            lines.push(self.expect(&["ROW", "#", "END"])?);
        }
        Ok(lines)
    }

    /// Closes with a TCP reset, as a crashed program does.
    pub fn reset(self) -> Result<()> {
        Ok(SockRef::from(self.stream.get_ref()).set_linger(Some(Duration::ZERO))?)
    }

    /// Call only with no reply outstanding.
    pub fn into_stream(self) -> TcpStream {
        self.stream.into_inner()
    }
}

/// The number that a reply gives for `key`.
pub fn number(reply: &str, key: &str) -> Result<i64> {
    let value = reply.split(' ').find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
    value.and_then(|value| value.parse().ok()).with_context(|| format!("no number {key}= in {reply:?}"))
}
