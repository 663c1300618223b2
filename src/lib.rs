//! A multiplayer guessing-game server that speaks a line protocol over TCP.

mod game;
mod name;
#[cfg(test)]
mod seeded;
