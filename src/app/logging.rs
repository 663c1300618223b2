//! Sends the log to standard error.

use std::backtrace::{Backtrace, BacktraceStatus};

use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::EnvFilter;

/// If nobody reads standard error, lines beyond these are dropped rather than left to stall the game.
const BUFFERED_LINES: usize = 16_384;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Starts the log. Dropping the guard flushes it, which blocks if nobody reads standard error.
pub fn start(format: LogFormat, log_wire: bool) -> anyhow::Result<WorkerGuard> {
    let wanted = std::env::var(EnvFilter::DEFAULT_ENV)
        .ok()
        .filter(|wanted| !wanted.is_empty());
    // A mistyped level is read as the name of a module, which would otherwise silence even errors.
    let mut filter = EnvFilter::new(format!("warn,{}", wanted.as_deref().unwrap_or("info")));
    if log_wire {
        filter = filter.add_directive("guessd::wire=info".parse()?);
    }
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(BUFFERED_LINES)
        .thread_name("log")
        .finish(std::io::stderr());
    let log = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(writer)
        .log_internal_errors(false);
    match format {
        LogFormat::Text => log.with_target(false).try_init(),
        LogFormat::Json => log.json().flatten_event(true).try_init(),
    }
    .map_err(anyhow::Error::from_boxed)?;
    // The usual hook writes to standard error itself, and so may block for ever.
    std::panic::set_hook(Box::new(|panic| {
        let (thread, backtrace) = (std::thread::current(), Backtrace::capture());
        let backtrace =
            (backtrace.status() == BacktraceStatus::Captured).then(|| backtrace.to_string());
        tracing::error!(
            thread = thread.name(),
            backtrace,
            "{}",
            panic.to_string().escape_debug()
        );
    }));
    Ok(guard)
}
