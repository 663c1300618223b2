//! Performs the handshake on the game's TLS port.

use tokio::net::TcpStream;
use tokio::time::{Instant, timeout_at};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::stream;
use crate::protocol::closing::Closing;
use crate::protocol::opener::Foreign;
use crate::server::metrics::Limit;
use crate::server::shared::Shared;

/// The first byte of every TLS connection.
const HANDSHAKE_RECORD: u8 = 0x16;

/// Returns `None` if the handshake fails. A client that sends plain text, or waits for a greeting,
/// is told in plain text that this port needs TLS.
pub async fn handshake(
    acceptor: &TlsAcceptor,
    mut stream: TcpStream,
    shared: &Shared,
) -> Option<Box<TlsStream<TcpStream>>> {
    let deadline = Instant::now() + shared.config.handshake_timeout;
    let mut first = [0];
    if timeout_at(deadline, stream.peek(&mut first)).await.is_ok() && first == [HANDSHAKE_RECORD] {
        if let Ok(Ok(tls)) = timeout_at(deadline, acceptor.accept(stream)).await {
            return Some(Box::new(tls));
        }
    } else {
        stream::say_goodbye(&mut stream, Closing::WrongProtocol(Foreign::PlainText)).await;
    }
    if Instant::now() >= deadline {
        shared.metrics.count_limit(Limit::TlsHandshake);
    }
    shared.metrics.count_close(Closing::Handshake);
    None
}
