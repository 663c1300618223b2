//! The byte streams that carry connections, and their socket options.

use std::io;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::server::TlsStream;

use crate::protocol::closing::Closing;
use crate::server::extension::Link;

/// Keepalive probes start after this much silence. A client that has vanished, such as a closed
/// laptop, then gives up its ranked round within about two minutes.
const KEEPALIVE_AFTER: Duration = Duration::from_mins(1);
/// Keepalive does not run while a reply is unacknowledged, so this timeout covers that case.
#[cfg(target_os = "linux")]
const UNANSWERED_TIMEOUT: Duration = Duration::from_secs(100);
/// How long a closing connection may take to send and receive its last bytes.
pub const LINGER: Duration = Duration::from_secs(1);

/// A byte stream that can carry a game connection: TCP, TLS or a WebSocket.
pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static {
    const LINK: Link;

    /// The underlying socket, if the stream gives access to it.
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

/// A TLS stream is boxed, since its buffers are large.
impl Stream for Box<TlsStream<TcpStream>> {
    const LINK: Link = Link::Tls;

    fn socket(&self) -> Option<&TcpStream> {
        Some(self.get_ref().0)
    }
}

/// Sets the socket options of a new connection.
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

/// Acknowledges the received bytes at once. A client that writes a command and its newline
/// separately holds back the newline until then, and Linux would otherwise wait 40 ms.
pub fn acknowledge_now(socket: &TcpStream) {
    #[cfg(target_os = "linux")]
    let _ = SockRef::from(socket).set_tcp_quickack(true);
    #[cfg(not(target_os = "linux"))]
    let _ = socket;
}

/// Sends the `BYE` and closes a connection that was refused before it had a session.
pub async fn say_goodbye(stream: &mut impl Stream, closing: Closing) {
    let goodbye = closing.goodbye().map(|reply| reply.to_bytes());
    hang_up(stream, &goodbye.unwrap_or_default(), LINGER).await;
}

/// Sends `goodbye`, and then discards input until the client closes or `linger` has passed.
/// Closing with input unread would reset the connection, and the client could lose it.
pub async fn hang_up(stream: &mut impl Stream, goodbye: &[u8], linger: Duration) {
    let close = async {
        stream.write_all(goodbye).await?;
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
