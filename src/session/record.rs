//! The one place where an outcome reaches the boards and the labs, and where its reply waits for the disk.

use jiff::Timestamp;

use super::handler::{Current, Handler, Wait};
use super::output::Output;
use crate::course::lab::Window;
use crate::games::solo::{End, Outcome};
use crate::leaderboard::Placing;
use crate::protocol::reply::Reply;

/// What an outcome earned.
#[derive(Default)]
pub struct Record {
    placing: Option<Placing>,
    /// The tables have recorded a game, and have given its reply all keys but `saved=`.
    is_from_table: bool,
    /// The names of the tasks that it completed.
    completed: Vec<(String, Window)>,
    /// Nothing may be said of it before a commit.
    pub needs_commit: bool,
}

impl Record {
    /// The tables record a rated game themselves, since both sides must be saved together.
    pub fn of_table(is_recorded: bool) -> Self {
        Self { is_from_table: is_recorded, needs_commit: is_recorded, ..Self::default() }
    }

    /// Finishes the reply, once it is known whether the disk took the record.
    pub fn add_keys(&self, mut reply: Reply, saved: bool) -> Reply {
        if let Some(Placing { best, points, rank }) = self.placing {
            reply = reply.key_if("best", best).key("points", points).key("rank", rank).key("saved", saved);
        }
        reply = reply.key_if("saved", self.is_from_table.then_some(saved));
        let Some((_, window)) = self.completed.first() else { return reply };
        let (key, news) = match window {
            Window::Open if saved => ("passed", "You passed! LAB shows your points."),
            Window::Open => {
                ("pending", "The server cannot save your pass yet. It keeps trying; LAB shows when it has.")
            }
            Window::Early => {
                ("early", "The lab is not open yet, so this earns nothing. LAB shows when it opens.")
            }
            Window::Late => ("late", "Too late: the lab has closed, so this earns nothing."),
        };
        let names: Vec<_> = self.completed.iter().map(|(name, _)| name.as_str()).collect();
        reply.key(key, names.join(",").as_str()).comment(news)
    }
}

impl Handler {
    /// Takes an outcome of the solo round under way.
    pub fn record(&mut self, Outcome { points, end }: Outcome) -> Record {
        let (shared, mut record) = (&self.shared, Record::default());
        let Current::Solo(solo) = &mut self.current else { return record };
        let tally = solo.round.tally();
        solo.status.is_over = end.is_some();
        match (solo.claim.take_if(|_| points.is_some() || end.is_some()), points) {
            (Some(board), Some(points)) => {
                let found_in = (end == Some(End::Solved)).then_some(tally.turns as i64);
                record.placing = Some(shared.boards.add_result(self.player, board, points, found_in));
                record.needs_commit = self.player.account().is_some();
            }
            (Some(board), None) => shared.boards.release(self.player, board),
            (None, _) => {}
        }
        if let Some(id) = self.player.account().filter(|_| solo.is_judged) {
            for (lab, task) in self.runs.judge(tally, end, solo.is_drilled) {
                let window = shared.classroom.complete(id, &lab, &task, Timestamp::now());
                record.needs_commit |= window == Window::Open;
                record.completed.push((task.name.clone(), window));
            }
        }
        record
    }

    /// Sends the reply with the record's keys, after the commit if it needs one.
    pub fn announce(&mut self, reply: Reply, record: Record, out: &mut Output) {
        if record.needs_commit {
            self.wait = Some(Wait::Disk(self.shared.saves.receipt(), Box::new((reply, record))));
        } else {
            out.push(record.add_keys(reply, false));
        }
    }
}
