//! Binds the ports, wires the parts together, and shuts them down in order.

mod ports;
#[cfg(test)]
mod tests;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_util::task::TaskTracker;
use tracing::{info, warn};

use self::ports::{addresses, bind, bind_game, bind_web};
use crate::config::Config;
use crate::course::lab::{Lab, Window};
use crate::error::{Error, ErrorKind};
use crate::net::listener::Acceptor;
use crate::net::{certificate, descriptors};
use crate::shared::Shared;
use crate::store::{OpenError, Opening, Store, Writer};
use crate::web;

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
    refusals: usize,
}

impl Server {
    /// Checks `config`, reads the labs and the certificate, binds the ports, and loads the data file. It blocks while it does.
    pub fn bind(config: Config) -> Result<Self, Error> {
        config.check().map_err(|cause| ErrorKind::Config.because(cause))?;
        let lab =
            config.lab.as_deref().map(Lab::load).transpose().map_err(|cause| ErrorKind::Lab.wrap(cause))?;
        Self::assemble(config, Vec::from_iter(lab), |path| Store::open(path, Opening::Server))
    }

    /// A server that grades by `labs` and keeps its data in memory. It ignores `config.lab` and `config.data`.
    pub(crate) fn in_memory(config: Config, labs: Vec<Lab>) -> Result<Self, Error> {
        Self::assemble(config, labs, |_| Store::in_memory())
    }

    pub(crate) fn shared(&self) -> Arc<Shared> {
        Arc::clone(&self.shared)
    }

    /// The store is opened last, so that a mistake in the rest creates and migrates nothing.
    fn assemble(
        mut config: Config,
        labs: Vec<Lab>,
        open: impl FnOnce(&Path) -> Result<Store, OpenError>,
    ) -> Result<Self, Error> {
        let refusals = descriptors::fit(&mut config);
        let game = bind_game(&config.listen)?;
        let certificate = config.certificate_files().map(|(chain, key)| certificate::acceptor(chain, key));
        let certificate = certificate.transpose().map_err(|cause| ErrorKind::Tls.wrap(cause))?;
        let bind_secure = |address: Option<SocketAddr>, flag| {
            Ok(address.map(|address| bind(address, &[], flag)).transpose()?.zip(certificate.clone()))
        };
        let tls = bind_secure(config.tls.as_ref().map(|tls| tls.listen), "--tls-listen")?;
        let https = bind_secure(config.https_listen, "--https-listen")?;
        let web = bind_web(config.web, &addresses(&game))?;

        let path = config.data.clone();
        let mut store = open(&path).map_err(|cause| ErrorKind::Data.wrap(cause))?;
        let unreadable = |cause| ErrorKind::Data.wrap(OpenError::unreadable(&path, cause));
        let leaderboard =
            store.read().and_then(|transaction| transaction.leaderboard()).map_err(unreadable)?;
        if let Some(lab @ Lab { name, closes: Some(closes), .. }) = labs.first()
            && lab.window(Timestamp::now()) == Window::Late
        {
            warn!("the lab {name:?} closed at {closes}, so no pass will count; change `closes` in its file");
        }
        let shared = Shared::new(config, labs, leaderboard);
        let writer = Writer::new(store, shared.persistent(), shared.saves.clone(), shared.metrics.clone())
            .map_err(unreadable)?;
        if shared.config.roster_only && shared.accounts.roster_size() == 0 {
            warn!("--roster-only is on but there is no roster yet; add one with `guessd roster import FILE`");
        }
        Ok(Self { shared, writer, game, web, tls, https, refusals })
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
        let (public_url, https) = (self.shared.config.public_url.as_deref(), self.https_address());
        let site = web::Site::new(public_url, &self.addresses(), &self.web_addresses(), https.as_slice());
        let Self { shared, writer, game, web, tls, https, refusals } = self;
        let internal = |cause: io::Error| ErrorKind::Internal.wrap(cause);
        let mut writer = writer.start().map_err(internal)?;
        let stop_on_drop = StopOnDrop(&shared);
        let acceptor = Acceptor {
            shared: Arc::clone(&shared),
            tasks: TaskTracker::new(),
            refusals: Arc::new(Semaphore::new(refusals)),
            tls: None,
        };
        let wants_web = !web.is_empty() || https.is_some();
        let setup =
            web::Setup { shared: Arc::clone(&shared), listeners: web, https, site, game: acceptor.clone() };
        let _web = wants_web.then(|| web::start(setup)).transpose().map_err(internal)?;

        let plain = game.into_iter().map(|listener| (listener, None));
        for (listener, tls) in plain.chain(tls.map(|(listener, acceptor)| (listener, Some(acceptor)))) {
            services
                .spawn(Acceptor { tls, ..acceptor.clone() }.serve(listener.try_into().map_err(internal)?));
        }
        let tables = Arc::clone(&shared.tables);
        services.spawn(async move { tables.run_clocks().await });

        let failure = tokio::select! {
            () = shutdown => None,
            () = writer.ended() => Some("the thread that saves results"),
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
            (Some(part), _) => Err(ErrorKind::Internal.because(format!("stopped, since {part} failed"))),
            (_, Some(cause)) => {
                Err(ErrorKind::Save.because(format!("the latest results could not be saved: {cause}")))
            }
            (None, None) => Ok(()),
        }
    }
}

/// Sends everybody away. The games that this cuts off do not count.
struct StopOnDrop<'a>(&'a Shared);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.tables.close();
        self.0.presence.stop();
    }
}
