//! Binds the ports, accepts connections, and spawns a task for each.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use socket2::{Domain, SockRef, Socket, Type};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_rustls::TlsAcceptor;
use tokio_util::task::TaskTracker;
use tracing::warn;

use super::connection::Connection;
use super::extension::Extension;
use super::net::stream::{self, Stream};
use super::presence::ConnectionPermit;
use super::session::Session;
use crate::protocol::closing::Closing;
use crate::server::metrics::Limit;
use crate::server::shared::Shared;

/// The usual backlog of 128 would drop part of a class that connects at once.
const BACKLOG: i32 = 4096;
/// With no descriptor left, `accept` fails at once each time, and would spin without this pause.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// An IPv6 wildcard takes IPv4 too, unless `beside` has an IPv4 address for the same port.
pub fn bind(address: SocketAddr, beside: &[SocketAddr]) -> io::Result<std::net::TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(
            beside
                .iter()
                .any(|other| other.is_ipv4() && other.port() == address.port()),
        )?;
    }
    // Allows a restart while old connections wind down. On Windows it would let two servers share the port.
    #[cfg(unix)]
    socket.set_reuse_address(true)?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    Ok(socket.into())
}

/// Waits for the next connection. It retries after any error, and logs a run of errors once.
pub async fn accept(listener: &TcpListener, shared: &Shared) -> (TcpStream, SocketAddr) {
    let mut has_warned = false;
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset
                ) => {}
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
    pub extension: Arc<dyn Extension>,
    pub tasks: TaskTracker,
    /// Bounds the descriptors held by connections that are being turned away.
    pub refusals: Arc<Semaphore>,
}

impl Acceptor {
    /// Accepts connections for ever.
    pub async fn serve(self, listener: TcpListener, tls: Option<TlsAcceptor>) {
        loop {
            let (socket, peer) = accept(&listener, &self.shared).await;
            // It fails on some systems if the client has gone already, which the first read will show.
            let _ = stream::tune(&socket);
            match tls.clone() {
                None => self.admit(socket, peer.ip(), None),
                Some(tls) => self.admit_after_handshake(tls, socket, peer.ip()),
            }
        }
    }

    /// Spawns the connection's task on the current runtime, or turns it away if a limit has been reached.
    /// `replaces` is for [`ConnectionPermit::replace`].
    pub fn admit(&self, stream: impl Stream, address: IpAddr, replaces: Option<NonZeroU64>) {
        match self.shared.presence.admit(address.to_canonical()) {
            Ok(permit) => {
                if let Some(client) = replaces {
                    permit.replace(client);
                }
                let mut connection = self.connect(stream, permit);
                self.tasks.spawn(async move { connection.run().await });
            }
            Err(closing) => match (
                self.refusal_permit(closing),
                stream.socket(),
                closing.goodbye(),
            ) {
                (Some(permit), ..) => _ = self.tasks.spawn(turn_away(stream, closing, permit)),
                // With no descriptor to spare for a clean close, the goodbye gets one chance.
                (None, Some(socket), Some(goodbye)) => {
                    _ = SockRef::from(socket).send(&goodbye.to_bytes())
                }
                _ => {}
            },
        }
    }

    /// Takes a permit first, so that unfinished handshakes count against the limits too.
    fn admit_after_handshake(&self, tls: TlsAcceptor, socket: TcpStream, address: IpAddr) {
        let acceptor = self.clone();
        let admission = self
            .shared
            .presence
            .admit(address.to_canonical())
            .map_err(|closing| (closing, self.refusal_permit(closing)));
        self.tasks.spawn(async move {
            let handshake = Box::pin(super::net::tls::handshake(&tls, socket, &acceptor.shared));
            match admission {
                Ok(mut permit) => {
                    let stream = tokio::select! {
                        stream = handshake => stream?,
                        _ = poll_fn(|context| permit.poll_close_order(context)) => return None,
                    };
                    acceptor.connect(stream, permit).run().await;
                }
                Err((closing, permit)) => {
                    let permit = permit?;
                    turn_away(handshake.await?, closing, permit).await;
                }
            }
            Some(())
        });
    }

    fn connect<S: Stream>(&self, stream: S, permit: ConnectionPermit) -> Connection<S> {
        let attachment = Arc::clone(&self.extension).connect(S::LINK);
        Connection::new(
            stream,
            Session::new(Arc::clone(&self.shared), permit, S::LINK, attachment),
        )
    }

    fn refusal_permit(&self, closing: Closing) -> Option<OwnedSemaphorePermit> {
        self.shared.metrics.count_close(closing);
        Arc::clone(&self.refusals).try_acquire_owned().ok()
    }
}

async fn turn_away(mut stream: impl Stream, closing: Closing, _permit: OwnedSemaphorePermit) {
    stream::say_goodbye(&mut stream, closing).await;
}
