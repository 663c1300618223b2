//! Loads guessd, Redis and a do-nothing replier in turn over loopback, and prints the ratios.
//!
//!     cargo bench --bench server                      everything but the soak
//!     cargo bench --bench server -- moves memory      some scenarios; `--help` lists them
//!
//! A missed target is printed and no more. A wrong reply makes the run fail.

mod bystander;
mod client;
mod cores;
mod filler;
mod floor;
mod load;
mod players;
mod report;
mod rig;
mod scenario;
mod server;
mod staff;
mod usage;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Parser;

use crate::rig::Rig;
use crate::scenario::Scenario;

/// Loads guessd, Redis and a do-nothing replier in turn over loopback, and prints the ratios.
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench server --")]
struct Options {
    /// What to measure [default: all but soak]
    scenarios: Vec<Scenario>,
    /// How long each timed run lasts
    #[arg(long, default_value = "1", value_parser = seconds)]
    seconds: Duration,
    /// Runs behind each median; scenarios that restart the server take at most 3
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    repetitions: u16,
    /// How long the soak lasts
    #[arg(long, default_value = "600", value_parser = seconds)]
    soak_seconds: Duration,
    /// The executable to measure
    #[arg(long, env = "GUESSD", default_value = env!("CARGO_BIN_EXE_guessd"), hide_default_value = true)]
    guessd: PathBuf,
    /// Another guessd, such as the last release, for `moves` and `pipelined` to compare with
    #[arg(long, value_name = "EXECUTABLE")]
    baseline: Option<PathBuf>,
    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds: f64 = text.parse()?;
    ensure!(
        (0.01..=86_400.0).contains(&seconds),
        "give from 0.01 to 86400 seconds"
    );
    Ok(Duration::from_secs_f64(seconds))
}

fn main() -> Result<ExitCode> {
    let given = |flag: &str| std::env::args_os().any(|argument| argument == flag);
    if given(floor::FLAG) {
        match floor::serve()? {}
    }
    // `cargo test --all-targets` runs this too, without `--bench` and with flags meant for tests.
    if !given("--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let options = Options::parse();
    if !usage::is_available() {
        println!("Nothing measured: this benchmark reads CPU time and memory from Linux's /proc.");
        return Ok(ExitCode::SUCCESS);
    }

    let chosen = if options.scenarios.is_empty() {
        Scenario::usual()
    } else {
        options.scenarios.clone()
    };
    let rig = Rig::new(options)?;
    let mut exit = ExitCode::SUCCESS;
    for scenario in chosen {
        report::heading(scenario);
        if let Err(error) = scenario.run(&rig) {
            println!("  FAILED: {error:#}");
            exit = ExitCode::FAILURE;
        }
    }
    Ok(exit)
}
