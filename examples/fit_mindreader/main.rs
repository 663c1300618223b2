//! Fits the mind reader to recorded people, and prints every forecaster's accuracy on them.
//!
//!     cargo run --release --example fit_mindreader -- FIRST.txt SECOND.txt

#[allow(
    dead_code,
    unused_imports,
    reason = "the library exports no game, so its sources are included whole"
)]
#[path = "../../src/games"]
mod games {
    pub mod forecaster;
    pub mod seed;
}
#[allow(dead_code, reason = "the games need these sources")]
#[path = "../../src/protocol"]
mod protocol {
    pub mod bit;
}

mod accuracy;
mod baseline;
mod fit;
mod recording;
mod source;
mod table;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use recording::Study;

/// Fits the mind reader to recorded people, and prints accuracies cross-validated over people.
#[derive(Parser)]
#[command(name = "fit_mindreader")]
struct Arguments {
    /// One person a line, as 0s and 1s. A file of the same name ending in .opp holds the bits they faced
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Also fit to everybody and write the weights as Rust (src/games/forecaster/mindreader/fitted.rs)
    #[arg(long, value_name = "FILE")]
    write: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let studies = arguments
        .files
        .iter()
        .map(|path| Study::read(path))
        .collect::<Result<Vec<_>>>()?;

    let progress =
        ProgressBar::new(accuracy::steps(&studies) + u64::from(arguments.write.is_some()))
            .with_style(ProgressStyle::with_template("{bar:40} {pos}/{len} {msg}")?)
            .with_finish(ProgressFinish::AndClear);
    let rows = accuracy::measure(&studies, &progress);
    progress.suspend(|| io::stdout().write_all(table::markdown(&studies, &rows).as_bytes()))?;

    if let Some(path) = &arguments.write {
        progress.set_message("fitting to everybody");
        let population = fit::population(studies.iter().flat_map(|study| &study.people));
        fs::write(path, source::rust(&population, &studies))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
