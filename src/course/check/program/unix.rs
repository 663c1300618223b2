//! A program's processes on Unix: its process group and, on Linux, whatever left that group.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::orphans::Orphans;
use super::{KILL_TIME, wait_until};

/// The time that a program has to remove its files between SIGTERM and SIGKILL.
const TERM_TIME: Duration = Duration::from_millis(100);

/// Dropping it ends every process.
pub struct ProcessTree {
    first: Child,
    orphans: Orphans,
    _watcher: Watcher,
}

impl ProcessTree {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        // The watcher starts first, so that it is not taken for an orphan.
        let mut watcher = Watcher::start();
        let orphans = Orphans::adopt();
        let first = command.process_group(0).spawn()?;
        watcher.watch(first.id());
        Ok(Self {
            first,
            orphans,
            _watcher: watcher,
        })
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.first.try_wait().ok().flatten()
    }

    pub fn has_orphans(&self) -> bool {
        !self.orphans.living(self.first.id()).is_empty()
    }

    fn has_ended(&mut self) -> bool {
        self.status().is_some() && !self.has_orphans()
    }

    fn signal(&self, signal: Signal) {
        let orphans = self.orphans.living(self.first.id()).into_iter();
        for id in orphans.filter_map(|id| Pid::from_raw(id as i32)) {
            let _ = kill_process_group(id, signal).or_else(|_| kill_process(id, signal));
        }
        let _ = kill_process_group(Pid::from_child(&self.first), signal);
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.signal(Signal::TERM);
        wait_until(TERM_TIME, || self.has_ended());
        // The children of a killed process become ours, so each generation needs another round of
        // signals.
        wait_until(KILL_TIME, || {
            self.signal(Signal::KILL);
            let _ = self.first.kill();
            self.has_ended()
        });
    }
}

/// A shell that kills a process group if we are killed, which it sees as the end of its input.
/// Linux's parent-death signal would reach only the first process. A system with no shell has none.
struct Watcher(Option<Child>);

impl Watcher {
    fn start() -> Self {
        let shell = Command::new("/bin/sh")
            .args(["-c", "read group || exit; read _; kill -s KILL -- -$group"])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // It must survive a signal to our whole group.
            .process_group(0)
            .spawn();
        Self(shell.ok())
    }

    fn watch(&mut self, group: u32) {
        if let Some(input) = self.0.as_mut().and_then(|shell| shell.stdin.as_mut()) {
            let _ = input.write_all(format!("{group}\n").as_bytes());
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.0 {
            let _ = shell.kill();
            let _ = shell.wait();
        }
    }
}
