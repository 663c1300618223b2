//! The server that the library exports: the game server, with the course plugged in.

use std::net::SocketAddr;
use std::sync::Arc;

use tokio::task::JoinSet;
use tracing::warn;

use crate::course::lab::LabFiles;
use crate::course::storage::StaffLink;
use crate::course::{Addresses, Course};
use crate::server::GameServer;
use crate::server::config::Config;
use crate::server::error::{Error, ErrorKind};
use crate::server::net::address::{most_reachable, reachable};
use crate::server::net::ports::{Ports, plain_addresses, secure_address};
use crate::server::shared::Shared;
use crate::store::{Opening, Store};

/// A server that has its ports and its data file, and is ready to [`run`](Server::run).
pub struct Server {
    game: GameServer,
    course: Arc<Course>,
    lab_files: Option<LabFiles>,
}

impl Server {
    /// Checks `config`, reads the labs and the certificate, binds the ports, and loads the data file. It blocks meanwhile.
    pub fn bind(mut config: Config) -> Result<Self, Error> {
        config
            .check()
            .map_err(|cause| ErrorKind::Config.because(cause))?;
        let lab_files = config
            .lab
            .as_deref()
            .map(LabFiles::open)
            .transpose()
            .map_err(|cause| ErrorKind::Lab.wrap(cause))?;
        let ports = Ports::bind(&mut config)?;
        // The data file comes last, so that a mistake in the rest creates and migrates nothing.
        let mut store = Store::open(&config.data, Opening::Server)
            .map_err(|cause| ErrorKind::Data.wrap(cause))?;
        if lab_files.is_some() {
            let address = staff_address(&config, &ports);
            if let Err(cause) = store
                .write()
                .and_then(|transaction| StaffLink::publish(transaction, address))
            {
                warn!(
                    "`guessd staff-link` may print an old address, since this one could not be saved: {cause}"
                );
            }
        }

        let is_roster_only = config.roster_only;
        let addresses = Addresses::new(&ports, config.public_url.as_deref());
        let shared = Shared::new(config);
        let mut course = Course::new(
            lab_files.as_ref().map(LabFiles::labs),
            Arc::clone(&shared.accounts),
        );
        course.addresses = addresses;
        let course = Arc::new(course);
        let game = GameServer::new(ports, store, shared, course.clone())?;
        if is_roster_only && !course.has_roster() {
            warn!(
                "--roster-only is on but there is no roster yet; add one with `guessd roster import FILE`"
            );
        }
        if let Some(files) = &lab_files {
            course.log_labs(files);
        }
        Ok(Self {
            game,
            course,
            lab_files,
        })
    }

    /// Serves until `shutdown` completes or a part of the server fails. Then it says goodbye to everybody and saves,
    /// within 5 s. Dropping the future also ends the connections, but waits for neither goodbyes nor the disk.
    pub async fn run(self, shutdown: impl Future<Output = ()>) -> Result<(), Error> {
        let mut services = JoinSet::new();
        if let Some(files) = self.lab_files {
            services.spawn(self.course.watch(files));
        }
        self.game.run(services, shutdown).await
    }

    /// Where the game is served, with the real port in place of a port 0.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        plain_addresses(&self.game.ports().game)
    }

    /// Where the scoreboard is served.
    pub fn web_addresses(&self) -> Vec<SocketAddr> {
        plain_addresses(&self.game.ports().web)
    }

    /// Where the game is served through TLS.
    pub fn tls_address(&self) -> Option<SocketAddr> {
        secure_address(&self.game.ports().game)
    }

    /// Where the web side is served through TLS.
    pub fn https_address(&self) -> Option<SocketAddr> {
        secure_address(&self.game.ports().web)
    }

    /// The address of the play page, if there is a web side.
    pub(super) fn play_url(&self) -> Option<&str> {
        let ports = self.game.ports();
        (!ports.web.is_empty()).then_some(&ports.site.play)
    }

    pub(super) fn has_staff_page(&self) -> bool {
        self.course.is_teaching() && self.play_url().is_some()
    }
}

/// Prefers HTTPS, since the staff's secret travels to this address.
fn staff_address(config: &Config, ports: &Ports) -> Option<String> {
    let secure =
        secure_address(&ports.web).map(|address| format!("https://{}", reachable(address)));
    let plain =
        most_reachable(&plain_addresses(&ports.web)).map(|address| format!("http://{address}"));
    config.public_url.clone().or(secure).or(plain)
}
