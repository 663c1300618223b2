//! A multiplayer guessing-game server that speaks a line protocol over TCP.
//!
//! Most people want the `guessd` executable. The library starts the same server inside another program, such as
//! the tests of a client:
//!
//! ```
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let mut config = guessd::Config::default();
//! config.listen = vec!["127.0.0.1:0".parse()?];
//! config.web = guessd::Web::Off;
//! config.data = folder.path().join("guessd.db");
//!
//! let server = guessd::Server::bind(config)?;
//! assert_ne!(server.addresses()[0].port(), 0);
//! server.run(async { /* the server stops when this completes */ }).await?;
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]

mod accounts;
mod boards;
mod buffer_pool;
mod classroom;
mod cli;
mod config;
mod course;
mod error;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(all(test, not(fuzzing)))]
mod fuzzing;
mod games;
mod leaderboard;
mod league;
mod leagues;
mod lobby;
mod metrics;
mod name;
mod net;
mod password;
mod player;
mod presence;
mod protocol;
#[cfg(test)]
mod seeded;
mod server;
mod session;
mod shared;
mod spreadsheet;
mod store;
mod tables;
mod web;

pub use crate::cli::run_cli;
pub use crate::config::{Config, Tls, Web};
pub use crate::error::{Error, ErrorKind};
pub use crate::server::Server;
