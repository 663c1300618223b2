//! Binds the server's ports. Each error names the flag that picks another port.

use std::io::{self, ErrorKind::AddrInUse};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};

use tracing::warn;

use crate::server::config::{DEFAULT_PORT, Web};
use crate::server::error::{Error, ErrorKind};
use crate::server::listener;

pub fn addresses(listeners: &[TcpListener]) -> Vec<SocketAddr> {
    listeners
        .iter()
        .filter_map(|listener| listener.local_addr().ok())
        .collect()
}

pub fn bind(address: SocketAddr, beside: &[SocketAddr], flag: &str) -> Result<TcpListener, Error> {
    listener::bind(address, beside).map_err(|cause| cannot_listen(address, cause, flag))
}

fn cannot_listen(address: SocketAddr, cause: io::Error, flag: &str) -> Error {
    let error = ErrorKind::Listen.because(match cause.kind() {
        AddrInUse => format!(
            "{address} is already in use; stop the program that has it, or pick another port with {flag}"
        ),
        _ => format!("cannot listen on {address}: {cause}; pick another address with {flag}"),
    });
    error.caused_by(cause)
}

/// Binds the wanted addresses or, if there are none, the default port on loopback.
pub fn bind_game(wanted: &[SocketAddr]) -> Result<Vec<TcpListener>, Error> {
    if !wanted.is_empty() {
        return wanted
            .iter()
            .map(|&address| bind(address, wanted, "--listen"))
            .collect();
    }
    let mut listeners = vec![bind(
        (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(),
        &[],
        "--listen",
    )?];
    let ipv6 = (Ipv6Addr::LOCALHOST, DEFAULT_PORT).into();
    match listener::bind(ipv6, &[]) {
        Ok(listener) => listeners.push(listener),
        // `nc localhost` might reach the program that has this port, instead of us.
        Err(cause) if cause.kind() == AddrInUse => {
            return Err(cannot_listen(ipv6, cause, "--listen"));
        }
        // The machine has no IPv6.
        Err(_) => {}
    }
    Ok(listeners)
}

/// Binds the web ports. It is an error to fail only on an address that the operator chose.
pub fn bind_web(web: Web, game: &[SocketAddr]) -> Result<Vec<TcpListener>, Error> {
    let next_port = |address: &SocketAddr| {
        Some(SocketAddr::new(
            address.ip(),
            address.port().checked_add(1)?,
        ))
    };
    Ok(match web {
        Web::Off => Vec::new(),
        Web::At(address) => vec![bind(address, &[], "--web")?],
        Web::NextPort => {
            let wanted: Vec<_> = game.iter().filter_map(next_port).collect();
            let bind_or_warn = |&address| {
                bind(address, &wanted, "--web")
                    .inspect_err(|cause| warn!("no scoreboard there: {cause}"))
                    .ok()
            };
            wanted.iter().filter_map(bind_or_warn).collect()
        }
    })
}
