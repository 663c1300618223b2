//! Why a line was not carried out.

use std::fmt;

use super::reply::Replies;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// `why` names the cause and what to type instead.
    pub fn because(self, why: impl Into<String>) -> Refusal {
        Refusal { code: self, why: why.into() }
    }

    fn name(self) -> &'static str {
        match self {
            Self::UnknownCommand => "unknown_command",
            Self::BadArgument => "bad_argument",
            Self::NotInteger => "not_integer",
            Self::OutOfRange => "out_of_range",
            Self::BadRange => "bad_range",
            Self::NoGame => "no_game",
            Self::WrongGame => "wrong_game",
            Self::LineTooLong => "line_too_long",
            Self::BadEncoding => "bad_encoding",
            Self::StrayBytes => "stray_bytes",
            Self::BadName => "bad_name",
            Self::BadLogin => "bad_login",
            Self::SeatTaken => "seat_taken",
            Self::Busy => "busy",
            Self::NotAllowed => "not_allowed",
            Self::ServerError => "server_error",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub code: Code,
    pub why: String,
}

impl Refusal {
    pub fn write(&self, out: &mut Replies) {
        out.line("ERR").key("code", self.code.name()).comment(&self.why);
    }
}

/// A player's word as an error repeats it: short, and with invisible or look-alike characters spelled out.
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
        f.write_str(if characters.next().is_some() { "..." } else { "" })
    }
}
