//! Sockets: listening, and carrying each session's lines.

pub mod address;
pub mod certificate;
pub mod descriptors;
pub mod ports;
pub mod stream;
pub mod tls;
