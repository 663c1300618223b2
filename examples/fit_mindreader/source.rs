//! Writes fitted weights as a Rust module.

use crate::games::forecaster::mindreader::filter::Belief;
use crate::games::forecaster::mindreader::model::Population;
use crate::recording::Study;

/// Keeps the lines within the project's width.
const NUMBERS_A_LINE: usize = 8;

pub fn rust(population: &Population, studies: &[Study]) -> String {
    let studies: Vec<_> = studies
        .iter()
        .map(|study| format!("{} ({} people)", study.name, study.people.len()))
        .collect();
    format!(
        "//! Written by `examples/fit_mindreader`: do not edit. `docs/forecasters.md` credits the data.
//!
//! Fitted to {}.

use super::filter::Belief;
use super::model::Population;

#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = \"a weight may fall near a constant by chance\")]
pub static POPULATION: Population = Population {{
    habits: {},
    reactions: {},
}};
",
        studies.join(", "),
        belief(&population.habits),
        belief(&population.reactions),
    )
}

fn belief<const N: usize>(belief: &Belief<N>) -> String {
    let rows: String = belief
        .covariance
        .iter()
        .map(|row| format!("            {},\n", array(row)))
        .collect();
    let mean = array(&belief.mean);
    format!(
        "Belief {{\n        mean:\n            {mean},\n        covariance: [\n{rows}        ],\n    }}"
    )
}

fn array(numbers: &[f32]) -> String {
    let line = |numbers: &[f32]| {
        numbers
            .iter()
            .map(|number| format!("{number:8.5}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    format!(
        "[{}]",
        numbers
            .chunks(NUMBERS_A_LINE)
            .map(line)
            .collect::<Vec<_>>()
            .join(",\n             ")
    )
}
