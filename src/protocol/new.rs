//! Reads the words that follow `NEW`.

use super::argument::{self, split_word};
use super::refusal::{Code, Echo, Refusal};
use crate::games::forecaster::Opponent;
use crate::games::range::Range;
use crate::games::seed::Seed;
use crate::games::setup::{DEFAULT_RANGE, Setup, Solo, Wish};

/// Bounds how long one duel can hold a table.
const MAX_DUEL_MOVES: u64 = 10_000;
const DEFAULT_FEEDBACK_RANGE: Range = Range::new(0, 100).unwrap();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Game {
    Guess,
    Feedback,
    Forecast,
    Duel,
}

impl Game {
    pub fn named(word: &str) -> Option<Self> {
        [Self::Guess, Self::Feedback, Self::Forecast, Self::Duel]
            .into_iter()
            .find(|game| game.name().eq_ignore_ascii_case(word))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Guess => "guess",
            Self::Feedback => "feedback",
            Self::Forecast => "forecast",
            Self::Duel => "duel",
        }
    }

    pub fn usage(self) -> &'static str {
        match self {
            Self::Guess => "NEW guess [MAX | MIN MAX] [adaptive] [seed=WORD | table=WORD]",
            Self::Feedback => "NEW feedback [MAX | MIN MAX] [table=WORD]",
            Self::Forecast => "NEW forecast [OPPONENT] [seed=WORD]",
            Self::Duel => "NEW duel [table=WORD] [moves=N]",
        }
    }
}

#[derive(Default)]
struct Options<'a> {
    bounds: [Option<i64>; 2],
    adaptive: bool,
    opponent: Option<Opponent>,
    seed: Option<&'a str>,
    table: Option<&'a str>,
    moves: Option<u64>,
}

pub fn parse(words: &str) -> Result<(Setup, Option<Seed>), Refusal> {
    let (first, rest) = split_word(words);
    let (game, words) = Game::named(first).map_or((Game::Guess, words), |game| (game, rest));
    let mut options = Options::default();
    for word in words.split_ascii_whitespace() {
        options.add(game, word)?;
    }
    Ok((options.setup(game)?, options.seed.map(|seed| Seed::Chosen(seed.into()))))
}

impl<'a> Options<'a> {
    fn add(&mut self, game: Game, word: &'a str) -> Result<(), Refusal> {
        use Game::{Duel, Feedback, Forecast, Guess};
        let value = |key: &str| {
            word.split_once('=').filter(|pair| pair.0.eq_ignore_ascii_case(key)).map(|pair| pair.1)
        };
        let repeated = if let (Guess | Feedback, true) = (game, argument::looks_numeric(word)) {
            let too_large = || {
                Code::BadRange
                    .because(format!("{} does not fit 64 signed bits. Use a smaller bound.", Echo(word)))
            };
            let bound = argument::integer(word)?.ok_or_else(too_large)?;
            self.bounds[usize::from(self.bounds[0].is_some())].replace(bound).is_some()
        } else if game == Guess && word.eq_ignore_ascii_case("adaptive") {
            std::mem::replace(&mut self.adaptive, true)
        } else if let (Forecast, Some(opponent)) = (game, Opponent::named(word)) {
            self.opponent.replace(opponent).is_some()
        } else if let (Guess | Forecast, Some(seed)) = (game, value("seed")) {
            self.seed.replace(argument::word("seed", seed)?).is_some()
        } else if let (Guess | Feedback | Duel, Some(table)) = (game, value("table")) {
            self.table.replace(argument::word("table's name", table)?).is_some()
        } else if let (Duel, Some(moves)) = (game, value("moves")) {
            self.moves.replace(argument::count("moves", moves, MAX_DUEL_MOVES)?).is_some()
        } else {
            return Err(unknown_option(game, word));
        };
        if repeated {
            return Err(Code::BadArgument.because(format!(
                "{} is one too many. Type {}.",
                Echo(word),
                game.usage()
            )));
        }
        Ok(())
    }

    fn setup(&self, game: Game) -> Result<Setup, Refusal> {
        let at_table = |wish| Setup::Table(self.table.map(Into::into), wish);
        Ok(match (game, self.table) {
            (Game::Guess, None) => Setup::Solo(Solo::Guess {
                range: self.range(1)?.unwrap_or(DEFAULT_RANGE),
                adaptive: self.adaptive,
            }),
            (Game::Guess, Some(_)) if self.adaptive || self.seed.is_some() => {
                return Err(Code::BadArgument.because(
                    "At a table your partner picks the number. Leave out adaptive and seed=, or table=.",
                ));
            }
            (Game::Guess, Some(_)) => at_table(Wish::Guesser(self.range(1)?)),
            (Game::Feedback, None) => {
                Setup::Solo(Solo::Feedback(self.range(0)?.unwrap_or(DEFAULT_FEEDBACK_RANGE)))
            }
            (Game::Feedback, Some(_)) => at_table(Wish::Holder(self.range(1)?)),
            (Game::Forecast, _) => Setup::Solo(Solo::Forecast(self.opponent.unwrap_or_default())),
            (Game::Duel, _) => at_table(Wish::Duel(self.moves)),
        })
    }

    fn range(&self, implied_min: i64) -> Result<Option<Range>, Refusal> {
        let refuse = |why: String| Err(Code::BadRange.because(why));
        match self.bounds {
            [None, _] => Ok(None),
            [Some(max @ ..1), None] => {
                refuse(format!("A lone MAX must be 1 or more, not {max}. Give MIN and MAX."))
            }
            [Some(max), None] => Ok(Range::new(implied_min, max)),
            [Some(min), Some(max)] if min > max => {
                refuse(format!("MIN {min} is above MAX {max}. Give the smaller first."))
            }
            [Some(min), Some(max)] => Ok(Range::new(min, max)),
        }
    }
}

pub fn opponent_names() -> String {
    Opponent::all().map(Opponent::name).collect::<Vec<_>>().join(", ")
}

fn unknown_option(game: Game, word: &str) -> Refusal {
    let (echo, usage) = (Echo(word), game.usage());
    Code::BadArgument.because(match (game, Opponent::named(word)) {
        (Game::Forecast, _) => format!("{echo} is not an opponent or option. Type {usage}, with one of: {}.", opponent_names()),
        (_, Some(opponent)) => format!("{echo} is an opponent in another game. Type NEW forecast {}.", opponent.name()),
        (Game::Guess, _) => {
            format!("{echo} is not a game or an option of guess. Games: guess, feedback, forecast, duel. Type {usage}.")
        }
        _ => format!("{echo} is not an option of {}. Type {usage}.", game.name()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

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
            let Ok((Setup::Solo(solo), _)) = parse(words) else { panic!("{words}") };
            assert_eq!(solo.to_string(), meaning);
        }
        let holder = Setup::Table(Some("t".into()), Wish::Holder(Range::new(1, 7)));
        assert_eq!(parse("feedback 7 table=t"), Ok((holder, None)));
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
            (Code::BadRange, &["0", "feedback 0", "5 4", "9223372036854775808"]),
            (Code::NotInteger, &["1.5", "1,000", "duel moves=x"]),
        ];
        for (code, lines) in cases {
            for words in lines {
                assert_eq!(parse(words).unwrap_err().code, code, "{words}");
            }
        }
    }
}
