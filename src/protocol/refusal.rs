//! The `ERR` reply: a code for programs, and an explanation for people.

use std::fmt;

use super::reply::Reply;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    UnknownCommand,
    BadArgument,
    NotInteger,
    OutOfRange,
    BadRange,
    NoGame,
    WrongGame,
    LineTooLong,
    BadEncoding,
    StrayBytes,
    BadName,
    BadLogin,
    SeatTaken,
    Busy,
    NotAllowed,
    ServerError,
}

impl Code {
    /// Makes a refusal with this code. `why` should name the cause and what to type instead.
    pub fn because(self, why: impl Into<String>) -> Refusal {
        Refusal {
            code: self,
            why: why.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub code: Code,
    pub why: String,
}

impl Refusal {
    pub fn reply(&self) -> Reply {
        Reply::new("ERR")
            .key("code", <&str>::from(self.code))
            .comment(&self.why)
    }
}

/// Displays a player's word inside an error, cut to 24 characters and with everything but printable
/// ASCII escaped.
pub struct Echo<'a>(pub &'a str);

impl fmt::Display for Echo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut characters = self.0.chars();
        for character in characters.by_ref().take(24) {
            match character {
                ' '..='~' => write!(f, "{character}")?,
                _ => write!(f, "{}", character.escape_default())?,
            }
        }
        let is_cut = characters.next().is_some();
        f.write_str(if is_cut { "..." } else { "" })
    }
}
