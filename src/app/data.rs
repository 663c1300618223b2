//! `guessd export`, `guessd backup` and `guessd restore`.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::cli::spreadsheet::Sheet;
use crate::cli::tell;
use crate::leaderboard::{Board, Leaderboard, board_json};
use crate::protocol::player::AccountId;
use crate::server::league::{BOARD_PREFIX, League, league_of_board, pair_json, row_json};
use crate::store::{self, Store};

/// The keys of a row, which follow `board` in the CSV.
const COLUMNS: &str = "rank,name,score,rounds,best,rating,wins,losses,draws,opponents";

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

type Names = HashMap<AccountId, Arc<str>>;

#[derive(Serialize)]
struct Export<'a> {
    boards: Vec<ExportedBoard<'a>>,
}

#[derive(Serialize)]
struct ExportedBoard<'a> {
    #[serde(flatten)]
    standings: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pairs: Option<Pairs<'a>>,
}

/// A league's pairs. They become JSON one at a time, since all together would take hundreds of MB.
struct Pairs<'a>(League, &'a Names);

impl Serialize for Pairs<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(league, names) = self;
        let pairs = league.results.pairs();
        serializer.collect_seq(pairs.map(|pair| pair_json(pair, |id| name(names, id))))
    }
}

fn name(names: &Names, id: AccountId) -> &str {
    names.get(&id).map_or("", AsRef::as_ref)
}

fn export(args: &ExportArgs, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let (accounts, leaderboard, leagues) = Store::inspect(data, |file| {
        Ok((file.accounts()?, file.leaderboard()?, file.leagues()?))
    })?;
    let names = accounts
        .into_iter()
        .map(|account| (account.id, account.shown(args.aliases)))
        .collect();
    let boards = boards(args, &leaderboard, leagues, &names);
    ensure!(
        !boards.is_empty(),
        "there is no such league; `guessd league list` shows them all"
    );
    match args.format {
        Format::Json => {
            // As an `io::Error`, a closed pipe is recognised.
            serde_json::to_writer_pretty(&mut *out, &Export { boards }).map_err(io::Error::from)?;
            writeln!(out)?;
        }
        Format::Csv => {
            let text = |value: &Value| match value {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                value => value.to_string(),
            };
            let mut sheet = Sheet::new(out)?;
            sheet.row(["board"].into_iter().chain(COLUMNS.split(',')))?;
            for board in boards.iter().map(|board| &board.standings) {
                for row in board["rows"].as_array().into_iter().flatten() {
                    let cells = COLUMNS.split(',').map(|key| &row[key]);
                    sheet.row([&board["board"]].into_iter().chain(cells).map(text))?;
                }
            }
            sheet.finish()?;
        }
    }
    Ok(())
}

/// The board that was asked for, or else every board and every league that has a game.
fn boards<'a>(
    args: &ExportArgs,
    leaderboard: &Leaderboard,
    leagues: BTreeMap<String, League>,
    names: &'a Names,
) -> Vec<ExportedBoard<'a>> {
    let is_wanted =
        |board: &str, by_default| args.board.as_ref().map_or(by_default, |only| only == board);
    let mut boards = Vec::new();
    for board in Board::all().filter(|board| is_wanted(&board.name, true)) {
        let rows = leaderboard.top(board, usize::MAX).rows.into_iter();
        let rows: Vec<_> = rows
            .filter_map(|row| Some((names.get(&row.player.account()?)?.clone(), row)))
            .collect();
        boards.push(ExportedBoard {
            standings: board_json(board, rows.len() as u64, &rows),
            pairs: None,
        });
    }
    for (word, league) in leagues {
        let board = format!("{BOARD_PREFIX}{word}");
        if is_wanted(&board, league.results.row_count() > 0) {
            let rows = league.results.rows();
            let rows = Vec::from_iter(rows.map(|row| row_json(&row, name(names, row.id))));
            boards.push(ExportedBoard {
                standings: json!({"board": board, "players": rows.len(), "rows": rows}),
                pairs: Some(Pairs(league, names)),
            });
        }
    }
    boards
}

fn backup(data: &Path, target: &Path) -> anyhow::Result<()> {
    store::back_up(data, target)?;
    let (data, target) = (data.display(), target.display());
    tell(format_args!("Copied {data} to {target}."));
    Ok(())
}

fn restore(backup: &Path, data: &Path) -> anyhow::Result<()> {
    let kept = store::restore(backup, data)?;
    let (data, backup) = (data.display(), backup.display());
    tell(format_args!("Restored {data} from {backup}."));
    if let Some(kept) = kept.as_deref().map(Path::display) {
        tell(format_args!("The file that was there is kept as {kept}."));
    }
    Ok(())
}
