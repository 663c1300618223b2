//! `guessd gradebook`.

use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;

use crate::cli::tell;
use crate::course::gradebook::{self, Assembled, Format, GradebookError};
use crate::course::lab::Lab;
use crate::store::{Opening, Store};

#[derive(clap::Args)]
pub struct Args {
    /// The lab file that the server ran with
    #[arg(long, env = "GUESSD_LAB", value_name = "FILE")]
    lab: PathBuf,
    /// Who the file is for
    #[arg(long, default_value = "csv")]
    format: Reader,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Reader {
    /// You: every detail, and the time of each pass
    Csv,
    /// Canvas's gradebook import
    Canvas,
    /// Blackboard's Grade Center upload
    Blackboard,
}

pub fn run(args: &Args, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let lab = Lab::load(&args.lab).map_err(anyhow::Error::msg)?;
    let mut store = Store::open(data, Opening::Existing)?;
    let transaction = store.read()?;
    let (accounts, students, passes) =
        (transaction.accounts()?, transaction.students()?, transaction.passes(&lab.name)?);
    if passes.is_empty()
        && let labs @ [_, ..] = &transaction.labs_with_passes()?[..]
    {
        tell(format_args!(
            "Warning: nobody has passed anything in {:?}. There are passes in {labs:?}.",
            lab.name
        ));
    }
    drop(transaction);

    let accounts = accounts.into_iter().map(|account| (account.id, account.name));
    let passes = passes.into_iter().map(|pass| (pass.player, pass.task, pass.at, pass.earned_by));
    let Assembled { columns, entries, strays } =
        gradebook::assemble(&lab, accounts, students, passes, &TimeZone::system());
    if !strays.is_empty() {
        tell(format_args!(
            "Warning: passes of {strays:?} earn nothing, since the lab file has no such task. Was one renamed?"
        ));
    }
    let format = match args.format {
        Reader::Csv => Format::Plain,
        Reader::Canvas => Format::Canvas,
        Reader::Blackboard => Format::Blackboard,
    };
    match gradebook::write(out, format, &lab.name, &columns, &entries) {
        Ok(warnings) => warnings.iter().for_each(|warning| tell(format_args!("Warning: {warning}"))),
        // Unwrapped, so that a closed pipe is known for one.
        Err(GradebookError::Io(error)) => return Err(error.into()),
        Err(error) => return Err(error.into()),
    }
    Ok(())
}
