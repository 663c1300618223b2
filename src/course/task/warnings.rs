//! The ways in which a task may pass a program that it should not, or fail one that is right.

use super::{Goal, Rules, Task};
use crate::games::solo::Measure;

/// In a range with fewer numbers, the dealt ranges cannot differ enough from the task's.
const FEWEST_NUMBERS: u64 = 32;
/// A coin reaches six standard deviations once in a thousand million runs, and a program can try millions.
const SAFE_DEVIATIONS: f64 = 6.0;
/// About this many replies to moves fit the 32 KiB that a session holds back. Further lines wait
/// until those have left.
const DELAYED_REPLIES: f64 = 650.0;
/// A strict drill stops one reply of each run for this many seconds.
const STALL_SECONDS: f64 = 1.5;
/// The pauses between the pieces of a drilled reply add up to about this many seconds.
const DRILLED_REPLY_SECONDS: f64 = 0.004;

impl Task {
    /// The ways in which it can be passed blind or by luck, or cannot be passed. Each continues a
    /// sentence that starts with the task's name.
    pub fn warnings(&self) -> Vec<String> {
        self.rules()
            .map(|rules| rules.warnings())
            .unwrap_or_default()
    }
}

impl Rules {
    fn warnings(&self) -> Vec<String> {
        let (game, mut warnings) = (&self.game.setup, Vec::new());
        let (is_dealt, turns) = match (game.measure(), self.goal) {
            (Measure::Attempts { range, par, .. }, _) => {
                if self.strict && range.width() < FEWEST_NUMBERS {
                    warnings.push(format!(
                        "can be passed by luck, in so small a range; give it over {FEWEST_NUMBERS} numbers"
                    ));
                }
                (self.strict, par)
            }
            (_, Goal::Score { at_move, .. }) | (Measure::Score { at_move }, _) => (false, at_move),
        };
        warnings.extend(self.needs_more_time());
        warnings.extend(self.needs_luck());
        if let Some((delay, limit)) = self.delay.zip(self.time_limit) {
            if delay.as_secs_f64() * (turns + 1) as f64 * self.rounds as f64 <= limit.as_secs_f64()
            {
                warnings.push(
                    "can be passed without pipelining; lower within_seconds, or raise delay_ms"
                        .into(),
                );
            }
            // A task with a delay tests pipelining, so a fixed list of moves is a fair answer.
            if matches!(self.goal, Goal::Score { .. }) {
                let batches = (turns as f64 * self.rounds as f64 / DELAYED_REPLIES).ceil();
                if delay.as_secs_f64() * batches >= limit.as_secs_f64() {
                    warnings.push(format!(
                        "may be too fast for any program, since only about {DELAYED_REPLIES} replies are delayed at \
                         once; raise within_seconds, or lower moves or delay_ms"
                    ));
                }
                return warnings;
            }
        }
        match self.goal {
            Goal::Solve {
                max_attempts: None, ..
            } if self.game.is_search() => {
                warnings.push(
                    "can be passed blind, by trying every number; add within_par = true".into(),
                );
            }
            Goal::Score { at_move, min_score } => {
                let deviations =
                    min_score.unwrap_or(0) as f64 * (self.rounds as f64 / at_move as f64).sqrt();
                if deviations < SAFE_DEVIATIONS && self.needs_luck().is_none() {
                    warnings.push(
                        "can be passed by luck, with a coin and enough tries; raise min_score or rounds"
                            .into(),
                    );
                }
            }
            Goal::Solve { .. } => {}
        }
        if let Some(loophole) = game.loophole().filter(|_| !is_dealt) {
            let fix = if matches!(self.goal, Goal::Solve { .. }) {
                "; add strict = true"
            } else {
                ""
            };
            warnings.push(format!("can be passed {loophole}{fix}"));
        }
        if self.drill && !self.strict {
            warnings
                .push("can be passed by luck, with a sleep and one recv; add strict = true".into());
        }
        warnings
    }

    /// Warns of a goal beyond what the best program can count on.
    fn needs_luck(&self) -> Option<String> {
        match (self.goal, self.game.setup.measure()) {
            (
                Goal::Solve {
                    max_attempts: Some(most),
                    ..
                },
                Measure::Attempts { par, .. },
            ) if most < par && self.game.is_search() => Some(format!(
                "cannot be passed except by luck, since the best search may need {par} attempts; raise max_attempts"
            )),
            (
                Goal::Score {
                    at_move,
                    min_score: Some(least),
                },
                _,
            ) => {
                let best = best_expected_score(&self.game.words, at_move);
                (least > best as i64).then(|| format!(
                    "cannot be passed except by luck, since no program can expect a score above {best} at move \
                     {at_move}; lower min_score, or choose another opponent"
                ))
            }
            _ => None,
        }
    }

    /// Warns of a time limit that the server's own pauses use up, however a program pipelines.
    fn needs_more_time(&self) -> Option<String> {
        let (limit, rounds) = (self.time_limit?.as_secs_f64(), self.rounds as f64);
        let mut seconds = if self.strict && self.drill {
            STALL_SECONDS
        } else {
            0.0
        };
        if let (Goal::Solve { max_attempts, .. }, Measure::Attempts { par, .. }) =
            (self.goal, self.game.setup.measure())
        {
            // With no attempt to spare, each guess needs the reply before it. A dealt round needs its first.
            let waits = if self.game.is_search() && max_attempts.is_some_and(|most| most <= par) {
                par
            } else {
                u64::from(self.strict)
            };
            seconds += rounds * waits as f64 * self.delay.unwrap_or_default().as_secs_f64();
            if self.drill {
                seconds += rounds * par as f64 * DRILLED_REPLY_SECONDS;
            }
        }
        (seconds >= limit).then(|| format!(
            "may be too fast for any program, since the server's own pauses take about {seconds:.1} s; raise \
             within_seconds"
        ))
    }
}

/// A bound on the mean score of any program. A move that the opponent leaves to a coin is worth nothing.
fn best_expected_score(game: &str, moves: u64) -> u64 {
    match game {
        "forecast random" => 0,
        "forecast lab" => moves - moves / 4,
        // This is the allowance of its guard.
        "forecast mindreader" => moves.min(8 + moves.max(100).isqrt()),
        _ => moves,
    }
}
