//! Which tasks a new round is for, and which of them its replies speak of.

use std::sync::Arc;
use std::time::Instant;

use super::{Failure, LabTask, Rules, Why};
use crate::course::lab::Lab;
use crate::protocol::argument::split_word;

pub struct RoundStart<'a> {
    /// How the round's game displays, before any dealing.
    pub game: &'a str,
    /// The task that `NEW task=` named.
    pub named: Option<&'a LabTask>,
    pub par: u64,
    pub is_seeded: bool,
    pub is_drilled: bool,
    pub is_encrypted: bool,
    /// Why no round of this player counts, if they are a guest.
    pub outsider: Option<Failure>,
    pub now: Instant,
}

/// How well a round fits a task, from worst to best. Replies speak of the task that it fits best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It is the task's kind of game, but has other options or a seed, or did not come from `NEW task=`.
    Near { has_same_options: bool },
    /// It is the task's round, but lacks the drill or TLS.
    Blocked { is_wanted: bool },
    /// It counts. A player who has turned on the drill or TLS probably means the task that needs it.
    Counts {
        is_wanted: bool,
        needs_drill_or_tls: bool,
    },
    /// `NEW task=` asked for it.
    Named,
}

pub struct Candidate {
    pub task: LabTask,
    pub fit: Fit,
    /// Why the round cannot count for the task, however it is played.
    pub obstacle: Option<Failure>,
}

/// The tasks that the round fits, and the `wanted` ones that it nearly fits, in the order of the labs.
pub fn candidates(labs: &[Arc<Lab>], start: &RoundStart<'_>, wanted: &[LabTask]) -> Vec<Candidate> {
    // A dealt round has its own range. In an unaided one, another task's advice would be a hint.
    let is_for_one_task = start
        .named
        .and_then(|(_, task)| task.rules())
        .is_some_and(|rules| rules.strict || rules.unaided);
    let mut candidates = Vec::new();
    for lab in labs {
        for task in &lab.tasks {
            let is_same_game = |rules: &&Arc<Rules>| rules.game.kind() == split_word(start.game).0;
            let Some(rules) = task.rules().filter(is_same_game) else {
                continue;
            };
            let is_it = |other: &LabTask| Arc::ptr_eq(&other.1, task);
            let is_wanted = wanted.iter().any(is_it);
            let is_named = start.named.is_some_and(is_it);
            let has_same_options = rules.game.words == start.game;
            let fits = is_named
                || has_same_options
                    && !(rules.must_be_named() || is_for_one_task || start.is_seeded);
            if !fits && (start.named.is_some() || !is_wanted) {
                continue;
            }
            let obstacle = obstacle(&task.name, rules, fits, start);
            let fit = match obstacle {
                _ if is_named => Fit::Named,
                _ if !fits => Fit::Near { has_same_options },
                Some(_) => Fit::Blocked { is_wanted },
                None => Fit::Counts {
                    is_wanted,
                    needs_drill_or_tls: rules.drill || rules.tls,
                },
            };
            candidates.push(Candidate {
                task: (Arc::clone(lab), Arc::clone(task)),
                fit,
                obstacle,
            });
        }
    }
    candidates
}

fn obstacle(name: &str, rules: &Rules, fits: bool, start: &RoundStart<'_>) -> Option<Failure> {
    if !fits {
        let command = if rules.must_be_named() {
            format!("task={name}")
        } else {
            rules.game.words.clone()
        };
        let played = if start.is_seeded {
            "A round with seed=".to_owned()
        } else {
            format!("NEW {}", start.game)
        };
        Some(Why::OtherGame.because(format!(
            "{played} does not count for {name}. Send NEW {command}."
        )))
    } else if rules.tls && !start.is_encrypted {
        Some(Why::NoTls.because(format!(
            "{name} counts only on the TLS port, and this connection is not there."
        )))
    } else if rules.drill && !start.is_drilled {
        Some(Why::NoDrill.because(format!(
            "{name} needs the drill. Send DRILL on first, or NEW task={name}."
        )))
    } else {
        None
    }
}
