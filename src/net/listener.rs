//! Binds the ports, accepts connections, and spawns a task for each.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use socket2::{Domain, Socket, Type};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_rustls::TlsAcceptor;
use tokio_util::task::TaskTracker;
use tracing::warn;

use super::connection::Connection;
use super::transport::{self, LINGER, Transport};
use crate::metrics::Limit;
use crate::protocol::closing::Closing;
use crate::protocol::reply::Replies;
use crate::shared::Shared;

/// The usual 128 would drop part of a class that connects at once.
const BACKLOG: i32 = 4096;
/// Out of descriptors, `accept` fails at once for as long as anybody is waiting.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// An IPv6 wildcard takes IPv4 too, unless `beside` has an IPv4 address for the same port.
pub fn bind(address: SocketAddr, beside: &[SocketAddr]) -> io::Result<std::net::TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(beside.iter().any(|other| other.is_ipv4() && other.port() == address.port()))?;
    }
    // Allows a restart while old connections wind down. On Windows it would let two servers share the port.
    #[cfg(unix)]
    socket.set_reuse_address(true)?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    Ok(socket.into())
}

/// Outlasts any error, and logs a run of them once.
pub async fn accept(listener: &TcpListener, shared: &Shared) -> (TcpStream, SocketAddr) {
    let mut has_warned = false;
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error)
                if matches!(error.kind(), ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset) => {}
            Err(error) => {
                shared.metrics.count_limit(Limit::Descriptors);
                if !std::mem::replace(&mut has_warned, true) {
                    warn!("cannot accept connections for now: {error}");
                }
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

#[derive(Clone)]
pub struct Acceptor {
    pub shared: Arc<Shared>,
    pub tasks: TaskTracker,
    /// Bounds the descriptors held by connections that are being turned away.
    pub refusals: Arc<Semaphore>,
    pub tls: Option<TlsAcceptor>,
}

impl Acceptor {
    /// Never returns.
    pub async fn serve(self, listener: TcpListener) {
        loop {
            let (stream, peer) = accept(&listener, &self.shared).await;
            // It fails on some systems if the client has gone already, which the first read will show.
            let _ = transport::tune(&stream);
            match (self.shared.presence.admit(peer.ip().to_canonical()), self.tls.clone()) {
                (Ok(permit), None) => {
                    let mut connection =
                        Connection::new(Transport::Left(stream), Arc::clone(&self.shared), permit);
                    self.tasks.spawn(async move { connection.run().await });
                }
                (Ok(mut permit), Some(acceptor)) => {
                    let shared = Arc::clone(&self.shared);
                    self.tasks.spawn(async move {
                        let transport = tokio::select! {
                            transport = Box::pin(super::tls::handshake(&acceptor, stream, &shared)) => transport,
                            _ = poll_fn(|context| permit.poll_close_order(context)) => None,
                        };
                        if let Some(transport) = transport {
                            Connection::new(transport, shared, permit).run().await;
                        }
                    });
                }
                (Err(closing), _) => self.turn_away(stream, closing),
            }
        }
    }

    fn turn_away(&self, stream: TcpStream, closing: Closing) {
        self.shared.metrics.count_close(closing);
        let mut goodbye = Replies::default();
        goodbye.extend(closing.goodbye());
        let Ok(permit) = Arc::clone(&self.refusals).try_acquire_owned() else {
            if self.tls.is_none() {
                // With no descriptor to spare for a clean close, the goodbye gets one chance.
                let _ = socket2::SockRef::from(&stream).send(&goodbye.bytes);
            }
            return;
        };
        let Self { shared, tls, .. } = self.clone();
        self.tasks.spawn(async move {
            let transport = match tls {
                Some(acceptor) => super::tls::handshake(&acceptor, stream, &shared).await,
                None => Some(Transport::Left(stream)),
            };
            if let Some(mut transport) = transport {
                transport::hang_up(&mut transport, &goodbye.bytes, LINGER).await;
            }
            drop(permit);
        });
    }
}
