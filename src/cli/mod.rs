//! The command line.

mod check;
mod course;
mod credentials;
mod data;
mod flags;
mod import;
mod league;
mod logging;
mod player;
mod serve;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::config::Config;

const AFTER_HELP: &str = "\
Examples:
  guessd                          serve this machine; play with: nc localhost 7878
  guessd --listen 0.0.0.0:7878    serve other machines too
  guessd lab example > lab.toml   start writing a lab for a class

RUST_LOG sets the level of the log, which goes to standard error.";

/// A guessing-game server for telnet, classrooms and bots. With no command, it serves.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    /// The data file
    #[arg(long, global = true, env = "GUESSD_DATA", value_name = "FILE", default_value_os_t = Config::default().data)]
    data: PathBuf,
    #[command(flatten)]
    flags: flags::Flags,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Create accounts from a class list
    #[command(subcommand)]
    Roster(RosterCommand),
    #[command(flatten)]
    Course(course::Command),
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

#[derive(Subcommand)]
enum RosterCommand {
    /// Create the accounts, and print the new ones' passwords as CSV
    Import(import::Args),
}

/// Runs `guessd` with this process's arguments and environment.
pub fn run_cli() -> ExitCode {
    let Cli { data, flags, command } = Cli::parse();
    let out = &mut io::BufWriter::new(io::stdout());
    let done = match command {
        None => serve::run(flags, data),
        Some(Command::Roster(RosterCommand::Import(args))) => import::run(&args, &data, out),
        Some(Command::Course(command)) => course::run(command, &data, out),
        Some(Command::Check(command)) => return check::run(command, out),
        Some(Command::Player(command)) => player::run(command, &data, out),
        Some(Command::League(command)) => league::run(command, &data, out),
        Some(Command::Data(command)) => data::run(command, &data, out),
    };
    match done.and_then(|()| Ok(out.flush()?)) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading, such as `head`, has all that they wanted.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            tell(format_args!("guessd: {error}"));
            ExitCode::FAILURE
        }
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it survives a closed pipe.
fn tell(text: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{text}");
}
