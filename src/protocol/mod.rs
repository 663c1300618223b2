//! The wire format: bytes to lines, lines to commands, replies to bytes.

pub mod answer;
pub mod argument;
pub mod bit;
pub mod buffer_pool;
pub mod closing;
pub mod codec;
pub mod command;
pub mod lookalike;
pub mod move_batch;
pub mod name;
pub mod opener;
pub mod player;
pub mod range;
pub mod refusal;
pub mod reply;
pub mod reply_line;
pub mod telnet;
pub mod verb;
