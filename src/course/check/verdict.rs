//! Joins what the server saw to how the program ended.

use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use super::extension::SEND_LOGIN;
use super::wire::FailedRound;
use crate::course::task::{Failure, Kind, Task, Why};

#[derive(Clone, Copy)]
pub enum Ending {
    Exited(ExitStatus),
    /// It was still running after this long, and had stopped sending.
    TimedOut(Duration),
    /// It was still printing after this long, and had stopped sending.
    Looping(Duration),
    /// It was still sending after this long, with this many good rounds in a row.
    TooSlow(Duration, u64),
}

/// What the server saw of the program.
pub struct Record {
    pub has_passed: bool,
    pub connections: u64,
    /// The latest cause of failure.
    pub failure: Option<Failure>,
    /// The latest cause before the program was killed, which itself looks to the server like a
    /// failure.
    pub earlier_failure: Option<Failure>,
    /// The lines that led to those two causes.
    pub failed_rounds: Vec<FailedRound>,
    pub wire: Vec<String>,
}

pub struct Verdict {
    pub task: Arc<Task>,
    /// `None` for a pass.
    pub failure: Option<Failure>,
    pub wire: Vec<String>,
    pub output: String,
}

impl Verdict {
    pub fn new(task: Arc<Task>, record: Record, ending: Ending, output: String) -> Self {
        let failure = (!record.has_passed).then(|| explain(&task, &record, ending, &output));
        let mut rounds = record.failed_rounds.into_iter();
        let failed = rounds.find(|round| Some(&round.failure) == failure.as_ref());
        Self {
            task,
            failure,
            wire: failed.map_or(record.wire, |round| round.lines),
            output,
        }
    }
}

fn explain(task: &Task, record: &Record, ending: Ending, output: &str) -> Failure {
    let crash = match ending {
        Ending::Exited(status) if !status.success() => Some(status),
        _ => None,
    };
    if record.connections == 0 {
        let advice = "The port differs on each run, so put \"{host}\" and \"{port}\" in the command, and make the program \
                      use them. Its input is empty, so it cannot ask for them.";
        return Why::NeverConnected.because(match crash {
            Some(status) => format!(
                "Your program ended ({status}) and never connected. Its output may say why. If that is about the \
                 address: {advice}"
            ),
            None => format!("Your program never connected. {advice}"),
        });
    }
    // If the program crashed or was killed, the end of its last connection explains nothing.
    let is_news = |failure: &&Failure| {
        !failure.is_disconnection || failure.why == Why::NewConnection && record.connections > 1
    };
    // Ending a program that was still sending may have cut a line or a run short, which is no fault of its own.
    let mut latest = record
        .failure
        .as_ref()
        .filter(|_| !matches!(ending, Ending::TooSlow(..)));
    if let Some(failure) = latest
        .filter(is_news)
        .or(record.earlier_failure.as_ref().filter(is_news))
    {
        return failure.clone();
    }
    let mut failure = match (crash, ending, latest) {
        _ if task.needs_tls() && record.wire.is_empty() => Why::NoTls
            .because("Your program connected, but completed no TLS handshake. Use TLS, and trust the file that {cert} or GUESSD_CERT names."),
        // This is how Python's `input()` fails.
        (Some(status), ..) if output.contains("EOFError: EOF when reading a line") => {
            return crashed(status, "as it read the keyboard, where nobody types during a check");
        }
        (Some(status), ..) => crashed(status, "before the task was done"),
        (_, Ending::TooSlow(timeout, run), _) => Why::TimedOut.because(format!(
            "Your program was still playing after {} s, with {run} of {} rounds done, so it may only be slow. Take \
             out any sleep between lines, or allow more time with --timeout.",
            timeout.as_secs_f64(),
            task.rounds()
        )),
        (_, Ending::Looping(timeout), _) => Why::TimedOut.because(format!(
            "Your program was still printing after {} s, but had stopped sending. Its input is empty, so a loop that \
             asks the keyboard never ends: the program must choose its own moves.",
            timeout.as_secs_f64()
        )),
        (_, Ending::TimedOut(timeout), _) => Why::TimedOut.because(format!(
            "Your program was still running after {} s. If the last line on the wire went to it, the server was \
             waiting: flush each line that you send, and read only one line for each. Its input is empty, so it \
             must not wait for the keyboard.",
            timeout.as_secs_f64()
        )),
        (.., Some(failure)) => return failure.clone(),
        _ if task.kind == Kind::Login => Why::Guest.because(format!("Your program never logged in. {SEND_LOGIN}")),
        _ => Why::Left.because(format!("Your program ended without playing. Send NEW task={}.", task.name)),
    };
    if failure.why == Why::TimedOut {
        // A client that throws a reply away with its note waits for ever.
        let is_stuck = matches!(ending, Ending::TimedOut(_));
        if is_stuck && task.rules().is_some_and(|rules| rules.notes) {
            return failure.with_reading_hint(false, true);
        }
        // The run was lost only because we ended the program.
        latest.take_if(|seen| seen.why == Why::NewConnection);
    }
    failure
        .message
        .extend(latest.map(|seen| format!(" What the server saw: {}", seen.message)));
    failure
}

fn crashed(status: ExitStatus, when: &str) -> Failure {
    Why::Crashed.because(format!(
        "Your program ended ({status}) {when}. Its output may say why."
    ))
}
