//! The ordinary server, for one task and one program, with its data in memory.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;

use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::certificate::Certificate;
use super::verdict::Record;
use crate::course::lab::{Lab, Policy};
use crate::course::live::Direction;
use crate::course::task::{Failure, Task};
use crate::protocol::player::CHECKED;
use crate::server::config::{Config, Web};
use crate::server::shared::Shared;
use crate::{Error, Server};

pub const ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
/// Bounds the memory that a program can take by connecting without end.
const MAX_CONNECTIONS: usize = 256;

pub struct PrivateServer {
    shared: Arc<Shared>,
    lab: Arc<Lab>,
    address: SocketAddr,
    certificate: Option<Certificate>,
    running: JoinHandle<Result<(), Error>>,
    stop: CancellationToken,
}

impl PrivateServer {
    /// It runs until [`PrivateServer::stop`], or the end of the current runtime. Its lab is `lab` with `task` alone.
    pub fn start(lab: &Lab, task: &Arc<Task>) -> anyhow::Result<Self> {
        let certificate = task.tls.then(Certificate::new).transpose()?;
        let config = Config {
            listen: vec![ADDRESS],
            web: Web::Off,
            tls: certificate.as_ref().map(Certificate::settings),
            max_connections: MAX_CONNECTIONS,
            grades_one_program: true,
            ..Config::default()
        };
        let (id, name, tasks) = (lab.id.clone(), lab.name.clone(), vec![Arc::clone(task)]);
        let server = Server::in_memory(
            config,
            vec![Lab {
                id,
                name,
                tasks,
                policy: Policy::default(),
            }],
        )?;
        let (shared, address) = (
            server.shared(),
            server.tls_address().unwrap_or(server.addresses()[0]),
        );
        let lab = Arc::clone(&shared.classroom.labs()[0]);
        let stop = CancellationToken::new();
        let running = tokio::spawn(server.run(stop.clone().cancelled_owned()));
        Ok(Self {
            shared,
            lab,
            address,
            certificate,
            running,
            stop,
        })
    }

    /// Of the TLS port, if the task needs it.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn certificate(&self) -> Option<&Path> {
        self.certificate.as_ref().map(Certificate::path)
    }

    pub fn has_passed(&self) -> bool {
        self.shared
            .classroom
            .assess(Some(CHECKED), &self.lab, |work| {
                work.credit(&self.lab.tasks[0]).is_pass()
            })
    }

    pub fn latest_failure(&self) -> Option<Failure> {
        let task = &self.lab.tasks[0];
        self.shared
            .classroom
            .assess(Some(CHECKED), &self.lab, |work| {
                work.status(task).attempts.failure
            })
            .map(|failure| *failure)
    }

    /// Whether a connection is open.
    pub fn is_in_use(&self) -> bool {
        self.shared.metrics.connections.get() > 0
    }

    pub async fn stop(mut self, earlier_failure: Option<Failure>) -> anyhow::Result<Record> {
        self.stop.cancel();
        (&mut self.running).await??;
        let lines = self.shared.classroom.lines_of(CHECKED).into_iter();
        let mark = |direction| if direction == Direction::In { '>' } else { '<' };
        Ok(Record {
            has_passed: self.has_passed(),
            connections: self.shared.metrics.closed_connections(),
            failure: self.latest_failure(),
            earlier_failure,
            wire: lines
                .map(|line| format!("{} {}", mark(line.direction), line.text))
                .collect(),
        })
    }
}
