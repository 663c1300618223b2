//! The program under test, and everything that it starts.

#[cfg(unix)]
mod orphans;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::ffi::OsString;
use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

#[cfg(unix)]
use self::unix::ProcessTree;
#[cfg(windows)]
use self::windows::ProcessTree;
use super::output::Output;

/// Only a process of another user, or one stuck in the kernel, outlasts this.
const KILL_TIME: Duration = Duration::from_secs(3);

/// Dropping it ends the program and the processes that it started.
pub struct Program {
    processes: ProcessTree,
    output: Output,
}

impl Program {
    /// Runs `words[0]` with empty stdin, and captures stdout and stderr together. Panics if `words`
    /// is empty.
    pub fn start(words: &[OsString], environment: &[(&str, OsString)]) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let output = Output::capture(reader)?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).envs(environment.iter().cloned());
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        Ok(Self {
            processes: ProcessTree::spawn(command)?,
            output,
        })
    }

    /// How the first process ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.processes.status()
    }

    /// Whether any process still runs, given that the first has ended. Reaps those that have ended.
    pub fn has_orphans(&self) -> bool {
        self.processes.has_orphans()
    }

    /// When it last printed anything.
    pub fn last_write(&self) -> Option<Instant> {
        self.output.last_write()
    }

    /// Ends every process, and returns the start and the end of what they wrote.
    pub fn end(self) -> String {
        drop(self.processes);
        self.output.text()
    }
}

/// Blocks until `is_done`, or for `limit` at most.
pub fn wait_until(limit: Duration, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() && start.elapsed() < limit {
        std::thread::sleep(Duration::from_millis(1));
    }
}
