//! `guessd gradebook`.

use std::io::Write;
use std::path::Path;

use anyhow::bail;

use super::{LabFlag, class_of};
use crate::cli::tell;
use crate::course::gradebook::Gradebook;
use crate::course::upload::System;
use crate::course::warnings;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    labs: LabFlag,
    /// Who the file is for
    #[arg(long, default_value = "csv")]
    format: Format,
    /// The heading of the upload's one grade column, which holds the sum if there are several labs
    #[arg(long, value_name = "HEADING")]
    column: Option<String>,
    /// Cut each of the upload's grades to the points possible, which extra credit can exceed
    #[arg(long)]
    cap: bool,
    /// Include the students whom `roster import --sync` withdrew
    #[arg(long)]
    withdrawn: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// You: every detail, with notes
    Csv,
    /// Canvas's gradebook import
    Canvas,
    /// Blackboard's Grade Center upload
    Blackboard,
    /// Moodle's grade import
    Moodle,
    /// Brightspace's grade import
    Brightspace,
}

pub fn run(args: &Args, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let system = match args.format {
        Format::Csv if args.column.is_some() || args.cap => {
            bail!(
                "--column and --cap are for the grade column of an upload; add --format canvas, blackboard, moodle or brightspace"
            )
        }
        Format::Csv => None,
        Format::Canvas => Some(System::Canvas),
        Format::Blackboard => Some(System::Blackboard),
        Format::Moodle => Some(System::Moodle),
        Format::Brightspace => Some(System::Brightspace),
    };
    let files = args.labs.open()?;
    let labs = files.labs();
    let (class, imported_headings) = Store::inspect(data, |file| {
        Ok((class_of(&labs, file)?, file.grade_headings()?))
    })?;

    let mut remarks = Vec::from_iter(warnings::of_other_labs(&labs, files.is_folder(), &class));
    for lab in &labs {
        let all = [warnings::in_file(lab), warnings::against_class(lab, &class)].concat();
        remarks.extend(
            all.iter()
                .map(|warning| format!("lab {}: {warning}", lab.id)),
        );
    }
    let mut gradebook = Gradebook::new(&labs, &class);
    if args.withdrawn {
        gradebook.add_withdrawn();
    }
    remarks.extend(match (system, &labs[..]) {
        (Some(system), _) => gradebook.write_upload(
            system,
            args.column.as_deref(),
            &imported_headings,
            args.cap,
            out,
        )?,
        (None, [lab]) if !files.is_folder() => gradebook.write_lab(lab, out)?,
        (None, _) => gradebook.write_term(out)?,
    });
    remarks
        .iter()
        .for_each(|warning| tell(format_args!("Warning: {warning}")));
    // The process is about to end, and freeing a term piece by piece takes a tenth of its time.
    std::mem::forget(class);
    Ok(())
}
