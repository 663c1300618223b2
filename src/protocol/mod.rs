//! The wire format: bytes to lines, lines to commands, replies to bytes.

pub mod argument;
pub mod closing;
pub mod codec;
pub mod command;
pub mod lookalike;
pub mod opener;
pub mod refusal;
pub mod reply;
pub mod telnet;
pub mod verb;
