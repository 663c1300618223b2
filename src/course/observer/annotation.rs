//! What a move's reply says about the labs: `passed=`, `run=`, `why=` and their comments.

use std::sync::Arc;

use crate::course::live::Award;
use crate::course::points::Percent;
use crate::course::task::{Report, Task, Why};
use crate::protocol::reply::{MAX_REPLY, Reply};
use crate::server::extension::News;

/// The bytes of a reply that are kept free for other keys when it lists the completed tasks.
const ROOM_FOR_KEYS: usize = 150;

/// The keys for completed tasks, each with its comment. The first that applies has its comment shown.
/// The second `late` is for a completion that could not be saved.
const KEYS: [(&str, &str); 6] = [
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
        "late",
        "Too late: the lab has closed, so this earns nothing. The server cannot record it yet, and keeps trying.",
    ),
    (
        "revoked",
        "Your teacher has withdrawn the credit for this task, so this earns nothing.",
    ),
];

/// It gathers over all the moves of one line.
#[derive(Default)]
pub struct Annotation {
    completed: Vec<(Arc<Task>, Award)>,
    report: Option<Report>,
    /// There is a roster, and the player is not on it.
    is_off_roster: bool,
}

impl Annotation {
    pub fn add_report(&mut self, report: Option<Report>) {
        self.report = report.or(self.report.take());
    }

    pub fn add_completion(&mut self, task: Arc<Task>, award: Award, is_on_roster: Option<bool>) {
        self.completed.push((task, award));
        self.is_off_roster = is_on_roster == Some(false);
    }

    /// A completion is announced only once it is on disk, unless it is a repeat that changes nobody's credit.
    pub fn news(&self) -> News {
        let is_saved =
            |(_, award): &(_, Award)| matches!(award, Award::Passed { is_saved: true, .. });
        if !self.completed.iter().all(is_saved) {
            News::AfterCommit
        } else if self.report.is_some() || !self.completed.is_empty() {
            News::Ready
        } else {
            News::None
        }
    }

    /// `saved` says that the commit that it waited for has succeeded.
    pub fn add_to(&self, mut reply: Reply, saved: bool) -> Reply {
        if !self.completed.is_empty() {
            reply = self.add_completions(reply, saved);
        }
        let Some(Report {
            task,
            run,
            failure,
            receipt,
        }) = &self.report
        else {
            return reply;
        };
        if let Some(run) = run {
            reply = reply
                .key("task", task.name.as_str())
                .key("run", format_args!("{run}/{}", task.rounds()));
            reply = reply.key_if(
                "why",
                failure.as_ref().map(|failure| <&str>::from(failure.why)),
            );
        }
        if let Some(word) = receipt {
            return reply
                .key("receipt", word.as_str())
                .comment(format_args!("Send PING {word} to get your pass."));
        }
        match failure {
            // Such a player may not be doing the lab at all, so the game's own comment stays too.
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
            KEYS.map(|_| Vec::new()),
            Vec::new(),
            MAX_REPLY.saturating_sub(reply.length_of_keys() + ROOM_FOR_KEYS),
            0_u64,
        );
        for (task, award) in &self.completed {
            let (kind, credit) = match *award {
                Award::Passed { credit, is_saved } if saved || is_saved => (0, Some(credit)),
                Award::Passed { .. } => (1, None),
                Award::Early => (2, None),
                Award::Late if saved => (3, None),
                Award::Late => (4, None),
                Award::Revoked => (5, None),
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
            KEYS.iter()
                .zip(&names)
                .filter(|(_, names)| !names.is_empty())
        };
        reply = lists().fold(reply, |reply, ((key, _), names)| {
            reply.key(key, names.join(",").as_str())
        });
        reply = reply.comment_if(lists().next().map(|((_, news), _)| news));

        // With several late passes, the reply gives the least credit. LAB gives each one.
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
