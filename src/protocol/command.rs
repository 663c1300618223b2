//! Turns a line into a command.

use super::argument::{self, misuse, split_word};
use super::refusal::{Code, Echo, Refusal};
use super::verb::Verb;
use crate::name::Name;

/// No `Debug`, so that a password cannot end up in a log.
pub enum Command<'a> {
    /// `GUESS`, `FEEDBACK` or `MOVE`. Only the round can judge the words after it.
    Play(Verb, &'a str),
    /// A line without a verb.
    Bare(&'a str),
    /// With the words after the verb, which the table of games reads.
    New(&'a str),
    Login(Name, &'a str),
    Top(&'a str),
    State,
    History,
    Tables,
    Lab(Option<&'a str>),
    GiveUp,
    Drill(bool),
    Ping(Option<&'a str>),
    Help(Option<&'a str>),
    Quit,
}

impl<'a> Command<'a> {
    pub fn parse(line: &'a str) -> Result<Self, Refusal> {
        let (word, rest) = split_word(line);
        let Some(verb) = Verb::named(word) else { return Ok(Self::Bare(line)) };
        let alone = |command| argument::nothing(verb, rest).map(|()| command);
        match verb {
            Verb::Guess | Verb::Feedback | Verb::Move => Ok(Self::Play(verb, rest)),
            Verb::New => Ok(Self::New(rest)),
            Verb::Login => login(rest),
            Verb::Top => Ok(Self::Top(rest)),
            Verb::State => alone(Self::State),
            Verb::History => alone(Self::History),
            Verb::Tables => alone(Self::Tables),
            Verb::Lab => argument::optional(verb, rest).map(Self::Lab),
            Verb::GiveUp => alone(Self::GiveUp),
            Verb::Quit => alone(Self::Quit),
            Verb::Drill => match argument::required(verb, rest)? {
                word if word.eq_ignore_ascii_case("on") => Ok(Self::Drill(true)),
                word if word.eq_ignore_ascii_case("off") => Ok(Self::Drill(false)),
                word => Err(misuse(verb, format_args!("{} is neither on nor off.", Echo(word)))),
            },
            Verb::Ping => argument::optional(verb, rest)?
                .map(|word| argument::word("token", word))
                .transpose()
                .map(Self::Ping),
            Verb::Help => argument::optional(verb, rest).map(Self::Help),
        }
    }
}

/// The errors repeat nothing of the line, since any word of it may be the password.
fn login(rest: &str) -> Result<Command<'_>, Refusal> {
    let (name, password) = split_word(rest);
    if password.is_empty() {
        return Err(misuse(Verb::Login, "A name and a password must follow on the same line."));
    }
    let name = name.parse().map_err(|rule| Code::BadName.because(format!("Pick another name: {rule}.")))?;
    Ok(Command::Login(name, password))
}

/// `otherwise` says what to type if `word` is near no command.
pub fn unknown(word: &str, otherwise: &str) -> Refusal {
    let advice = if let Some(advice) = argument::programming_slip(word) {
        advice.to_owned()
    } else if let Some(verb) = Verb::nearest(word) {
        format!("Did you mean {}?", verb.entry().usage)
    } else {
        otherwise.to_owned()
    };
    Code::UnknownCommand
        .because(format!("{} is not a command. {advice} HELP lists the commands.", Echo(word)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_password_is_the_rest_of_the_line() {
        let Ok(Command::Login(name, password)) = Command::parse(" login\tAda  two  words # too ") else {
            panic!()
        };
        assert_eq!((name.as_str(), password), ("Ada", "two  words # too"));
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(500))]

        #[test]
        fn a_refusal_always_explains_itself(line in "(NEW|TOP|HELP|PING|DRILL|LOGIN)( (guess|duel|seed=|moves=|-?[0-9]{1,22}|\\PC{1,4})){0,4}") {
            if let Err(refusal) = Command::parse(&line) {
                prop_assert!(refusal.why.is_ascii() && refusal.why.len() > 20, "{}", refusal.why);
            }
        }
    }
}
