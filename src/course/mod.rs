//! Rosters, labs and grades. Nothing here has a socket, a data file or a clock.

pub mod class;
pub mod completions;
pub mod credit;
pub mod gradebook;
pub mod lab;
mod mistake;
pub mod points;
pub mod recording;
pub mod roster;
pub mod status;
pub mod task;
#[cfg(test)]
mod tests;
pub mod upload;
pub mod warnings;
