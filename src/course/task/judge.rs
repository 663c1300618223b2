//! Judges one login's rounds on one connection, for the live server and for `guessd check` alike.

use std::collections::VecDeque;
use std::sync::Arc;

use super::deck::DealtRound;
use super::fit::{Fit, RoundStart, candidates};
use super::run::{Departure, Note, Observation, Report, Run, State};
use super::{Failure, Kind, LabTask, Task, Why};
use crate::course::lab::{Lab, answers_to};
use crate::games::seed::Dice;
use crate::games::solo::Tally;

/// It is told of each round's start, its moves and its end, and leaves notes for the student's record.
pub struct Judge {
    labs: Arc<[Arc<Lab>]>,
    /// One run for each task that this connection has had to do with.
    runs: Vec<Run>,
    /// The kind of round that the runs' states were last set for. Another like it needs no search of the labs.
    matched: Option<RoundKind>,
    /// The task that replies speak of, and why such a round cannot count for it, if so.
    reported: Option<(Arc<Task>, Option<Failure>)>,
    /// No ordinary move before this turn can change a verdict.
    next_check: u64,
    went_on_mid_reply: bool,
    /// Set if the input ended without a line end. That is the cause if the last line then draws an `ERR`.
    cut_off: Option<Failure>,
    notes: VecDeque<(LabTask, Note)>,
}

/// All that decides which tasks a round is for, and can change within one login.
#[derive(PartialEq)]
struct RoundKind {
    origin: Origin,
    is_drilled: bool,
}

