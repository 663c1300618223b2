//! One run of the program, for one task.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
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
    let (earlier_failure, earlier_round) = (server.latest_failure(), server.failed_round());
    let output = program.end();
    let ended = Instant::now();
    // The first sleep lets the server accept a connection that was made at the last moment.
    sleep(TICK).await;
    while server.is_in_use() && ended.elapsed() < SETTLE_TIME {
        sleep(TICK).await;
    }
    Ok(Verdict::new(
        task,
        server.stop(earlier_failure, earlier_round).await?,
        ending,
        output,
    ))
}

/// Starts the command, with each blank in it replaced by its value. The value of `{port}` is also
/// in the environment as `GUESSD_PORT`, and so on.
pub fn start(
    words: &[OsString],
    values: &[(&str, String)],
    certificate: Option<&Path>,
) -> anyhow::Result<Program> {
    let words: Vec<_> = words.iter().map(|word| fill_in(word, values)).collect();
    let variable =
        |blank: &str| format!("GUESSD_{}", blank.trim_matches(['{', '}']).to_uppercase());
    let names: Vec<_> = values.iter().map(|(blank, _)| variable(blank)).collect();
    // On Windows, Python would write to a pipe in a code page, and crash on a character outside it.
    let mut environment = vec![
        ("PYTHONUNBUFFERED", "1".into()),
        ("PYTHONIOENCODING", "utf-8".into()),
    ];
    environment.extend(
        names
            .iter()
            .zip(values)
            .map(|(name, (_, value))| (name.as_str(), value.into())),
    );
    if let Some(path) = certificate {
        environment
            .extend(["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"].map(|name| (name, path.into())));
    }
    Program::start(&words, &environment).map_err(|cause| {
        anyhow!(
            "cannot run {:?}: {}",
            words[0],
            why_not_started(Path::new(&words[0]), &cause)
        )
    })
}

/// The system says "No such file" of a script whose interpreter is what is missing.
fn why_not_started(program: &Path, cause: &io::Error) -> String {
    // A bare name is looked up in PATH, so a file of that name here is not the one that failed.
    if program.components().count() < 2 || !program.is_file() {
        return format!("{cause}; give each word of the command apart, and ./ before a file here");
    }
    let mut first_line = String::new();
    let _ = File::open(program)
        .and_then(|file| BufReader::new(file.take(256)).read_line(&mut first_line));
    match (cause.kind(), first_line.strip_prefix("#!")) {
        (io::ErrorKind::PermissionDenied, _) if cfg!(unix) => {
            format!("{cause}; if it lacks the run bit, chmod +x sets it")
        }
        (io::ErrorKind::NotFound, Some(line)) if line.ends_with("\r\n") => {
            "its #! line ends in a CR, from Windows line ends; save it with LF line ends".to_owned()
        }
        (io::ErrorKind::NotFound, Some(line)) => {
            format!(
                "its #! line names {:?}, which this machine does not have",
                line.trim()
            )
        }
        _ => format!("{cause}; put its interpreter before it, or compile it on this machine"),
    }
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
            let is_printing = program
                .last_write()
                .is_some_and(|at| now - at < patience / 2);
            return match status {
                Some(status) => Ending::Exited(status),
                None if is_sending => Ending::TooSlow(timeout, server.attempts().run.into()),
                None if is_printing => Ending::Looping(timeout),
                None => Ending::TimedOut(timeout),
            };
        }
    }
}
