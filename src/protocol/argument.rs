//! Reads the words that follow a verb.

use std::num::IntErrorKind;
use std::ops::RangeInclusive;

use super::answer::Answer;
use super::bit::Bit;
use super::range::Range;
use super::refusal::{Code, Echo, Refusal};
use super::verb::Verb;

/// Ends the refusal of a guess.
pub const NO_COST: &str = " That cost you no attempt.";
const MAX_WORD: usize = 64;
/// `MOVES` takes at most this many bits, since both sides' bits must fit in one reply.
const MAX_BITS: usize = 100;

/// Splits off the first word. Both parts are trimmed.
pub fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii();
    let end = text
        .bytes()
        .position(|byte| byte.is_ascii_whitespace())
        .unwrap_or(text.len());
    let (word, rest) = text.split_at(end);
    (word, rest.trim_ascii_start())
}

/// What follows `key=`, if `word` starts so.
pub fn value_of<'a>(key: &str, word: &'a str) -> Option<&'a str> {
    word.split_once('=')
        .filter(|pair| pair.0.eq_ignore_ascii_case(key))
        .map(|pair| pair.1)
}

/// Whether the words after `NEW` ask for a task.
pub fn names_task(words: &str) -> bool {
    words
        .split_ascii_whitespace()
        .any(|word| value_of("task", word).is_some())
}

/// Refuses a command's arguments, giving `cause` and the command's usage.
pub fn misuse(verb: Verb, cause: impl std::fmt::Display) -> Refusal {
    Code::BadArgument.because(format!("{cause} Type {}.", verb.entry().usage))
}

/// Refuses any word after the verb.
pub fn nothing(verb: Verb, rest: &str) -> Result<(), Refusal> {
    match split_word(rest).0 {
        "" => Ok(()),
        extra => Err(misuse(
            verb,
            format!("{} is one word too many.", Echo(extra)),
        )),
    }
}

/// Returns the one word after the verb, if there is one, and refuses a second.
pub fn optional(verb: Verb, rest: &str) -> Result<Option<&str>, Refusal> {
    let (word, rest) = split_word(rest);
    nothing(verb, rest)?;
    Ok(Some(word).filter(|word| !word.is_empty()))
}

/// Returns the one word after the verb, and refuses none or two.
pub fn required(verb: Verb, rest: &str) -> Result<&str, Refusal> {
    let missing = || {
        misuse(
            verb,
            format!("Something must follow {}.", verb.entry().name),
        )
    };
    optional(verb, rest)?.ok_or_else(missing)
}

/// Checks that a seed, a table's name or a token is safe to send back as a key's value. `what`
/// names it in the error.
pub fn word<'a>(what: &str, text: &'a str) -> Result<&'a str, Refusal> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    if (1..=MAX_WORD).contains(&text.len()) && text.bytes().all(allowed) {
        return Ok(text);
    }
    Err(Code::BadArgument.because(format!(
        "A {what} is 1 to {MAX_WORD} of ASCII letters, digits and . _ -"
    )))
}

/// Whether the word starts like a number. That includes `50.5`, which deserves a better error than
/// an unknown word gets.
pub fn looks_numeric(word: &str) -> bool {
    word.trim_start_matches(['+', '-', '.'])
        .starts_with(|first: char| first.is_ascii_digit())
}

/// Reads a whole number. Returns `Ok(None)` if it does not fit 64 bits.
pub fn integer(word: &str) -> Result<Option<i64>, Refusal> {
    let error = match word.parse() {
        Ok(number) => return Ok(Some(number)),
        Err(error) => error,
    };
    // Parsing stops at the overflow, before it has seen every character.
    let overflowed = matches!(
        error.kind(),
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow
    );
    if overflowed && word.bytes().skip(1).all(|byte| byte.is_ascii_digit()) {
        return Ok(None);
    }
    let advice = match programming_slip(word) {
        Some(advice) => advice,
        None if word.ends_with(".0") || word.ends_with(".5") => {
            "Send digits only; in Python, divide with //."
        }
        None => "Send digits only, such as 50.",
    };
    Err(Code::NotInteger.because(format!("{} is not a whole number. {advice}", Echo(word))))
}

/// Recognises text that a beginner's program sends by mistake, and returns advice on it.
pub fn programming_slip(word: &str) -> Option<&'static str> {
    if word.contains("\\n") || word.contains("/n") {
        Some("Your program sent the newline as two visible characters; send a real one.")
    } else if word.starts_with("b'") {
        Some("Your program sent str() of bytes; send the bytes themselves.")
    } else if word.contains(['{', '%', '$']) {
        Some("Your program may have sent a placeholder without filling it in.")
    } else if word.starts_with(['"', '\'', '<', '[']) {
        Some("Leave out the quotes and brackets.")
    } else {
        None
    }
}

/// Reads a whole number within `bounds`. `what` names it in the error.
pub fn count(what: &str, word: &str, bounds: RangeInclusive<u64>) -> Result<u64, Refusal> {
    let count = integer(word)?
        .and_then(|count| u64::try_from(count).ok())
        .filter(|count| bounds.contains(count));
    count.ok_or_else(|| {
        let (least, most, word) = (bounds.start(), bounds.end(), Echo(word));
        Code::BadArgument.because(format!(
            "{what} must be from {least} to {most}, not {word}."
        ))
    })
}

