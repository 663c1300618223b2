//! The course's part of the web side.

pub mod projector;
pub mod staff;
