//! `guessd staff-link`.

use std::io::Write;
use std::path::Path;

use anyhow::bail;

use crate::cli::tell;
use crate::course::storage::StaffLink;
use crate::server::config::DEFAULT_PORT;
use crate::store::{Opening, Store};

#[derive(clap::Args)]
pub struct Args {
    /// Make a new secret, and so end every earlier link
    #[arg(long)]
    renew: bool,
}

pub fn run(args: &Args, data: &Path, out: &mut impl Write) -> anyhow::Result<()> {
    let stored = Store::inspect(data, StaffLink::load)?;
    let link = match stored {
        Some(link) if !args.renew => link,
        _ => renewed(data)?,
    };
    if link.address.is_none() {
        bail!(
            "the server last ran without a web port, so it has no staff page; start it without --web off"
        );
    }
    Ok(writeln!(out, "{link}")?)
}

fn renewed(data: &Path) -> anyhow::Result<StaffLink> {
    let mut store = Store::open(data, Opening::Existing)?;
    let transaction = store.write()?;
    let link = StaffLink::new(match StaffLink::load(&transaction)? {
        Some(earlier) => earlier.address,
        None => {
            tell(
                "No server with --lab has run on this data file yet, so this is the default address. The secret will stay.",
            );
            Some(format!("http://localhost:{}", DEFAULT_PORT + 1))
        }
    });
    link.save(&transaction)?;
    transaction.commit()?;
    Ok(link)
}
