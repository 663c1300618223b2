//! `guessd gradebook`.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;

use crate::cli::tell;
use crate::course::gradebook::{self, Column, Entry, Format, GradebookError, Pass};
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
    let (accounts, mut students, passes) =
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

    let zone = TimeZone::system();
    let mut passes: HashMap<_, _> =
        passes.into_iter().map(|pass| ((pass.player, pass.task.to_ascii_lowercase()), pass)).collect();
    let entries = accounts.into_iter().filter_map(|account| {
        let passes = lab.tasks.iter().map(|task| {
            let pass = passes.remove(&(account.id, task.name.to_ascii_lowercase()))?;
            Some(Pass {
                at: pass.at.display_with_offset(zone.to_offset(pass.at)).to_string(),
                by: pass.earned_by,
            })
        });
        let entry = Entry {
            name: account.name.to_string(),
            passes: passes.collect(),
            details: students.remove(&account.id),
        };
        (entry.details.is_some() || entry.passes.iter().any(Option::is_some)).then_some(entry)
    });
    let entries: Vec<_> = entries.collect();
    let strays: BTreeSet<_> = passes.into_values().map(|pass| pass.task).collect();
    if !strays.is_empty() {
        tell(format_args!(
            "Warning: passes of {strays:?} earn nothing, since the lab file has no such task. Was one renamed?"
        ));
    }
    let columns = lab.tasks.iter().map(|task| Column {
        task: task.name.clone(),
        points: task.points,
        extra_credit: task.extra_credit,
    });
    let format = match args.format {
        Reader::Csv => Format::Plain,
        Reader::Canvas => Format::Canvas,
        Reader::Blackboard => Format::Blackboard,
    };
    match gradebook::write(out, format, &lab.name, &columns.collect::<Vec<_>>(), &entries) {
        Ok(warnings) => warnings.iter().for_each(|warning| tell(format_args!("Warning: {warning}"))),
        // Unwrapped, so that a closed pipe is known for one.
        Err(GradebookError::Io(error)) => return Err(error.into()),
        Err(error) => return Err(error.into()),
    }
    Ok(())
}
