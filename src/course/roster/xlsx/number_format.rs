//! Shows numbers as their cell format does where that makes an id: `00000`, `000\-0000` or `"S"0000`.

use std::collections::HashMap;

use super::xml::{self, Node, attribute, number};
use crate::course::roster::RosterError;

/// Excel's own limit on cell formats.
const MAX_STYLES: usize = 65_490;
/// No id is longer, and each cell that uses a format grows to its length.
const MAX_CODE_BYTES: usize = 64;
/// From here on Excel has rounded the number, since it keeps 15 digits.
const FIRST_ROUNDED: f64 = 1e15;

#[derive(Default)]
pub struct Formats {
    format_of_style: Vec<usize>,
    patterns: HashMap<usize, Vec<Slot>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Digit,
    Literal(char),
}

impl Formats {
    pub fn parse(styles: &str) -> Result<Self, RosterError> {
        let mut formats = Self::default();
        let (mut in_cell_styles, mut in_formats) = (false, false);
        xml::walk(styles, |node| {
            match node {
                Node::Open("cellXfs", _) | Node::Close("cellXfs") => {
                    in_cell_styles = !in_cell_styles
                }
                Node::Open("numFmts", _) | Node::Close("numFmts") => in_formats = !in_formats,
                Node::Open("xf", tag)
                    if in_cell_styles && formats.format_of_style.len() < MAX_STYLES =>
                {
                    formats
                        .format_of_style
                        .push(number(tag, "numFmtId").unwrap_or(0));
                }
                Node::Open("numFmt", tag) if in_formats && formats.patterns.len() < MAX_STYLES => {
                    let pattern = attribute(tag, "formatCode").and_then(|code| pattern(&code));
                    formats
                        .patterns
                        .extend(number(tag, "numFmtId").zip(pattern));
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(formats)
    }

    pub fn show(&self, stored: &str, style: usize) -> String {
        let Ok(value) = stored.trim().parse::<f64>() else {
            return stored.to_owned();
        };
        if value >= FIRST_ROUNDED {
            // The form that the rest of the reader knows as rounded.
            return format!("{value:E}").replace('E', "E+");
        }
        if value < 0.0 || value.fract() != 0.0 {
            return stored.to_owned();
        }
        let digits = (value as u64).to_string();
        match self
            .format_of_style
            .get(style)
            .and_then(|format| self.patterns.get(format))
        {
            Some(pattern) => filled(pattern, &digits),
            None => digits,
        }
    }
}

/// `None` for formats of amounts and dates.
fn pattern(code: &str) -> Option<Vec<Slot>> {
    let for_positive = code
        .split(';')
        .next()
        .filter(|code| code.len() <= MAX_CODE_BYTES)?;
    let (mut chars, mut slots) = (for_positive.chars(), Vec::new());
    while let Some(c) = chars.next() {
        match c {
            '0' => slots.push(Slot::Digit),
            '#' => {}
            '-' | ' ' => slots.push(Slot::Literal(c)),
            '\\' => slots.push(Slot::Literal(chars.next()?)),
            '"' => slots.extend(chars.by_ref().take_while(|&c| c != '"').map(Slot::Literal)),
            // A colour or a locale.
            '[' => _ = chars.find(|&c| c == ']'),
            _ => return None,
        }
    }
    slots.contains(&Slot::Digit).then_some(slots)
}

/// Pads with zeros; digits that don't fit all go in the first slot.
fn filled(pattern: &[Slot], digits: &str) -> String {
    let mut slots_left = pattern.iter().filter(|&&slot| slot == Slot::Digit).count();
    let padded = format!("{digits:0>slots_left$}");
    let (mut shown, mut rest) = (String::new(), padded.as_str());
    for &slot in pattern {
        match slot {
            Slot::Literal(c) => shown.push(c),
            Slot::Digit => {
                slots_left -= 1;
                let (now, later) = rest.split_at(rest.len() - slots_left);
                shown.push_str(now);
                rest = later;
            }
        }
    }
    shown
}
