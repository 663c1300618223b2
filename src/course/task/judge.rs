//! Judges one login's rounds on one connection, for the live server and for `guessd check` alike.

use std::sync::Arc;
use std::time::Instant;

use super::deck::DealtRound;
use super::run::{Note, Observation, Report, Run};
use super::{Failure, LabTask, Task, Why};
use crate::course::lab::{Lab, answers_to};
use crate::games::seed::Dice;
use crate::games::solo::{End, Tally};
use crate::protocol::argument::split_word;

const FRAMING_HINT: &str = "You went on while a reply was still on its way: read up to the newline, however many recv calls that takes.";

/// It is told of each round's start, its moves and its end, and leaves facts for the records in `notes`.
pub struct Judge {
    labs: Arc<[Arc<Lab>]>,
    /// Only of tasks that this connection has had to do with.
    runs: Vec<Run>,
    /// What `is_concerned` was last worked out for, so that a run of like rounds does not search the labs again.
    matched: Option<Match>,
    /// The run that replies speak of, and what is wrong with such a round from its start.
    reported: Option<(usize, Option<Failure>)>,
    next_check: u64,
    went_on_mid_reply: bool,

    /// The input ended without a line end, which is the cause if its last line then draws an `ERR`.
    cut_off: Option<Failure>,
    notes: Vec<(LabTask, Note)>,
}

pub struct RoundStart<'a> {
    /// How its setup displays, before any dealing.
    pub game: &'a str,
    /// The task that `NEW task=` named.
    pub named: Option<&'a LabTask>,
    pub par: u64,
    pub is_seeded: bool,
    pub is_drilled: bool,
    pub is_encrypted: bool,
    /// Why no round of this player counts.
    pub outsider: Option<Failure>,
    pub now: Instant,
}

#[derive(PartialEq)]
struct Match {
    game: String,
    named: Option<usize>,
    flags: [bool; 3],
}

impl Judge {
    pub fn new(labs: Arc<[Arc<Lab>]>) -> Self {
        Self {
            labs,
            runs: Vec::new(),
            matched: None,
            reported: None,
            next_check: u64::MAX,
            went_on_mid_reply: false,

            cut_off: None,
            notes: Vec::new(),
        }
    }

    /// Runs go on, unless their task has gone or its rules have changed.
    pub fn set_labs(&mut self, labs: Arc<[Arc<Lab>]>) {
        let mut index = 0;
        self.runs.retain_mut(|run| {
            let is_same = |task: &&Arc<Task>| {
                answers_to(task, &run.task.name) && task.has_rules_of(&run.task)
            };
            let lab = labs.iter().find(|lab| lab.name == run.lab.name);
            let same = lab.and_then(|lab| {
                Some((Arc::clone(lab), Arc::clone(lab.tasks.iter().find(is_same)?)))
            });
            let Some(same) = same else {
                self.reported.take_if(|reported| reported.0 == index);
                self.reported
                    .iter_mut()
                    .for_each(|reported| reported.0 -= usize::from(reported.0 > index));
                return false;
            };
            ((run.lab, run.task), index) = (same, index + 1);
            true
        });
        (self.labs, self.matched) = (labs, None);
    }

    pub fn labs(&self) -> &[Arc<Lab>] {
        &self.labs
    }

    /// The length of the run, and whether anything has gone wrong in the task.
    pub fn progress(&self, lab: &Lab, task: &Task) -> (u64, bool) {
        let run = self
            .runs
            .iter()
            .find(|run| run.lab.name == lab.name && answers_to(task, &run.task.name));
        run.filter(|run| run.task.has_rules_of(task))
            .map_or((0, false), |run| (run.length, run.has_failed))
    }

    /// The next round of a strict task.
    pub fn deal(&mut self, task: &LabTask, dice: &mut Dice) -> DealtRound {
        let index = self.index(task);
        self.runs[index].deal(dice)
    }

    /// `wanted` gives the tasks that the player can still earn something by. Returns whether any task is concerned.
    pub fn begin_round(
        &mut self,
        start: RoundStart<'_>,
        wanted: impl FnOnce() -> Vec<LabTask>,
    ) -> bool {
        let named = start.named.map(|task| self.index(task));
        let this = Match {
            game: start.game.to_owned(),
            named,
            flags: [start.is_seeded, start.is_drilled, start.outsider.is_some()],
        };
        if self.matched.as_ref() != Some(&this) {
            self.match_tasks(&start, named, &wanted());
            self.matched = Some(this);
        }
        (self.next_check, self.went_on_mid_reply) = (0, false);
        self.runs
            .iter_mut()
            .filter(|run| run.is_concerned)
            .for_each(|run| run.begin_round(start.par, start.now));
        let Some((index, obstacle)) = self.reported.clone() else {
            return false;
        };
        if let Some(failure) = start.outsider.or(obstacle) {
            self.fail(index, failure, true);
        }
        true
    }

