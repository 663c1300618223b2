//! A blocking client, for setting things up and for work that is not timed by the microsecond.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use socket2::SockRef;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Message, WebSocket};

/// A reply that takes longer is taken to be lost.
pub const PATIENCE: Duration = Duration::from_secs(60);
/// The password of every account made here.
pub const PASSWORD: &str = "benchmark";
/// A `Client` has nothing but replies of one line to hold, and there may be 10,000 of them.
const BUFFER_BYTES: usize = 1024;

pub struct Client {
    link: Link,
}

enum Link {
    Plain(BufReader<TcpStream>),
    Web(Box<WebSocket<TcpStream>>),
}

impl Client {
    /// Connects to a server that sends no greeting.
    pub fn connect(address: SocketAddr) -> Result<Self> {
        Ok(Self {
            link: Link::Plain(BufReader::with_capacity(BUFFER_BYTES, open(address)?)),
        })
    }

    /// A guest on a WebSocket to the web side.
    pub fn in_browser(web: SocketAddr) -> Result<Self> {
        let config = websocket_config();
        let (socket, _) = tungstenite::client::client_with_config(
            format!("ws://{web}/ws"),
            open(web)?,
            Some(config),
        )
        .context("cannot open a WebSocket")?;
        let mut client = Self {
            link: Link::Web(Box::new(socket)),
        };
        client.expect(&["HELLO"])?;
        Ok(client)
    }

    pub fn guest(address: SocketAddr) -> Result<Self> {
        let mut client = Self::connect(address)?;
        client.expect(&["HELLO"])?;
        Ok(client)
    }

    pub fn logged_in(address: SocketAddr, name: &str) -> Result<Self> {
        let mut client = Self::guest(address)?;
        client.log_in(name)?;
        Ok(client)
    }

    pub fn log_in(&mut self, name: &str) -> Result<()> {
        self.ask(&format!("LOGIN {name} {PASSWORD}"), &["OK"])
            .map(drop)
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

    /// On a WebSocket the end of the message finishes the line.
    pub fn send_unfinished(&mut self, text: &str) -> Result<()> {
        match &mut self.link {
            Link::Plain(stream) => stream
                .get_mut()
                .write_all(text.as_bytes())
                .context("cannot send"),
            Link::Web(socket) => socket.send(Message::text(text)).context("cannot send"),
        }
    }

    /// Reads a line, which must start with one of `starts`.
    pub fn expect(&mut self, starts: &[&str]) -> Result<String> {
        let line = self
            .read_line()
            .with_context(|| format!("no reply, expected {starts:?}"))?;
        ensure!(
            starts.iter().any(|start| line.starts_with(start)),
            "expected {starts:?}, got {line:?}"
        );
        Ok(line)
    }

    fn read_line(&mut self) -> Result<String> {
        match &mut self.link {
            Link::Plain(stream) => {
                let mut line = String::new();
                stream.read_line(&mut line)?;
                ensure!(line.ends_with('\n'), "the server closed the connection");
                line.truncate(line.trim_end().len());
                Ok(line)
            }
            Link::Web(socket) => loop {
                match socket.read()? {
                    Message::Text(line) => return Ok(line.as_str().to_owned()),
                    Message::Ping(_) => {}
                    other => bail!("the server sent {other:?}"),
                }
            },
        }
    }

    pub fn ask(&mut self, command: &str, starts: &[&str]) -> Result<String> {
        self.send(command)?;
        self.expect(starts)
            .with_context(|| format!("after {command:?}"))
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
        Ok(SockRef::from(&self.into_stream()).set_linger(Some(Duration::ZERO))?)
    }

    /// Call only with no reply outstanding.
    pub fn into_stream(self) -> TcpStream {
        match self.link {
            Link::Plain(stream) => stream.into_inner(),
            Link::Web(socket) => socket.into_inner(),
        }
    }
}

pub fn open(address: SocketAddr) -> Result<TcpStream> {
    let stream =
        TcpStream::connect(address).with_context(|| format!("cannot connect to {address}"))?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    Ok(stream)
}

pub fn websocket_config() -> WebSocketConfig {
    WebSocketConfig::default().read_buffer_size(BUFFER_BYTES)
}

/// The number that a reply gives for `key`.
pub fn number(reply: &str, key: &str) -> Result<i64> {
    let value = reply
        .split(' ')
        .find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
    value
        .and_then(|value| value.parse().ok())
        .with_context(|| format!("no number {key}= in {reply:?}"))
}
