//! Applies the number formats that make an id, such as `00000`, `000\-0000` or `"S"0000`.

/// A longer format makes no id, and each cell that uses a format grows to its length.
const MAX_CODE_BYTES: usize = 64;
/// Excel keeps 15 digits, so it has rounded any number from this one up.
const FIRST_ROUNDED: f64 = 1e15;

#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Digit,
    Literal(char),
}

pub fn show(number: f64, format: &str) -> String {
    if number >= FIRST_ROUNDED {
        // `cell::is_scientific` recognises this form as a rounded number.
        return format!("{number:E}").replace('E', "E+");
    }
    let digits = number.to_string();
    match pattern(format) {
        Some(pattern) if number >= 0.0 && number.fract() == 0.0 => filled(&pattern, &digits),
        _ => digits,
    }
}

/// Returns `None` for any other format, such as that of an amount or a date.
fn pattern(code: &str) -> Option<Vec<Slot>> {
    let start = &code[..code.floor_char_boundary(2 * MAX_CODE_BYTES)];
    let for_positive = start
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
            // Brackets hold a colour or a locale.
            '[' => _ = chars.find(|&c| c == ']'),
            _ => return None,
        }
    }
    slots.contains(&Slot::Digit).then_some(slots)
}

/// Pads with zeros. If there are more digits than slots, the first slot takes the extra ones.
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
