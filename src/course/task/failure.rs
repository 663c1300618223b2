//! Why a round did not count.

use strum::{Display, EnumString, IntoStaticStr};

/// The code after `why=`. It displays and parses as that code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Why {
    Guest,
    BadLogin,
    OtherGame,
    OverPar,
    LowScore,
    TooSlow,
    WrongAnswer,
    Refused,
    Left,
    NewConnection,
    NoDrill,
    NoTls,
    NoLineEnd,
    NeverConnected,
    Crashed,
    TimedOut,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub why: Why,
    /// Tells the student what to change. It is ASCII, under 400 bytes, and never holds a password.
    pub message: String,
}

impl Why {
    pub fn because(self, message: impl Into<String>) -> Failure {
        Failure { why: self, message: message.into() }
    }
}
