//! The rules of the games. Nothing here has a socket, a clock or randomness of its own.

pub mod bit;
pub mod forecast;
pub mod forecaster;
pub mod habit;
pub mod seed;
