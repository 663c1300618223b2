//! Why a round did not count.

use strum::{Display, EnumString, IntoStaticStr};

const MAX_MESSAGE: usize = 399;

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
    Helped,
    NoReceipt,
    NeverConnected,
    Crashed,
    TimedOut,
    // Only a student's server gets the rest.
    NeverListened,
    NoReply,
    HungUp,
    BadReply,
    WrongHint,
    WrongCount,
    NotRandom,
    OneAtATime,
    SharedState,
    WrongBoard,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub why: Why,
    /// Tells the student what to change. It is ASCII, and never holds a password. Unless it is
    /// about a student's server, it is one line of under 400 bytes.
    pub message: String,
    /// All that the server saw was the connection ending, which a crash may explain better.
    pub is_disconnection: bool,
}

impl Why {
    /// Whether a client can come to this by misreading a reply.
    fn may_be_misreading(self) -> bool {
        matches!(
            self,
            Self::OverPar
                | Self::LowScore
                | Self::WrongAnswer
                | Self::Refused
                | Self::Left
                | Self::TimedOut
        )
    }

    pub fn because(self, message: impl Into<String>) -> Failure {
        let mut message = message.into();
        message.truncate(message.floor_char_boundary(MAX_MESSAGE));
        Failure {
            why: self,
            message,
            is_disconnection: false,
        }
    }
}

impl Failure {
    /// Adds the likeliest explanation if the client did not wait for the rest of a reply, or had notes to skip.
    pub fn with_reading_hint(self, went_on_mid_reply: bool, had_notes: bool) -> Self {
        let early = "You went on while a reply was still on its way: read up to the newline, however many recv calls that takes";
        let (message, had_notes) = (&self.message, had_notes && self.why.may_be_misreading());
        let message = match (went_on_mid_reply, had_notes) {
            (false, false) => return self,
            (true, false) => format!("{early}. {message}"),
            (true, true) => format!("{early}, and skip # notes. {message}"),
            (false, true) => format!(
                "{message} Check too that you skip # notes, and keep what follows one in the same recv."
            ),
        };
        Self {
            is_disconnection: self.is_disconnection,
            ..self.why.because(message)
        }
    }
}
