//! The rules of the games. Nothing here has a socket, a clock or randomness of its own.

pub mod bit;
pub mod feedback;
pub mod forecast;
pub mod forecaster;
pub mod guess;
pub mod habit;
pub mod lies;
pub mod range;
pub mod search;
pub mod seed;
pub mod setup;
