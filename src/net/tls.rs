//! The TLS handshake on the game's port.

use tokio::net::TcpStream;
use tokio::time::{Instant, timeout_at};
use tokio_rustls::TlsAcceptor;

use super::transport::{self, LINGER, Transport};
use crate::metrics::Limit;
use crate::protocol::closing::Closing;
use crate::protocol::opener::Foreign;
use crate::protocol::reply::Replies;
use crate::shared::Shared;

/// The first byte of every TLS connection.
const HANDSHAKE_RECORD: u8 = 0x16;

/// Somebody who comes with plain text, or waits for a greeting, is told in plain text what this port wants.
pub async fn handshake(acceptor: &TlsAcceptor, stream: TcpStream, shared: &Shared) -> Option<Transport> {
    let (deadline, mut first) = (Instant::now() + shared.config.handshake_timeout, [0]);
    if timeout_at(deadline, stream.peek(&mut first)).await.is_ok() && first == [HANDSHAKE_RECORD] {
        if let Ok(Ok(tls)) = timeout_at(deadline, acceptor.accept(stream)).await {
            return Some(Transport::Right(Box::new(tls)));
        }
    } else {
        let mut replies = Replies::default();
        Closing::WrongProtocol(Foreign::PlainText).write(&mut replies);
        transport::hang_up(&mut Transport::Left(stream), &replies.bytes, LINGER).await;
    }
    if Instant::now() >= deadline {
        shared.metrics.count_limit(Limit::TlsHandshake);
    }
    shared.metrics.count_close(Closing::Handshake);
    None
}
