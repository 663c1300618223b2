//! `guessd check`: grades a client against a private server, or a server stage by stage.

mod certificate;
mod extension;
mod output;
mod private_server;
mod program;
pub mod report;
mod stages;
mod trial;
pub mod verdict;
mod wire;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{anyhow, bail};

use crate::cli::signal::stop_signal;
use crate::course::lab::{Lab, LabFiles};
use crate::course::task::{Kind, Task};

const LONGEST_TIMEOUT: f64 = 86_400.0;

const AFTER_HELP: &str = r#"Examples:
  guessd check lab.toml -- python3 starter.py "{host}" "{port}" "{task}"
  guessd check server-lab.toml -- python3 server.py "{port}"
  guessd check server-lab.toml --connect localhost:5050

The program also gets the values as GUESSD_HOST, GUESSD_PORT, GUESSD_TASK and GUESSD_CERT.
It exits 0 if every task but extra credit passed, 1 if not, and 2 if it could not judge.
It is no sandbox: the program runs as you."#;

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
    /// Which tasks to run, if the lab has both kinds
    #[arg(long, value_enum)]
    side: Option<Side>,
    /// Check a server that is already running, in place of COMMAND
    #[arg(long, value_name = "HOST:PORT", conflicts_with = "words")]
    connect: Option<String>,
    /// The time for each task. A server has a third of it to listen, and a sixth for each reply
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Run once for each task, with "{host}", "{port}", "{task}" and "{cert}" replaced
    #[arg(
        last = true,
        required_unless_present = "connect",
        value_name = "COMMAND"
    )]
    words: Vec<OsString>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Gradescope,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Side {
    Client,
    Server,
}

impl Side {
    fn of(task: &Task) -> Self {
        match task.kind {
            Kind::Server(_) => Self::Server,
            _ => Self::Client,
        }
    }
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
    let mut verdicts = Vec::new();
    for task in chosen_tasks(&lab, args)? {
        let (words, timeout) = (&args.words, args.timeout);
        let verdict = match (&task.kind, &args.connect) {
            (&Kind::Server(stage), Some(place)) => {
                stages::connect_and_check(task, stage, place, timeout).await
            }
            (&Kind::Server(stage), None) => {
                stages::start_and_check(task, stage, words, timeout).await
            }
            _ => trial::run(&lab, task, words, timeout).await,
        }?;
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

/// The tasks that the flags select, which are all of one side.
fn chosen_tasks(lab: &Lab, args: &Args) -> anyhow::Result<Vec<Arc<Task>>> {
    let (file, mut tasks) = (args.file.display(), lab.tasks.clone());
    if let Some(name) = &args.task {
        tasks.retain(|task| task.name.eq_ignore_ascii_case(name));
        if tasks.is_empty() {
            let names: Vec<_> = lab.tasks.iter().map(|task| task.name.as_str()).collect();
            bail!(
                "{file} has no task {name:?}; its tasks are {}",
                names.join(", ")
            );
        }
    }
    let side = match (args.side, &args.connect) {
        (Some(Side::Client), Some(_)) => bail!("--connect checks a server, not a client"),
        (Some(side), _) => side,
        (None, Some(_)) => Side::Server,
        (None, None)
            if tasks
                .iter()
                .all(|task| Side::of(task) == Side::of(&tasks[0])) =>
        {
            Side::of(&tasks[0])
        }
        (None, None) => bail!(
            "{file} has tasks for a client and for a server; add --side client or --side server"
        ),
    };
    tasks.retain(|task| Side::of(task) == side);
    if tasks.is_empty() {
        match &args.task {
            Some(name) => bail!("the task {name:?} is not for a {side}"),
            None => bail!("{file} has no task for a {side}"),
        }
    }
    let has_port = |word: &OsString| word.to_string_lossy().contains("{port}");
    if side == Side::Server && args.connect.is_none() && !args.words.iter().any(has_port) {
        let _ = writeln!(
            std::io::stderr(),
            "The command has no \"{{port}}\", so the server must read GUESSD_PORT. For one that is running, use --connect."
        );
    }
    Ok(tasks)
}
