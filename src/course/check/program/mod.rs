//! The program under test, and everything that it starts.

mod orphans;

use std::ffi::OsString;
use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use self::orphans::Orphans;
use super::output::Output;

/// The time that a program has to remove its files between SIGTERM and SIGKILL.
const TERM_TIME: Duration = Duration::from_millis(100);
/// Only a process of another user, or one stuck in the kernel, outlasts this.
const KILL_TIME: Duration = Duration::from_secs(3);

/// Dropping it ends the program, its process group and, on Linux, whatever left that group.
pub struct Program {
    child: Child,
    orphans: Orphans,
    output: Output,
}

impl Program {
    /// Runs `words[0]` with empty stdin, and captures stdout and stderr together. Panics if `words`
    /// is empty.
    pub fn start(words: &[OsString], environment: &[(&str, OsString)]) -> io::Result<Self> {
        let orphans = Orphans::adopt();
        let (reader, writer) = io::pipe()?;
        let output = Output::capture(reader)?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).envs(environment.iter().cloned());
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok(Self {
            child: command.spawn()?,
            orphans,
            output,
        })
    }

    /// How the first process ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Whether any process has outlived its parent and still runs. Reaps those that have ended.
    pub fn has_orphans(&self) -> bool {
        !self.orphans.living(self.child.id()).is_empty()
    }

    /// Ends every process, and returns the end of what they wrote.
    pub fn end(self) -> String {
        let output = self.output.clone();
        drop(self);
        output.tail()
    }

    fn has_ended(&mut self) -> bool {
        self.status().is_some() && !self.has_orphans()
    }

    #[cfg(unix)]
    fn signal(&mut self, forcibly: bool) {
        use rustix::process::{Pid, Signal, kill_process, kill_process_group};
        let signal = if forcibly { Signal::KILL } else { Signal::TERM };
        for id in self
            .orphans
            .living(self.child.id())
            .into_iter()
            .filter_map(|id| Pid::from_raw(id as i32))
        {
            let _ = kill_process_group(id, signal).or_else(|_| kill_process(id, signal));
        }
        let _ = kill_process_group(Pid::from_child(&self.child), signal);
        if forcibly {
            let _ = self.child.kill();
        }
    }

    #[cfg(not(unix))]
    fn signal(&mut self, _forcibly: bool) {
        let _ = self.child.kill();
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.signal(false);
        wait_until(TERM_TIME, || self.has_ended());
        // The children of a killed process become ours, so each generation needs another round of
        // signals.
        wait_until(KILL_TIME, || {
            self.signal(true);
            self.has_ended()
        });
    }
}

/// Blocks until `is_done`, or for `limit` at most.
pub fn wait_until(limit: Duration, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() && start.elapsed() < limit {
        std::thread::sleep(Duration::from_millis(1));
    }
}
