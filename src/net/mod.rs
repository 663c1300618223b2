//! Sockets: listening, and carrying each session's lines.

pub mod address;
pub mod certificate;
mod connection;
pub mod descriptors;
pub mod listener;
pub mod stream;
pub mod tls;
