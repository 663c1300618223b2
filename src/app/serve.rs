//! Runs the server until a signal comes. Nothing here waits for its output to be read, since the
//! reader may have stopped.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use tokio::runtime::Builder;

use super::Server;
use super::flags::Flags;
use super::logging;
use crate::cli::signal::stop_signal;
use crate::cli::tell;
use crate::server::config::Config;
use crate::server::net::address::{join_command, most_reachable, reachable};

/// This is just inside the 5 s in which the server promises to exit after a signal.
const EXIT_TIME: Duration = Duration::from_millis(4850);
const LAST_OUTPUT_TIME: Duration = Duration::from_secs(2);

pub fn serve(flags: Flags, data: PathBuf) -> ExitCode {
    let (mut log, mut signalled) = (None, None);
    let served = logging::start(flags.log_format, flags.log_wire).and_then(|guard| {
        log = Some(guard);
        serve_until_signal(flags.into_config(data), &mut signalled)
    });
    let code = if served.is_ok() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    };
    let (done, finished) = mpsc::channel::<()>();
    in_background(move || {
        drop(log);
        served.unwrap_or_else(|error| tell(format_args!("guessd: {error}")));
        drop(done);
    });
    let time_left =
        EXIT_TIME.saturating_sub(signalled.map_or(Duration::ZERO, |at: Instant| at.elapsed()));
    let _ = finished.recv_timeout(time_left.min(LAST_OUTPUT_TIME));
    code
}

fn serve_until_signal(config: Config, signalled: &mut Option<Instant>) -> anyhow::Result<()> {
    // On one core, handing tasks between threads is pure cost.
    let has_one_core = thread::available_parallelism().is_ok_and(|cores| cores.get() == 1);
    let mut builder = if has_one_core {
        Builder::new_current_thread()
    } else {
        Builder::new_multi_thread()
    };
    let runtime = builder.enable_all().build()?;
    let served = runtime.block_on(async {
        // By default, reaching a limit on file size kills the process. With the signal caught, it
        // looks like a full disk.
        #[cfg(unix)]
        drop(tokio::signal::unix::signal(
            tokio::signal::unix::SignalKind::from_raw(libc::SIGXFSZ),
        )?);
        // This may wait for the data file. Until it returns there is nothing to save, and a signal just ends it.
        let server = Server::bind(config)?;
        // This comes before the banner, so that a signal sent by whoever sees the banner is caught.
        let signal = stop_signal()?;
        let banner = banner(&server);
        in_background(move || drop(io::stdout().write_all(banner.as_bytes())));
        let shutdown = async {
            signal.await;
            *signalled = Some(Instant::now());
        };
        anyhow::Ok(server.run(shutdown).await?)
    });
    runtime.shutdown_background();
    served
}

/// Prints from another thread, so that a blocked pipe cannot hold up the server.
fn in_background(output: impl FnOnce() + Send + 'static) {
    let _ = thread::Builder::new().name("output".into()).spawn(output);
}

fn banner(server: &Server) -> String {
    let addresses = server.addresses();
    let listed: Vec<_> = addresses.iter().map(SocketAddr::to_string).collect();
    let version = env!("CARGO_PKG_VERSION");
    let mut lines = vec![
        format!("guessd {version} is listening on {}", listed.join(" and ")),
        format!("  Play:        {}", join_command(&addresses)),
    ];
    lines.extend(server.play_url().map(|url| format!("  In browsers: {url}")));
    let web = most_reachable(&server.web_addresses());
    lines.extend(web.map(|web| format!("  Scoreboard:  http://{web}/")));
    let https = server.https_address().map(reachable);
    lines.extend(https.map(|https| format!("  With HTTPS:  https://{https}/")));
    let tls = server.tls_address().map(reachable);
    lines.extend(tls.map(|tls| format!("  With TLS:    openssl s_client -quiet -connect {tls}")));
    if server.has_staff_page() {
        lines.push("  Staff page:  guessd staff-link prints its address".to_owned());
    }
    let is_local = addresses.iter().all(|address| address.ip().is_loopback());
    if is_local && let Some(first) = addresses.first() {
        lines.push(format!(
            "Only this machine can connect. To admit others, use --listen 0.0.0.0:{}",
            first.port()
        ));
    }
    lines.join("\n") + "\n"
}
