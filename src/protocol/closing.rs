//! Why a connection ends. The same value decides the `BYE`, the log line and the metric's label.

use super::opener::Foreign;
use super::reply::Reply;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    Quit,
    Idle,
    Shutdown,
    WrongProtocol(Foreign),
    Removed,
    Full,
    AddressFull,
    EndOfInput,
    /// The connection was reset, or the peer no longer answers.
    Lost,
    NotReading,
    Handshake,
    Panic,
}

impl Closing {
    /// One value for each [name](Self::name).
    pub const ALL: [Self; 11] = [
        Self::Quit,
        Self::Idle,
        Self::Shutdown,
        Self::WrongProtocol(Foreign::Http),
        Self::Removed,
        Self::Full,
        Self::EndOfInput,
        Self::Lost,
        Self::NotReading,
        Self::Handshake,
        Self::Panic,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Quit => "quit",
            Self::Idle => "idle",
            Self::Shutdown => "shutdown",
            Self::WrongProtocol(_) => "wrong_protocol",
            Self::Removed => "removed",
            Self::Full | Self::AddressFull => "full",
            Self::EndOfInput => "end_of_input",
            Self::Lost => "lost",
            Self::NotReading => "not_reading",
            Self::Handshake => "handshake",
            Self::Panic => "panic",
        }
    }

    /// Returns the `BYE` to send, or `None` if this kind of ending has none.
    pub fn goodbye(self) -> Option<Reply> {
        // The protocol has no reason of its own for a client that stops reading.
        let reason = if self == Self::NotReading {
            Self::Idle
        } else {
            self
        };
        let reply = Reply::new("BYE").key("reason", reason.name());
        let comment = match self {
            Self::Quit => return Some(reply),
            Self::Idle => "You sent nothing for a long time. Connect again to play.",
            Self::NotReading => "You stopped reading. Read one reply for each line you send.",
            Self::Shutdown => "The server is stopping. A round under way does not count.",
            Self::WrongProtocol(foreign) => foreign.advice(),
            Self::Removed => "The operator removed this account.",
            Self::Full => "The server has no room for another connection. Try again soon.",
            Self::AddressFull => "Your address has too many connections. Close one and try again.",
            Self::EndOfInput | Self::Lost | Self::Handshake | Self::Panic => return None,
        };
        Some(reply.comment(comment))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_sum_over_all_counts_no_name_twice() {
        let names = HashSet::from(Closing::ALL.map(Closing::name));
        assert_eq!(names.len(), Closing::ALL.len());
    }
}
