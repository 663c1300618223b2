//! Turns a line into a command.

use super::argument::{self, misuse, split_word};
use super::refusal::{Code, Echo, Refusal};
use super::verb::Verb;

use crate::protocol::name::Name;

/// These words are ignored after `NEW`, so that `new game` and `play again` work.
const FILLERS: [&str; 4] = ["game", "round", "again", "over"];

/// A parsed line. It does not implement `Debug`, so that a password cannot end up in a log.
pub enum Command<'a> {
    /// `GUESS`, `FEEDBACK` or `MOVE`. Only the round can judge the words after it.
    Play(Verb, &'a str),
    /// A line without a verb.
    Bare(&'a str),
    /// `NEW`, with the words after it, which `games::parse` reads.
    New(&'a str),
    Login(Name, &'a str),
    Top(&'a str),
    State,
    History,
    Tables,
    Lab,
    GiveUp,
    Moves(&'a str),
    Me,
    Password(&'a str),
    Drill(bool),
    Ping(Option<&'a str>),
    Help(Option<&'a str>),
    Quit,
}

impl<'a> Command<'a> {
    /// Parses a line. `starts_game` says whether a word, such as a game's name, starts a game
    /// without `NEW`.
    pub fn parse(line: &'a str, starts_game: impl Fn(&str) -> bool) -> Result<Self, Refusal> {
        // This is a fast path for the moves of a duel, which are not played in batches.
        if let Some(bit @ ("0" | "1")) = line.strip_prefix("MOVE ") {
            return Ok(Self::Play(Verb::Move, bit));
        }
        let (word, rest) = split_word(line);
        match Verb::named(word) {
            // A bare `guess` or `feedback` may be a person naming the game. In capitals, it is a
            // program's move that lacks its argument.
            Some(Verb::Guess | Verb::Feedback)
                if rest.is_empty() && word.contains(char::is_lowercase) =>
            {
                Ok(Self::Bare(word))
            }
            Some(verb) => Self::of(verb, rest),
            None if argument::looks_numeric(word) || argument::looks_like_answer(word) => {
                Ok(Self::Bare(line))
            }
            None if starts_game(word) => Ok(Self::New(line)),
            None => Verb::meant_by(line)
                .map_or(Ok(Self::Bare(line)), |(verb, rest)| Self::of(verb, rest)),
        }
    }

    fn of(verb: Verb, rest: &'a str) -> Result<Self, Refusal> {
        let alone = |command| argument::nothing(verb, rest).map(|()| command);
        match verb {
            Verb::Guess | Verb::Feedback | Verb::Move => Ok(Self::Play(verb, rest)),
            Verb::New => {
                let (first, others) = split_word(rest);
                let is_filler = FILLERS.iter().any(|it| it.eq_ignore_ascii_case(first));
                Ok(Self::New(if is_filler { others } else { rest }))
            }
            Verb::Moves => Ok(Self::Moves(rest)),
            Verb::Me => alone(Self::Me),
            Verb::Password if rest.is_empty() => Err(misuse(
                verb,
                "The new password must follow on the same line.",
            )),
            Verb::Password => Ok(Self::Password(rest)),
            Verb::Login => login(rest),
            Verb::Top => Ok(Self::Top(rest)),
            Verb::State => alone(Self::State),
            Verb::History => alone(Self::History),
            Verb::Tables => alone(Self::Tables),
            Verb::Lab => Ok(Self::Lab),
            Verb::GiveUp => alone(Self::GiveUp),
            Verb::Quit => alone(Self::Quit),
            Verb::Drill => match argument::required(verb, rest)? {
                word if word.eq_ignore_ascii_case("on") => Ok(Self::Drill(true)),
                word if word.eq_ignore_ascii_case("off") => Ok(Self::Drill(false)),
                word => Err(misuse(
                    verb,
                    format_args!("{} is neither on nor off.", Echo(word)),
                )),
            },
            Verb::Ping => argument::optional(verb, rest)?
                .map(|word| argument::word("token", word))
                .transpose()
                .map(Self::Ping),
            Verb::Help => argument::optional(verb, rest).map(Self::Help),
        }
    }
}

/// Parses `LOGIN`. Its errors quote nothing from the line, since any word may be the password.
fn login(rest: &str) -> Result<Command<'_>, Refusal> {
    let (name, password) = split_word(rest);
    if password.is_empty() {
        return Err(misuse(Verb::Login, "Two words must follow."));
    }
    let name = name
        .parse()
        .map_err(|rule| Code::BadName.because(format!("Pick another name: {rule}.")))?;
    Ok(Command::Login(name, password))
}

/// Refuses a line that is neither a command nor a move, with a hint at what was meant. `expected`
/// is the verb of the round under way.
pub fn unknown(line: &str, expected: Option<Verb>) -> Refusal {
    let word = split_word(line).0;
    // In a round a short word is more likely a try at a move, and another game's verb is no help.
    let fits_round = |verb: &Verb| {
        let is_move = matches!(
            verb,
            Verb::Guess | Verb::Feedback | Verb::Move | Verb::Moves
        );
        expected.is_none_or(|expected| *verb == expected || word.len() > 3 && !is_move)
    };
    let advice = if let Some(advice) = argument::programming_slip(word) {
        advice
    } else if let Some(verb) = Verb::nearest(word).filter(fits_round) {
        &format!("Try {}.", verb.entry().usage)
    } else {
        expected.map_or("Type NEW to play, or HELP.", Verb::expectation)
    };
    Code::UnknownCommand.because(format!("{} is unknown. {advice}", Echo(word)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_password_is_the_rest_of_the_line() {
        let Ok(Command::Login(name, password)) =
            Command::parse(" login\tAda  two  words # too ", |_| false)
        else {
            panic!()
        };
        assert_eq!((name.as_str(), password), ("Ada", "two  words # too"));
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]

        #[test]
        fn a_refusal_always_explains_itself(line in "(NEW|TOP|HELP|PING|DRILL|LOGIN)( (guess|duel|seed=|moves=|-?[0-9]{1,22}|\\PC{1,4})){0,4}") {
            if let Err(refusal) = Command::parse(&line, |_| false) {
                prop_assert!(refusal.why.is_ascii() && refusal.why.len() > 20, "{}", refusal.why);
            }
        }
    }
}
