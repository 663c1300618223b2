//! The HTTP side. It has a thread of its own, so that no number of viewers can delay a move.

pub mod assets;
mod feed;
mod hit_rates;
mod http;
mod league;
mod qr;
mod routes;
mod site;
mod websocket;

use std::io;
use std::sync::Arc;

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use self::feed::Feed;
use self::http::HttpServer;
pub use self::site::Site;
use self::websocket::Upgrader;
use crate::server::listener::Acceptor;
use crate::server::net::ports::Port;

/// Stops serving when dropped.
pub struct RunningWeb {
    stop: oneshot::Sender<()>,
}

impl RunningWeb {
    /// Completes if the web side fails, having logged why.
    pub async fn ended(&mut self) {
        self.stop.closed().await;
    }
}

/// Call it on the game's runtime. `game` takes the players who come through a WebSocket.
pub fn start(listeners: Vec<Port>, site: Site, game: Acceptor) -> io::Result<RunningWeb> {
    let shared = Arc::clone(&game.shared);
    let (site, (stop, stopped)) = (Arc::new(site), oneshot::channel());
    let feed = Arc::new(Feed::new(
        Arc::clone(&shared),
        Arc::clone(&game.extension),
        Arc::clone(&site),
    ));
    let upgrader = Upgrader {
        site,
        acceptor: game,
        game_runtime: Handle::current(),
    };
    let router = routes::router(Arc::clone(&shared), Arc::clone(&feed), upgrader);
    let router_when_full = routes::router_when_full(Arc::clone(&shared));
    let server = Arc::new(HttpServer::new(
        shared,
        router,
        router_when_full,
        Handle::current(),
    ));

    let serve_until_stopped = async move {
        let mut services = JoinSet::new();
        services.spawn(async move { feed.sample_hit_rates().await });
        for (listener, tls) in listeners {
            services.spawn(Arc::clone(&server).accept(listener.try_into()?, tls));
        }
        // None of them ends unless it panics.
        tokio::select! {
            _ = stopped => Ok(()),
            _ = services.join_next() => Err(io::Error::other("a background task failed")),
        }
    };
    std::thread::Builder::new()
        .name("web".into())
        .spawn(move || {
            let runtime = Builder::new_current_thread().enable_all().build();
            if let Err(error) = runtime.and_then(|runtime| runtime.block_on(serve_until_stopped)) {
                tracing::error!("cannot serve the web side: {error}");
            }
        })?;
    Ok(RunningWeb { stop })
}
