//! The server under test, and every connection that a stage has made to it.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use socket2::SockRef;
use tokio::io::AsyncReadExt;
use tokio::net::{TcpSocket, TcpStream};

const WIRE_LINES_KEPT: usize = 12;

pub struct Server {
    address: SocketAddr,
    /// How long a reply may take.
    pub patience: Duration,
    /// The connection that found the server listening, until a client takes it.
    first: Cell<Option<TcpStream>>,
    connections: RefCell<Vec<Connection>>,
    /// The index of the connection that was used last, which is the one that a failure concerns.
    latest: Cell<usize>,
    suspicion: Cell<Option<Suspicion>>,
}

#[derive(Default)]
pub struct Connection {
    /// `None` once we have closed it.
    pub stream: Option<Rc<TcpStream>>,
    /// From the greeting.
    pub name: String,
    pub awaits_reply: bool,
    wire: VecDeque<String>,
}

/// The likely bug, if the step that a stage has reached goes wrong.
#[derive(Clone, Copy)]
pub struct Suspicion {
    pub advice: &'static str,
    /// The same lines have worked for a client alone, so a wrong answer is due to another client.
    pub is_of_sharing: bool,
}

impl Server {
    pub fn new(address: SocketAddr, first: TcpStream, patience: Duration) -> Self {
        Self {
            address,
            patience,
            first: Cell::new(Some(first)),
            connections: RefCell::default(),
            latest: Cell::new(0),
            suspicion: Cell::new(None),
        }
    }

    /// Sets the advice for any failure from here on.
    pub fn suspect(&self, advice: &'static str) {
        self.suspicion.set(Some(Suspicion {
            advice,
            is_of_sharing: false,
        }));
    }

    /// Like `suspect`, and makes `shared_state` the cause of any wrong answer.
    pub fn suspect_sharing(&self, advice: &'static str) {
        self.suspicion.set(Some(Suspicion {
            advice,
            is_of_sharing: true,
        }));
    }

    /// Leaves the advice to whatever finds the failure.
    pub fn suspect_nothing(&self) {
        self.suspicion.set(None);
    }

    pub fn suspicion(&self) -> Option<Suspicion> {
        self.suspicion.get()
    }

    /// Adds a connection that has no stream yet, and returns its index.
    pub fn add_connection(&self) -> usize {
        let mut connections = self.connections.borrow_mut();
        connections.push(Connection::default());
        connections.len() - 1
    }

    /// With `small_buffers`, a few thousand unread replies block the server's writes. Otherwise
    /// that takes megabytes.
    pub async fn open_stream(&self, small_buffers: bool) -> io::Result<TcpStream> {
        if let Some(first) = self.first.take() {
            return Ok(first);
        }
        let socket = match self.address {
            SocketAddr::V4(_) => TcpSocket::new_v4(),
            SocketAddr::V6(_) => TcpSocket::new_v6(),
        }?;
        if small_buffers {
            socket.set_recv_buffer_size(2048)?;
            // Linux sizes the server's send buffer by our segments. Not every system allows this.
            #[cfg(unix)]
            let _ = SockRef::from(&socket).set_tcp_mss(536);
        }
        socket.connect(self.address).await
    }

    /// Whether the server accepts one more connection, which then gets a byte or a clean close. It
    /// stays open, and off the record of the wire.
    pub async fn still_accepts(&self) -> bool {
        let Ok(mut stream) = self.open_stream(false).await else {
            return false;
        };
        let is_accepted = stream.read(&mut [0]).await.is_ok();
        self.first.set(Some(stream));
        is_accepted
    }

    /// Also makes it the connection that a failure concerns.
    pub fn connection(&self, index: usize) -> RefMut<'_, Connection> {
        self.latest.set(index);
        RefMut::map(self.connections.borrow_mut(), |all| &mut all[index])
    }

    pub fn latest_wire(&self) -> Vec<String> {
        let connections = self.connections.borrow();
        let latest = connections.get(self.latest.get());
        latest.map_or_else(Vec::new, |latest| latest.wire.clone().into())
    }

    pub fn is_name_in_use(&self, name: &str) -> bool {
        let connections = self.connections.borrow();
        connections
            .iter()
            .any(|other| other.stream.is_some() && other.name == name)
    }

    /// Reads whatever has come to an open connection that awaits nothing, and gives its name too.
    pub fn misdirected_bytes(&self) -> Option<(String, Vec<u8>)> {
        let connections = self.connections.borrow();
        let mut idle = connections.iter().filter(|other| !other.awaits_reply);
        idle.find_map(|other| {
            let mut bytes = Vec::with_capacity(200);
            other.stream.as_ref()?.try_read_buf(&mut bytes).ok()?;
            (!bytes.is_empty()).then(|| (other.name.clone(), bytes))
        })
    }

    /// Returns how many were open.
    pub fn close_all_but(&self, kept: usize) -> usize {
        let mut connections = self.connections.borrow_mut();
        let others = (connections.iter_mut().enumerate()).filter(|(index, _)| *index != kept);
        others.filter_map(|(_, other)| other.stream.take()).count()
    }
}

impl Connection {
    pub fn record(&mut self, line: String) {
        if self.wire.len() == WIRE_LINES_KEPT {
            self.wire.pop_front();
        }
        self.wire.push_back(line);
    }

    /// Closes with RST in place of FIN.
    pub fn reset(&mut self) {
        if let Some(stream) = self.stream.take() {
            let _ = SockRef::from(&*stream).set_linger(Some(Duration::ZERO));
        }
    }
}
