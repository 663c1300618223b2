//! The game server. Start reading at `listener.rs`, which spawns a task for each connection.
//!
//! That task (`connection.rs`) moves bytes between its socket and its `session`, which owns the connection's game state.
//! `shared.rs` lists what connections have in common, such as the leaderboard behind its mutex. This file starts the
//! parts, and stops them in order.

pub mod accounts;
pub mod config;
mod connection;
pub mod error;
pub mod extension;
pub mod league;
mod listener;
mod metrics;
pub mod net;
mod presence;
pub mod session;
pub mod shared;
mod tables;
#[cfg(test)]
mod tests;
pub mod web;
pub mod wire_log;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::task::TaskTracker;
use tracing::info;

use self::error::{Error, ErrorKind};
use self::extension::Extension;
use self::listener::Acceptor;
use self::net::ports::Ports;
use self::shared::Shared;
use crate::store::{OpenError, Store, Writer};

/// These two add up to less than the 5 s in which the server promises to exit.
const GOODBYE_TIME: Duration = Duration::from_millis(1500);
const LAST_COMMIT_TIME: Duration = Duration::from_millis(3200);

pub struct GameServer {
    ports: Ports,
    shared: Arc<Shared>,
    extension: Arc<dyn Extension>,
    writer: Writer,
}

impl GameServer {
    /// Loads the shared state, and the extension's, from `store`.
    pub fn new(
        ports: Ports,
        store: Store,
        shared: Arc<Shared>,
        extension: Arc<dyn Extension>,
    ) -> Result<Self, Error> {
        let mut parts = shared.persistent();
        parts.extend(Arc::clone(&extension).persistent());
        let writer = Writer::new(
            store,
            parts,
            Arc::clone(&shared.saves),
            shared.metrics.commits.clone(),
        )
        .map_err(|cause| ErrorKind::Data.wrap(OpenError::unreadable(&shared.config.data, cause)))?;
        Ok(Self {
            ports,
            shared,
            extension,
            writer,
        })
    }

    pub fn ports(&self) -> &Ports {
        &self.ports
    }

    /// Serves until `shutdown` completes or a part of the server fails. Then it says goodbye to everybody, and saves.
    ///
    /// `services` are background tasks that should run as long as the server. If one ends, the server stops.
    pub async fn run(
        self,
        mut services: JoinSet<()>,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        let Self {
            ports,
            shared,
            extension,
            writer,
        } = self;
        let internal = |cause: io::Error| ErrorKind::Internal.wrap(cause);
        let mut writer = writer.start().map_err(internal)?;
        let stop_on_drop = StopOnDrop(&shared, &*extension);
        let acceptor = Acceptor {
            shared: Arc::clone(&shared),
            extension: Arc::clone(&extension),
            tasks: TaskTracker::new(),
            refusals: Arc::new(Semaphore::new(ports.refusals)),
        };
        for (listener, tls) in ports.game {
            services.spawn(
                acceptor
                    .clone()
                    .serve(listener.try_into().map_err(internal)?, tls),
            );
        }
        let mut web = (!ports.web.is_empty())
            .then(|| web::start(ports.web, ports.site, acceptor.clone()))
            .transpose()
            .map_err(internal)?;
        let tables = Arc::clone(&shared.tables);
        services.spawn(async move { tables.run_clocks().await });

        let failure = tokio::select! {
            () = shutdown => None,
            () = writer.ended() => Some("the thread that saves results"),
            Some(()) = OptionFuture::from(web.as_mut().map(web::RunningWeb::ended)) => Some("the web side"),
            _ = services.join_next() => Some("a background task"),
        };

        info!("stopping");
        services.shutdown().await;
        drop(stop_on_drop);
        acceptor.tasks.close();
        // A client that takes longer loses its goodbye, and nothing else.
        let _ = timeout(GOODBYE_TIME, acceptor.tasks.wait()).await;
        let unsaved = match timeout(LAST_COMMIT_TIME, writer.finish()).await {
            Ok(()) => shared.saves.last_error(),
            Err(_) => Some("the disk did not answer in time".to_owned()),
        };
        match (failure, unsaved) {
            (Some(part), _) => {
                Err(ErrorKind::Internal.because(format!("stopped, since {part} failed")))
            }
            (_, Some(cause)) => {
                Err(ErrorKind::Save
                    .because(format!("the latest results could not be saved: {cause}")))
            }
            (None, None) => Ok(()),
        }
    }
}

/// Closes every connection, even if the future of [`GameServer::run`] is dropped. The games cut off do not count.
struct StopOnDrop<'a>(&'a Shared, &'a dyn Extension);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.tables.close();
        self.0.presence.stop();
        self.1.stop();
    }
}
