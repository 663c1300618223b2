//! Rosters, labs and grades. Nothing here has a socket, a data file or a clock.

pub mod gradebook;
pub mod lab;
mod mistake;
pub mod roster;
pub mod task;
pub mod upload;
