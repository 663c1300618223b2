//! One connection's run at one task, and the verdict on each of its rounds.

use std::sync::Arc;
use std::time::Instant;

use super::deck::{DealtRound, Deck};
use super::{Failure, Goal, LabTask, Rules, Task, Why};
use crate::course::lab::Lab;
use crate::games::seed::Dice;
use crate::games::solo::{End, Round, Tally};

/// A fact for the class's records.
pub enum Note {
    /// A round ended, after which the run had this `length`.
    Round {
        length: u64,
        failure: Option<Failure>,
        is_give_up: bool,
    },
    /// A cause of failure that is known before the round's end or outside any round.
    Failure(Failure),
    /// A run that was going well on this connection has been spoilt, lost or completed.
    Stopped,
    Completed,
}

/// What the reply to a move says of a task.
pub struct Report {
    pub task: Arc<Task>,
    /// The length of the run, if the move ended the task's round.
    pub run: Option<u64>,
    pub failure: Option<Failure>,
    /// The run is complete, and passes once this word comes back in a `PING`.
    pub receipt: Option<String>,
}

/// A round as the judge sees it after a move, or when it is left.
pub struct Observation<'a> {
    pub round: &'a dyn Round,
    pub tally: Tally,
    pub end: Option<End>,
    pub now: Instant,
    /// How the round was left, if it was.
    pub departure: Option<Departure>,
    /// During the round, the same login has had the server search on another connection.
    pub was_helped: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Departure {
    GiveUp,
    NewRound,
    Disconnection,
}

pub struct Run {
    pub lab: Arc<Lab>,
    pub task: Arc<Task>,
    pub rules: Arc<Rules>,
    pub state: State,
    /// The good rounds in a row so far.
    pub length: u64,
    /// When the first of them began.
    began: Option<Instant>,
    deck: Option<Box<Deck>>,
    /// The run was going well when [`Run::has_just_stopped`] last looked.
    was_going_well: bool,
    /// The word that a complete run is waiting for.
    pub receipt: Option<String>,
    /// Something has gone wrong on this connection that explains more than its end would.
    pub has_failed: bool,
}

/// What the connection's latest round has to do with a run.
#[derive(PartialEq)]
pub enum State {
    /// It is not for this task.
    Aside,
    /// It is under way, and may still count.
    Playing { par: u64 },
    /// It is under way, but cannot count. It keeps its first cause.
    Spoilt { par: u64, cause: Failure },
    /// It has had its verdict.
    BetweenRounds,
}

impl Run {
    /// Panics if the task has no rounds.
    pub fn new((lab, task): LabTask) -> Self {
        Self {
            rules: Arc::clone(task.rules().expect("only a task with rounds has a run")),
            lab,
            task,
            length: 0,
            began: None,
            deck: None,
            was_going_well: false,
            receipt: None,
            state: State::Aside,
            has_failed: false,
        }
    }

    pub fn lab_task(&self) -> LabTask {
        (Arc::clone(&self.lab), Arc::clone(&self.task))
    }

    pub fn deal(&mut self, dice: &mut Dice) -> DealtRound {
        self.deck.take_if(|_| self.length == 0);
        self.deck
            .get_or_insert_with(|| Box::new(Deck::new(self.rules.rounds)))
            .deal(&self.rules, dice)
    }

    pub fn begin_round(&mut self, par: u64, now: Instant) {
        if self.length == 0 {
            self.began = Some(now);
        }
        self.state = State::Playing { par };
    }

    /// Whether the run was going well at the last call, and is not now.
    pub fn has_just_stopped(&mut self) -> bool {
        let is_going_well = self.length > 0 && !matches!(self.state, State::Spoilt { .. });
        std::mem::replace(&mut self.was_going_well, is_going_well) && !is_going_well
    }

    pub fn is_playing(&self) -> bool {
        matches!(self.state, State::Playing { .. } | State::Spoilt { .. })
    }

