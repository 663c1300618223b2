//! Sockets: listening, and carrying each session's lines.

pub mod address;
mod censor;
pub mod certificate;
mod connection;
pub mod descriptors;
mod inbox;
pub mod listener;
mod outbox;
mod patience;
mod spare;
pub mod tls;
pub mod transport;
mod wire_log;
