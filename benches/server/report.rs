//! Turns runs into medians, tables and verdicts.

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use hdrhistogram::Histogram;

use crate::client::PATIENCE;
use crate::load::Run;
use crate::scenario::Scenario;

/// In microseconds, to three digits.
pub fn latency_histogram() -> Histogram<u64> {
    Histogram::new_with_max(2 * PATIENCE.as_micros() as u64, 3).expect("the bounds are valid")
}

pub fn milliseconds(latency: &Histogram<u64>, quantile: f64) -> f64 {
    latency.value_at_quantile(quantile) as f64 / 1e3
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

pub fn per_second(run: &Run) -> f64 {
    run.done as f64 / run.elapsed.as_secs_f64()
}

pub fn cpu_microseconds(run: &Run) -> f64 {
    run.server_cpu.as_secs_f64() * 1e6 / run.done as f64
}

/// One ratio for each repetition: its two runs are close in time, so the machine's drift cancels.
pub fn ratios(above: &[Run], below: &[Run], figure: fn(&Run) -> f64) -> Vec<f64> {
    above
        .iter()
        .zip(below)
        .map(|(above, below)| figure(above) / figure(below))
        .collect()
}

pub fn heading(scenario: Scenario) {
    let value = scenario
        .to_possible_value()
        .expect("every scenario has a name");
    println!(
        "\n{}: {}",
        value.get_name(),
        value.get_help().expect("every scenario is described")
    );
}

/// Prints a row for each series of runs, and then fails if any reply was wrong. `unit` is what they count.
pub fn table(unit: &str, rows: &[(&str, &[Run])]) -> Result<()> {
    let (rate, cpu) = (format!("{unit}/s"), "CPU µs each");
    println!(
        "  {:<18}{rate:>12}{cpu:>13}{:>10}{:>10}{:>10}",
        "", "p50 ms", "p99 ms", "failures"
    );
    for (name, runs) in rows {
        println!(
            "  {name:<18}{:>12.0}{:>13.3}{:>10.2}{:>10.2}{:>10}",
            median(runs.iter().map(per_second)),
            median(runs.iter().map(cpu_microseconds)),
            median(runs.iter().map(|run| milliseconds(&run.latency, 0.5))),
            median(runs.iter().map(|run| milliseconds(&run.latency, 0.99))),
            runs.iter().map(|run| run.wrong).sum::<u64>(),
        );
    }
    rows.iter().flat_map(|(_, runs)| *runs).try_for_each(check)
}

/// A refusal is cheap to send, so a run with wrong replies says nothing about speed.
pub fn check(run: &Run) -> Result<()> {
    if let Some(first) = &run.first_wrong {
        bail!("{} wrong replies in one run, the first: {first}", run.wrong);
    }
    ensure!(run.done > 0, "a run was too short to finish anything");
    Ok(())
}

#[derive(Clone, Copy)]
pub enum Bound {
    AtMost(f64),
    AtLeast(f64),
}

impl Bound {
    fn verdict(self, value: f64) -> String {
        let (sign, bound, met) = match self {
            Self::AtMost(bound) => ("<=", bound, value <= bound),
            Self::AtLeast(bound) => (">=", bound, value >= bound),
        };
        format!("{sign} {bound}: {}", if met { "met" } else { "MISSED" })
    }
}

/// Prints the median of `values` and their spread, beside the `must` bound and then the `aim`, where given.
pub fn figure(what: &str, values: &[f64], targets: &[Bound]) {
    let value = median(values.iter().copied());
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    let most = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    print!("  {what}: {value:.2} ({least:.2} to {most:.2})");
    for (kind, bound) in ["must", "aim"].iter().zip(targets) {
        print!("   {kind} {}", bound.verdict(value));
    }
    println!();
}
