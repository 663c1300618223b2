//! Grades a student's server: one run of the program, for one stage.

mod board;
mod chance;
mod client;
mod many_clients;
mod one_client;
mod port;
mod replies;
mod round;
mod server;

use std::ffi::OsString;
use std::net::SocketAddr;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::net::{TcpStream, lookup_host};
use tokio::time::{sleep, timeout};

use self::port::FreePort;
use self::server::Server;
use super::program::Program;
use super::trial;
use super::verdict::Verdict;
use crate::course::task::{Failure, Stage, Task, Why};

const TICK: Duration = Duration::from_millis(20);
/// A program often closes the connection first, and prints its traceback afterwards.
const TRACEBACK_TIME: Duration = Duration::from_millis(300);
/// The program must listen within a third of the stage's time, and send each reply within a sixth.
const LISTEN_DIVISOR: u32 = 3;
const REPLY_DIVISOR: u32 = 6;

type Checked<T = ()> = Result<T, Failure>;

/// Starts the program on a free port, checks it, and ends it.
pub async fn start_and_check(
    task: Arc<Task>,
    stage: Stage,
    words: &[OsString],
    limit: Duration,
) -> anyhow::Result<Verdict> {
    let port = FreePort::claim().context("cannot find a free port")?;
    let addresses = port.loopback_addresses();
    let values = [
        ("{host}", addresses[0].ip().to_string()),
        ("{port}", addresses[0].port().to_string()),
        ("{task}", task.name.clone()),
    ];
    let mut program = trial::start(words, &values, None)?;
    let server = match wait_for_listener(&mut program, &addresses, limit / LISTEN_DIVISOR).await {
        Ok((address, first)) => Server::new(address, first, limit / REPLY_DIVISOR),
        Err(failure) => return Ok(verdict(task, Some(failure), Vec::new(), program.end())),
    };
    let mut failure = check(stage, &server, limit).await.err();
    let wire = server.latest_wire();
    if let Some(failure) = &mut failure {
        look_for_crash(failure, &server, &mut program).await;
    }
    // The connections are still open, since closing them could bury the traceback under others.
    Ok(verdict(task, failure, wire, program.end()))
}

/// Checks the server that is running at `place`, which is `HOST:PORT`.
pub async fn connect_and_check(
    task: Arc<Task>,
    stage: Stage,
    place: &str,
    limit: Duration,
) -> anyhow::Result<Verdict> {
    let addresses: Vec<_> = lookup_host(place)
        .await
        .with_context(|| format!("--connect takes HOST:PORT, and cannot use {place:?}"))?
        .collect();
    let patience = limit / REPLY_DIVISOR;
    let Some((address, first)) = connect_to_any(&addresses, patience).await else {
        let failure = Why::NeverListened.because(format!(
            "Nothing accepts connections at {place}. Start your server first, and check its port. \
             If an earlier stage reached it, it has ended or stopped listening since."
        ));
        return Ok(verdict(task, Some(failure), Vec::new(), String::new()));
    };
    let server = Server::new(address, first, patience);
    let failure = check(stage, &server, limit).await.err();
    Ok(verdict(task, failure, server.latest_wire(), String::new()))
}

fn verdict(
    task: Arc<Task>,
    failure: Option<Failure>,
    wire: Vec<String>,
    output: String,
) -> Verdict {
    Verdict {
        task,
        failure,
        wire,
        output,
    }
}

async fn check(stage: Stage, server: &Server, limit: Duration) -> Checked {
    let checking = async {
        match stage {
            Stage::Greeting => one_client::greeting(server).await,
            Stage::Rounds => one_client::rounds(server).await,
            Stage::Errors => one_client::errors(server).await,
            Stage::Framing => one_client::framing(server).await,
            Stage::Concurrent => many_clients::concurrent(server).await,
            Stage::Robust => many_clients::robust(server).await,
            Stage::Leaderboard => many_clients::leaderboard(server).await,
        }
    };
    timeout(limit, checking).await.unwrap_or_else(|_| {
        Err(Why::TimedOut.because(format!(
            "The stage was not over after {} s, though replies kept coming. It sends hundreds of \
             lines, so remove any sleep, and look for a loop that spins while it waits. On a very \
             busy machine, raise --timeout.",
            limit.as_secs_f64()
        )))
    })
}

/// Returns the first connection, which the stage then uses. A probe that left without `QUIT` would
/// ask more of the server than the early stages do.
async fn wait_for_listener(
    program: &mut Program,
    addresses: &[SocketAddr],
    limit: Duration,
) -> Checked<(SocketAddr, TcpStream)> {
    let port = addresses[0].port();
    let waiting = async {
        loop {
            if let Some(connected) = connect_to_any(addresses, limit).await {
                return Ok(connected);
            }
            if let Some(status) = ending(program) {
                return Err(Why::Crashed.because(format!(
                    "Your program ended ({status}) before it took a connection on port {port}. \
                     Its output may say why."
                )));
            }
            sleep(TICK).await;
        }
    };
    timeout(limit, waiting).await.unwrap_or_else(|_| {
        Err(Why::NeverListened.because(format!(
            "Nothing listened on TCP port {port} of localhost within {:.1} s. The port differs on \
             each run, so take it from the command line (in C, through htons). Bind to localhost \
             or to every address, and then call listen. Its input is empty, so it must not wait \
             for the keyboard.",
            limit.as_secs_f64()
        )))
    })
}

async fn connect_to_any(
    addresses: &[SocketAddr],
    limit: Duration,
) -> Option<(SocketAddr, TcpStream)> {
    for &address in addresses {
        if let Ok(Ok(stream)) = timeout(limit, TcpStream::connect(address)).await {
            return Some((address, stream));
        }
    }
    None
}

/// How the program ended, unless it runs on, perhaps in the background of a script that has exited.
fn ending(program: &mut Program) -> Option<ExitStatus> {
    let status = program.status()?;
    (!status.success() || !program.has_orphans()).then_some(status)
}

/// Makes the cause `crashed` if the end of the program explains the failure.
async fn look_for_crash(failure: &mut Failure, server: &Server, program: &mut Program) {
    if failure.why == Why::HungUp {
        // A program that is ending closes its sockets first. One that still accepts is not ending.
        let settling = async {
            let is_alive = server.still_accepts().await;
            while !is_alive && ending(program).is_none() {
                sleep(TICK).await;
            }
        };
        let _ = timeout(server.patience, settling).await;
    }
    sleep(TRACEBACK_TIME).await;
    if let (Why::HungUp | Why::NoReply, Some(status)) = (failure.why, ending(program)) {
        let advice = signal_advice(status).unwrap_or("Its output may say why.");
        failure.why = Why::Crashed;
        failure.message = format!(
            "Your program ended ({status}). {advice}\n{}",
            failure.message
        );
    }
}

/// A program that a signal ends prints nothing about it.
#[cfg(unix)]
fn signal_advice(status: ExitStatus) -> Option<&'static str> {
    Some(
        match std::os::unix::process::ExitStatusExt::signal(&status)? {
            libc::SIGPIPE => {
                "It wrote to a client that had left. Call signal(SIGPIPE, SIG_IGN) at the start."
            }
            libc::SIGFPE => "It divided by zero. A range holds MAX - MIN + 1 numbers.",
            libc::SIGSEGV | libc::SIGBUS | libc::SIGABRT => {
                "Look for a null pointer or an overrun buffer; cc -g -fsanitize=address finds the line."
            }
            _ => return None,
        },
    )
}

#[cfg(not(unix))]
fn signal_advice(_status: ExitStatus) -> Option<&'static str> {
    None
}
