//! Accepts HTTP connections, plain or through TLS, within the web side's limits.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_util::either::Either;

use super::stall;
use crate::server::listener;
use crate::server::metrics::Limit;
use crate::server::net::stream::{hang_up, tune};
use crate::server::shared::Shared;

/// Every connection is closed after this long, which frees the slot of a viewer who has stopped
/// reading but is sent too little to fill the socket's buffers. The page reconnects by itself.
const LONGEST_VISIT: Duration = Duration::from_hours(1);
/// Bounds a request's header, and what is queued for a slow viewer.
const BUFFER_SIZE: usize = 32 * 1024;
/// These slots beyond the limit serve one request each, so that a full server still answers
/// `/healthz`.
const SPARE_SLOTS: usize = 16;
const LONGEST_SPARE_VISIT: Duration = Duration::from_secs(2);
/// A refusal holds up the accept loop for this long at most, and so never needs a second
/// descriptor.
const REFUSAL_LINGER: Duration = Duration::from_millis(10);
const FULL: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 5\r\nConnection: close\r\n\
    Content-Type: text/plain\r\nContent-Length: 35\r\n\r\nToo many viewers. Try again soon.\r\n";

/// Who sent a request. Handlers find it among the extensions.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

pub struct HttpServer {
    shared: Arc<Shared>,
    router: Router,
    /// The routes for a connection in a spare slot.
    router_when_full: Router,
    slots: Arc<Semaphore>,
    spare_slots: Arc<Semaphore>,
    game_runtime: Handle,
}

impl HttpServer {
    /// Call it on the game's runtime.
    pub fn new(shared: Arc<Shared>, router: Router) -> Self {
        let [slots, spare_slots] = [shared.config.max_web_connections, SPARE_SLOTS]
            .map(|count| Arc::new(Semaphore::new(count)));
        Self {
            router,
            router_when_full: super::routes::router_when_full(Arc::clone(&shared)),
            shared,
            slots,
            spare_slots,
            game_runtime: Handle::current(),
        }
    }

    /// Accepts and serves connections. It never returns.
    pub async fn accept(self: Arc<Self>, listener: TcpListener, tls: Option<TlsAcceptor>) {
        loop {
            let (mut stream, peer) = listener::accept(&listener, &self.shared).await;
            let take = |slots: &Arc<Semaphore>| Arc::clone(slots).try_acquire_owned().ok();
            let slot = take(&self.slots);
            let is_spare = slot.is_none();
            let Some(slot) = slot.or_else(|| take(&self.spare_slots)) else {
                self.shared.metrics.count_limit(Limit::WebConnections);
                if tls.is_none() {
                    hang_up(&mut stream, FULL, REFUSAL_LINGER).await;
                }
                continue;
            };
            let (server, tls) = (Arc::clone(&self), tls.clone());
            tokio::spawn(async move {
                let visit = server.serve(stream, Peer(peer.ip()), tls, is_spare);
                let longest = if is_spare {
                    LONGEST_SPARE_VISIT
                } else {
                    LONGEST_VISIT
                };
                let _ = timeout(longest, visit).await;
                drop(slot);
            });
        }
    }

    /// Serves one connection, until it closes or becomes a WebSocket and so a game connection.
    async fn serve(
        &self,
        stream: TcpStream,
        peer: Peer,
        tls: Option<TlsAcceptor>,
        is_spare: bool,
    ) -> Option<()> {
        let (config, metrics) = (&self.shared.config, &self.shared.metrics);
        let _ = tune(&stream);
        // The socket is registered with the game's runtime, so that if it becomes a WebSocket, its
        // moves do not wait for this thread.
        let stream = {
            let _game = self.game_runtime.enter();
            stream.into_std().and_then(TcpStream::from_std).ok()?
        };
        if tls.is_some() {
            // Browsers open connections in advance, and leave some unused.
            timeout(config.handshake_timeout, stream.peek(&mut [0]))
                .await
                .ok()?
                .ok()?;
        }
        let (stream, stalled) = stall::watch(stream, config.write_timeout);
        let stream = match tls {
            None => Either::Left(stream),
            Some(tls) => {
                let handshake = timeout(config.handshake_timeout, tls.accept(stream)).await;
                let outcome = handshake
                    .inspect_err(|_| metrics.count_limit(Limit::TlsHandshake))
                    .ok()?;
                Either::Right(Box::new(outcome.ok()?))
            }
        };

        let router = if is_spare {
            &self.router_when_full
        } else {
            &self.router
        };
        let router = TowerToHyperService::new(router.clone());
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(peer);
            router.call(request)
        });
        let mut connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(config.handshake_timeout)
            .max_buf_size(BUFFER_SIZE)
            // Idle connections may take half of the slots, and no more.
            .keep_alive(self.slots.available_permits() > config.max_web_connections / 2)
            .serve_connection(TokioIo::new(stream), service)
            .with_upgrades();
        let outcome = tokio::select! {
            outcome = &mut connection => outcome,
            () = stalled => {
                metrics.count_limit(Limit::NotReading);
                return None;
            }
        };
        // The header's timer also ends idle connections, which do not count as hitting a limit.
        if outcome.err()?.is_timeout() && !connection.into_parts()?.read_buf.is_empty() {
            metrics.count_limit(Limit::WebHeader);
        }
        None
    }
}
