//! The subcommands that read lab files.

mod gradebook;

use std::io::Write;
use std::path::Path;

use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Write a lab file
    #[command(subcommand)]
    Lab(LabCommand),
    /// Print a lab's grades as CSV
    Gradebook(gradebook::Args),
}

#[derive(Subcommand)]
pub enum LabCommand {
    /// Print a commented lab file to start from
    Example,
}

pub fn run(command: Command, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    match command {
        Command::Lab(LabCommand::Example) => Ok(out.write_all(crate::course::lab::EXAMPLE.as_bytes())?),
        Command::Gradebook(args) => gradebook::run(&args, data, out),
    }
}
