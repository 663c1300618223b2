//! `guessd export`, `guessd backup` and `guessd restore`.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::tell;
use crate::leaderboard::{Board, board_json};
use crate::player::Player;
use crate::spreadsheet::Sheet;
use crate::store::{self, Opening, Store};

const DETAILS: [&str; 6] = ["rounds", "best", "rating", "wins", "losses", "draws"];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the boards as CSV or JSON
    Export(ExportArgs),
    /// Copy the data file, even while the server runs
    Backup {
        /// The copy to create
        file: PathBuf,
    },
    /// Put a backup in the data file's place, while no server runs
    Restore {
        /// The backup, which stays as it is
        file: PathBuf,
    },
}

pub fn run(command: Command, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    match command {
        Command::Export(args) => export(&args, data, out),
        Command::Backup { file } => backup(data, &file),
        Command::Restore { file } => restore(&file, data),
    }
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// Only this board
    #[arg(value_parser = board)]
    board: Option<Board>,
    /// The form of the output
    #[arg(long, default_value = "csv")]
    format: Format,
    /// Show aliases in place of logins
    #[arg(long)]
    aliases: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    Json,
}

fn board(name: &str) -> Result<Board, String> {
    Board::named(name).ok_or_else(|| format!("the boards are {}", Board::names()))
}

fn export(args: &ExportArgs, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let mut store = Store::open(data, Opening::Read)?;
    let (accounts, leaderboard) =
        store.read().and_then(|transaction| Ok((transaction.accounts()?, transaction.leaderboard()?)))?;
    let names: HashMap<_, _> =
        accounts.iter().map(|account| (Player::Account(account.id), account.shown(args.aliases))).collect();
    let boards = Board::all().filter(|&board| args.board.is_none_or(|only| only == board)).map(|board| {
        let rows = leaderboard.top(board, usize::MAX).rows.into_iter();
        (board, rows.filter_map(|row| Some((names.get(&row.player)?.clone(), row))).collect::<Vec<_>>())
    });
    match args.format {
        Format::Json => {
            let boards: Vec<_> =
                boards.map(|(board, rows)| board_json(board, rows.len() as u64, &rows)).collect();
            writeln!(out, "{:#}", json!({"boards": boards}))?;
        }
        Format::Csv => {
            let mut sheet = Sheet::new(out)?;
            sheet.row(["board", "rank", "name", "score"].into_iter().chain(DETAILS))?;
            for (board, rows) in boards {
                for (name, row) in rows {
                    let detail = |key| {
                        row.record.details().find(|detail| detail.0 == key).map(|detail| detail.1.to_string())
                    };
                    let cells = [
                        board.to_string(),
                        row.rank.to_string(),
                        name.to_string(),
                        row.record.score().to_string(),
                    ];
                    sheet.row(cells.into_iter().chain(DETAILS.map(|key| detail(key).unwrap_or_default())))?;
                }
            }
            sheet.finish()?;
        }
    }
    Ok(())
}

fn backup(data: &Path, target: &Path) -> anyhow::Result<()> {
    store::back_up(data, target)?;
    tell(format_args!("Copied {} to {}.", data.display(), target.display()));
    Ok(())
}

fn restore(backup: &Path, data: &Path) -> anyhow::Result<()> {
    let kept = store::restore(backup, data)?;
    tell(format_args!("Restored {} from {}.", data.display(), backup.display()));
    kept.inspect(|kept| tell(format_args!("The file that was there is kept as {}.", kept.display())));
    Ok(())
}
