//! Binds the ports, wires the parts together, and shuts them down in order.

pub mod accounts;
pub mod boards;
pub mod config;
mod connection;
pub mod error;
pub mod league;
pub mod listener;
pub mod metrics;
pub mod net;
pub mod presence;
pub mod session;
pub mod shared;
pub mod tables;
#[cfg(test)]
mod tests;
pub mod web;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_util::task::TaskTracker;
use tracing::{info, warn};

use self::net::ports::{addresses, bind, bind_game, bind_web};
use crate::course::lab::Lab;
use crate::course::lab::LabFiles;
use crate::course::storage::StaffLink;
use crate::server::config::Config;
use crate::server::error::{Error, ErrorKind};
use crate::server::listener::Acceptor;
use crate::server::net::address::{most_reachable, reachable};
use crate::server::net::{certificate, descriptors};
use crate::server::shared::Shared;
use crate::store::{OpenError, Opening, Store, Writer};

/// Together with the next, well inside the 5 s in which the server promises to exit.
const GOODBYE_TIME: Duration = Duration::from_millis(1500);
const LAST_COMMIT_TIME: Duration = Duration::from_millis(3200);

/// A server that has its ports and its data file, and is ready to [`run`](Server::run).
pub struct Server {
    shared: Arc<Shared>,
    writer: Writer,
    game: Vec<TcpListener>,
    web: Vec<TcpListener>,
    tls: Option<(TcpListener, TlsAcceptor)>,
    https: Option<(TcpListener, TlsAcceptor)>,
    site: web::Site,
    lab_files: Option<LabFiles>,
    refusals: usize,
}

impl Server {
    /// Checks `config`, reads the labs and the certificate, binds the ports, and loads the data file. It blocks while it does.
    pub fn bind(config: Config) -> Result<Self, Error> {
        config
            .check()
            .map_err(|cause| ErrorKind::Config.because(cause))?;
        let files = config.lab.as_deref().map(LabFiles::open).transpose();
        let lab_files = files.map_err(|cause| ErrorKind::Lab.wrap(cause))?;
        let labs = lab_files.as_ref().map(LabFiles::labs).unwrap_or_default();
        let server = Self::assemble(config, labs, |path| Store::open(path, Opening::Server))?;
        lab_files
            .iter()
            .for_each(|files| server.shared.classroom.log_labs(files));
        Ok(Self {
            lab_files,
            ..server
        })
    }

    /// A server that grades by `labs` and keeps its data in memory. It ignores `config.lab` and `config.data`.
    pub(crate) fn in_memory(config: Config, labs: Vec<Lab>) -> Result<Self, Error> {
        Self::assemble(
            Config {
                lab: None,
                ..config
            },
            labs.into_iter().map(Arc::new).collect(),
            |_| Store::in_memory(),
        )
    }

    pub(crate) fn shared(&self) -> Arc<Shared> {
        Arc::clone(&self.shared)
    }

    /// The store is opened last, so that a mistake in the rest creates and migrates nothing.
    fn assemble(
        mut config: Config,
        labs: Vec<Arc<Lab>>,
        open: impl FnOnce(&Path) -> Result<Store, OpenError>,
    ) -> Result<Self, Error> {
        let refusals = descriptors::fit(&mut config);
        let game = bind_game(&config.listen)?;
        let certificate = config
            .certificate_files()
            .map(|(chain, key)| certificate::acceptor(chain, key));
        let certificate = certificate
            .transpose()
            .map_err(|cause| ErrorKind::Tls.wrap(cause))?;
        let bind_secure = |address: Option<SocketAddr>, flag| {
            Ok(address
                .map(|address| bind(address, &[], flag))
                .transpose()?
                .zip(certificate.clone()))
        };
        let tls = bind_secure(config.tls.as_ref().map(|tls| tls.listen), "--tls-listen")?;
        let https = bind_secure(config.https_listen, "--https-listen")?;
        let web = bind_web(config.web, &addresses(&game))?;
        let site = {
            let https = https
                .as_ref()
                .and_then(|(listener, _)| listener.local_addr().ok());
            web::Site::new(
                config.public_url.as_deref(),
                &addresses(&game),
                &addresses(&web),
                https.as_slice(),
            )
        };

        let path = config.data.clone();
        let mut store = open(&path).map_err(|cause| ErrorKind::Data.wrap(cause))?;
        let unreadable = |cause| ErrorKind::Data.wrap(OpenError::unreadable(&path, cause));
        let leaderboard = store
            .read()
            .and_then(|transaction| transaction.leaderboard())
            .map_err(unreadable)?;
        if config.lab.is_some() {
            let address =
                staff_address(&config, &web, https.as_ref().map(|(listener, _)| listener));
            if let Err(cause) = store
                .write()
                .and_then(|transaction| StaffLink::publish(transaction, address))
            {
                warn!(
                    "`guessd staff-link` may print an old address, since this one could not be saved: {cause}"
                );
            }
        }
        let shared = Shared::new(config, labs, leaderboard);
        let writer = Writer::new(
            store,
            shared.persistent(),
            shared.saves.clone(),
            shared.metrics.clone(),
        )
        .map_err(unreadable)?;
        if shared.config.roster_only && shared.accounts.roster_size() == 0 {
            warn!(
                "--roster-only is on but there is no roster yet; add one with `guessd roster import FILE`"
            );
        }
        Ok(Self {
            shared,
            writer,
            game,
            web,
            tls,
            https,
            site,
            lab_files: None,
            refusals,
        })
    }

