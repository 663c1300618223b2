//! The command line.

mod data;
mod flags;
pub mod fuzzing;
mod league;
mod logging;
mod player;
mod serve;
mod server;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

pub use self::server::Server;
use crate::cli::output::Output;
use crate::cli::tell;
use crate::course::lab::LabFiles;
use crate::course::{check, commands};
use crate::server::config::Config;

const AFTER_HELP: &str = "\
Examples:
  guessd                          serve this machine; play with: nc localhost 7878
  guessd --listen 0.0.0.0:7878    serve other machines too
  guessd lab example > lab.toml   start writing a lab for a class

`guessd --help` also lists the limits.
RUST_LOG sets the level of the log, which goes to standard error.";

/// A guessing-game server for telnet, classrooms and bots. With no command, it serves.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    /// The data file
    #[arg(long, global = true, env = "GUESSD_DATA", value_name = "FILE", default_value_os_t = Config::default().data)]
    data: PathBuf,
    /// Write what a command prints to this file, whole or not at all
    #[arg(long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: flags::Flags,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Course(commands::Command),
    #[command(flatten)]
    Check(check::Command),
    /// List, reset, rename or remove accounts
    #[command(subcommand)]
    Player(player::Command),
    #[command(flatten)]
    League(league::Command),
    #[command(flatten)]
    Data(data::Command),
}

/// Runs `guessd` with this process's arguments and environment.
pub fn run_cli() -> ExitCode {
    let matches = Cli::command().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    // `guessd check` keeps 1 for a program that failed.
    let is_check = matches.subcommand_name() == Some("check");
    match run(cli, &matches) {
        Ok(code) => code,
        // Whoever was reading, such as `head`, has all that they wanted. But a check that was cut short is no pass.
        Err(error)
            if !is_check
                && error
                    .downcast_ref::<io::Error>()
                    .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            tell(format_args!("guessd: {error}"));
            ExitCode::from(if is_check { 2 } else { 1 })
        }
    }
}

fn run(
    Cli {
        data,
        output,
        flags,
        command,
    }: Cli,
    matches: &ArgMatches,
) -> anyhow::Result<ExitCode> {
    if command.is_none() && output.is_some() {
        let message =
            "--output needs a command that prints a file, such as `gradebook`; the server has none";
        Cli::command()
            .error(ErrorKind::MissingSubcommand, message)
            .exit();
    }
    let mut out = Output::open(output.as_deref(), &data, || inputs(matches))?;
    out.is_secret = matches.subcommand_name() == Some("staff-link");
    let mut code = ExitCode::SUCCESS;
    match command {
        // Finishing `out` would wait for standard output, which may be blocked.
        None => return Ok(serve::serve(flags, data)),
        Some(Command::Course(command)) => commands::run(command, &data, &mut out)?,
        Some(Command::Check(command)) => code = check::run(command, &mut out)?,
        Some(Command::Player(command)) => player::run(command, &data, &mut out)?,
        Some(Command::League(command)) => league::run(command, &data, &mut out)?,
        Some(Command::Data(command)) => data::run(command, &data, &mut out)?,
    }
    out.finish()?;
    Ok(code)
}

/// The files that the command may read: any argument, and the pair sheets of any that is a lab.
fn inputs(matches: &ArgMatches) -> Vec<PathBuf> {
    let paths = values(matches).into_iter().map(Path::new);
    // A pipe can be read only once.
    let paths = paths.filter(|path| path.is_file() || path.is_dir());
    paths
        .flat_map(|path| LabFiles::pair_sheets(path).into_iter().chain([path.into()]))
        .collect()
}

/// The value of every argument but `--output`, from the command line, the environment or a default.
fn values(matches: &ArgMatches) -> Vec<&OsStr> {
    let own = matches
        .ids()
        .filter(|&id| id != "output")
        .filter_map(|id| matches.get_raw(id.as_str()));
    own.flatten()
        .chain(
            matches
                .subcommand()
                .into_iter()
                .flat_map(|(_, inner)| values(inner)),
        )
        .collect()
}
