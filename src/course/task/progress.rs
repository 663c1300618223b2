//! One connection's runs of good rounds.

use super::Goal;
use crate::course::lab::Lab;
use crate::games::setup::Solo;

#[derive(Clone, Copy, Debug)]
pub enum RoundEvent {
    Solved {
        attempts: u64,
    },
    Moved {
        moves: u64,
        score: i64,
    },
    /// Left, or ended by a contradiction, after this many moves of a forecast game.
    Stopped {
        moves: u64,
    },
}

pub struct Progress {
    /// By task.
    runs: Vec<u64>,
}

impl Progress {
    pub fn new(lab: &Lab) -> Self {
        Self { runs: vec![0; lab.tasks.len()] }
    }

    pub fn run(&self, task: usize) -> u64 {
        self.runs[task]
    }

    /// Returns the tasks whose runs the event completes. Rounds of other games leave a run as it is.
    pub fn judge(&mut self, lab: &Lab, game: Solo, drilled: bool, event: RoundEvent) -> Vec<usize> {
        let mut completed = Vec::new();
        for (index, task) in lab.tasks.iter().enumerate().filter(|(_, task)| task.game == game) {
            let met = match (task.goal, event) {
                (Goal::Solve { max_attempts }, RoundEvent::Solved { attempts }) => {
                    max_attempts.is_none_or(|most| attempts <= most)
                }
                (Goal::Score { at_move, min_score }, RoundEvent::Moved { moves, score })
                    if moves == at_move =>
                {
                    min_score.is_none_or(|least| score >= least)
                }
                (Goal::Score { at_move, .. }, RoundEvent::Stopped { moves }) if moves >= at_move => continue,
                (_, RoundEvent::Moved { .. }) => continue,
                _ => false,
            };
            let run = &mut self.runs[index];
            *run = if met && (drilled || !task.drill) { *run + 1 } else { 0 };
            if *run == task.rounds {
                *run = 0;
                completed.push(index);
            }
        }
        completed
    }

    pub fn drill_turned_off(&mut self, lab: &Lab) {
        self.runs.iter_mut().zip(&lab.tasks).filter(|(_, task)| task.drill).for_each(|(run, _)| *run = 0);
    }
}

#[cfg(test)]
mod tests {
    use super::RoundEvent::*;
    use super::*;

    fn example() -> (Lab, Progress) {
        let lab = Lab::parse(
            include_str!("../../../tests/integration/released_lab.toml").as_bytes(),
            &jiff::tz::TimeZone::UTC,
        )
        .unwrap();
        let progress = Progress::new(&lab);
        (lab, progress)
    }

    #[test]
    fn a_bad_or_left_round_resets_the_run() {
        let (lab, mut progress) = example();
        let search = lab.tasks[0].game;
        for spoiler in [Solved { attempts: 21 }, Stopped { moves: 0 }] {
            for _ in 0..19 {
                assert!(progress.judge(&lab, search, false, Solved { attempts: 20 }).is_empty());
            }
            assert_eq!((progress.run(0), progress.run(2)), (19, 0));
            assert!(progress.judge(&lab, search, false, spoiler).is_empty());
            assert_eq!(progress.run(0), 0);
        }
        let passes: Vec<_> =
            (0..20).flat_map(|_| progress.judge(&lab, search, true, Solved { attempts: 20 })).collect();
        assert_eq!(passes, [0, 2]);
    }

    #[test]
    fn a_score_is_read_at_its_move_only() {
        let (lab, mut progress) = example();
        let mut passes =
            |moves, score| !progress.judge(&lab, lab.tasks[1].game, false, Moved { moves, score }).is_empty();
        assert_eq!(
            [passes(99, 60), passes(100, 48), passes(102, 50), passes(100, 50)],
            [false, false, false, true]
        );
    }
}
