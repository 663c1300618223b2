//! Rosters, labs and grades. Nothing here has a socket, a data file or a clock.

pub mod check;
pub mod class;
pub mod commands;
pub mod completions;
pub mod credit;
pub mod gradebook;
pub mod lab;
pub mod live;
mod mistake;
pub mod pages;
pub mod points;
pub mod recording;
pub mod roster;
pub mod status;
pub mod storage;
pub mod task;
#[cfg(test)]
mod tests;
pub mod upload;
pub mod warnings;
