//! The signals that ask the process to stop.

use std::io;

#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use std::task::Poll;
    use tokio::signal::unix::{SignalKind, signal};
    let kinds = [
        SignalKind::interrupt(),
        SignalKind::quit(),
        SignalKind::terminate(),
    ];
    let hang_up = (!ignores_hang_up()).then(SignalKind::hangup);
    let signals = kinds.into_iter().chain(hang_up).map(signal);
    let mut signals = signals.collect::<io::Result<Vec<_>>>()?;
    Ok(std::future::poll_fn(move |context| {
        for signal in &mut signals {
            if signal.poll_recv(context).is_ready() {
                return Poll::Ready(());
            }
        }
        Poll::Pending
    }))
}

/// Whether `nohup` started the process, in which case a handler would undo its work. Asking
/// `sigaction` takes `unsafe`. But POSIX has a shell inherit an ignored signal, so one that sends
/// itself SIGHUP survives exactly if we would.
#[cfg(unix)]
fn ignores_hang_up() -> bool {
    std::process::Command::new("/bin/sh")
        .args(["-c", "kill -s HUP $$"])
        .env_clear()
        .status()
        .is_ok_and(|status| status.success())
}

#[cfg(windows)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    let (mut interrupt, mut quit, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = quit.recv() => {}
            _ = close.recv() => {}
        }
    })
}