    /// Takes a move. Returns a report if the move ends the round, or is the first to show that it cannot count.
    pub fn observe(&mut self, seen: &Observation<'_>, went_on_mid_reply: bool) -> Option<Report> {
        let is_over = seen.end.is_some()
            || matches!(self.rules.goal, Goal::Score { at_move, .. } if seen.tally.turns >= at_move);
        let found = || {
            let failure = self.find_failure(seen)?;
            let had_notes = self.rules.notes && seen.tally.turns > 0;
            Some(failure.with_reading_hint(went_on_mid_reply, had_notes))
        };
        let failure = match &self.state {
            &State::Playing { par } if !is_over => {
                let cause = found()?;
                self.state = State::Spoilt {
                    par,
                    cause: cause.clone(),
                };
                Some(cause)
            }
            State::Playing { .. } => found(),
            // Once the number is found, there may be more to say of the same cause.
            State::Spoilt { cause, .. } if is_over => {
                let fuller = found()
                    .filter(|fuller| fuller.why == cause.why && seen.end == Some(End::Solved));
                fuller.or(Some(cause.clone()))
            }
            State::Spoilt { .. } | State::Aside | State::BetweenRounds => return None,
        };
        let run = is_over.then(|| self.end_round(failure.as_ref()));
        let needs_receipt = self.rules.receipt && run == Some(self.rules.rounds);
        let receipt = needs_receipt.then(|| format!("r{:08x}", rand::random::<u32>()));
        self.receipt = receipt.clone().or(self.receipt.take());
        Some(Report {
            task: Arc::clone(&self.task),
            run,
            failure,
            receipt,
        })
    }

    /// The turn before which no ordinary move can change the round's verdict.
    pub fn next_check(&self, tally: Tally) -> u64 {
        match (self.rules.goal, &self.state) {
            (Goal::Score { at_move, .. }, State::Spoilt { .. }) => at_move,
            (_, State::Spoilt { .. } | State::Aside | State::BetweenRounds) => u64::MAX,
            _ if self.rules.time_limit.is_some() => 0,
            (Goal::Solve { .. }, _) => self.most_attempts().unwrap_or(u64::MAX),
            // Each lost move lowers the best score still to be had by two.
            (Goal::Score { at_move, min_score }, _) => {
                let spare =
                    min_score.map_or(u64::MAX, |least| best_score(tally, at_move).abs_diff(least));
                at_move.min(tally.turns + spare / 2 + 1)
            }
        }
    }

    fn most_attempts(&self) -> Option<u64> {
        match (self.rules.goal, &self.state) {
            (
                Goal::Solve {
                    within_par: true, ..
                },
                State::Playing { par } | State::Spoilt { par, .. },
            ) => Some(*par),
            (Goal::Solve { max_attempts, .. }, _) => max_attempts,
            (Goal::Score { .. }, _) => None,
        }
    }

    /// Why the round can no longer count, if that is known by now.
    fn find_failure(&self, seen: &Observation<'_>) -> Option<Failure> {
        let Observation { tally, end, .. } = *seen;
        let advised = |why: Why, news: &str| {
            Some(why.because(format!("{news} {}", seen.round.advice().unwrap_or_default()).trim()))
        };
        if seen.was_helped && self.rules.unaided && self.rules.game.is_search() {
            return Some(Why::Helped.because("Your login played feedback on another connection during this round. Work out each guess yourself, with no other round open."));
        } else if tally.has_wrong_answer {
            return advised(Why::WrongAnswer, "");
        } else if end == Some(End::Contradicted) {
            return advised(
                Why::WrongAnswer,
                "Your answers leave no number. Say where your number is: h if it is higher than my guess.",
            );
        }
        match (self.most_attempts(), self.rules.goal) {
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
            .rules
            .time_limit
            .zip(self.began)
            .filter(|&(limit, began)| seen.now > began + limit)
        {
            let (limit, round, turns) = (limit.as_secs_f64(), self.length + 1, tally.turns);
            let fix = if self.rules.delay.is_some() {
                "Send many lines before you read their replies, and do not sleep between them."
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
        let is_disconnection = seen.departure == Some(Departure::Disconnection);
        let how = if is_disconnection {
            "The connection ended"
        } else {
            "You left"
        };
        let rest = match self.rules.goal {
            _ if tally.turns == 0 && is_disconnection => {
                "If your program is one reply behind, it did not read the greeting line.".to_owned()
            }
            _ if tally.turns == 0 && seen.departure == Some(Departure::NewRound) => {
                "Send only one NEW for each round.".to_owned()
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
            is_disconnection,
            ..failure
        })
    }

    /// Returns the length of the run with this round. A run that is complete starts again from zero.
    fn end_round(&mut self, failure: Option<&Failure>) -> u64 {
        let length = match failure {
            None => self.length + 1,
            // Rounds of other games leave a run as it is.
            Some(failure) if failure.why == Why::OtherGame => self.length,
            Some(_) => 0,
        };
        self.state = State::BetweenRounds;
        self.was_going_well |= length > 0;
        self.length = length % self.rules.rounds;
        length
    }
}

/// The score at `at_move` if every move until then is won.
fn best_score(tally: Tally, at_move: u64) -> i64 {
    tally
        .score
        .saturating_add_unsigned(at_move.saturating_sub(tally.turns))
}
