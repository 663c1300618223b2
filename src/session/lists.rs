//! `TOP` and `TABLES`.

use super::handler::Handler;
use crate::games::Board;
use crate::protocol::argument::{self, split_word};
use crate::protocol::refusal::{Code, Echo, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

const DEFAULT_ROWS: u64 = 10;
/// Bounds the time that one command holds a shared lock.
const MAX_ROWS: u64 = 100;
/// One long name should not push everybody's score off the screen.
const WIDEST_NAME_COLUMN: usize = 24;

impl Handler {
    pub fn top(&self, words: &str) -> Result<Vec<Reply>, Refusal> {
        let unknown = |word| {
            Code::BadArgument.because(format!(
                "{} is not a board. Pick one of: {}.",
                Echo(word),
                Board::names()
            ))
        };
        let (board, rest) = match split_word(words) {
            (word, _) if word.is_empty() || argument::looks_numeric(word) => {
                (self.last_board.unwrap_or_default(), words)
            }
            (word, rest) => (Board::named(word).ok_or_else(|| unknown(word))?, rest),
        };
        let count =
            argument::optional(Verb::Top, rest)?.map(|word| argument::count("COUNT", word, 1..=MAX_ROWS));
        let top = self.shared.boards.top(board, count.unwrap_or(Ok(DEFAULT_ROWS))? as usize);
        let rows = top.named(|player| self.shared.accounts.shown_name(player));
        let rank_end = "ROW rank=".len() + rows.last().map_or(0, |(_, row)| row.rank.ilog10() as usize + 1);
        let widest_name = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0).min(WIDEST_NAME_COLUMN);
        let rows = rows.iter().map(|(name, row)| {
            let reply = Reply::new("ROW").key("rank", row.rank).pad(rank_end).key("name", &**name);
            let reply = reply
                .pad(rank_end + " name=".len() + widest_name)
                .key("score", i64::from(row.record.score()));
            row.record.details().fold(reply, |reply, (key, value)| reply.key(key, value))
        });
        let you = self.shared.boards.rank(self.player, board);
        let comment = match (you, self.player.account()) {
            _ if top.players == 0 => Some("Nobody is on this board yet. HELP TOP lists the others."),
            (Some(_), None) => {
                Some("A guest's score goes when they do. LOGIN NAME PASSWORD keeps your next ones.")
            }
            _ => None,
        };
        let end = Reply::new("END").key("board", board.name.as_str()).key("players", top.players);
        Ok(rows.chain([end.key_if("you", you).comment_if(comment)]).collect())
    }

    pub fn tables(&self) -> Vec<Reply> {
        let mut overview = self.shared.tables.overview(MAX_ROWS as usize);
        let end = Reply::new("END").key("waiting", overview.waiting).key("playing", overview.playing);
        overview.rows.push(end.comment_if(
            (overview.waiting == 0).then_some("Nobody is waiting. NEW duel puts you first in line."),
        ));
        overview.rows
    }
}
