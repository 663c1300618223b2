//! The subcommands that grade a program.

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command, _out: &mut impl std::io::Write) -> std::process::ExitCode {
    match command {}
}