    /// A round counts for every task that it fits. If it fits none, those that it nearly fits are told why not.
    fn match_tasks(&mut self, start: &RoundStart<'_>, named: Option<usize>, wanted: &[LabTask]) {
        let is_wanted = |task: &Arc<Task>| wanted.iter().any(|other| Arc::ptr_eq(&other.1, task));
        let is_alone = start.named.is_some_and(|(_, task)| task.strict);
        self.runs
            .iter_mut()
            .for_each(|run| run.is_concerned = false);
        let mut candidates = Vec::new();
        for lab in Arc::clone(&self.labs).iter() {
            for task in lab
                .tasks
                .iter()
                .filter(|task| task.game.kind() == split_word(start.game).0)
            {
                let is_named = start.named.is_some_and(|named| Arc::ptr_eq(&named.1, task));
                let fits = is_named
                    || task.game.words == start.game
                        && !(task.must_be_named() || is_alone || start.is_seeded);
                if fits || named.is_none() && is_wanted(task) {
                    let index = self.index(&(Arc::clone(lab), Arc::clone(task)));
                    let likeness = (is_named, fits, task.game.words == start.game);
                    candidates.push((index, likeness, obstacle(task, fits, start)));
                }
            }
        }
        // Of equals, the first.
        let best = candidates.iter().rev().max_by_key(
            |(index, (is_named, fits, is_same_game), obstacle)| {
                let task = &self.runs[*index].task;
                (
                    *is_named,
                    *fits,
                    obstacle.is_none(),
                    is_wanted(task),
                    *is_same_game,
                    obstacle.is_none() && (task.drill || task.tls),
                )
            },
        );
        let has_fit = best.is_some_and(|(_, (_, fits, _), _)| *fits);
        self.reported = best.map(|(index, _, obstacle)| (*index, obstacle.clone()));
        for (index, (_, fits, _), obstacle) in candidates {
            let run = &mut self.runs[index];
            run.is_concerned = self
                .reported
                .as_ref()
                .is_some_and(|reported| reported.0 == index)
                || obstacle.is_none() && start.outsider.is_none();
            if let (false, Some(failure)) = (run.is_concerned || has_fit && !fits, obstacle) {
                run.length = if fits { 0 } else { run.length };
                self.notes.push((run.lab_task(), Note::Failure(failure)));
            }
        }
    }

    /// Whether [`Judge::observe`] can be skipped for a move that did not end its round.
    #[inline]
    pub fn is_quiet(&self, tally: Tally) -> bool {
        tally.turns < self.next_check && !tally.is_untrue
    }

    /// Takes a move, or the round's end. Returns what its reply should say.
    pub fn observe(&mut self, seen: &Observation<'_>) -> Option<Report> {
        let mut report = None;
        for index in 0..self.runs.len() {
            let run = &self.runs[index];
            let Some(first_cause) = run
                .round
                .as_ref()
                .map(|round| round.failure.as_ref().map(|failure| failure.why))
            else {
                continue;
            };
            let (is_over, is_news) = (run.is_ended_by(seen), first_cause.is_none());
            // At the end there may be more to say of the same cause.
            let failure = (is_over || is_news)
                .then(|| run.find_failure(seen))
                .flatten();
            let failure = failure.filter(|failure| {
                first_cause.is_none_or(|why| why == failure.why && seen.end == Some(End::Solved))
            });
            let failure = failure.map(|failure| self.with_hint(failure));
            let run = &mut self.runs[index];
            if let (Some(round), Some(failure)) = (&mut run.round, &failure) {
                round.failure = Some(failure.clone());
            }
            let (length, failure) = match is_over.then(|| run.end_round()) {
                Some((length, failure)) => (Some(length), failure),
                None if failure.is_some() => (None, failure),
                None => continue,
            };
            let worth_noting = failure
                .clone()
                .filter(|failure| !(failure.is_disconnection && run.has_failed));
            run.has_failed |= failure.is_some();
            let note = match length {
                Some(length) => Some(Note::Round(length, worth_noting)),
                None => worth_noting.map(Note::Failure),
            };
            let completion = (length == Some(run.task.rounds)).then_some(Note::Completed);
            self.notes.extend(
                note.into_iter()
                    .chain(completion)
                    .map(|note| (run.lab_task(), note)),
            );
            if self
                .reported
                .as_ref()
                .is_some_and(|reported| reported.0 == index)
            {
                report = Some(Report {
                    task: Arc::clone(&run.task),
                    run: length,
                    failure,
                });
            }
        }
        self.next_check = self
            .runs
            .iter()
            .map(|run| run.next_check(seen.tally))
            .min()
            .unwrap_or(u64::MAX);
        report
    }

