//! Reads recorded people.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::accuracy::FOLDS;
use crate::protocol::bit::Bit;

#[derive(Debug)]
pub struct Person {
    pub moves: Vec<Bit>,
    /// The bits they played against, if they had an opponent. A match was a loss.
    pub faced: Option<Vec<Bit>>,
}

#[derive(Debug)]
pub struct Study {
    pub name: String,
    pub people: Vec<Person>,
}

impl Study {
    pub fn read(path: &Path) -> Result<Self> {
        let read = |path: &Path| {
            let lines = || parse(&fs::read_to_string(path)?);
            lines().with_context(|| format!("cannot read {}", path.display()))
        };
        let moves = read(path)?;
        let opponents = path.with_extension("opp");
        let faced = opponents.exists().then(|| read(&opponents)).transpose()?;
        let people =
            pair(moves, faced).with_context(|| format!("cannot use {}", path.display()))?;
        let name = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .escape_debug()
            .to_string();
        Ok(Self { name, people })
    }
}

fn parse(text: &str) -> Result<Vec<Vec<Bit>>> {
    let lines = (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty());
    let bit = |line: usize, digit: char| match digit {
        '0' | '1' => Ok(Bit::from(digit == '1')),
        _ => bail!("line {line} holds {digit:?}, where only 0 and 1 may stand"),
    };
    lines
        .map(|(number, line)| line.chars().map(|digit| bit(number, digit)).collect())
        .collect()
}

fn pair(moves: Vec<Vec<Bit>>, faced: Option<Vec<Vec<Bit>>>) -> Result<Vec<Person>> {
    let count = moves.len();
    ensure!(
        count >= FOLDS,
        "cross-validation needs {FOLDS} people, and it has {count}"
    );
    if let Some(faced) = &faced {
        ensure!(
            faced.len() == count,
            "it has {count} people, and its .opp file {}",
            faced.len()
        );
        for (person, (moves, faced)) in (1..).zip(moves.iter().zip(faced)) {
            let (made, met) = (moves.len(), faced.len());
            ensure!(
                made == met,
                "person {person} has {made} moves, and {met} in the .opp file"
            );
        }
    }
    let mut faced = faced.into_iter().flatten();
    Ok(moves
        .into_iter()
        .map(|moves| Person {
            moves,
            faced: faced.next(),
        })
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_lines_and_windows_line_ends_are_fine() {
        assert_eq!(
            parse("01\r\n\r\n1").unwrap(),
            [vec![Bit::Zero, Bit::One], vec![Bit::One]]
        );
    }

    #[test]
    fn a_bad_file_is_refused_with_the_cause() {
        let refusal = |moves: &str, faced: &str| {
            parse(moves)
                .and_then(|moves| pair(moves, Some(parse(faced)?)))
                .unwrap_err()
                .to_string()
        };
        let five = "0\n0\n0\n0\n0";
        assert_eq!(
            refusal("0\n\n012", ""),
            "line 3 holds '2', where only 0 and 1 may stand"
        );
        assert_eq!(
            refusal("", ""),
            "cross-validation needs 5 people, and it has 0"
        );
        assert_eq!(refusal(five, "0"), "it has 5 people, and its .opp file 1");
        assert_eq!(
            refusal(five, "0\n01\n0\n0\n0"),
            "person 2 has 1 moves, and 2 in the .opp file"
        );
    }
}
