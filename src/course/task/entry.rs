//! Reads a `[[task]]` table of a lab file.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use strum::VariantNames;
use toml::Spanned;

use super::deck::FEWEST_ROUNDS;
use super::{Game, Goal, Kind, Rules, Stage, Task};
use crate::course::lab::Description;
use crate::course::mistake::{Mistake, at};
use crate::games::solo::Measure;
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
    #[serde(default)]
    description: Description,
    game: Option<Spanned<String>>,
    #[serde(default)]
    login: bool,
    server: Option<Spanned<String>>,
    points: Option<Spanned<f64>>,
    #[serde(default)]
    extra_credit: bool,
    #[serde(default)]
    drill: bool,
    strict: Option<Spanned<bool>>,
    #[serde(default)]
    tls: bool,
    #[serde(default)]
    unaided: bool,
    #[serde(default)]
    notes: bool,
    #[serde(default)]
    receipt: bool,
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
            description: self.description.clone(),
            points: self
                .points
                .as_ref()
                .map_or(1.0, |points| points.get_ref().abs()),
            extra_credit: self.extra_credit,
            kind: self.kind()?,
        })
    }

    fn kind(&self) -> Result<Kind, Mistake> {
        let mistake = |cause: &str| Err(at(&self.name, cause));
        if let Some(stage) = &self.server {
            return self.stage(stage).map(Kind::Server);
        }
        match (&self.game, self.login) {
            (Some(game), false) => Ok(Kind::Play(Arc::new(self.rules(game)?))),
            (None, false) => mistake(
                "missing field `game`: give the task a game, a server stage, or login = true",
            ),
            (Some(_), true) => mistake("a task has a game or login = true, not both"),
            (None, true) if self.has_rules() => {
                mistake("a task with login = true has no rounds, so it takes no keys about them")
            }
            (None, true) => Ok(Kind::Login),
        }
    }

    fn stage(&self, word: &Spanned<String>) -> Result<Stage, Mistake> {
        if self.game.is_some() || self.login || self.has_rules() {
            return Err(at(
                word,
                "a task with server takes no game, login or keys about rounds",
            ));
        }
        let stages = Stage::VARIANTS.join(", ");
        let unknown = |_| {
            at(
                word,
                format!("server names a stage, which is one of {stages}"),
            )
        };
        word.get_ref().trim().parse().map_err(unknown)
    }

    /// Whether it has any key that only a task with a game can use.
    fn has_rules(&self) -> bool {
        let numbers = [
            &self.delay_ms,
            &self.rounds,
            &self.max_attempts,
            &self.moves,
            &self.min_score,
        ];
        let switches = [self.drill, self.tls, self.unaided, self.notes, self.receipt];
        numbers.iter().any(|key| key.is_some())
            || switches.contains(&true)
            || self.strict.is_some()
            || self.within_par.is_some()
            || self.within_seconds.is_some()
    }

    fn rules(&self, words: &Spanned<String>) -> Result<Rules, Mistake> {
        let game = Game::try_from(words.get_ref().clone()).map_err(|cause| at(words, cause))?;
        let rounds = positive("rounds", &self.rounds)?.unwrap_or(1);
        if let (Some(place), Measure::Attempts { .. }, ..FEWEST_ROUNDS) =
            (self.strict_key(), game.setup.measure(), rounds)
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
            goal: self.goal(game.setup.measure())?,
            game,
            drill: self.drill,
            strict: self.strict_key().is_some(),
            tls: self.tls,
            unaided: self.unaided,
            notes: self.notes,
            receipt: self.receipt,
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