#[derive(PartialEq)]
enum Origin {
    /// `NEW task=` named the task of the run with this index.
    Named(usize),
    Plain(String),
    Seeded(String),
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
            notes: VecDeque::new(),
        }
    }

    /// Takes edited labs. A run goes on, unless its task has gone or its rules have changed.
    pub fn set_labs(&mut self, labs: Arc<[Arc<Lab>]>) {
        let mut reported = self.reported.take();
        self.runs.retain_mut(|run| {
            let is_same =
                |task: &&Arc<Task>| answers_to(task, &run.task.name) && task.kind == run.task.kind;
            let lab = labs.iter().find(|lab| lab.name == run.lab.name);
            let Some((lab, task)) =
                lab.and_then(|lab| Some((lab, lab.tasks.iter().find(is_same)?)))
            else {
                if run.length > 0 {
                    self.notes.push_back((run.lab_task(), Note::Stopped));
                }
                return false;
            };
            if let Some((_, obstacle)) = reported.take_if(|(old, _)| Arc::ptr_eq(old, &run.task)) {
                self.reported = Some((Arc::clone(task), obstacle));
            }
            (run.lab, run.task) = (Arc::clone(lab), Arc::clone(task));
            true
        });
        self.labs = labs;
        self.matched = None;
    }

    pub fn labs(&self) -> &[Arc<Lab>] {
        &self.labs
    }

    /// The length of the task's run, and whether anything has gone wrong in it on this connection.
    pub fn progress(&self, lab: &Lab, task: &Task) -> (u64, bool) {
        let is_it = |run: &&Run| {
            run.lab.name == lab.name
                && answers_to(task, &run.task.name)
                && run.task.kind == task.kind
        };
        self.runs
            .iter()
            .find(is_it)
            .map_or((0, false), |run| (run.length, run.has_failed))
    }

    /// Deals the next round of a strict task.
    pub fn deal(&mut self, task: &LabTask, dice: &mut Dice) -> DealtRound {
        let index = self.index(task);
        self.runs[index].deal(dice)
    }

    /// Returns whether the round concerns any task. `wanted` gives the tasks that can still earn the player something.
    pub fn begin_round(
        &mut self,
        start: RoundStart<'_>,
        wanted: impl FnOnce() -> Vec<LabTask>,
    ) -> bool {
        let origin = match start.named {
            Some(task) => Origin::Named(self.index(task)),
            None if start.is_seeded => Origin::Seeded(start.game.to_owned()),
            None => Origin::Plain(start.game.to_owned()),
        };
        let kind = Some(RoundKind {
            origin,
            is_drilled: start.is_drilled,
        });
        if self.matched != kind {
            self.match_tasks(&start, &wanted());
            self.matched = kind;
        }
        self.next_check = 0;
        self.went_on_mid_reply = false;
        for run in self.runs.iter_mut().filter(|run| run.state != State::Aside) {
            run.begin_round(start.par, start.now);
        }
        let Some((task, obstacle)) = &self.reported else {
            return false;
        };
        let index = self.position(task);
        if let Some((index, failure)) = index.zip(start.outsider.or(obstacle.clone())) {
            self.fail(index, failure, true);
        }
        // The end of input has run a `NEW` that had no line end, which is why the round will be left.
        if let Some((index, failure)) = index.zip(self.cut_off.clone()) {
            self.fail(index, failure, false);
        }
        true
    }

    /// A round counts for every task that it fits. If it counts for none, the task that it fits best is told why.
    fn match_tasks(&mut self, start: &RoundStart<'_>, wanted: &[LabTask]) {
        self.set_aside();
        let candidates = candidates(&self.labs, start, wanted);
        // Of equals, `max_by_key` takes the last, and the first is wanted.
        let Some(best) = candidates
            .iter()
            .rev()
            .max_by_key(|candidate| candidate.fit)
        else {
            self.reported = None;
            return;
        };
        self.reported = Some((Arc::clone(&best.task.1), best.obstacle.clone()));
        for candidate in &candidates {
            let index = self.index(&candidate.task);
            let run = &mut self.runs[index];
            match &candidate.obstacle {
                _ if std::ptr::eq(candidate, best) => run.state = State::BetweenRounds,
                None if start.outsider.is_none() => run.state = State::BetweenRounds,
                Some(obstacle) if let Fit::Blocked { is_wanted } = candidate.fit => {
                    run.length = 0;
                    // A round that is of use in another lab says nothing about this one.
                    let counts_for_nothing_new = matches!(
                        best.fit,
                        Fit::Counts {
                            is_wanted: false,
                            ..
                        }
                    );
                    if is_wanted
                        && (counts_for_nothing_new || Arc::ptr_eq(&candidate.task.0, &best.task.0))
                    {
                        self.notes
                            .push_back((run.lab_task(), Note::Failure(obstacle.clone())));
                    }
                }
                _ => {}
            }
        }
    }

    /// No ordinary move before this turn can change a verdict.
    pub fn next_check(&self) -> u64 {
        self.next_check
    }

    /// Whether [`Judge::observe`] can be skipped for a move that did not end its round.
    #[inline]
    pub fn is_quiet(&self, tally: Tally) -> bool {
        tally.turns < self.next_check && !tally.has_wrong_answer
    }

    /// Takes a move, or the round's end. Returns what its reply should say.
    pub fn observe(&mut self, seen: &Observation<'_>) -> Option<Report> {
        let mut reported = None;
        for run in &mut self.runs {
            let Some(report) = run.observe(seen, self.went_on_mid_reply) else {
                continue;
            };
            // That the connection ended says less than an earlier failure did.
            let failure = report
                .failure
                .clone()
                .filter(|failure| !(failure.is_disconnection && run.has_failed));
            run.has_failed |= report.failure.is_some();
            let note = match report.run {
                Some(length) => Some(Note::Round {
                    length,
                    failure,
                    is_give_up: seen.departure == Some(Departure::GiveUp),
                }),
                None => failure.map(Note::Failure),
            };
            let completion = match &report.receipt {
                // This stays the cause unless the receipt comes.
                Some(_) => {
                    run.has_failed = true;
                    Some(Note::Failure(Why::NoReceipt.because("The run was complete, but its receipt never came back. Read every reply: the last has receipt=WORD, and PING WORD gets you the pass.")))
                }
                None => (report.run == Some(run.rules.rounds)).then_some(Note::Completed),
            };
            self.notes.extend(
                note.into_iter()
                    .chain(completion)
                    .map(|note| (run.lab_task(), note)),
            );
            if self
                .reported
                .as_ref()
                .is_some_and(|(task, _)| Arc::ptr_eq(task, &run.task))
            {
                reported = Some(report);
            }
        }
        self.next_check = self
            .runs
            .iter()
            .map(|run| run.next_check(seen.tally))
            .min()
            .unwrap_or(u64::MAX);
        reported
    }

    /// Completes the run that is waiting for this word, if any.
    pub fn redeem(&mut self, word: &str) {
        for run in &mut self.runs {
            if run
                .receipt
                .take_if(|receipt| receipt.eq_ignore_ascii_case(word))
                .is_some()
            {
                self.notes.push_back((run.lab_task(), Note::Completed));
            }
        }
    }

    /// The connection has turned to something that is no task's round, so its faults concern no task.
    pub fn set_aside(&mut self) {
        self.runs
            .iter_mut()
            .for_each(|run| run.state = State::Aside);
        self.matched = None;
    }

    /// The missing line end, if the input has ended without one.
    pub fn cut_off(&self) -> Option<&Failure> {
        self.cut_off.as_ref()
    }

    /// Whether a round for some task is under way.
    pub fn is_mid_round(&self) -> bool {
        self.runs.iter().any(Run::is_playing)
    }

    /// Whether the latest round was for some task.
    pub fn is_concerned(&self) -> bool {
        self.runs.iter().any(|run| run.state != State::Aside)
    }

    /// The oldest fact that it has found and not yet given, for the student's record.
    pub fn next_note(&mut self) -> Option<(LabTask, Note)> {
        self.notes.pop_front().or_else(|| {
            let lost = self
                .runs
                .iter_mut()
                .find_map(|run| run.has_just_stopped().then_some(run))?;
            Some((lost.lab_task(), Note::Stopped))
        })
    }

    /// Call it after a new pass, which changes the tasks that are wanted.
    pub fn match_again(&mut self) {
        self.matched = None;
    }

    /// A line came, or the connection ended, while the drill had sent only part of a reply.
    pub fn note_going_on_mid_reply(&mut self) {
        self.went_on_mid_reply = true;
    }

    /// Notes a fault of the client's that is no move, such as a refused line.
    ///
    /// It spoils a strict round, except at the end of input, where a line needs no line end. If the last round
    /// concerned no task, the fault is noted under the tasks that `otherwise` gives.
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
            .filter(|&index| self.runs[index].state != State::Aside)
            .collect();
        if concerned.is_empty() {
            for task in otherwise() {
                match task.1.kind {
                    Kind::Play(_) => concerned.push(self.index(&task)),
                    _ => self.notes.push_back((task, Note::Failure(failure.clone()))),
                }
            }
        }
        for index in concerned {
            // After a failed round, a lost client's errors say less than the failure did.
            let run = &self.runs[index];
            if !(run.has_failed && (is_last_input || !run.is_playing())) {
                let failure = failure
                    .clone()
                    .with_reading_hint(self.went_on_mid_reply, run.rules.notes);
                self.fail(index, failure, run.rules.strict && !is_last_input);
            }
        }
    }

    pub fn drill_turned_off(&mut self) {
        for index in 0..self.runs.len() {
            let run = &mut self.runs[index];
            if run.rules.drill && (std::mem::take(&mut run.length) > 0 || run.is_playing()) {
                let failure = Why::NoDrill
                    .because("You sent DRILL off. Leave the drill on for the whole run.");
                self.fail(index, failure, true);
            }
        }
    }

    /// The connection or the login has ended, which loses every unfinished run.
    pub fn disconnect(&mut self) {
        for run in &mut self.runs {
            let (length, rounds) = (std::mem::take(&mut run.length), run.rules.rounds);
            if length == 0 || run.has_failed {
                continue;
            }
            let failure = Why::NewConnection.because(format!("The run was lost at {length} of {rounds} rounds. Play all {rounds} on one connection, after one LOGIN."));
            self.notes.push_back((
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
        match run.state {
            State::Spoilt { .. } => return,
            State::Playing { par } if spoils_round => {
                run.state = State::Spoilt {
                    par,
                    cause: failure.clone(),
                }
            }
            _ => {}
        }
        run.has_failed |= failure.why != Why::OtherGame;
        self.notes
            .push_back((run.lab_task(), Note::Failure(failure)));
    }

    fn position(&self, task: &Arc<Task>) -> Option<usize> {
        self.runs
            .iter()
            .position(|run| Arc::ptr_eq(&run.task, task))
    }

    /// The index of the task's run, which is started if there is none.
    fn index(&mut self, task: &LabTask) -> usize {
        self.position(&task.1).unwrap_or_else(|| {
            self.runs.push(Run::new(task.clone()));
            self.runs.len() - 1
        })
    }
}
