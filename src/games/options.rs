//! Reads the options that follow a game's name.

use super::{GAMES, Game};
use crate::protocol::argument;
use crate::protocol::argument::value_of;
use crate::protocol::range::Range;
use crate::protocol::refusal::{Code, Echo, Refusal};

/// One kind of word that a game takes, once at most.
pub enum Accepts {
    /// `MAX`, or `MIN MAX`.
    Bounds,
    Flag(&'static str),
    /// One of these names, given bare. It becomes the value of the key.
    OneOf(&'static str, fn() -> Vec<&'static str>),
    /// `key=WORD`, and what an error calls that word.
    Word(&'static str, &'static str),
    /// `key=` and any text, which the game checks.
    Text(&'static str),
    /// `key=N`, from the first number to the second.
    Count(&'static str, u64, u64),
}

pub const SEED: Accepts = Accepts::Word("seed", "seed");
pub const TABLE: Accepts = Accepts::Word("table", "table's name");

/// Words that have been checked against what their game accepts.
#[derive(Default)]
pub struct Options<'a> {
    bounds: [Option<i64>; 2],
    values: Vec<(&'static str, &'a str)>,
}

impl<'a> Options<'a> {
    pub fn read(game: &Game, words: &'a str) -> Result<Self, Refusal> {
        let mut options = Self::default();
        for word in words.split_ascii_whitespace() {
            let (accepts, value) = game.accepting(word).ok_or_else(|| unknown(game, word))?;
            if !options.add(accepts, value)? {
                let why = format!("{} is one too many. Type {}.", Echo(word), game.usage);
                return Err(Code::BadArgument.because(why));
            }
        }
        Ok(options)
    }

    /// Stores an option. Returns false if it had been given already, or is a third bound.
    fn add(&mut self, accepts: &Accepts, value: &'a str) -> Result<bool, Refusal> {
        let key = match *accepts {
            Accepts::Bounds => {
                let too_large = || {
                    Code::BadRange.because(format!(
                        "{} does not fit 64 signed bits. Use a smaller bound.",
                        Echo(value)
                    ))
                };
                let bound = argument::integer(value)?.ok_or_else(too_large)?;
                let index = usize::from(self.bounds[0].is_some());
                return Ok(self.bounds[index].replace(bound).is_none());
            }
            Accepts::Flag(key) | Accepts::OneOf(key, _) | Accepts::Text(key) => key,
            Accepts::Word(key, what) => argument::word(what, value).map(|_| key)?,
            Accepts::Count(key, least, most) => {
                argument::count(key, value, least..=most).map(|_| key)?
            }
        };
        let is_first = self.value(key).is_none();
        self.values.push((key, value));
        Ok(is_first)
    }

    pub fn value(&self, key: &str) -> Option<&'a str> {
        self.values
            .iter()
            .find(|given| given.0 == key)
            .map(|given| given.1)
    }

    pub fn count(&self, key: &str) -> Option<u64> {
        self.value(key)?.parse::<i64>().ok()?.try_into().ok()
    }

    /// Returns the range that the bounds give, if any. A lone MAX starts at `implied_min`.
    pub fn range(&self, implied_min: i64) -> Result<Option<Range>, Refusal> {
        let refuse = |why: String| Err(Code::BadRange.because(why));
        match self.bounds {
            [None, _] => Ok(None),
            [Some(max @ ..1), None] => refuse(format!(
                "A lone MAX must be 1 or more, not {max}. Give MIN and MAX."
            )),
            [Some(max), None] => Ok(Range::new(implied_min, max)),
            [Some(min), Some(max)] if min > max => refuse(format!(
                "MIN {min} is above MAX {max}. Give the smaller first."
            )),
            [Some(min), Some(max)] => Ok(Range::new(min, max)),
        }
    }
}

impl Game {
    /// The option that `word` gives, and its value.
    fn accepting<'a>(&self, word: &'a str) -> Option<(&Accepts, &'a str)> {
        self.options.iter().find_map(|accepts| {
            let value = match accepts {
                Accepts::Bounds => argument::looks_numeric(word).then_some(word),
                Accepts::Flag(flag) => flag.eq_ignore_ascii_case(word).then_some(word),
                Accepts::OneOf(_, names) => names()
                    .into_iter()
                    .find(|name| name.eq_ignore_ascii_case(word)),
                Accepts::Word(key, _) | Accepts::Text(key) | Accepts::Count(key, ..) => {
                    value_of(key, word)
                }
            };
            Some((accepts, value?))
        })
    }

