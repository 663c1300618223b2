//! The byte streams that carry connections, and their socket options.

use std::io;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::server::TlsStream;

use crate::protocol::closing::Closing;
use crate::server::session::Link;

/// Frees the ranked round of a laptop that was shut, within about two minutes.
const KEEPALIVE_AFTER: Duration = Duration::from_mins(1);
/// The same for one that vanished with a reply in flight, when keepalive does not run.
#[cfg(target_os = "linux")]
const UNANSWERED_TIMEOUT: Duration = Duration::from_secs(100);
/// How long a closing connection may take over its last bytes.
pub const LINGER: Duration = Duration::from_secs(1);

/// Whatever can carry a connection.
pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static {
    const LINK: Link;

    /// The socket under it, if it can be reached.
    fn socket(&self) -> Option<&TcpStream> {
        None
    }
}

impl Stream for TcpStream {
    const LINK: Link = Link::Plain;

    fn socket(&self) -> Option<&TcpStream> {
        Some(self)
    }
}

/// Boxed, since its buffers are large.
impl Stream for Box<TlsStream<TcpStream>> {
    const LINK: Link = Link::Tls;

    fn socket(&self) -> Option<&TcpStream> {
        Some(self.get_ref().0)
    }
}

pub fn tune(stream: &TcpStream) -> io::Result<()> {
    let socket = SockRef::from(stream);
    let keepalive = TcpKeepalive::new().with_time(KEEPALIVE_AFTER);
    #[cfg(any(target_os = "linux", target_os = "macos", windows))]
    let keepalive = keepalive.with_interval(Duration::from_secs(7));
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(UNANSWERED_TIMEOUT))?;
    socket.set_tcp_nodelay(true)?;
    // Telnet's Synch sends one byte of a command as urgent data, which would otherwise go missing.
    socket.set_out_of_band_inline(true)?;
    socket.set_tcp_keepalive(&keepalive)
}

/// A client that writes a command and its newline apart holds the newline until the command is acknowledged,
/// and Linux would delay that by 40 ms in the hope of a reply to carry it.
pub fn acknowledge_now(socket: &TcpStream) {
    #[cfg(target_os = "linux")]
    let _ = SockRef::from(socket).set_tcp_quickack(true);
    #[cfg(not(target_os = "linux"))]
    let _ = socket;
}

/// For a stream that gets no session.
pub async fn say_goodbye(stream: &mut impl Stream, closing: Closing) {
    hang_up(
        stream,
        &closing
            .goodbye()
            .map(|reply| reply.to_bytes())
            .unwrap_or_default(),
        LINGER,
    )
    .await;
}

/// Closing with input unread would reset the connection, and the client could lose `last_words`.
pub async fn hang_up(stream: &mut impl Stream, last_words: &[u8], linger: Duration) {
    let close = async {
        stream.write_all(last_words).await?;
        stream.shutdown().await?;
        tokio::io::copy(stream, &mut tokio::io::sink()).await
    };
    // Whatever went wrong, closing is all that is left to do.
    let _ = tokio::time::timeout(linger, close).await;
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_vanished_peer_is_given_up_within_two_minutes_with_or_without_a_reply_in_flight() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let stream = TcpStream::connect(listener.local_addr().unwrap())
            .await
            .unwrap();
        tune(&stream).unwrap();
        let socket = SockRef::from(&stream);
        let timeout = socket.tcp_user_timeout().unwrap().unwrap();
        assert!(socket.keepalive().unwrap() && socket.tcp_keepalive_time().unwrap() < timeout);
        assert!(timeout + socket.tcp_keepalive_interval().unwrap() < Duration::from_mins(2));
    }
}
