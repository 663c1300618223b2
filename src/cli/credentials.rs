//! Invents and hashes passwords, on every core. It is slow, so do it without the data file's lock.

use std::io::IsTerminal;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use anyhow::anyhow;
use indicatif::{ProgressBar, ProgressStyle};

use crate::server::accounts::password::{self, Hasher};

/// Each thread holds 19 MiB for argon2.
const MOST_THREADS: usize = 16;
/// When standard error is no terminal, a line is printed after this many passwords.
const PROGRESS_STEP: u64 = 250;

pub struct Credential {
    pub password: String,
    pub hash: String,
}

pub fn invent(count: usize) -> anyhow::Result<Vec<Credential>> {
    let style =
        ProgressStyle::with_template("Hashing passwords {wide_bar} {pos}/{len}, {eta} left")?;
    let progress = ProgressBar::new(count as u64).with_style(style);
    let threads = thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
    let done = AtomicU64::new(0);
    let invent_one = |hasher: &mut Hasher| {
        let password = password::invent();
        let hash = hasher
            .hash(&password)
            .map_err(|error| anyhow!("cannot hash a password: {error}"))?;
        progress.inc(1);
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(PROGRESS_STEP) && !std::io::stderr().is_terminal() {
            super::tell(format_args!("Hashed {done}/{count} passwords."));
        }
        anyhow::Ok(Credential { password, hash })
    };
    let invent_share = |thread: usize| {
        let mut hasher = Hasher::default();
        (thread..count)
            .step_by(threads)
            .map(|_| invent_one(&mut hasher))
            .collect::<Vec<_>>()
    };
    let credentials = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads)
            .map(|thread| scope.spawn(move || invent_share(thread)))
            .collect();
        let shares = workers.into_iter().map(|worker| worker.join());
        shares
            .flat_map(|share| share.unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    });
    progress.finish_and_clear();
    credentials
}
