//! What a solo round's end or milestone earns, on the board and in the lab, and how the reply tells of it.

use std::fmt::Display;

use jiff::Timestamp;

use super::{Round, Session};
use crate::course::lab::Window;
use crate::course::task::RoundEvent;
use crate::games::seed::Seed;
use crate::leaderboard::Placing;
use crate::protocol::reply::{Line, Replies};
use crate::store::Receipt;

#[derive(Default)]
pub struct Settlement {
    placing: Option<Placing>,
    /// The names of the tasks completed, with commas between.
    tasks: Option<(String, Window)>,
    pub receipt: Option<Receipt>,
}

impl Settlement {
    pub fn is_ranked(&self) -> bool {
        self.placing.is_some()
    }
}

impl Session {
    /// `points` go to the board if the round still has its claim there.
    pub(super) fn settle(&mut self, points: Option<i64>, event: RoundEvent) -> Settlement {
        let (shared, mut settlement) = (&self.shared, Settlement::default());
        let Round::Solo(round) = &mut self.round else { return settlement };
        let mut needs_saving = false;
        if let Some(points) = points
            && let Some(board) = round.claim.take()
        {
            let found_in =
                if let RoundEvent::Solved { attempts } = event { Some(attempts as i64) } else { None };
            settlement.placing = Some(shared.boards.add_result(self.player, board, points, found_in));
            needs_saving = self.player.account().is_some();
        }
        if let (Some(progress), Some(lab), Some(id), Seed::Drawn(_)) =
            (&mut self.progress, shared.classroom.labs().first(), self.player.account(), &round.seed)
            && let completed @ [_, ..] = &progress.judge(lab, round.game, round.is_drilled, event)[..]
        {
            let now = Timestamp::now();
            let window = lab.window(now);
            if window == Window::Open {
                completed
                    .iter()
                    .for_each(|&task| _ = shared.classroom.complete(id, lab, &lab.tasks[task], now));
                needs_saving = true;
            }
            let names: Vec<&str> = completed.iter().map(|&task| lab.tasks[task].name.as_str()).collect();
            settlement.tasks = Some((names.join(","), window));
        }
        settlement.receipt = needs_saving.then(|| shared.saves.receipt());
        settlement
    }

    /// `head` writes the reply up to the keys that the settlement adds.
    pub(super) fn report(
        &mut self,
        Settlement { placing, tasks, receipt }: Settlement,
        out: &mut Replies,
        comment: Option<impl Display + Send + 'static>,
        head: impl FnOnce(&mut Replies) -> Line<'_> + Send + 'static,
    ) {
        self.reply_when_saved(receipt, out, move |out, saved| {
            let mut line = head(out);
            if let Some(Placing { best, points, rank }) = placing {
                line = line.key_if("best", best).key("points", points).key("rank", rank).key("saved", saved);
            }
            let Some((names, window)) = tasks else { return line.comment_if(comment) };
            let (key, news) = match window {
                Window::Open if saved => ("passed", "You passed! LAB shows your points."),
                Window::Open => (
                    "pending",
                    "The server cannot save your pass yet. It keeps trying; LAB shows when it has.",
                ),
                Window::Early => {
                    ("early", "The lab is not open yet, so this earns nothing. LAB shows when it opens.")
                }
                Window::Late => ("late", "Too late: the lab has closed, so this earns nothing."),
            };
            line.key(key, names.as_str()).comment(news);
        });
    }
}
