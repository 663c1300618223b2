//! Separates telnet's commands (RFC 854) from the text that they may interrupt at any byte.

const EOF: u8 = 236;
const SUSPEND: u8 = 237;
const ABORT: u8 = 238;
const END_SUBNEGOTIATION: u8 = 240;
const BREAK: u8 = 243;
const INTERRUPT: u8 = 244;
const ARE_YOU_THERE: u8 = 246;
const ERASE_CHARACTER: u8 = 247;
const ERASE_LINE: u8 = 248;
const SUBNEGOTIATION: u8 = 250;
const WILL: u8 = 251;
const WONT: u8 = 252;
const DO: u8 = 253;
const DONT: u8 = 254;
const IAC: u8 = 255;

/// A real subnegotiation is a few bytes long. Without a limit, a stray IAC SB would swallow all
/// later input.
const LONGEST_SUBNEGOTIATION: u16 = 4096;

/// The parser's state between two bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Telnet {
    #[default]
    Text,
    Command,
    /// The next byte is the option of this `WILL`, `WONT`, `DO` or `DONT`.
    Option(u8),
    Subnegotiation {
        length: u16,
        after_iac: bool,
    },
}

pub enum Signal {
    Text(u8),
    /// FF was followed by this byte, which is no command. The input is probably text in an encoding
    /// other than UTF-8.
    NotACommand(u8),
    EraseCharacter,
    EraseLine,
    Eof,
    /// The client asked for or offered an option. These bytes turn it down.
    Request([u8; 3]),
    AreYouThere,
}

impl Telnet {
    /// Turns down each option that `bytes` ask for or offer. Without an answer, a telnet client may
    /// wait, or stop echoing what is typed. "Are you there" gets a note, for the person to see.
    #[inline]
    pub fn answer_requests(&mut self, bytes: &[u8], mut send: impl FnMut(&[u8])) {
        if *self != Self::Text || bytes.contains(&IAC) {
            for signal in bytes.iter().filter_map(|&byte| self.push(byte)) {
                match signal {
                    Signal::Request(answer) => send(&answer),
                    Signal::AreYouThere => send(b"# Yes, guessd is here.\r\n"),
                    _ => {}
                }
            }
        }
    }

    pub fn push(&mut self, byte: u8) -> Option<Signal> {
        match (std::mem::take(self), byte) {
            (Self::Text, IAC) => *self = Self::Command,
            (Self::Text, _) | (Self::Command, IAC) => return Some(Signal::Text(byte)),
            (Self::Command, ..EOF) => return Some(Signal::NotACommand(byte)),
            (Self::Command, EOF) => return Some(Signal::Eof),
            (Self::Command, ARE_YOU_THERE) => return Some(Signal::AreYouThere),
            (Self::Command, ERASE_CHARACTER) => return Some(Signal::EraseCharacter),
            (Self::Command, SUSPEND | ABORT | BREAK | INTERRUPT | ERASE_LINE) => {
                return Some(Signal::EraseLine);
            }
            (Self::Command, WILL..=DONT) => *self = Self::Option(byte),
            (Self::Command, SUBNEGOTIATION) => {
                *self = Self::Subnegotiation {
                    length: 0,
                    after_iac: false,
                }
            }
            (Self::Option(DO), _) => return Some(Signal::Request([IAC, WONT, byte])),
            (Self::Option(WILL), _) => return Some(Signal::Request([IAC, DONT, byte])),
            (Self::Command | Self::Option(_), _) => {}
            (Self::Subnegotiation { length, after_iac }, _) => {
                let has_ended = after_iac && byte == END_SUBNEGOTIATION;
                if !has_ended && length < LONGEST_SUBNEGOTIATION {
                    *self = Self::Subnegotiation {
                        length: length + 1,
                        after_iac: byte == IAC && !after_iac,
                    };
                }
            }
        }
        None
    }
}
