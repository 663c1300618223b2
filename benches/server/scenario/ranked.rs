//! What syncing every result costs: the same bots logged in and as guests.

use anyhow::Result;

use crate::client::Client;
use crate::load::{self, Load};
use crate::players::{Searcher, says};
use crate::report::{self, Bound::AtLeast};
use crate::rig::{CLASS, Rig};

pub fn run(rig: &Rig) -> Result<()> {
    let (for_members, for_guests) = (rig.guessd()?, rig.guessd()?);
    let member = |id| Client::logged_in(for_members.address, &format!("bot-{id}"));
    let saver = || Searcher::new("guess 100", "ranked=yes", |end| says(end, "saved=yes"));
    let guest = || Searcher::new("guess 100", "ranked=yes", |end| says(end, "saved=no"));
    let mut loads = [
        Load::new(&for_members, CLASS, |id| Ok((member(id)?, saver())))?,
        Load::new(&for_guests, CLASS, |_| {
            Ok((Client::guest(for_guests.address)?, guest()))
        })?,
    ];
    let runs = load::interleave(rig, 5, &mut loads)?;
    report::table("rounds", &[("logged in", &runs[0]), ("guests", &runs[1])])?;
    let ratios = report::ratios(&runs[0], &runs[1], report::per_second);
    report::figure(
        "rounds a second, times the guests'",
        &ratios,
        &[AtLeast(0.9), AtLeast(0.98)],
    );
    Ok(())
}
