//! `TOP` and `TABLES`.

use super::Session;
use crate::leaderboard::Board;
use crate::protocol::reply::Replies;

/// Keeps the reply, and the time under the lobby's lock, short.
const MAX_TABLE_ROWS: usize = 100;
/// One long name should not push everybody's score off the screen.
const WIDEST_NAME_COLUMN: usize = 24;

impl Session {
    pub(super) fn write_top(&self, board: Board, count: usize, out: &mut Replies) {
        let top = self.shared().boards.top(board, count);
        let rows = top.named(|player| self.shared.accounts.shown_name(player));
        let rank_end = "ROW rank=".len() + rows.last().map_or(0, |(_, row)| row.rank.ilog10() as usize + 1);
        let widest_name = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0).min(WIDEST_NAME_COLUMN);
        for (name, row) in &rows {
            let line = out.line("ROW").key("rank", row.rank).pad(rank_end).key("name", &**name);
            let line =
                line.pad(rank_end + " name=".len() + widest_name).key("score", i64::from(row.record.score()));
            row.record.details().fold(line, |line, (key, value)| line.key(key, value));
        }
        let you = self.shared().boards.rank(self.player, board);
        let comment = match (you, self.player.account()) {
            _ if top.players == 0 => Some("Nobody is on this board yet. HELP TOP lists the others."),
            (Some(_), None) => {
                Some("A guest's score goes when they do. LOGIN NAME PASSWORD keeps your next ones.")
            }
            _ => None,
        };
        let line = out.line("END").key("board", format_args!("{board}")).key("players", top.players);
        line.key_if("you", you).comment_if(comment);
    }

    pub(super) fn write_tables(&self, out: &mut Replies) {
        let overview = self.shared().tables.overview(MAX_TABLE_ROWS);
        for (player, moves) in overview.queue {
            let line = out
                .line("ROW")
                .key("name", &*self.shared().accounts.shown_name(player))
                .key("game", "duel")
                .key("moves", moves);
            line.comment(format_args!("NEW duel moves={moves}"));
        }
        let line = out.line("END").key("waiting", overview.waiting).key("playing", overview.playing);
        line.comment_if(
            (overview.waiting == 0).then_some("Nobody is waiting. NEW duel puts you first in line."),
        );
    }
}
