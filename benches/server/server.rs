//! A server process under measurement. It ends when dropped.

use std::io::{BufRead, BufReader, Read, Seek};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};

pub struct Server {
    pub address: SocketAddr,
    process: Process,
}

impl Server {
    /// Starts a server that picks its own port and prints `… is listening on ADDRESS`.
    pub fn start(command: Command) -> Result<Self> {
        let (process, line) = Process::start(command, " is listening on ")?;
        let address = line.split_whitespace().find_map(|word| word.parse().ok());
        Ok(Self {
            address: address.with_context(|| format!("no address in {line:?}"))?,
            process,
        })
    }

    /// Also returns the address of the web side, from a later line of guessd's banner.
    pub fn start_with_web(command: Command) -> Result<(Self, SocketAddr)> {
        let mut server = Self::start(command)?;
        let mut banner = server.process.output.by_ref().lines().map_while(Result::ok);
        let line = banner
            .find(|line| line.contains("Scoreboard:"))
            .context("the server has no web side")?;
        let web = line.split('/').find_map(|part| part.parse().ok());
        Ok((
            server,
            web.with_context(|| format!("no address in {line:?}"))?,
        ))
    }

    /// Redis cannot pick a port, so it is given one that was free a moment ago.
    pub fn start_redis(mut command: Command) -> Result<Self> {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        command.args(["--bind", "127.0.0.1", "--port", &address.port().to_string()]);
        Ok(Self {
            address,
            process: Process::start(command, "Ready to accept connections")?.0,
        })
    }

    pub fn pid(&self) -> u32 {
        self.process.child.id()
    }
}

struct Process {
    child: Child,
    /// Held open, or the server's next line of output would fail.
    output: BufReader<ChildStdout>,
}

impl Process {
    /// Also returns the first line of output that holds `ready`.
    fn start(mut command: Command, ready: &str) -> Result<(Self, String)> {
        // A file, since a pipe that nobody reads would fill and stall the server.
        let mut log = tempfile::tempfile()?;
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(log.try_clone()?);
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot run {command:?}"))?;
        let output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let mut process = Self { child, output };

        let mut said = String::new();
        loop {
            let line_start = said.len();
            if process.output.read_line(&mut said)? == 0 {
                log.rewind()?;
                log.read_to_string(&mut said)?;
                bail!("{command:?} did not start: {}", said.trim());
            }
            if said[line_start..].contains(ready) {
                return Ok((process, said.split_off(line_start)));
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if the process has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
