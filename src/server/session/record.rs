//! The one place where an outcome reaches the boards and the labs, and where its reply waits for the disk.

use super::handler::{Current, Handler, Wait};
use super::output::Output;
use crate::course::live::Verdict;
use crate::course::points::Percent;
use crate::course::task::{LabTask, Report, Why};
use crate::games::AGAIN;
use crate::games::solo::{End, Outcome};
use crate::leaderboard::Placing;
use crate::protocol::reply::{MAX_REPLY, Reply};

/// What a reply keeps free beside the names of completed tasks, for the keys around them.
const ROOM_FOR_KEYS: usize = 150;

/// The keys for completed tasks, each with its comment. The first that applies has its comment shown.
const NEWS: [(&str, &str); 5] = [
    ("passed", "You passed! LAB shows your points."),
    (
        "pending",
        "The server cannot save your pass yet. It keeps trying; LAB shows when it has.",
    ),
    (
        "early",
        "The lab is not open yet, so this earns nothing. LAB shows when it opens.",
    ),
    (
        "late",
        "Too late: the lab has closed, so this earns nothing. It is on record, should you get more time.",
    ),
    (
        "revoked",
        "Your teacher has withdrawn the credit for this task, so this earns nothing.",
    ),
];

/// What an outcome earned.
#[derive(Default)]
pub struct Record {
    placing: Option<Placing>,
    /// The tables have recorded a game, and have given its reply all keys but `saved=`.
    is_from_table: bool,
    completed: Vec<(LabTask, Verdict)>,
    report: Option<Report>,
    /// There is a roster, and the player is not on it.
    is_off_roster: bool,
    /// Nothing may be said of it before a commit.
    pub needs_commit: bool,
}

impl Record {
    /// The tables record a rated game themselves, since both sides must be saved together.
    pub fn of_table(is_recorded: bool) -> Self {
        Self {
            is_from_table: is_recorded,
            needs_commit: is_recorded,
            ..Self::default()
        }
    }

    /// Takes in what a later move of the same line earned.
    pub fn add(&mut self, later: Self) {
        self.placing = later.placing.or(self.placing);
        self.completed.extend(later.completed);
        self.report = later.report.or(self.report.take());
        self.is_off_roster |= later.is_off_roster;
        self.needs_commit |= later.needs_commit;
    }

    /// Finishes the reply, once it is known whether the record is on disk. A guest's never is.
    pub fn add_keys(&self, mut reply: Reply, saved: bool) -> Reply {
        if let Some(Placing { best, points, rank }) = self.placing {
            reply = reply
                .key_if("best", best)
                .key("points", points)
                .key("rank", rank)
                .key("saved", saved);
            reply = reply.drop_if_wide(AGAIN);
        }
        reply = reply.key_if("saved", self.is_from_table.then_some(saved));
        if !self.completed.is_empty() {
            reply = self.add_completions(reply, saved);
        }
        let Some(Report { task, run, failure }) = &self.report else {
            return reply;
        };
        if let Some(run) = run {
            reply = reply
                .key("task", task.name.as_str())
                .key("run", format_args!("{run}/{}", task.rounds));
            reply = reply.key_if(
                "why",
                failure.as_ref().map(|failure| <&str>::from(failure.why)),
            );
        }
        match failure {
            // The game's own comment may be what such a player came for.
            Some(failure) if matches!(failure.why, Why::OtherGame | Why::Guest) => {
                let own = reply.comment_text();
                reply.comment(&failure.message).add_comment(own)
            }
            Some(failure) => reply.comment(&failure.message),
            None if *run == Some(1) && self.completed.is_empty() => {
                reply.comment("That counts. Play the rest on this connection.")
            }
            None => reply,
        }
    }

    fn add_completions(&self, mut reply: Reply, saved: bool) -> Reply {
        let (mut names, mut credits, mut room, mut more) = (
            NEWS.map(|_| Vec::new()),
            Vec::new(),
            MAX_REPLY.saturating_sub(reply.length_of_keys() + ROOM_FOR_KEYS),
            0_u64,
        );
        for ((_, task), verdict) in &self.completed {
            let (kind, credit) = match *verdict {
                Verdict::Passed { credit, is_saved } if saved || is_saved => (0, Some(credit)),
                Verdict::Passed { .. } => (1, None),
                Verdict::Early => (2, None),
                Verdict::Late => (3, None),
                Verdict::Revoked => (4, None),
            };
            match room.checked_sub(task.name.len() + 1) {
                _ if names[kind].contains(&task.name.as_str()) => {}
                Some(left) => {
                    room = left;
                    names[kind].push(&task.name);
                    credits.extend(credit);
                }
                None => more += 1,
            }
        }
        let lists = || {
            NEWS.iter()
                .zip(&names)
                .filter(|(_, names)| !names.is_empty())
        };
        reply = lists().fold(reply, |reply, ((key, _), names)| {
            reply.key(key, names.join(",").as_str())
        });
        reply = reply.comment_if(lists().next().map(|((_, news), _)| news));
        // Of several, the least. LAB gives each.
        if let Some(credit) = credits
            .into_iter()
            .min()
            .filter(|&credit| credit < Percent::FULL)
        {
            reply = reply
                .key("credit", format_args!("{credit}"))
                .comment(format_args!(
                    "You passed, but late, so it earns {credit}%. LAB shows your points."
                ));
        }
        let warning = "That is done, but this name is not on the class roster, so it earns no grade. Check its spelling, or ask your teacher.";
        reply = reply.comment_if(self.is_off_roster.then_some(warning));
        reply.key_if("more", (more > 0).then_some(more))
    }
}

impl Handler {
    /// Takes a move or the end of the solo round under way.
    pub fn record(&mut self, Outcome { points, end }: Outcome, out: &Output) -> Record {
        let mut record = Record::default();
        // This brings the judge's labs up to date, so that the verdict goes by the files as they are.
        self.judge();
        let Current::Solo(solo) = &mut self.current else {
            return record;
        };
        solo.status.is_over = end.is_some();
        if points.is_some() || end.is_some() {
            solo.count_forecasts(&self.shared.metrics);
            match (solo.ranked_on.take(), points) {
                (Some(board), Some(points)) => {
                    let found_in =
                        (end == Some(End::Solved)).then_some(solo.round.tally().turns as i64);
                    record.placing = Some(self.shared.boards.add_result(
                        self.player,
                        board,
                        points,
                        found_in,
                    ));
                    record.needs_commit = self.player.account().is_some();
                }
                (Some(board), None) => self.shared.boards.release(self.player, board),
                (None, _) => {}
            }
        }
        if let Some(coursework) = self.coursework.as_mut().filter(|_| solo.is_judged) {
            record.report =
                coursework
                    .judge
                    .observe(&*solo.round, end, out.last_arrival.into_std());
            record.completed = self.file_notes();
            record.is_off_roster = !record.completed.is_empty() && self.is_off_roster();
            let is_unsaved = |(_, verdict): &(_, Verdict)| {
                !matches!(verdict, Verdict::Passed { is_saved: true, .. })
            };
            record.needs_commit |= record.completed.iter().any(is_unsaved);
        }
        record
    }

    /// Sends the reply with the record's keys, after the commit if it needs one.
    pub fn announce(&mut self, reply: Reply, record: Record, out: &mut Output) {
        if record.needs_commit {
            self.wait = Some(Wait::Disk(
                self.shared.saves.receipt(),
                Box::new((reply, record)),
            ));
        } else {
            out.push(record.add_keys(reply, false));
        }
    }
}
