//! The teacher's subcommands.

mod gradebook;
mod import;
mod lab_check;
pub mod password_file;
pub mod report;
mod staff_link;
mod status;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;
use clap::Subcommand;

use crate::cli::output::Output;
use crate::course::class::Class;
use crate::course::lab::{self, Lab, LabFiles};
use crate::course::storage::{Scope, load_class};
use crate::store::{self, Transaction};

#[derive(Subcommand)]
pub enum Command {
    /// Create accounts from a class list
    #[command(subcommand)]
    Roster(RosterCommand),
    /// Write or check a lab file
    #[command(subcommand)]
    Lab(LabCommand),
    /// Print the grades of a lab, or of a folder of labs, as CSV
    Gradebook(gradebook::Args),
    /// Show how far each student has got with each task, and why they are stuck
    ///
    /// It works with or without the server. Completions show at once, and attempts within a second.
    Status(status::Args),
    /// Carry the results of `guessd check` into the gradebook
    #[command(subcommand)]
    Report(ReportCommand),
    /// Print the address of the staff page, with its secret
    StaffLink(staff_link::Args),
}

#[derive(Subcommand)]
pub enum RosterCommand {
    /// Create the accounts, and print the new ones' passwords as CSV
    Import(import::Args),
}

#[derive(Subcommand)]
pub enum ReportCommand {
    /// Store the passes in JSON reports as completions, and print them as CSV
    ///
    /// Late rules and partners apply, as they do to live passes. It runs no student's code, changes
    /// nothing when repeated, and imports nothing if a login or a task is unknown.
    Import(report::Args),
}

#[derive(Subcommand)]
pub enum LabCommand {
    /// Print a commented lab file to start from
    Example {
        /// Print the lab in which students write a server, not a client
        #[arg(long)]
        server: bool,
    },
    /// Print everybody's times as understood, and warnings; exit 1 on a mistake
    ///
    /// It warns of an unknown student, section or task, a section with no times, a time that the
    /// clocks skip or repeat, passes that no task claims, a task that a wrong program can pass or a
    /// right one cannot, one task name in two open labs, and closing at 23:59:00.
    /// The server logs the same. A mistyped zone or TZ is a mistake, and so is EST or PM after a time.
    Check(lab_check::Args),
}

#[derive(clap::Args)]
struct LabFlag {
    /// A lab file, or a folder of them
    #[arg(long, env = "GUESSD_LAB", value_name = "FILE|FOLDER")]
    lab: PathBuf,
}

pub fn run(command: Command, data: &Path, out: &mut Output) -> anyhow::Result<()> {
    match command {
        Command::Roster(RosterCommand::Import(args)) => import::run(&args, data, out),
        Command::Lab(LabCommand::Example { server }) => {
            let text = if server {
                lab::SERVER_EXAMPLE
            } else {
                lab::EXAMPLE
            };
            Ok(out.write_all(text.as_bytes())?)
        }
        Command::Lab(LabCommand::Check(args)) => lab_check::run(&args, data, out),
        Command::Gradebook(args) => gradebook::run(&args, data, out),
        Command::Status(args) => status::run(&args, data, out),
        Command::Report(ReportCommand::Import(args)) => report::run(&args, data, out),
        Command::StaffLink(args) => staff_link::run(&args, data, out),
    }
}

impl LabFlag {
    /// Fails if there is a mistake, or no lab.
    fn open(&self) -> anyhow::Result<LabFiles> {
        let files = LabFiles::open(&self.lab).map_err(anyhow::Error::msg)?;
        if files.labs().is_empty() {
            bail!("the folder {} has no *.toml file", self.lab.display());
        }
        Ok(files)
    }
}

/// The class with its completions, but no attempts.
fn class_of(labs: &[Arc<Lab>], transaction: &Transaction<'_>) -> store::Result<Class> {
    let logins = labs.iter().flat_map(|lab| lab.logins());
    load_class(transaction, logins, Scope::Completions)
}
