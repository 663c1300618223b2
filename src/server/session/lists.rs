//! `TOP`, `ME` and `TABLES`.

use std::sync::Arc;

use crate::games::Board;
use crate::protocol::argument::{self, split_word};
use crate::protocol::player::Player;
use crate::protocol::refusal::{Code, Echo, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::server::league::League;
use crate::server::league::{BOARD_PREFIX, league_of_board};
use crate::server::shared::Shared;

const DEFAULT_ROWS: u64 = 10;
/// Bounds the time that one command holds a shared lock.
const MAX_ROWS: u64 = 100;
/// One long name should not push everybody's score off the screen.
const WIDEST_NAME_COLUMN: usize = 24;

/// A row's keys and values, from the score on.
type Keys = Vec<(&'static str, i64)>;

/// The top of a board or of a league.
struct Top {
    board: String,
    /// Each row's rank, player and keys.
    rows: Vec<(u64, Player, Keys)>,
    players: u64,
    you: Option<u64>,
}

/// `last_board` is shown if `words` name none.
pub fn top(
    shared: &Shared,
    player: Player,
    words: &str,
    last_board: String,
) -> Result<Vec<Reply>, Refusal> {
    let (name, rest) = match split_word(words) {
        (word, _) if word.is_empty() || argument::looks_numeric(word) => (last_board, words),
        (word, rest) => (word.to_owned(), rest),
    };
    let count = argument::optional(Verb::Top, rest)?
        .map(|word| argument::count("COUNT", word, 1..=MAX_ROWS));
    let count = count.unwrap_or(Ok(DEFAULT_ROWS))? as usize;
    let top = match league_of_board(&name) {
        Some(league) => top_of_league(shared, player, &league, count)?,
        None => top_of_board(shared, player, &name, count)?,
    };

    let names: Vec<Arc<str>> = top
        .rows
        .iter()
        .map(|row| shared.accounts.shown_name(row.1))
        .collect();
    let rank_end = "ROW rank=".len() + top.rows.last().map_or(0, |row| row.0.ilog10() as usize + 1);
    let widest_name = names
        .iter()
        .map(|name| name.len())
        .max()
        .unwrap_or(0)
        .min(WIDEST_NAME_COLUMN);
    let rows = top
        .rows
        .into_iter()
        .zip(names)
        .map(|((rank, _, keys), name)| {
            let reply = Reply::new("ROW")
                .key("rank", rank)
                .pad(rank_end)
                .key("name", &*name);
            let reply = reply.pad(rank_end + " name=".len() + widest_name);
            keys.into_iter()
                .fold(reply, |reply, (key, value)| reply.key(key, value))
        });
    let comment = match (top.you, player.account()) {
        _ if top.players == 0 => Some("Nobody yet. HELP TOP lists the boards."),
        (Some(_), None) => Some("LOGIN keeps your next scores."),
        _ => None,
    };
    let end = Reply::new("END")
        .key("board", top.board.as_str())
        .key("players", top.players);
    Ok(rows
        .chain([end.key_if("you", top.you).comment_if(comment)])
        .collect())
}

/// The player's place on each board that they are on.
pub fn me(shared: &Shared, player: Player) -> Vec<Reply> {
    let row = |board: &str, rank: u64, score: i64, players: u64| {
        Reply::new("ROW")
            .key("board", board)
            .key("rank", rank)
            .key("score", score)
            .key("players", players)
    };
    let on_boards = Board::all().filter_map(|board| {
        let (own, players) = shared.leaderboard.lock().row(player, board)?;
        let best = own
            .record
            .details()
            .find(|(key, _)| *key == "best")
            .map(|(_, best)| best);
        Some(row(&board.name, own.rank, own.record.score().into(), players).key_if("best", best))
    });
    let leagues = player
        .account()
        .map(|id| shared.leagues.rows_of(id))
        .unwrap_or_default();
    let in_leagues = leagues.into_iter().map(|(name, own, players)| {
        row(
            &format!("{BOARD_PREFIX}{name}"),
            own.rank,
            own.score,
            players,
        )
    });
    let mut rows: Vec<_> = on_boards.chain(in_leagues).collect();
    let end = Reply::new("END").key("boards", rows.len() as u64);
    rows.push(
        end.comment_if(
            rows.is_empty()
                .then_some("You are on no board yet. NEW plays a round."),
        ),
    );
    rows
}

pub fn tables(shared: &Shared) -> Vec<Reply> {
    let mut overview = shared.tables.overview(MAX_ROWS as usize);
    let end = Reply::new("END")
        .key("waiting", overview.waiting)
        .key("playing", overview.playing);
    overview.rows.push(end.comment_if(
        (overview.waiting == 0).then_some("Nobody is waiting. NEW duel puts you first in line."),
    ));
    overview.rows
}

fn top_of_board(shared: &Shared, player: Player, name: &str, count: usize) -> Result<Top, Refusal> {
    let board = board_meant_by(name).ok_or_else(|| {
        let (echo, names) = (Echo(name), Board::names());
        Code::BadArgument.because(format!(
            "{echo} is not a board. Pick one of: {names}, {BOARD_PREFIX}WORD."
        ))
    })?;
    let leaderboard = shared.leaderboard.lock();
    let (top, you) = (
        leaderboard.top(board, count),
        leaderboard.rank(player, board),
    );
    drop(leaderboard);
    let rows = top.rows.iter().map(|row| {
        (
            row.rank,
            row.player,
            [("score", row.record.score().into())]
                .into_iter()
                .chain(row.record.details())
                .collect(),
        )
    });
    Ok(Top {
        board: board.to_string(),
        rows: rows.collect(),
        players: top.players,
        you,
    })
}

fn top_of_league(
    shared: &Shared,
    player: Player,
    name: &str,
    count: usize,
) -> Result<Top, Refusal> {
    let top = |League { results, .. }: &League| {
        let rows = results.rows().take(count).map(|row| {
            let details = row.details().map(|(key, value)| (key, value as i64));
            (
                row.rank,
                Player::Account(row.id),
                [&[("score", row.score)], &details[..]].concat(),
            )
        });
        let you = player
            .account()
            .and_then(|id| results.row(id))
            .map(|row| row.rank);
        Top {
            board: format!("{BOARD_PREFIX}{name}"),
            rows: rows.collect(),
            players: results.row_count(),
            you,
        }
    };
    shared.leagues.read(name, top).ok_or_else(|| {
        Code::BadArgument.because(format!(
            "There is no league {}. NEW duel league=WORD starts one.",
            Echo(name)
        ))
    })
}
/// Finds a board by its name or a short name. A number, such as the end of `guess-100`, is taken for a count before this.
fn board_meant_by(word: &str) -> Option<Board> {
    let is_it = |board: &Board| {
        board
            .short_names()
            .iter()
            .any(|name| name.eq_ignore_ascii_case(word))
    };
    Board::named(word).or_else(|| Board::all().find(is_it))
}
