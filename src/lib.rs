//! A multiplayer guessing-game server that speaks a line protocol over TCP.

mod game;
mod gradebook;
mod name;
mod roster;
#[cfg(test)]
mod seeded;
mod spreadsheet;
