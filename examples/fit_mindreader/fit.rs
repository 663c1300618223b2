//! Empirical Bayes: finds how the weights of the cues vary between people, by expectation-maximisation.

use std::array;

use crate::games::forecaster::mindreader::cues::History;
use crate::games::forecaster::mindreader::filter::{Belief, Filter, FilterSettings};
use crate::games::forecaster::mindreader::model::{Population, TYPICAL};
use crate::protocol::bit::Turn;
use crate::recording::Person;

/// Habits drift, so long recordings are cut into spells of at least this many moves. Shorter spells say
/// too little about each weight, and cross-validate worse.
const SPELL_MOVES: usize = 250;

/// Cross-validated accuracy has stopped rising by then.
const ITERATIONS: usize = 30;

/// Of each weight before any fitting: habits of about 5 points either way.
const STARTING_VARIANCE: f32 = 0.04;

/// The part of each correlation that is kept. The rest is mostly the noise of a small sample.
const CORRELATION_KEPT: f32 = 0.8;

/// Within a spell a person's weights are taken to be fixed.
const UNCHANGING: FilterSettings = FilterSettings {
    mean_scale: 1.0,
    covariance_scale: 1.0,
    memory: 1.0,
};

#[derive(Clone)]
struct Choice<const N: usize> {
    cues: [f32; N],
    offset: f32,
    kept: bool,
}

struct Spell<const N: usize> {
    choices: Vec<Choice<N>>,
    /// A person's spells add up to 1, however long they played.
    weight: f32,
}

pub fn population<'a>(people: impl Iterator<Item = &'a Person> + Clone) -> Population {
    let habit_spells = |person| spells(choices(person, |history, _| (history.habit_cues(), 0.0)));
    let habits = belief(&people.clone().flat_map(habit_spells).collect::<Vec<_>>());

    // Reactions explain what habits leave over, and only people who had an opponent show any.
    let reaction_spells = |person| {
        let mut typical = Filter::new(&habits, TYPICAL);
        spells(choices(person, |history, kept| {
            let offset = typical.predict(&history.habit_cues(), 0.0);
            typical.learn(kept);
            (history.reaction_cues(), offset)
        }))
    };
    let opposed = people.filter(|person| person.faced.is_some());
    let reactions = belief(&opposed.flat_map(reaction_spells).collect::<Vec<_>>());
    Population { habits, reactions }
}

/// Every move but the first, with the cues and offset that `look` draws from the history before it.
fn choices<const N: usize>(
    person: &Person,
    mut look: impl FnMut(&History, bool) -> ([f32; N], f32),
) -> Vec<Choice<N>> {
    let mut history = History::default();
    let mut choices = Vec::new();
    for (&yours, &theirs) in person
        .moves
        .iter()
        .zip(person.faced.as_ref().unwrap_or(&person.moves))
    {
        if let Some(kept) = history.last().map(|last| last == yours) {
            let (cues, offset) = look(&history, kept);
            choices.push(Choice { cues, offset, kept });
        }
        history.push(Turn { yours, theirs });
    }
    choices
}

fn spells<const N: usize>(choices: Vec<Choice<N>>) -> Vec<Spell<N>> {
    let length = choices
        .len()
        .div_ceil((choices.len() / SPELL_MOVES).max(1))
        .max(1);
    let weight = |spell: &[Choice<N>]| spell.len() as f32 / choices.len() as f32;
    choices
        .chunks(length)
        .map(|spell| Spell {
            choices: spell.to_vec(),
            weight: weight(spell),
        })
        .collect()
}

fn belief<const N: usize>(spells: &[Spell<N>]) -> Belief<N> {
    let covariance = matrix(|row, column| {
        if row == column {
            STARTING_VARIANCE
        } else {
            0.0
        }
    });
    let start = Belief {
        mean: [0.0; N],
        covariance,
    };
    if spells.is_empty() {
        return start;
    }
    let Belief { mean, covariance } =
        (0..ITERATIONS).fold(start, |prior, _| improve(&prior, spells));
    let kept = |row, column| if row == column { 1.0 } else { CORRELATION_KEPT };
    Belief {
        mean,
        covariance: matrix(|row, column| covariance[row][column] * kept(row, column)),
    }
}

/// Infers each spell's weights under `prior`, and returns the mean and covariance of them all.
fn improve<const N: usize>(prior: &Belief<N>, spells: &[Spell<N>]) -> Belief<N> {
    let infer = |spell: &Spell<N>| {
        let mut filter = Filter::new(prior, UNCHANGING);
        for choice in &spell.choices {
            filter.predict(&choice.cues, choice.offset);
            filter.learn(choice.kept);
        }
        filter.belief
    };
    let inferred: Vec<_> = spells.iter().map(infer).collect();
    let total: f32 = spells.iter().map(|spell| spell.weight).sum();
    let average = |of: &dyn Fn(&Belief<N>) -> f32| {
        inferred
            .iter()
            .zip(spells)
            .map(|(belief, spell)| spell.weight * of(belief))
            .sum::<f32>()
            / total
    };
    let mean: [f32; N] = array::from_fn(|cue| average(&|one| one.mean[cue]));
    let covariance = matrix(|row, column| {
        average(&|one| {
            one.covariance[row][column]
                + (one.mean[row] - mean[row]) * (one.mean[column] - mean[column])
        })
    });
    Belief { mean, covariance }
}

fn matrix<const N: usize>(cell: impl Fn(usize, usize) -> f32) -> [[f32; N]; N] {
    array::from_fn(|row| array::from_fn(|column| cell(row, column)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::seed::Seed;
    use crate::protocol::bit::Bit;

    #[test]
    fn it_recovers_the_mean_and_variance_of_a_population() {
        let mut dice = Seed::Chosen("people".into()).dice();
        // Half keep their bit 500 times in 1,000 and half 731 times: log-odds of 0 and 1.
        let spell = |keeps: u64| {
            let choice = |_| Choice {
                cues: [1.0],
                offset: 0.0,
                kept: dice.up_to(999) < keeps,
            };
            Spell {
                choices: (0..120).map(choice).collect(),
                weight: 1.0,
            }
        };
        let spells: Vec<_> = [500, 731].repeat(50).into_iter().map(spell).collect();
        let Belief {
            mean: [mean],
            covariance: [[variance]],
        } = belief(&spells);
        assert!(
            (mean - 0.5).abs() < 0.06 && (variance - 0.25).abs() < 0.06,
            "{mean}, {variance}"
        );
    }

    #[test]
    fn people_of_one_move_teach_nothing() {
        let person = Person {
            moves: vec![Bit::One],
            faced: Some(vec![Bit::One]),
        };
        assert_eq!(
            population([&person].into_iter()),
            population([].into_iter())
        );
    }
}