pub fn guess(rest: &str, range: Range) -> Result<i64, Refusal> {
    let word = required(Verb::Guess, rest)?;

    let refusal = match integer(word) {
        Ok(Some(guess)) if range.contains(guess) => return Ok(guess),
        Ok(_) => Code::OutOfRange.because(format!("{} is outside {range}.", Echo(word))),
        Err(refusal) => refusal,
    };
    Err(refusal.code.because(refusal.why + NO_COST))
}

/// Reads a move of the 0/1 game. Returns `Ok(None)` for -1, which stops the game.
#[inline]
pub fn bit(rest: &str) -> Result<Option<Bit>, Refusal> {
    // This is a fast path, since bots send these millions of times.
    if let "0" | "1" = rest {
        return Ok(Some(Bit::from(rest == "1")));
    }
    spelled_bit(rest)
}

#[cold]
fn spelled_bit(rest: &str) -> Result<Option<Bit>, Refusal> {
    let word = required(Verb::Move, rest)?;
    let code = match integer(word) {
        Ok(Some(number @ (0 | 1))) => return Ok(Some(Bit::from(number == 1))),
        Ok(Some(-1)) => return Ok(None),
        Ok(_) => Code::OutOfRange,
        Err(refusal) if programming_slip(word).is_some() => return Err(refusal),
        Err(refusal) => refusal.code,
    };
    let why = format!("{} is not a move. Type 0 or 1, or -1 to stop.", Echo(word));
    Err(code.because(why))
}

/// Whether a line without a verb is several moves.
pub fn looks_like_bits(line: &str) -> bool {
    line.len() > 1
        && line.trim_ascii().len() > 1
        && line
            .bytes()
            .all(|byte| matches!(byte, b'0' | b'1' | b' ' | b'\t'))
}

/// Splits the argument of `MOVES` into single bits, ignoring spaces.
pub fn bits(rest: &str) -> Result<impl Iterator<Item = &str> + Clone, Refusal> {
    let bits = rest.matches(|character: char| !character.is_ascii_whitespace());
    if let Some(other) = bits.clone().find(|bit| !matches!(*bit, "0" | "1")) {
        let cause = format!("{} is neither 0 nor 1.", Echo(other));
        return Err(misuse(Verb::Moves, cause));
    }
    let count = bits.clone().count();
    if !(1..=MAX_BITS).contains(&count) {
        let why = format!("Send 1 to {MAX_BITS} bits at once, not {count}.");
        return Err(Code::BadArgument.because(why));
    }
    Ok(bits)
}

fn named_answer(word: &str) -> Option<Answer> {
    [Answer::Higher, Answer::Lower, Answer::Correct]
        .into_iter()
        .find(|answer| {
            word.eq_ignore_ascii_case(&answer.name()[..1])
                || word.eq_ignore_ascii_case(answer.name())
        })
}

fn is_ambiguous_answer(word: &str) -> bool {
    word.eq_ignore_ascii_case("high") || word.eq_ignore_ascii_case("low")
}

pub fn looks_like_answer(word: &str) -> bool {
    named_answer(word).is_some() || is_ambiguous_answer(word)
}

/// Reads an answer as people give it. Their "too high" is said of the guess, so the secret is lower.
fn spoken_answer(text: &str) -> Option<Answer> {
    let (first, rest) = split_word(text.trim_end_matches(['.', '!', ' ']));
    let is = |word: &str, any: &[&str]| any.iter().any(|it| it.eq_ignore_ascii_case(word));
    match is(first, &["too"]) {
        true if is(rest, &["high", "big"]) => Some(Answer::Lower),
        true if is(rest, &["low", "small"]) => Some(Answer::Higher),
        _ => (rest.is_empty() && is(first, &["yes", "y"])).then_some(Answer::Correct),
    }
}

pub fn answer(rest: &str) -> Result<Answer, Refusal> {
    if let Some(answer) = spoken_answer(rest) {
        return Ok(answer);
    }
    let word = required(Verb::Feedback, rest)?;
    named_answer(word).ok_or_else(|| {
        let cause = if is_ambiguous_answer(word) {
            "is ambiguous"
        } else {
            "is no answer"
        };
        Code::BadArgument.because(format!(
            "{} {cause}. Is yours higher, lower or correct?",
            Echo(word)
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_numbers_in_range_are_guesses() {
        let read =
            |word: &str| guess(word, Range::new(1, 100).unwrap()).map_err(|refusal| refusal.code);
        for word in ["50", "+50", "050", &format!("{}50", "0".repeat(99))] {
            assert_eq!(read(word), Ok(50));
        }
        for word in [
            "abc",
            "50.5",
            "50.0",
            "1e3",
            "1,000",
            "+",
            "--5",
            "５",
            "99999999999999999999.5",
        ] {
            assert_eq!(read(word), Err(Code::NotInteger), "{word}");
        }
        for word in ["0", "101", "-1", &"9".repeat(500), "-99999999999999999999"] {
            assert_eq!(read(word), Err(Code::OutOfRange), "{word}");
        }
        for rest in ["", "5 6"] {
            assert_eq!(read(rest), Err(Code::BadArgument));
        }
    }
}
