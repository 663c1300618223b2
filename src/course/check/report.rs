//! Verdicts as text for a person, as JSON, and as Gradescope's results.

use std::fmt::Write;

use serde_json::{Value, json};

use super::output::GAP;
use super::verdict::Verdict;
use crate::course::controls::spell_out_controls;
use crate::course::points;

/// Enough for a traceback, and what other threads printed after it.
const LAST_OUTPUT_LINES: usize = 24;
/// Java and Node name an exception before its frames.
const FIRST_OUTPUT_LINES: usize = 6;
const MAX_OUTPUT_LINE_BYTES: usize = 400;

pub fn text(verdict: &Verdict) -> String {
    let task = &verdict.task;
    let extra = if task.extra_credit {
        " (extra credit)"
    } else {
        ""
    };
    match &verdict.failure {
        None => format!("PASS {}{extra}\n", task.name),
        Some(failure) => {
            let details: String = details(verdict)
                .lines()
                .map(|line| format!("  {line}\n"))
                .collect();
            format!("FAIL {}{extra}: {}\n{details}\n", task.name, failure.why)
        }
    }
}

pub fn text_total(verdicts: &[Verdict]) -> String {
    let (points, of) = totals(verdicts);
    if of == 0 {
        format!("Extra points: {points}\n")
    } else {
        format!("Points: {points} of {of}\n")
    }
}

pub fn json(verdicts: &[Verdict]) -> Value {
    let task = |verdict: &Verdict| {
        json!({
            "name": verdict.task.name,
            "passed": verdict.failure.is_none(),
            "why": verdict.failure.as_ref().map(|failure| failure.why.to_string()),
            "message": message(verdict),
            "extra_credit": verdict.task.extra_credit,
            "wire": wire(verdict),
            "output": excerpt(&verdict.output),
        })
    };
    let (points, of) = totals(verdicts);
    json!({"points": points, "of": of, "tasks": verdicts.iter().map(task).collect::<Value>()})
}

pub fn gradescope(verdicts: &[Verdict]) -> Value {
    let test = |verdict: &Verdict| {
        let (score, max_score) = totals(std::slice::from_ref(verdict));
        let cause = verdict
            .failure
            .as_ref()
            .map_or(String::new(), |failure| format!("{}: ", failure.why));
        json!({
            "name": verdict.task.name,
            "score": score,
            "max_score": max_score,
            "status": if verdict.failure.is_none() { "passed" } else { "failed" },
            "output": cause + &details(verdict),
            "output_format": "text",
        })
    };
    json!({"tests": verdicts.iter().map(test).collect::<Value>()})
}

/// The points earned, and those possible without extra credit.
fn totals(verdicts: &[Verdict]) -> (Value, Value) {
    let passed = verdicts
        .iter()
        .filter(|verdict| verdict.failure.is_none())
        .map(|verdict| &verdict.task);
    let required = verdicts
        .iter()
        .map(|verdict| &verdict.task)
        .filter(|task| !task.extra_credit);
    (
        number(passed.map(|task| task.points).sum()),
        number(required.map(|task| task.points).sum()),
    )
}

/// Rounds as the gradebook does, and writes 1 rather than 1.0.
fn number(points: f64) -> Value {
    points::text(points).parse().unwrap_or_default()
}

fn message(verdict: &Verdict) -> String {
    let Some(failure) = &verdict.failure else {
        return "Passed.".to_owned();
    };
    let lines: Vec<_> = failure
        .message
        .split('\n')
        .map(spell_out_controls)
        .collect();
    lines.join("\n")
}

fn details(verdict: &Verdict) -> String {
    let mut text = message(verdict) + "\n";
    let wire_heading = match verdict.failure {
        Some(_) => "The lines on the wire that led to this (> from your program, < to it):",
        None => "The last lines on the wire (> from your program, < to it):",
    };
    let sections = [
        (wire_heading, wire(verdict)),
        ("Your program's output:", excerpt(&verdict.output)),
    ];
    for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        let _ = writeln!(text, "{heading}\n  {}", lines.join("\n  "));
    }
    text
}

/// The first and the last lines that are not blank. A run of equal lines is shown once, with its count.
fn excerpt(output: &str) -> Vec<String> {
    let filled: Vec<_> = output
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let mut runs: Vec<_> = filled.chunk_by(|one, next| one == next).collect();
    if runs.len() > FIRST_OUTPUT_LINES + LAST_OUTPUT_LINES {
        runs.splice(
            FIRST_OUTPUT_LINES..runs.len() - LAST_OUTPUT_LINES,
            [&[GAP][..]],
        );
    }
    let shown = |run: &[&str]| match run.len() {
        1 => spell_out_controls(&shortened(run[0])),
        count => format!("{} [{count} times]", spell_out_controls(&shortened(run[0]))),
    };
    runs.into_iter().map(shown).collect()
}

/// Leaves out the middle of a long line.
fn shortened(line: &str) -> String {
    if line.len() <= MAX_OUTPUT_LINE_BYTES {
        return line.to_owned();
    }
    let half = MAX_OUTPUT_LINE_BYTES / 2;
    let (start, end) = (
        line.floor_char_boundary(half),
        line.ceil_char_boundary(line.len() - half),
    );
    format!("{}{GAP}{}", &line[..start], &line[end..])
}

fn wire(verdict: &Verdict) -> Vec<String> {
    verdict
        .wire
        .iter()
        .map(|line| spell_out_controls(line))
        .collect()
}
