//! Runs the server until a signal comes.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;

use tokio::runtime::Builder;

use super::flags::Flags;
use super::logging;
use crate::net::address::{join_command, most_reachable, reachable};
use crate::server::Server;

pub fn run(flags: Flags, data: PathBuf) -> anyhow::Result<()> {
    let _log = logging::start(flags.log_format, flags.log_wire)?;
    // On one core, handing tasks between threads is pure cost.
    let has_one_core = std::thread::available_parallelism().is_ok_and(|cores| cores.get() == 1);
    let runtime = if has_one_core { Builder::new_current_thread() } else { Builder::new_multi_thread() }
        .enable_all()
        .build()?;
    let served = runtime.block_on(async {
        // Before the banner, so that a signal sent on seeing it is caught.
        let signal = stop_signal()?;
        let server = Server::bind(flags.into_config(data))?;
        // The server is of use even if nobody reads this.
        let _ = io::stdout().write_all(banner(&server).as_bytes());
        anyhow::Ok(server.run(signal).await?)
    });
    runtime.shutdown_background();
    served
}

fn banner(server: &Server) -> String {
    let addresses = server.addresses();
    let listed = addresses.iter().map(SocketAddr::to_string).collect::<Vec<_>>().join(" and ");
    let mut lines = vec![
        format!("guessd {} is listening on {listed}", env!("CARGO_PKG_VERSION")),
        format!("  Play:        {}", join_command(&addresses)),
    ];
    lines.extend(most_reachable(&server.web_addresses()).map(|web| format!("  Scoreboard:  http://{web}/")));
    lines.extend(
        server
            .tls_address()
            .map(|tls| format!("  With TLS:    openssl s_client -quiet -connect {}", reachable(tls))),
    );
    if let Some(first) =
        addresses.first().filter(|_| addresses.iter().all(|address| address.ip().is_loopback()))
    {
        lines.push(format!(
            "Only this machine can connect. To admit others, use --listen 0.0.0.0:{}",
            first.port()
        ));
    }
    lines.join("\n") + "\n"
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    // Left to itself, a limit on file size would kill the process. Caught, it is one more full disk.
    drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