    /// Where the game is served, with the real port in place of a port 0.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        addresses(&self.game)
    }

    /// Where the scoreboard is served.
    pub fn web_addresses(&self) -> Vec<SocketAddr> {
        addresses(&self.web)
    }

    /// Where the game is served through TLS.
    pub fn tls_address(&self) -> Option<SocketAddr> {
        self.tls.as_ref()?.0.local_addr().ok()
    }

    /// Where the web side is served through TLS.
    pub fn https_address(&self) -> Option<SocketAddr> {
        self.https.as_ref()?.0.local_addr().ok()
    }

    /// The address of the play page, if there is a web side.
    pub(crate) fn play_url(&self) -> Option<&str> {
        (!self.web.is_empty() || self.https.is_some()).then_some(&self.site.play)
    }

    /// Serves until `shutdown` completes or a part of the server fails. Then it says goodbye to everybody and saves,
    /// within 5 s. Dropping the future also ends the connections, but waits for neither goodbyes nor the disk.
    pub async fn run(self, shutdown: impl Future<Output = ()>) -> Result<(), Error> {
        self.run_with(JoinSet::new(), shutdown).await
    }

    /// `services` are the background tasks. None of them ends unless it panics.
    async fn run_with(
        self,
        mut services: JoinSet<()>,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), Error> {
        let wants_web = self.play_url().is_some();
        let Self {
            shared,
            writer,
            game,
            web,
            tls,
            https,
            site,
            lab_files,
            refusals,
        } = self;
        let internal = |cause: io::Error| ErrorKind::Internal.wrap(cause);
        let mut writer = writer.start().map_err(internal)?;
        let stop_on_drop = StopOnDrop(&shared);
        let acceptor = Acceptor {
            shared: Arc::clone(&shared),
            tasks: TaskTracker::new(),
            refusals: Arc::new(Semaphore::new(refusals)),
            tls: None,
        };
        let setup = web::Setup {
            shared: Arc::clone(&shared),
            listeners: web,
            https,
            site,
            game: acceptor.clone(),
        };
        let mut web = wants_web
            .then(|| web::start(setup))
            .transpose()
            .map_err(internal)?;

        let plain = game.into_iter().map(|listener| (listener, None));
        for (listener, tls) in
            plain.chain(tls.map(|(listener, acceptor)| (listener, Some(acceptor))))
        {
            services.spawn(
                Acceptor {
                    tls,
                    ..acceptor.clone()
                }
                .serve(listener.try_into().map_err(internal)?),
            );
        }
        let tables = Arc::clone(&shared.tables);
        services.spawn(async move { tables.run_clocks().await });
        if let Some(files) = lab_files {
            services.spawn(Arc::clone(&shared.classroom).watch(files));
        }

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

/// The staff's secret should travel encrypted if it can.
fn staff_address(
    config: &Config,
    web: &[TcpListener],
    https: Option<&TcpListener>,
) -> Option<String> {
    let https = https.and_then(|listener| listener.local_addr().ok());
    let secure = https.map(|address| format!("https://{}", reachable(address)));
    let plain = most_reachable(&addresses(web)).map(|address| format!("http://{address}"));
    config.public_url.clone().or(secure).or(plain)
}

/// Sends everybody away. The games that this cuts off do not count.
struct StopOnDrop<'a>(&'a Shared);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.tables.close();
        self.0.presence.stop();
        self.0.classroom.flush();
    }
}
