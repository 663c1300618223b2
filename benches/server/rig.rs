//! What the scenarios are given: the settings, and ways to start each server.

use std::ffi::OsStr;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::cores::Cores;
use crate::server::Server;
use crate::{Options, floor};

/// The size of a large class, and of every crowd that the targets speak of.
pub const CLASS: usize = 200;
/// Above what any scenario opens.
const MAX_CONNECTIONS: &str = "10100";
/// A run that restarts the server and hashes passwords takes many seconds.
const MAX_SLOW_REPETITIONS: usize = 3;

pub struct Rig {
    pub run_length: Duration,
    pub repetitions: usize,
    pub slow_repetitions: usize,
    pub soak_length: Duration,
    guessd: PathBuf,
    baseline: Option<PathBuf>,
    cores: Cores,
    has_redis: bool,
    scratch: TempDir,
}

impl Rig {
    pub fn new(options: Options) -> Result<Self> {
        rlimit::increase_nofile_limit(u64::MAX).context("cannot raise the limit on open files")?;
        println!(
            "Measuring {}. Figures are medians of interleaved runs.",
            options.guessd.display()
        );
        let has_redis = Command::new("redis-server")
            .arg("--version")
            .output()
            .is_ok();
        if !has_redis {
            println!("Skipping Redis: there is no `redis-server` on the PATH.");
        }
        // Under `target`, because /tmp is often in memory, where a sync costs nothing.
        let folder = env!("CARGO_TARGET_TMPDIR");
        std::fs::create_dir_all(folder)?;
        Ok(Self {
            run_length: options.seconds,
            repetitions: options.repetitions.into(),
            slow_repetitions: MAX_SLOW_REPETITIONS.min(options.repetitions.into()),
            soak_length: options.soak_seconds,
            guessd: options.guessd,
            baseline: options.baseline,
            cores: Cores::divide(),
            has_redis,
            scratch: tempfile::tempdir_in(folder)?,
        })
    }

    /// A path for a data file that does not exist yet. It is removed with the rig.
    pub fn new_data_file(&self) -> Result<PathBuf> {
        Ok(tempfile::tempdir_in(&self.scratch)?
            .keep()
            .join("guessd.db"))
    }

    pub fn guessd(&self) -> Result<Server> {
        self.guessd_on(&self.new_data_file()?)
    }

    pub fn guessd_on(&self, data: &Path) -> Result<Server> {
        Server::start(self.serve(&self.guessd, data, "off"))
    }

    /// With its web side, and the folder of `labs` if there is one.
    pub fn guessd_with_web(
        &self,
        data: &Path,
        labs: Option<&Path>,
    ) -> Result<(Server, SocketAddr)> {
        let mut command = self.serve(&self.guessd, data, "127.0.0.1:0");
        if let Some(labs) = labs {
            command.arg("--lab").arg(labs);
        }
        Server::start_with_web(command)
    }

    /// `None` without `--baseline`.
    pub fn baseline(&self) -> Result<Option<Server>> {
        let start = |program| Server::start(self.serve(program, &self.new_data_file()?, "off"));
        self.baseline.as_deref().map(start).transpose()
    }

    fn serve(&self, program: &Path, data: &Path, web: &str) -> Command {
        let mut command = self.cores.server_command(program);
        command.args([
            "--listen",
            "127.0.0.1:0",
            "--web",
            web,
            "--max-connections",
            MAX_CONNECTIONS,
        ]);
        command.arg("--data").arg(data);
        command
    }

    /// Runs a subcommand on the server's core, and returns what it printed.
    pub fn subcommand(&self, data: &Path, words: &[&OsStr]) -> Result<String> {
        let output = self
            .cores
            .server_command(&self.guessd)
            .args(words)
            .arg("--data")
            .arg(data)
            .output()?;
        ensure!(
            output.status.success(),
            "{words:?} failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?)
    }

    pub fn floor(&self) -> Result<Server> {
        let mut command = self.cores.server_command(std::env::current_exe()?);
        command.arg(floor::FLAG);
        Server::start(command)
    }

    /// Redis at its fastest, with nothing written to disk. `None` where it is not installed.
    pub fn redis(&self) -> Result<Option<Server>> {
        let mut command = self.cores.server_command("redis-server");
        command
            .args(["--save", "", "--appendonly", "no"])
            .current_dir(&self.scratch);
        self.has_redis
            .then(|| Server::start_redis(command))
            .transpose()
    }
}
