//! The read-only HTTP side. It has a thread of its own, so that no number of viewers can delay a move.

mod feed;
mod hit_rates;
mod league;
mod routes;
mod staff;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, oneshot};

use crate::metrics::Limit;
use crate::net::listener;
use crate::net::stream::hang_up;
use crate::shared::Shared;

/// Frees the place of a viewer who has vanished or stopped reading. The page reconnects by itself.
const LONGEST_VISIT: Duration = Duration::from_hours(1);
/// Bounds a request's header, and what is queued for a slow viewer.
const BUFFER_SIZE: usize = 32 * 1024;
/// A refusal holds up the accept loop for this long at most, and so never needs a second descriptor.
const REFUSAL_LINGER: Duration = Duration::from_millis(10);
const FULL: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 5\r\nConnection: close\r\n\
    Content-Type: text/plain\r\nContent-Length: 35\r\n\r\nToo many viewers. Try again soon.\r\n";

/// Stops serving when dropped.
pub struct RunningWeb {
    _stop: oneshot::Sender<()>,
}

pub struct Setup {
    pub shared: Arc<Shared>,
    pub listeners: Vec<std::net::TcpListener>,
    pub https: Option<(std::net::TcpListener, tokio_rustls::TlsAcceptor)>,
    /// The command that the page tells people to type.
    pub join: String,
    /// Takes the players who come through a WebSocket.
    pub game: listener::Acceptor,
}

pub fn start(Setup { shared, listeners, join, .. }: Setup) -> io::Result<RunningWeb> {
    let (stop, stopped) = oneshot::channel();
    let serve_until_stopped = move || -> io::Result<()> {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let router = routes::router(Arc::clone(&shared), feed::start(Arc::clone(&shared), join));
            let places = Arc::new(Semaphore::new(shared.config.max_web_connections));
            for listener in listeners {
                tokio::spawn(serve(
                    TcpListener::from_std(listener)?,
                    Arc::clone(&shared),
                    router.clone(),
                    Arc::clone(&places),
                ));
            }
            let _ = stopped.await;
            Ok(())
        })
    };
    std::thread::Builder::new().name("web".into()).spawn(move || {
        if let Err(error) = serve_until_stopped() {
            tracing::error!("cannot serve the scoreboard: {error}");
        }
    })?;
    Ok(RunningWeb { _stop: stop })
}

async fn serve(listener: TcpListener, shared: Arc<Shared>, router: Router, places: Arc<Semaphore>) {
    loop {
        let (mut stream, _) = listener::accept(&listener, &shared).await;
        let Ok(place) = Arc::clone(&places).try_acquire_owned() else {
            shared.metrics.count_limit(Limit::WebConnections);
            hang_up(&mut stream, FULL, REFUSAL_LINGER).await;
            continue;
        };
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(shared.config.handshake_timeout)
            .max_buf_size(BUFFER_SIZE)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()));
        let shared = Arc::clone(&shared);
        tokio::spawn(async move {
            if let Ok(Err(error)) = tokio::time::timeout(LONGEST_VISIT, connection).await
                && error.is_timeout()
            {
                shared.metrics.count_limit(Limit::WebHeader);
            }
            drop(place);
        });
    }
}