    /// The game that has `word` among the names that it offers, such as an opponent's.
    pub fn offering(word: &str) -> Option<&'static Self> {
        GAMES
            .iter()
            .copied()
            .find(|game| matches!(game.accepting(word), Some((Accepts::OneOf(..), _))))
    }

    /// Lists the names of the plain games, separated by commas.
    pub fn names() -> String {
        GAMES
            .iter()
            .filter(|game| game.variant.is_none())
            .map(|game| game.name)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// How to write `word`, if it is a key of this game or of a variant, and came without its `=`.
fn usage_of_bare_key(game: &Game, word: &str) -> Option<&'static str> {
    let with_sign = (!word.contains('=')).then(|| format!("{word}="))?;
    if argument::names_task(&with_sign) {
        return Some("NEW task=NAME");
    }
    let owner = Game::named(game.name).find(|each| each.accepting(&with_sign).is_some());
    owner.map(|owner| owner.usage)
}

fn unknown(game: &Game, word: &str) -> Refusal {
    let (echo, Game { name, usage, .. }) = (Echo(word), game);
    if let Some(usage) = usage_of_bare_key(game, word) {
        let why = format!("{echo} needs = and a value, with no spaces. Type {usage}.");
        return Code::BadArgument.because(why);
    }
    let choice = game.options.iter().find_map(|accepts| match accepts {
        Accepts::OneOf(key, names) => Some((key, names().join(", "))),
        _ => None,
    });
    Code::BadArgument.because(match (choice, Game::offering(word), game.variant) {
        (Some((key, names)), ..) => {
            format!("{echo} is not an {key} or option. Type {usage}, with one of: {names}.")
        }
        (_, Some(other), _) => format!(
            "{echo} belongs to another game. Type NEW {} {echo}.",
            other.name
        ),
        (.., Some(key)) => format!("{echo} does not go with {key}=. Type {usage}."),
        _ if *name == GAMES[0].name => {
            format!(
                "{echo} is not a game or an option of {name}. Games: {}. Type {usage}.",
                Game::names()
            )
        }
        _ => format!("{echo} is not an option of {name}. Type {usage}."),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::{Setup, parse};

    #[test]
    fn what_is_left_out_has_a_default() {
        let cases = [
            ("guess", "guess 1 100"),
            ("50", "guess 1 50"),
            ("ADAPTIVE -5 5", "guess -5 5 adaptive"),
            ("feedback", "feedback 0 100"),
            ("Feedback 7", "feedback 0 7"),
            ("forecast", "forecast lab"),
            ("forecast SEED=x Random", "forecast random"),
        ];
        for (words, meaning) in cases {
            let Ok((Setup::Solo(solo), _)) = parse(words) else {
                panic!("{words}")
            };
            assert_eq!(solo.to_string(), meaning);
        }
    }

    #[test]
    fn a_key_without_its_sign_is_shown_with_it() {
        for (words, usage) in [
            ("task search", "NEW task=NAME"),
            ("lies", "lies=K"),
            ("forecast seed = abc", "NEW forecast [OPPONENT] [seed=WORD]"),
            ("duel League final", "NEW duel league=WORD"),
        ] {
            let why = parse(words).err().unwrap().why;
            assert!(why.contains("needs =") && why.contains(usage), "{why}");
        }
    }

    #[test]
    fn each_mistake_has_its_code() {
        let bad_arguments = [
            "chess",
            "1 2 3",
            "adaptive adaptive",
            "seed=",
            "seed=a#",
            "seed=a seed=b",
            "feedback seed=a",
            "forecast 5",
            "forecast table=t",
            "table=t adaptive",
            "table=t seed=a",
            "duel moves=0",
            "duel moves=10001",
        ];
        let cases = [
            (Code::BadArgument, &bad_arguments[..]),
            (
                Code::BadRange,
                &["0", "feedback 0", "5 4", "9223372036854775808"],
            ),
            (Code::NotInteger, &["1.5", "1,000", "duel moves=x"]),
        ];
        for (code, lines) in cases {
            for words in lines {
                assert_eq!(parse(words).err().unwrap().code, code, "{words}");
            }
        }
    }
}
