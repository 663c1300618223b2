//! The ordinary server, for one task and one program, with its data in memory.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;

use tokio::task::{JoinHandle, JoinSet};
use tokio_util::sync::CancellationToken;

use super::certificate::Certificate;
use super::extension::{self, OneStudent, STUDENT};
use super::verdict::Record;
use super::wire::FailedRound;
use crate::course::Course;
use crate::course::activity::Attempts;
use crate::course::lab::Lab;
use crate::course::task::{Failure, Task};
use crate::server::GameServer;
use crate::server::config::{Config, Web};
use crate::server::error::Error;
use crate::server::net::ports::{Ports, plain_addresses, secure_address};
use crate::server::shared::Shared;

pub const ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
/// Bounds the memory that a program can take by connecting without end.
const MAX_CONNECTIONS: usize = 256;

pub struct PrivateServer {
    shared: Arc<Shared>,
    student: Arc<OneStudent>,
    address: SocketAddr,
    certificate: Option<Certificate>,
    running: JoinHandle<Result<(), Error>>,
    stop: CancellationToken,
}

impl PrivateServer {
    /// Starts a server whose lab has `task` alone. It runs until [`PrivateServer::stop`], or the
    /// end of the runtime.
    pub fn start(lab: &Lab, task: &Arc<Task>) -> anyhow::Result<Self> {
        let certificate = task.needs_tls().then(Certificate::new).transpose()?;
        let mut config = Config {
            listen: vec![ADDRESS],
            web: Web::Off,
            tls: certificate.as_ref().map(Certificate::settings),
            max_connections: MAX_CONNECTIONS,

            ..Config::default()
        };
        let lab = Arc::new(Lab {
            id: lab.id.clone(),
            name: lab.name.clone(),
            tasks: vec![Arc::clone(task)],
            ..Lab::default()
        });
        let ports = Ports::bind(&mut config)?;
        let address = secure_address(&ports.game).unwrap_or(plain_addresses(&ports.game)[0]);
        let shared = Shared::new(config);
        let course = Arc::new(Course::new(
            Some(vec![Arc::clone(&lab)]),
            Arc::clone(&shared.accounts),
        ));
        let student = Arc::new(OneStudent {
            course,
            lab,
            wire: Default::default(),
        });
        let extension = Arc::clone(&student);
        let server = GameServer::new(ports, extension::store()?, Arc::clone(&shared), extension)?;
        let stop = CancellationToken::new();
        let running = tokio::spawn(server.run(JoinSet::new(), stop.clone().cancelled_owned()));
        Ok(Self {
            shared,
            student,
            address,
            certificate,
            running,
            stop,
        })
    }

    /// The address to connect to, which is the TLS port's if the task needs TLS.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn certificate(&self) -> Option<&Path> {
        self.certificate.as_ref().map(Certificate::path)
    }

    pub fn has_passed(&self) -> bool {
        let OneStudent { course, lab, .. } = &*self.student;
        course.assess(Some(STUDENT), lab, |work| {
            work.credit(&lab.tasks[0]).is_pass()
        })
    }

    pub fn latest_failure(&self) -> Option<Failure> {
        self.attempts().failure.map(|failure| *failure)
    }

    pub fn failed_round(&self) -> Option<FailedRound> {
        self.student.wire.lock().failed_round()
    }

    pub fn attempts(&self) -> Attempts {
        self.student.attempts()
    }

    /// How many lines the program has sent.
    pub fn lines(&self) -> u64 {
        self.shared.metrics.commands.get()
    }

    /// Whether a connection is open.
    pub fn is_in_use(&self) -> bool {
        self.shared.metrics.connections.get() > 0
    }

    /// The arguments are from before the program was killed.
    pub async fn stop(
        mut self,
        earlier_failure: Option<Failure>,
        earlier_round: Option<FailedRound>,
    ) -> anyhow::Result<Record> {
        self.stop.cancel();
        (&mut self.running).await??;
        let wire = self.student.wire.lock().last_lines();
        Ok(Record {
            has_passed: self.has_passed(),
            connections: self.shared.metrics.closed_connections(),
            failure: self.latest_failure(),
            earlier_failure,
            failed_rounds: earlier_round
                .into_iter()
                .chain(self.failed_round())
                .collect(),
            wire,
        })
    }
}
