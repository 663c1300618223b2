//! Sockets: listening, and carrying each session's lines.

pub mod address;
mod censor;
mod connection;
pub mod descriptors;
mod inbox;
pub mod listener;
mod outbox;
mod patience;
pub mod tls;
pub mod transport;
mod wire_log;
