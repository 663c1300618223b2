//! The web side: the scoreboard, the play page, the JSON API and monitoring. It has a thread of its
//! own, so that no number of viewers can delay a move.

pub mod assets;
mod feed;
mod hit_rates;
mod http;
mod league;
mod qr;
mod routes;
mod scoreboard;
mod site;
mod stall;
mod websocket;

use std::io;
use std::sync::Arc;

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use self::http::HttpServer;
use self::scoreboard::Scoreboard;
pub use self::site::Site;
use self::websocket::Upgrader;
use crate::server::listener::Acceptor;
use crate::server::net::ports::Port;

/// A handle on the web side's thread, which stops serving when this is dropped.
pub struct RunningWeb {
    stop: oneshot::Sender<()>,
}

impl RunningWeb {
    /// Completes if the web side fails, having logged why.
    pub async fn ended(&mut self) {
        self.stop.closed().await;
    }
}

/// Starts the web side. Call it on the game's runtime. `game` takes the players who come through a
/// WebSocket.
pub fn start(listeners: Vec<Port>, site: Site, game: Acceptor) -> io::Result<RunningWeb> {
    let shared = Arc::clone(&game.shared);
    let site = Arc::new(site);
    let (stop, stopped) = oneshot::channel();
    let extension = Arc::clone(&game.extension);
    let scoreboard = Arc::new(Scoreboard::new(shared.clone(), extension, site.clone()));
    let upgrader = Upgrader {
        site,
        acceptor: game,
        game_runtime: Handle::current(),
    };
    let router = routes::router(Arc::clone(&shared), Arc::clone(&scoreboard), upgrader);
    let server = Arc::new(HttpServer::new(shared, router));

    let serve_until_stopped = async move {
        let mut services = JoinSet::new();
        services.spawn(async move { scoreboard.sample_hit_rates().await });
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
