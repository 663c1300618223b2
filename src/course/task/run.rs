//! One connection's run at one task, and the verdict on each of its rounds.

use std::sync::Arc;
use std::time::Instant;

use super::deck::{DealtRound, Deck};
use super::{Failure, Goal, LabTask, Task, Why};
use crate::course::lab::Lab;
use crate::games::seed::Dice;
use crate::games::solo::{End, Round, Tally};

/// A fact for the class's records.
pub enum Note {
    /// A round ended, after which the run was this long.
    Round(u64, Option<Failure>),
    /// A cause, known before the round's end or outside any round.
    Failure(Failure),
    Completed,
}

/// What the reply to a move says of a task.
pub struct Report {
    pub task: Arc<Task>,
    /// The length of the run, if the move ended the task's round.
    pub run: Option<u64>,
    pub failure: Option<Failure>,
}

/// A move, or a leaving, as the judge sees it.
pub struct Observation<'a> {
    pub round: &'a dyn Round,
    pub tally: Tally,
    pub end: Option<End>,
    pub now: Instant,
    pub is_disconnection: bool,
}

pub struct Run {
    pub lab: Arc<Lab>,
    pub task: Arc<Task>,
    pub length: u64,
    began: Option<Instant>,
    deck: Option<Box<Deck>>,
    /// The latest round was about this task.
    pub is_concerned: bool,
    /// That round, until it has its verdict.
    pub round: Option<JudgedRound>,
    /// Something has gone wrong on this connection that explains more than its end does.
    pub has_failed: bool,
}

pub struct JudgedRound {
    par: u64,
    /// The first, which the round keeps.
    pub failure: Option<Failure>,
}

impl Run {
    pub fn new((lab, task): LabTask) -> Self {
        Self {
            lab,
            task,
            length: 0,
            began: None,
            deck: None,
            is_concerned: false,
            round: None,
            has_failed: false,
        }
    }

    pub fn lab_task(&self) -> LabTask {
        (Arc::clone(&self.lab), Arc::clone(&self.task))
    }

    pub fn deal(&mut self, dice: &mut Dice) -> DealtRound {
        self.deck.take_if(|_| self.length == 0);
        self.deck
            .get_or_insert_with(|| Box::new(Deck::new(self.task.rounds)))
            .deal(&self.task, dice)
    }

    pub fn begin_round(&mut self, par: u64, now: Instant) {
        if self.length == 0 {
            self.began = Some(now);
        }
        self.round = Some(JudgedRound { par, failure: None });
    }

    /// The turn before which no ordinary move can change the round's verdict.
    pub fn next_check(&self, tally: Tally) -> u64 {
        let Some(round) = &self.round else {
            return u64::MAX;
        };
        match (self.task.goal, &round.failure) {
            (Goal::Score { at_move, .. }, Some(_)) => at_move,
            (Goal::Solve { .. }, Some(_)) => u64::MAX,
            _ if self.task.time_limit.is_some() => 0,
            (Goal::Solve { .. }, None) => self.most_attempts().unwrap_or(u64::MAX),
            // Each lost move lowers the best score still to be had by two.
            (Goal::Score { at_move, min_score }, None) => {
                let spare =
                    min_score.map_or(u64::MAX, |least| best_score(tally, at_move).abs_diff(least));
                at_move.min(tally.turns + spare / 2 + 1)
            }
        }
    }

    pub fn is_ended_by(&self, seen: &Observation<'_>) -> bool {
        seen.end.is_some()
            || matches!(self.task.goal, Goal::Score { at_move, .. } if seen.tally.turns >= at_move)
    }

    fn most_attempts(&self) -> Option<u64> {
        match self.task.goal {
            Goal::Solve {
                within_par: true, ..
            } => self.round.as_ref().map(|round| round.par),
            Goal::Solve { max_attempts, .. } => max_attempts,
            Goal::Score { .. } => None,
        }
    }

    /// Why the round can no longer count, if that is known by now.
    pub fn find_failure(&self, seen: &Observation<'_>) -> Option<Failure> {
        let Observation { tally, end, .. } = *seen;
        let advised = |why: Why, news: &str| {
            Some(why.because(format!("{news} {}", seen.round.advice().unwrap_or_default()).trim()))
        };
        if tally.is_untrue {
            return advised(Why::WrongAnswer, "");
        } else if end == Some(End::Contradicted) {
            return advised(
                Why::WrongAnswer,
                "Your answers leave no number. Say where your number is: h if it is higher than my guess.",
            );
        }
        match (self.most_attempts(), self.task.goal) {
            (Some(most), _) if tally.turns > most && end == Some(End::Solved) => {
                return advised(
                    Why::OverPar,
                    &format!(
                        "That took {} attempts, and {most} are allowed.",
                        tally.turns
                    ),
                );
            }
            (Some(most), _) if tally.turns >= most && end != Some(End::Solved) => {
                return advised(
                    Why::OverPar,
                    &format!("Not found in the {most} attempts allowed."),
                );
            }
            (
                _,
                Goal::Score {
                    at_move,
                    min_score: Some(least),
                },
            ) if best_score(tally, at_move) < least => {
                let news = format!(
                    "You had {} at move {}, and need {least} at move {at_move}.",
                    tally.score, tally.turns
                );
                return advised(
                    Why::LowScore,
                    &(news + " You score when yours= and forecast= differ."),
                );
            }
            _ => {}
        }
        if let Some((limit, _)) = self
            .task
            .time_limit
            .zip(self.began)
            .filter(|&(limit, began)| seen.now > began + limit)
        {
            let (limit, round, turns) = (limit.as_secs_f64(), self.length + 1, tally.turns);
            let fix = if self.task.delay.is_some() {
                "Send many lines before you read their replies."
            } else {
                "Do not sleep between lines."
            };
            return Some(Why::TooSlow.because(format!(
                "The run's {limit} s were over by turn {turns} of round {round}. {fix}"
            )));
        }
        if end != Some(End::Left) {
            return None;
        }
        let how = if seen.is_disconnection {
            "The connection ended"
        } else {
            "You left"
        };
        let rest = match self.task.goal {
            _ if tally.turns == 0 => {
                "If your program is one reply behind, it did not read the greeting line.".to_owned()
            }
            Goal::Score { at_move, .. } => {
                format!(
                    "Play all {at_move} moves. Closing before their replies have come can lose some."
                )
            }
            Goal::Solve { .. } => "Play each round until a reply has run=.".to_owned(),
        };
        let failure = advised(
            Why::Left,
            &format!("{how} in mid-round, after turn {}. {rest}", tally.turns),
        );
        failure.map(|failure| Failure {
            is_disconnection: seen.is_disconnection,
            ..failure
        })
    }

    /// Ends the round under way. Returns the run's length and the round's failure.
    pub fn end_round(&mut self) -> (u64, Option<Failure>) {
        let failure = self.round.take().and_then(|round| round.failure);
        let length = match &failure {
            None => self.length + 1,
            // Rounds of other games leave a run as it is.
            Some(failure) if failure.why == Why::OtherGame => self.length,
            Some(_) => 0,
        };
        self.length = length % self.task.rounds;
        (length, failure)
    }
}

/// With every move up to `at_move` won.
fn best_score(tally: Tally, at_move: u64) -> i64 {
    tally
        .score
        .saturating_add_unsigned(at_move.saturating_sub(tally.turns))
}
