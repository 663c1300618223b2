//! The subcommands that look after leagues.

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command, _data: &std::path::Path, _out: &mut impl std::io::Write) -> anyhow::Result<()> {
    match command {}
}
