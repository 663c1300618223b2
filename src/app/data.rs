//! `guessd export`, `guessd backup` and `guessd restore`.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde_json::{Value, json};

use crate::cli::spreadsheet::Sheet;
use crate::cli::tell;
use crate::leaderboard::{Board, board_json};
use crate::server::league::League;
use crate::server::league::{BOARD_PREFIX, league_of_board, pair_json, row_json};
use crate::store::{self, Opening, Store, Transaction};

const COLUMNS: [&str; 10] = [
    "rank",
    "name",
    "score",
    "rounds",
    "best",
    "rating",
    "wins",
    "losses",
    "draws",
    "opponents",
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the boards and leagues as CSV or JSON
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
    /// Only this board, such as guess-100 or league-WORD
    #[arg(value_parser = board)]
    board: Option<String>,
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

/// Checks the name of a board or a league's board, and returns it in lower case.
fn board(name: &str) -> Result<String, String> {
    let is_known = Board::named(name).is_some() || league_of_board(name).is_some();
    is_known
        .then(|| name.to_ascii_lowercase())
        .ok_or_else(|| format!("the boards are {}, {BOARD_PREFIX}WORD", Board::names()))
}

fn export(args: &ExportArgs, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let boards = boards(args, &Store::open(data, Opening::Read)?.read()?)?;
    ensure!(
        !boards.is_empty(),
        "there is no such league; `guessd league list` shows them all"
    );
    match args.format {
        Format::Json => writeln!(out, "{:#}", json!({"boards": boards}))?,
        Format::Csv => {
            let text = |value: &Value| match value {
                Value::Null => String::new(),
                value => value
                    .as_str()
                    .map_or_else(|| value.to_string(), String::from),
            };
            let mut sheet = Sheet::new(out)?;
            sheet.row(["board"].into_iter().chain(COLUMNS))?;
            for board in &boards {
                for row in board["rows"].as_array().into_iter().flatten() {
                    sheet.row(
                        [&board["board"]]
                            .into_iter()
                            .chain(COLUMNS.map(|key| &row[key]))
                            .map(text),
                    )?;
                }
            }
            sheet.finish()?;
        }
    }
    Ok(())
}

/// The board that was asked for, or else every board and every league that has a game.
fn boards(args: &ExportArgs, transaction: &Transaction<'_>) -> store::Result<Vec<Value>> {
    let (accounts, leaderboard) = (transaction.accounts()?, transaction.leaderboard()?);
    let names: HashMap<_, _> = accounts
        .iter()
        .map(|account| (account.id, account.shown(args.aliases)))
        .collect();
    let is_wanted =
        |board: &str, by_default| args.board.as_ref().map_or(by_default, |only| only == board);
    let boards = Board::all()
        .filter(|board| is_wanted(&board.name, true))
        .map(|board| {
            let rows = leaderboard.top(board, usize::MAX).rows.into_iter();
            let rows: Vec<_> = rows
                .filter_map(|row| Some((names.get(&row.player.account()?)?.clone(), row)))
                .collect();
            board_json(board, rows.len() as u64, &rows)
        });
    let name = |id| names.get(&id).cloned().unwrap_or_default();
    let leagues =
        transaction
            .leagues()?
            .into_iter()
            .filter_map(|(league, League { results, .. })| {
                let board = format!("{BOARD_PREFIX}{league}");
                is_wanted(&board, results.row_count() > 0).then(|| {
                    let rows: Vec<_> = results
                        .rows()
                        .map(|row| row_json(&row, &name(row.id)))
                        .collect();
                    let pairs = results
                        .pairs()
                        .filter(|_| matches!(args.format, Format::Json));
                    let pairs: Vec<_> = pairs.map(|pair| pair_json(pair, name)).collect();
                    json!({"board": board, "players": rows.len(), "rows": rows, "pairs": pairs})
                })
            });
    Ok(boards.chain(leagues).collect())
}

fn backup(data: &Path, target: &Path) -> anyhow::Result<()> {
    store::back_up(data, target)?;
    tell(format_args!(
        "Copied {} to {}.",
        data.display(),
        target.display()
    ));
    Ok(())
}

fn restore(backup: &Path, data: &Path) -> anyhow::Result<()> {
    let kept = store::restore(backup, data)?;
    tell(format_args!(
        "Restored {} from {}.",
        data.display(),
        backup.display()
    ));
    kept.inspect(|kept| {
        tell(format_args!(
            "The file that was there is kept as {}.",
            kept.display()
        ))
    });
    Ok(())
}