    /// The facts that it has found since the last call, for the student's record.
    pub fn take_notes(&mut self) -> impl Iterator<Item = (LabTask, Note)> {
        self.notes.drain(..)
    }

    /// A pass has changed which tasks are wanted.
    pub fn match_again(&mut self) {
        self.matched = None;
    }

    /// A line came, or the connection ended, while the drill had sent only part of a reply.
    pub fn note_going_on_mid_reply(&mut self) {
        self.went_on_mid_reply = true;
    }

    /// A fault of the client's that is no move. It spoils a strict round, except at the end of input, where a line
    /// needs no line end. Before any round it goes to `otherwise`.
    pub fn note_fault(
        &mut self,
        failure: &Failure,
        is_last_input: bool,
        otherwise: impl FnOnce() -> Vec<LabTask>,
    ) {
        let failure = self.cut_off.clone().unwrap_or_else(|| failure.clone());
        if is_last_input {
            self.cut_off = Some(failure.clone());
        }
        let mut concerned: Vec<_> = (0..self.runs.len())
            .filter(|&index| self.runs[index].is_concerned)
            .collect();
        if concerned.is_empty() {
            concerned = otherwise().iter().map(|task| self.index(task)).collect();
        }
        for index in concerned {
            // After a failed round, a lost client's errors say less than the failure did.
            let run = &self.runs[index];
            if !(run.has_failed && (is_last_input || run.round.is_none())) {
                self.fail(
                    index,
                    self.with_hint(failure.clone()),
                    run.task.strict && !is_last_input,
                );
            }
        }
    }

    pub fn drill_turned_off(&mut self) {
        for index in 0..self.runs.len() {
            let run = &mut self.runs[index];
            if run.task.drill && (std::mem::take(&mut run.length) > 0 || run.round.is_some()) {
                self.fail(
                    index,
                    Why::NoDrill
                        .because("You sent DRILL off. Leave the drill on for the whole run."),
                    true,
                );
            }
        }
    }

    /// The connection or the login is ending. If a round is under way, [`Judge::observe`] follows.
    pub fn disconnect(&mut self) {
        for run in self
            .runs
            .iter()
            .filter(|run| run.length > 0 && run.round.is_none() && !run.has_failed)
        {
            let (length, rounds) = (run.length, run.task.rounds);
            let failure = Why::NewConnection.because(format!("The run was lost at {length} of {rounds} rounds. Play all {rounds} on one connection, after one LOGIN."));
            self.notes.push((
                run.lab_task(),
                Note::Failure(Failure {
                    is_disconnection: true,
                    ..failure
                }),
            ));
        }
    }

    /// Notes the cause, unless the round under way has one already.
    fn fail(&mut self, index: usize, failure: Failure, spoils_round: bool) {
        let run = &mut self.runs[index];
        match &mut run.round {
            Some(round) if round.failure.is_some() => return,
            Some(round) if spoils_round => round.failure = Some(failure.clone()),
            _ => {}
        }
        run.has_failed |= failure.why != Why::OtherGame;
        self.notes.push((run.lab_task(), Note::Failure(failure)));
    }

    fn with_hint(&self, failure: Failure) -> Failure {
        if !self.went_on_mid_reply {
            return failure;
        }
        Failure {
            message: failure
                .why
                .because(format!("{FRAMING_HINT} {}", failure.message))
                .message,
            ..failure
        }
    }

    fn position(&self, task: &Arc<Task>) -> Option<usize> {
        self.runs
            .iter()
            .position(|run| Arc::ptr_eq(&run.task, task))
    }

    fn index(&mut self, task: &LabTask) -> usize {
        self.position(&task.1).unwrap_or_else(|| {
            self.runs.push(Run::new(task.clone()));
            self.runs.len() - 1
        })
    }
}

/// Why a round that starts so cannot count for the task, however it is played.
fn obstacle(task: &Task, fits: bool, start: &RoundStart<'_>) -> Option<Failure> {
    let name = &task.name;
    if !fits {
        let command = if task.must_be_named() {
            format!("task={name}")
        } else {
            task.game.words.clone()
        };
        let played = if start.is_seeded {
            "A round with seed=".to_owned()
        } else {
            format!("NEW {}", start.game)
        };
        Some(Why::OtherGame.because(format!(
            "{played} does not count for {name}. Send NEW {command}."
        )))
    } else if task.tls && !start.is_encrypted {
        Some(Why::NoTls.because(format!(
            "{name} counts only on the TLS port, and this connection is not there."
        )))
    } else if task.drill && !start.is_drilled {
        Some(Why::NoDrill.because(format!(
            "{name} needs the drill. Send DRILL on first, or NEW task={name}."
        )))
    } else {
        None
    }
}
