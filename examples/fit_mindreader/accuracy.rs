//! Replays recorded people against each forecaster. Nobody is scored by weights that were fitted to them.

use indicatif::ProgressBar;

use crate::baseline::{ContextTree, Stream};
use crate::fit;
use crate::games::forecaster::mindreader::Mindreader;
use crate::games::forecaster::mindreader::model::{Model, Population};
use crate::games::forecaster::{Forecaster, Opponent};
use crate::games::seed::Seed;
use crate::protocol::bit::Turn;
use crate::recording::{Person, Study};

/// The people of each file are dealt into so many folds in turn.
pub const FOLDS: usize = 5;

/// The length of a short game, scored apart to show how fast a forecaster learns.
pub const OPENING_MOVES: usize = 120;

/// Each person is replayed with so many seeds, to average out the forecasters' coins.
const REPLAYS: usize = 20;

/// The rows that [`measure`] returns.
const ROWS: usize = 9;

/// The percentage of one person's moves that were forecast.
#[derive(Clone, Copy, Default)]
pub struct Score {
    pub whole: f64,
    pub opening: f64,
}

pub struct Row {
    pub label: &'static str,
    /// By study, then by person. Empty where the row does not apply.
    pub scores: Vec<Vec<Score>>,
}

/// The wins and losses that a forecaster learns from.
#[derive(Clone, Copy)]
enum Outcomes {
    /// Those of its own forecasts, as on the server. The recorded person never saw them.
    Own,
    /// Those that the person really saw.
    Recorded,
}

/// How often [`measure`] advances the progress bar.
pub fn steps(studies: &[Study]) -> u64 {
    (FOLDS + studies.len() + ROWS) as u64
}

pub fn measure(studies: &[Study], progress: &ProgressBar) -> [Row; ROWS] {
    progress.set_message("fitting");
    let fit_without = |left_out: &dyn Fn(usize, usize) -> bool| {
        let population = fit::population(people_except(studies, left_out).into_iter());
        progress.inc(1);
        population
    };
    let by_fold: Vec<Population> = (0..FOLDS)
        .map(|fold| fit_without(&|_, person| person % FOLDS == fold))
        .collect();
    let by_study: Vec<Population> = (0..studies.len())
        .map(|unseen| fit_without(&|study, _| study == unseen))
        .collect();

    let row = |label, outcomes, start: &dyn Fn(usize, usize) -> _| {
        progress.set_message(label);
        let score_study = |(study, Study { people, .. }): (usize, &Study)| {
            let score = |(index, person)| replay(person, index, outcomes, || start(study, index));
            people.iter().enumerate().filter_map(score).collect()
        };
        let scores = studies.iter().enumerate().map(score_study).collect();
        progress.inc(1);
        Row { label, scores }
    };
    let opponent = |name| Opponent::named(name).expect("a built-in opponent").start();
    let guarded = |population| Box::new(Mindreader::new(population)) as Box<dyn Forecaster>;
    let unguarded = |population| Box::new(Model::new(population)) as Box<dyn Forecaster>;
    let mut rows = [
        row("`mindreader`", Outcomes::Own, &|_, person| {
            guarded(&by_fold[person % FOLDS])
        }),
        row("`lab`", Outcomes::Own, &|_, _| opponent("lab")),
        row("`shannon`", Outcomes::Own, &|_, _| opponent("shannon")),
        row("`aaronson`", Outcomes::Own, &|_, _| opponent("aaronson")),
        row("context tree on bits", Outcomes::Own, &|_, _| {
            Box::new(ContextTree::new(Stream::Bits))
        }),
        row("context tree on changes", Outcomes::Own, &|_, _| {
            Box::new(ContextTree::new(Stream::Changes))
        }),
        row("`mindreader`, no guard", Outcomes::Own, &|_, person| {
            unguarded(&by_fold[person % FOLDS])
        }),
        row(
            "`mindreader`, real outcomes",
            Outcomes::Recorded,
            &|_, person| guarded(&by_fold[person % FOLDS]),
        ),
        row(
            "`mindreader`, fitted to other files",
            Outcomes::Own,
            &|study, _| guarded(&by_study[study]),
        ),
    ];
    if let ([_], [.., transfer]) = (studies, &mut rows) {
        transfer.scores[0].clear();
    }
    rows
}

/// `left_out` is given the index of a study, and that of a person in it.
fn people_except<'a>(
    studies: &'a [Study],
    left_out: &dyn Fn(usize, usize) -> bool,
) -> Vec<&'a Person> {
    let mut people = Vec::new();
    for (study, Study { people: all, .. }) in studies.iter().enumerate() {
        let kept = all
            .iter()
            .enumerate()
            .filter(|&(index, _)| !left_out(study, index));
        people.extend(kept.map(|(_, person)| person));
    }
    people
}

/// `None` if recorded outcomes are asked for and the person has none.
fn replay<'a>(
    person: &Person,
    index: usize,
    outcomes: Outcomes,
    start: impl Fn() -> Box<dyn Forecaster + 'a>,
) -> Option<Score> {
    let faced = match outcomes {
        Outcomes::Own => None,
        Outcomes::Recorded => Some(person.faced.as_ref()?),
    };
    let mut dice = Seed::Chosen(format!("person-{index}").into()).dice();
    let (mut whole, mut opening) = (0, 0);
    for _ in 0..REPLAYS {
        let mut forecaster = start();
        for (played, &yours) in person.moves.iter().enumerate() {
            let forecast = forecaster.forecast(dice.coin());
            whole += usize::from(forecast == yours);
            opening += usize::from(forecast == yours && played < OPENING_MOVES);
            forecaster.learn(Turn {
                yours,
                theirs: faced.map_or(forecast, |faced| faced[played]),
            });
        }
    }
    let percent = |hits: usize, moves: usize| 100.0 * hits as f64 / (moves * REPLAYS) as f64;
    let moves = person.moves.len();
    Some(Score {
        whole: percent(whole, moves),
        opening: percent(opening, moves.min(OPENING_MOVES)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::bit::Bit;

    #[test]
    fn every_move_is_scored_and_the_opening_apart() {
        let person = Person {
            moves: (0..200).map(|index| Bit::from(index < 90)).collect(),
            faced: None,
        };
        let always_one = || Opponent::named("constant").unwrap().start();
        let score = replay(&person, 0, Outcomes::Own, always_one).unwrap();
        assert_eq!((score.whole, score.opening), (45.0, 75.0));
        assert!(replay(&person, 0, Outcomes::Recorded, always_one).is_none());
    }
}
