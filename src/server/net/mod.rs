//! Socket plumbing: ports, addresses, socket options, TLS and the limit on open files.

pub mod address;
pub mod certificate;
pub mod descriptors;
pub mod ports;
pub mod stream;
pub mod tls;
