//! Reads a `[[task]]` table of a lab file.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::deck::FEWEST_ROUNDS;
use super::{Game, Goal, Kind, Rules, Task};
use crate::course::mistake::{Mistake, at};
use crate::games::solo::Measure;
use crate::games::{self, Setup};
use crate::protocol::argument;

const MAX_POINTS: f64 = 1_000_000.0;
const MAX_DELAY_MS: i64 = 10_000;
const SECONDS: RangeInclusive<f64> = 0.001..=1_000_000.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaskEntry {
    pub name: Spanned<String>,
    #[serde(default)]
    was: Vec<String>,
    game: Spanned<String>,
    points: Option<Spanned<f64>>,
    #[serde(default)]
    extra_credit: bool,
    #[serde(default)]
    drill: bool,
    strict: Option<Spanned<bool>>,
    #[serde(default)]
    tls: bool,
    delay_ms: Option<Spanned<i64>>,
    within_seconds: Option<Spanned<f64>>,
    rounds: Option<Spanned<i64>>,
    within_par: Option<Spanned<bool>>,
    max_attempts: Option<Spanned<i64>>,
    moves: Option<Spanned<i64>>,
    min_score: Option<Spanned<i64>>,
}

impl TaskEntry {
    pub fn check(&self) -> Result<Task, Mistake> {
        let name = argument::word("task's name", self.name.get_ref())
            .map_err(|refusal| at(&self.name, refusal.why))?;
        if let Some(points) = self
            .points
            .as_ref()
            .filter(|points| !(0.0..=MAX_POINTS).contains(points.get_ref()))
        {
            return Err(at(points, format!("points must be from 0 to {MAX_POINTS}")));
        }
        Ok(Task {
            name: name.to_owned(),
            was: self.was.clone(),
            points: self
                .points
                .as_ref()
                .map_or(1.0, |points| points.get_ref().abs()),
            extra_credit: self.extra_credit,
            kind: Kind::Play(Arc::new(self.rules()?)),
        })
    }

    fn rules(&self) -> Result<Rules, Mistake> {
        let game = match games::parse(self.game.get_ref()) {
            Ok((Setup::Solo(game), None)) => game,
            Ok(_) => {
                return Err(at(
                    &self.game,
                    "seeded rounds, tables and duels never count; name a solo game",
                ));
            }
            Err(refusal) => {
                return Err(at(
                    &self.game,
                    format!("game holds the words after NEW. {}", refusal.why),
                ));
            }
        };
        let rounds = positive("rounds", &self.rounds)?.unwrap_or(1);
        if let (Some(place), Measure::Attempts { .. }, ..FEWEST_ROUNDS) =
            (self.strict_key(), game.measure(), rounds)
        {
            let cause = format!(
                "a strict task of this game needs rounds = {FEWEST_ROUNDS} or more, to deal each kind"
            );
            return Err(self
                .rounds
                .as_ref()
                .map_or_else(|| at(place, &cause), |place| at(place, &cause)));
        }
        if let Some(place) = self
            .delay_ms
            .as_ref()
            .filter(|delay| !(0..=MAX_DELAY_MS).contains(delay.get_ref()))
        {
            return Err(at(
                place,
                format!("delay_ms must be from 0 to {MAX_DELAY_MS}"),
            ));
        }
        if let Some(place) = self
            .within_seconds
            .as_ref()
            .filter(|limit| !SECONDS.contains(limit.get_ref()))
        {
            return Err(at(
                place,
                format!(
                    "within_seconds must be from {} to {}",
                    SECONDS.start(),
                    SECONDS.end()
                ),
            ));
        }
        Ok(Rules {
            rounds,
            goal: self.goal(game.measure())?,
            game: Game {
                words: game.to_string(),
                setup: game,
            },
            drill: self.drill,
            strict: self.strict_key().is_some(),
            tls: self.tls,
            delay: self
                .delay_ms
                .as_ref()
                .map(|delay| Duration::from_millis(delay.get_ref().unsigned_abs()))
                .filter(|delay| !delay.is_zero()),
            time_limit: self
                .within_seconds
                .as_ref()
                .map(|limit| Duration::from_secs_f64(*limit.get_ref())),
        })
    }

    fn strict_key(&self) -> Option<&Spanned<bool>> {
        self.strict.as_ref().filter(|strict| *strict.get_ref())
    }

    fn goal(&self, measure: Measure) -> Result<Goal, Mistake> {
        let (par, fewest) = match measure {
            // A strict run has adaptive rounds, so no luck can bring it below par.
            Measure::Attempts { par, .. } if self.strict_key().is_some() => (par, par),
            Measure::Attempts { par, fewest, .. } => (par, fewest),
            Measure::Score { at_move } => return self.score_goal(at_move),
        };
        if let Some(place) = self.moves.as_ref().or(self.min_score.as_ref()) {
            return Err(at(
                place,
                "moves and min_score belong to forecast; use within_par or max_attempts",
            ));
        }
        let within_par = self
            .within_par
            .as_ref()
            .is_some_and(|within| *within.get_ref());
        let max_attempts = positive("max_attempts", &self.max_attempts)?;
        match &self.max_attempts {
            Some(place) if within_par => {
                Err(at(place, "give within_par or max_attempts, not both"))
            }
            Some(place) if max_attempts < Some(fewest) => Err(at(
                place,
                format!("nobody wins this adaptive game in fewer than {fewest} attempts"),
            )),
            _ => Ok(Goal::Solve {
                max_attempts: max_attempts.or(within_par.then_some(par)),
                within_par,
            }),
        }
    }

    fn score_goal(&self, default_move: u64) -> Result<Goal, Mistake> {
        let misplaced =
            "within_par and max_attempts belong to guess and feedback; use moves and min_score";
        let within_par = self.within_par.as_ref().map(|place| at(place, misplaced));
        if let Some(mistake) =
            within_par.or(self.max_attempts.as_ref().map(|place| at(place, misplaced)))
        {
            return Err(mistake);
        }
        let at_move = positive("moves", &self.moves)?.unwrap_or(default_move);
        match &self.min_score {
            Some(least) if *least.get_ref() > at_move as i64 => Err(at(
                least,
                format!("{at_move} moves score {at_move} at most"),
            )),
            least => Ok(Goal::Score {
                at_move,
                min_score: least.as_ref().map(|least| *least.get_ref()),
            }),
        }
    }
}

fn positive(key: &str, value: &Option<Spanned<i64>>) -> Result<Option<u64>, Mistake> {
    match value {
        Some(value) if *value.get_ref() < 1 => Err(at(value, format!("{key} must be 1 or more"))),
        _ => Ok(value.as_ref().map(|value| value.get_ref().unsigned_abs())),
    }
}
