//! Binds the server's ports. Each error names the flag that picks another port.

use std::io::{self, ErrorKind::AddrInUse};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};

use tokio_rustls::TlsAcceptor;
use tracing::warn;

use super::{certificate, descriptors};
use crate::server::config::{Config, DEFAULT_PORT, Web};
use crate::server::error::{Error, ErrorKind};
use crate::server::listener;
use crate::server::web::Site;

/// A listener, with the TLS acceptor for its connections if they are encrypted.
pub type Port = (TcpListener, Option<TlsAcceptor>);

/// Every port of one server, bound but not yet accepting.
pub struct Ports {
    pub game: Vec<Port>,
    pub web: Vec<Port>,
    pub site: Site,
    /// How many connections may be open at once only to be told that the server is full.
    pub refusals: usize,
}

impl Ports {
    /// Also lowers the limits in `config` if the process may not open that many files.
    pub fn bind(config: &mut Config) -> Result<Self, Error> {
        let refusals = descriptors::fit(config);
        let game = bind_game(&config.listen)?;
        let certificate = config
            .certificate_files()
            .map(|(chain, key)| certificate::acceptor(chain, key));
        let certificate = certificate
            .transpose()
            .map_err(|cause| ErrorKind::Tls.wrap(cause))?;
        let bind_secure = |address: Option<SocketAddr>, flag| {
            address.map(|address| bind(address, &[], flag)).transpose()
        };
        let tls = bind_secure(config.tls.as_ref().map(|tls| tls.listen), "--tls-listen")?;
        let https = bind_secure(config.https_listen, "--https-listen")?;
        let web = bind_web(config.web, &addresses(&game))?;
        let site = Site::new(
            config.public_url.as_deref(),
            &addresses(&game),
            &addresses(&web),
            &addresses(&https),
        );
        let ports = |plain: Vec<TcpListener>, secure: Option<TcpListener>| {
            let plain = plain.into_iter().map(|listener| (listener, None));
            plain
                .chain(secure.map(|listener| (listener, certificate.clone())))
                .collect()
        };
        Ok(Self {
            game: ports(game, tls),
            web: ports(web, https),
            site,
            refusals,
        })
    }
}

pub fn plain_addresses(ports: &[Port]) -> Vec<SocketAddr> {
    addresses(
        ports
            .iter()
            .filter(|port| port.1.is_none())
            .map(|port| &port.0),
    )
}

pub fn secure_address(ports: &[Port]) -> Option<SocketAddr> {
    ports
        .iter()
        .find(|port| port.1.is_some())?
        .0
        .local_addr()
        .ok()
}

fn addresses<'a>(listeners: impl IntoIterator<Item = &'a TcpListener>) -> Vec<SocketAddr> {
    listeners
        .into_iter()
        .filter_map(|listener| listener.local_addr().ok())
        .collect()
}

fn bind(address: SocketAddr, beside: &[SocketAddr], flag: &str) -> Result<TcpListener, Error> {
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
fn bind_game(wanted: &[SocketAddr]) -> Result<Vec<TcpListener>, Error> {
    if !wanted.is_empty() {
        return wanted
            .iter()
            .map(|&address| bind(address, wanted, "--listen"))
            .collect();
    }
    let ipv4 = (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into();
    let mut listeners = vec![bind(ipv4, &[], "--listen")?];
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
fn bind_web(web: Web, game: &[SocketAddr]) -> Result<Vec<TcpListener>, Error> {
    let next_port = |address: &SocketAddr| {
        let port = address.port().checked_add(1)?;
        Some(SocketAddr::new(address.ip(), port))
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
