//! One run of the program, for one task.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use tokio::time::sleep;

use super::private_server::PrivateServer;
use super::program::Program;
use super::verdict::{Ending, Verdict};
use crate::course::lab::Lab;
use crate::course::task::Task;

const TICK: Duration = Duration::from_millis(20);
/// How long a program that has passed gets to exit, and how long the children of one that has
/// exited get to connect.
const GRACE: Duration = Duration::from_secs(1);
/// How long the server gets to work through what the program sent. It is longer than the drill's
/// longest pause.
const SETTLE_TIME: Duration = Duration::from_secs(2);

pub async fn run(
    lab: &Lab,
    task: Arc<Task>,
    words: &[OsString],
    timeout: Duration,
) -> anyhow::Result<Verdict> {
    let server = PrivateServer::start(lab, &task)?;
    let certificate = server.certificate();
    let values = [
        ("{host}", server.address().ip().to_string()),
        ("{port}", server.address().port().to_string()),
        ("{task}", task.name.clone()),
        (
            "{cert}",
            certificate
                .map(|path| path.display().to_string())
                .unwrap_or_default(),
        ),
    ];
    let mut program = start(words, &values, certificate)?;
    let ending = watch(&mut program, &server, timeout).await;
    let (earlier_failure, output) = (server.latest_failure(), program.end());
    let ended = Instant::now();
    // The first sleep lets the server accept a connection that was made at the last moment.
    sleep(TICK).await;
    while server.is_in_use() && ended.elapsed() < SETTLE_TIME {
        sleep(TICK).await;
    }
    Ok(Verdict::new(
        task,
        server.stop(earlier_failure).await?,
        ending,
        output,
    ))
}

/// Starts the command, with each blank in it replaced by its value.
pub fn start(
    words: &[OsString],
    values: &[(&str, String)],
    certificate: Option<&Path>,
) -> anyhow::Result<Program> {
    let words: Vec<_> = words.iter().map(|word| fill_in(word, values)).collect();
    let mut environment = vec![("PYTHONUNBUFFERED", "1".into())];
    environment.extend(certificate.map(|path| ("SSL_CERT_FILE", path.into())));

    Program::start(&words, &environment).map_err(|cause| {
        anyhow!(
            "cannot run {:?}: {cause}; give each word of the command apart, and ./ before a file here",
            words[0]
        )
    })
}

fn fill_in(word: &OsString, values: &[(&str, String)]) -> OsString {
    let Some(text) = word.to_str() else {
        return word.clone();
    };
    values
        .iter()
        .fold(text.to_owned(), |text, (blank, value)| {
            text.replace(blank, value)
        })
        .into()
}

/// Returns once more time could not change the verdict, or at the time-out.
async fn watch(program: &mut Program, server: &PrivateServer, timeout: Duration) -> Ending {
    let start = Instant::now();
    let (mut passed, mut last_active, mut last_reaped) = (None, start, start);
    let (mut lines, mut last_line, mut longest_gap) = (0, None, Duration::ZERO);
    loop {
        sleep(TICK).await;
        let (now, status) = (Instant::now(), program.status());
        passed = passed.or(server.has_passed().then_some(now));
        if status.is_none() || server.is_in_use() {
            last_active = now;
        }
        if std::mem::replace(&mut lines, server.lines()) != lines {
            longest_gap = longest_gap.max(now - last_line.replace(now).unwrap_or(now));
        }
        if now - last_reaped >= GRACE {
            // Otherwise a program that keeps forking would fill the table of processes with ended ones.
            program.has_orphans();
            last_reaped = now;
        }
        let is_settled = match status {
            None => passed.is_some_and(|at| now - at >= GRACE),
            Some(_) => passed.is_some() || now - last_active >= GRACE || !program.has_orphans(),
        };
        if is_settled || now - start >= timeout {
            // A program that is stuck falls silent early, and one that is slow keeps its pace until the end.
            let patience = (timeout / 4).max(longest_gap * 2);
            let is_sending = last_line.is_some_and(|at| now - at < patience);
            return match status {
                Some(status) => Ending::Exited(status),
                None if is_sending => Ending::TooSlow(timeout, server.attempts().run),
                None => Ending::TimedOut(timeout),
            };
        }
    }
}
