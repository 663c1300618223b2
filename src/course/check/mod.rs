//! `guessd check`: grades a program against a private server.

mod certificate;
mod extension;
mod orphans;
mod output;
mod private_server;
mod program;
mod report;
mod trial;
mod verdict;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{anyhow, bail};

use crate::cli::signal::stop_signal;
use crate::course::lab::LabFiles;

const LONGEST_TIMEOUT: f64 = 86_400.0;

const AFTER_HELP: &str = "\
Example:
  guessd check lab.toml -- python3 starter.py {host} {port} {task}

It exits 0 if every task but extra credit passed, 1 if not, and 2 if it could not judge.
It is no sandbox: the program runs as you.";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Grade a program by a lab file, on this machine
    #[command(after_help = AFTER_HELP)]
    Check(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// The lab file
    #[arg(value_name = "LAB.toml")]
    file: PathBuf,
    /// Run and report this task alone
    #[arg(long, value_name = "NAME")]
    task: Option<String>,
    /// The time for each task
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Run once for each task, with {host}, {port}, {task} and {cert} replaced
    #[arg(last = true, required = true, value_name = "COMMAND")]
    words: Vec<OsString>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Gradescope,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .filter(|&seconds| seconds > 0.0 && seconds <= LONGEST_TIMEOUT);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or(format!("give a number above 0, up to {LONGEST_TIMEOUT}"))
}

/// An error means that the program could not be judged.
pub fn run(Command::Check(args): Command, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    // On a single thread, the server has always read all that the program sent by the time that the
    // trial wakes from a sleep.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let checked = runtime.block_on(async {
        let signal = stop_signal()?;
        tokio::select! {
            biased;
            // Dropping the trial ends its program.
            _ = signal => bail!("interrupted, so nothing more was judged"),
            checked = check(&args, out) => checked,
        }
    });
    runtime.shutdown_background();
    checked
}

async fn check(args: &Args, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let lab = LabFiles::read_tasks(&args.file).map_err(|cause| anyhow!(cause))?;
    let mut tasks = lab.tasks.clone();
    if let Some(name) = &args.task {
        tasks.retain(|task| task.name.eq_ignore_ascii_case(name));
        if tasks.is_empty() {
            let names: Vec<_> = lab.tasks.iter().map(|task| task.name.as_str()).collect();
            bail!(
                "{} has no task {name:?}; its tasks are {}",
                args.file.display(),
                names.join(", ")
            );
        }
    }
    let mut verdicts = Vec::new();
    for task in tasks {
        let verdict = trial::run(&lab, task, &args.words, args.timeout).await?;
        if args.format == Format::Text {
            out.write_all(report::text(&verdict).as_bytes())?;
            out.flush()?;
        }
        verdicts.push(verdict);
    }
    match args.format {
        Format::Text => out.write_all(report::text_total(&verdicts).as_bytes()),
        Format::Json => writeln!(out, "{:#}", report::json(&verdicts)),
        Format::Gradescope => writeln!(out, "{:#}", report::gradescope(&verdicts)),
    }?;
    let has_passed = verdicts
        .iter()
        .all(|verdict| verdict.failure.is_none() || verdict.task.extra_credit);
    Ok(ExitCode::from(u8::from(!has_passed)))
}
