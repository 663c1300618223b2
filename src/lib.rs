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

// Each module imports only those that follow it here. `tests/integration/layers.rs` checks that.

/// The command line, and the wiring of the course to the game server.
mod app;

/// Everything for teaching: rosters, labs, grades, and their tables, pages and subcommands.
mod course;

/// What every subcommand needs: an output file, CSV and signals.
mod cli;

/// The game server: a listener, a task for each connection, and what the connections share.
mod server;

/// The data file, and the one thread that writes it.
mod store;

// The rest has no sockets, no files, no clock and no `await`.

/// Boards and ranks.
mod leaderboard;

/// One module for each game, and one table of them.
mod games;

/// Bytes to lines, lines to commands, and replies to bytes.
mod protocol;

#[doc(hidden)]
pub use crate::app::fuzzing;
pub use crate::app::{Server, run_cli};

pub use crate::server::config::{Config, Tls, Web};
pub use crate::server::error::{Error, ErrorKind};

/// Settings for a property test. It gets the same cases on every run, so a failure is never luck.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7878),
        failure_persistence: None,
        ..Default::default()
    }
}
