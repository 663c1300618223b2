//! Starts, watches and stops the executable.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::client::{Client, PATIENCE};

/// The example lab of the first release. Such files must grade as they did.
pub const RELEASED_LAB: &str = include_str!("released_lab.toml");

/// A working folder, which holds the data file.
#[derive(Clone)]
pub struct Folder(Arc<TempDir>);

impl Folder {
    pub fn new() -> Self {
        Self(Arc::new(tempfile::tempdir().unwrap()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn command(&self, args: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_guessd"));
        command.args(args.split_whitespace());
        command
    }

    /// Any program, in this folder and without the developer's own settings, which may name real files.
    pub fn program(&self, program: &str) -> Command {
        #[cfg(unix)]
        catch_hang_ups();
        let (mut command, names) = (
            Command::new(program),
            std::env::vars_os().map(|(name, _)| name),
        );
        for name in names.filter(|name| name.as_encoded_bytes().starts_with(b"GUESSD_")) {
            command.env_remove(name);
        }
        command.current_dir(self.0.path()).env_remove("RUST_LOG");
        command
    }

    /// The standard output of a subcommand that must succeed.
    pub fn run(&self, args: &str) -> String {
        let output = self.command(args).output().unwrap();
        assert!(
            output.status.success(),
            "{args}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// The standard error of a subcommand that must succeed.
    pub fn remarks(&self, args: &str) -> String {
        let output = self.command(args).output().unwrap();
        let remarks = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{args}: {remarks}");
        remarks
    }

    /// The standard error of a command that must fail.
    pub fn fail(&self, args: &str) -> String {
        let output = self.command(args).output().unwrap();
        let complaint = String::from_utf8(output.stderr).unwrap();
        assert!(
            matches!(output.status.code(), Some(1 | 2)),
            "{args}: {:?} {complaint}",
            output.status
        );
        complaint
    }

    pub fn serve(&self, args: &str) -> Guessd {
        self.spawn(self.command(&format!("--listen 127.0.0.1:0 --web 127.0.0.1:0 {args}")))
    }

    pub fn spawn(&self, mut command: Command) -> Guessd {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (log, stderr) = (
            Arc::new(Mutex::new(String::new())),
            BufReader::new(child.stderr.take().unwrap()),
        );
        let sink = Arc::clone(&log);
        thread::spawn(move || {
            stderr
                .lines()
                .map_while(Result::ok)
                .for_each(|line| *sink.lock().unwrap() += &(line + "\n"))
        });
        // The banner comes in one write.
        let banner = String::from_utf8(
            BufReader::new(child.stdout.take().unwrap())
                .fill_buf()
                .unwrap()
                .to_vec(),
        )
        .unwrap();
        Guessd {
            child,
            banner,
            log,
            folder: self.clone(),
        }
    }
}

/// Under `nohup` a child would inherit that the signal is ignored. One that is caught here starts at its default.
#[cfg(unix)]
fn catch_hang_ups() {
    use tokio::signal::unix::{SignalKind, signal};
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_io()
            .build()
            .unwrap();
        runtime.block_on(async { drop(signal(SignalKind::hangup()).unwrap()) });
    });
}

pub struct Guessd {
    child: Child,
    log: Arc<Mutex<String>>,
    pub banner: String,
    pub folder: Folder,
}

pub fn serve(args: &str) -> Guessd {
    Folder::new().serve(args)
}

impl Guessd {
    /// The port on the banner's line that has `label`.
    pub fn port(&self, label: &str) -> u16 {
        let line = self.banner.lines().find(|line| line.contains(label));
        let line =
            line.unwrap_or_else(|| panic!("no {label} in {:?}: {}", self.banner, self.log()));
        line.trim_end_matches('/')
            .rsplit([':', ' '])
            .next()
            .unwrap()
            .parse()
            .unwrap()
    }

    #[cfg(unix)]
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// With the greeting still unread.
    pub fn dial(&self) -> Client {
        Client::connect(self.port("listening"))
    }

    pub fn guest(&self) -> Client {
        let mut client = self.dial();
        client.read().is("HELLO");
        client
    }

    pub fn player(&self, name: &str) -> Client {
        let mut client = self.guest();
        client
            .ask(&format!("LOGIN {name} secret"))
            .is(&format!("OK name={name}"));
        client
    }

    /// The whole response, headers included.
    pub fn get(&self, path: &str) -> String {
        self.try_get(path).unwrap()
    }

    fn try_get(&self, path: &str) -> std::io::Result<String> {
        let (mut stream, mut response) = (
            TcpStream::connect(("127.0.0.1", self.port("Scoreboard")))?,
            String::new(),
        );
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.write_all(
            format!("GET {path} HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n").as_bytes(),
        )?;
        stream.read_to_string(&mut response)?;
        Ok(response)
    }

    pub fn metric(&self, name: &str) -> u64 {
        metric_in(&self.get("/metrics"), name)
    }

    pub fn limit_hits(&self, limit: &str) -> u64 {
        self.metric(&format!("limit_hits_total{{limit=\"{limit}\"}}"))
    }

    /// For a server whose `--handshake-timeout` is so short that it may hang up before the request has come.
    pub fn limit_hits_with_retries(&self, limit: &str) -> u64 {
        let mut metrics = String::new();
        eventually("the metrics are served", || {
            metrics = self.try_get("/metrics").unwrap_or_default();
            !metrics.is_empty()
        });
        metric_in(&metrics, &format!("limit_hits_total{{limit=\"{limit}\"}}"))
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    pub fn wait_for_log(&self, text: &str) {
        eventually(text, || self.log().contains(text));
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh")
                .arg("-c")
                .arg(format!("kill -s {name} {}", self.pid()))
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }

    /// With SIGKILL.
    pub fn kill(self) -> Folder {
        self.folder.clone()
    }
}

fn metric_in(metrics: &str, name: &str) -> u64 {
    let prefix = format!("guessd_{name} ");
    metrics
        .lines()
        .find_map(|line| line.strip_prefix(&prefix)?.parse().ok())
        .unwrap_or_else(|| panic!("{name}: {metrics}"))
}

impl Drop for Guessd {
    fn drop(&mut self) {
        let _ = self.child.kill();
        self.wait();
    }
}

/// For what no reply announces, such as the server noticing a subcommand's change.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "never happened: {what}");
        thread::sleep(Duration::from_millis(10));
    }
}
