//! One connection's runs of good rounds.

use std::sync::Arc;

use super::{Goal, Task};
use crate::course::lab::Lab;
use crate::games::solo::{End, Tally};

#[derive(Default)]
pub struct Runs(Vec<Run>);

struct Run {
    lab: Arc<Lab>,
    task: Arc<Task>,
    length: u64,
    /// The round under way counts for it, and has not been judged yet.
    is_judging: bool,
}

impl Runs {
    pub fn length(&self, lab: &Lab, task: &Task) -> u64 {
        self.position(lab, task).map_or(0, |at| self.0[at].length)
    }

    fn position(&self, lab: &Lab, task: &Task) -> Option<usize> {
        self.0.iter().position(|run| run.lab.name == lab.name && run.task.name == task.name)
    }

    /// Returns whether any task is about this game. Rounds of other games leave a run as it is.
    pub fn begin_round(&mut self, labs: &[Arc<Lab>], game: &str) -> bool {
        for lab in labs {
            for task in lab.tasks.iter().filter(|task| task.game.words == game) {
                if self.position(lab, task).is_none() {
                    self.0.push(Run {
                        lab: Arc::clone(lab),
                        task: Arc::clone(task),
                        length: 0,
                        is_judging: false,
                    });
                }
            }
        }
        self.0.iter_mut().for_each(|run| run.is_judging = run.task.game.words == game);
        self.0.iter().any(|run| run.is_judging)
    }

    /// To be called after each move and on leaving. Returns the tasks whose runs that completes.
    pub fn judge(&mut self, tally: Tally, end: Option<End>, is_drilled: bool) -> Vec<(Arc<Lab>, Arc<Task>)> {
        let mut completed = Vec::new();
        for run in self.0.iter_mut().filter(|run| run.is_judging) {
            let is_met = match (run.task.goal, end) {
                (Goal::Solve { max_attempts }, Some(End::Solved)) => {
                    max_attempts.is_none_or(|most| tally.turns <= most)
                }
                (Goal::Score { at_move, min_score }, None) if tally.turns == at_move => {
                    min_score.is_none_or(|least| tally.score >= least)
                }
                (_, None) => continue,
                _ => false,
            };
            run.is_judging = false;
            run.length = if is_met && (is_drilled || !run.task.drill) { run.length + 1 } else { 0 };
            if run.length == run.task.rounds {
                run.length = 0;
                completed.push((Arc::clone(&run.lab), Arc::clone(&run.task)));
            }
        }
        completed
    }

    pub fn drill_turned_off(&mut self) {
        self.0.iter_mut().filter(|run| run.task.drill).for_each(|run| run.length = 0);
    }
}
