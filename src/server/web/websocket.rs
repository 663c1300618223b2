//! Serves `/ws`, by adapting a WebSocket to a byte stream that is then a game connection like any
//! other.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::runtime::Handle;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at};
use tungstenite::error::ProtocolError;

use super::http::Peer;
use super::site::Site;
use crate::server::extension::Link;
use crate::server::listener::Acceptor;
use crate::server::metrics::{Limit, Metrics};
use crate::server::net::stream::Stream;
use crate::server::shared::Shared;

const LARGEST_MESSAGE: usize = 64 * 1024;
/// Each connection holds a read buffer, and the library's default of 128 KiB would be wasteful.
const READ_BUFFER_SIZE: usize = 512;
/// Replies gather up to this much before a flush.
const WRITE_BUFFER_SIZE: usize = 8 * 1024;
/// A ping is sent this often, since proxies close a connection that has been silent for a minute.
const PING_INTERVAL: Duration = Duration::from_secs(25);

/// What `/ws` needs to check a request and hand its connection to the game.
#[derive(Clone)]
pub struct Upgrader {
    pub site: Arc<Site>,
    pub acceptor: Acceptor,
    pub game_runtime: Handle,
}

pub async fn upgrade(
    State(upgrader): State<Upgrader>,
    Extension(Peer(address)): Extension<Peer>,
    Query(query): Query<BTreeMap<String, String>>,
    headers: HeaderMap,
    request: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    let request = match request {
        Ok(request) => request,
        // RFC 6455 has a refusal name the version that the server speaks.
        Err(refusal) => return ([(header::SEC_WEBSOCKET_VERSION, "13")], refusal).into_response(),
    };
    let key = headers.get(header::SEC_WEBSOCKET_KEY);
    if !key.is_some_and(|key| is_valid_key(key.as_bytes())) {
        let advice = "Sec-WebSocket-Key must be 16 bytes in base64.\n";
        return (StatusCode::BAD_REQUEST, advice).into_response();
    }
    // A browser lets any page open a WebSocket to any host, but always says which page did.
    let origin = headers
        .get(header::ORIGIN)
        .map(|origin| origin.to_str().unwrap_or_default());
    if origin.is_some_and(|origin| !upgrader.site.is_own(origin, &headers)) {
        let advice = "Another site's page may not connect. A proxy must pass on Host, or --public-url must name it.\n";
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    let replaces = query.get("replaces").and_then(|number| number.parse().ok());
    request
        .max_message_size(LARGEST_MESSAGE)
        .max_frame_size(LARGEST_MESSAGE)
        .read_buffer_size(READ_BUFFER_SIZE)
        .write_buffer_size(WRITE_BUFFER_SIZE)
        // Bounds the pongs that wait for a client that pings and never reads.
        .max_write_buffer_size(4 * WRITE_BUFFER_SIZE)
        .on_upgrade(async move |socket| {
            let _game = upgrader.game_runtime.enter();
            let acceptor = &upgrader.acceptor;
            acceptor.admit(LineStream::new(socket, &acceptor.shared), address, replaces);
        })
}

/// Whether `key` is 16 bytes in base64, which is 22 digits and their padding.
fn is_valid_key(key: &[u8]) -> bool {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    key.strip_suffix(b"==")
        .is_some_and(|digits| digits.len() == 22 && digits.iter().all(is_digit))
}

/// The code to close with if `error` is a fault in what the client sent, and `None` if the
/// connection itself has failed.
fn close_code_for(error: &tungstenite::Error) -> Option<u16> {
    match error {
        tungstenite::Error::Capacity(_) => Some(close_code::SIZE),
        tungstenite::Error::Utf8(_) => Some(close_code::INVALID),
        tungstenite::Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => None,
        tungstenite::Error::Protocol(_) => Some(close_code::PROTOCOL),
        _ => None,
    }
}

/// Reading gives each message and then a line end. Writing sends each line, without its end, as a
/// text message.
struct LineStream {
    socket: Box<WebSocket>,
    unread: Bytes,
    owes_line_end: bool,
    /// The start of a line whose end has yet to be written.
    unsent: Vec<u8>,
    /// The code for the close frame, or `None` once that has been sent.
    close_code: Option<u16>,
    pings: Interval,
    metrics: Arc<Metrics>,
}

impl LineStream {
    fn new(socket: WebSocket, shared: &Shared) -> Self {
        let period = PING_INTERVAL.min(shared.config.idle_timeout / 2);
        let mut pings = interval_at(Instant::now() + period, period);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            socket: Box::new(socket),
            unread: Bytes::new(),
            owes_line_end: false,
            unsent: Vec::new(),
            close_code: Some(close_code::NORMAL),
            pings,
            metrics: Arc::clone(&shared.metrics),
        }
    }

    /// Returns the next text message, or `None` at the end of the input. A binary, oversized or
    /// malformed message also ends the input.
    fn poll_message(&mut self, context: &mut Context<'_>) -> Poll<io::Result<Option<Bytes>>> {
        if self
            .close_code
            .is_some_and(|code| code != close_code::NORMAL)
        {
            return Poll::Ready(Ok(None));
        }
        loop {
            let Poll::Ready(message) = self.socket.poll_next_unpin(context) else {
                ready!(self.pings.poll_tick(context));
                // A ping that cannot go at once is not needed: replies are waiting, or the next
                // read will fail.
                if let Poll::Ready(Ok(())) = self.socket.poll_ready_unpin(context) {
                    let _ = self.socket.start_send_unpin(Message::Ping(Bytes::new()));
                    let _ = self.socket.poll_flush_unpin(context);
                }
                continue;
            };
            return Poll::Ready(match message.transpose().map_err(axum::Error::into_inner) {
                Ok(Some(Message::Text(text))) => Ok(Some(text.into())),
                Ok(Some(Message::Binary(_))) => {
                    self.close_code = Some(close_code::UNSUPPORTED);
                    Ok(None)
                }
                // The library answers a ping or a close frame at the next read.
                Ok(Some(_)) => continue,
                Ok(None) => Ok(None),
                Err(error) => match error.downcast_ref().and_then(close_code_for) {
                    Some(code) => {
                        if code == close_code::SIZE {
                            self.metrics.count_limit(Limit::WebSocketMessage);
                        }
                        self.close_code = Some(code);
                        Ok(None)
                    }
                    None => Err(io::Error::new(ErrorKind::ConnectionAborted, error)),
                },
            });
        }
    }
}

impl Stream for LineStream {
    const LINK: Link = Link::WebSocket;
}

impl AsyncRead for LineStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        space: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if !self.owes_line_end {
            let Some(message) = ready!(self.poll_message(context))? else {
                return Poll::Ready(Ok(()));
            };
            (self.unread, self.owes_line_end) = (message, true);
        }
        let count = self.unread.len().min(space.remaining());
        space.put_slice(&self.unread.split_to(count));
        // If the message had a line end of its own, this makes a blank line, which gets no reply.
        if space.remaining() > 0 {
            space.put_slice(b"\n");
            (self.unread, self.owes_line_end) = (Bytes::new(), false);
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for LineStream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let mut taken = 0;
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            match self
                .socket
                .poll_ready_unpin(context)
                .map_err(io::Error::other)?
            {
                Poll::Pending if taken == 0 => return Poll::Pending,
                Poll::Pending => break,
                Poll::Ready(()) => self.unsent.extend_from_slice(piece),
            }
            taken += piece.len();
            if piece.ends_with(b"\n") {
                let message =
                    Message::text(&*String::from_utf8_lossy(self.unsent.trim_ascii_end()));
                self.unsent.clear();
                self.socket
                    .start_send_unpin(message)
                    .map_err(io::Error::other)?;
            }
        }
        Poll::Ready(Ok(taken))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.socket
            .poll_flush_unpin(context)
            .map_err(io::Error::other)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if let Some(code) = self.close_code {
            ready!(self.socket.poll_ready_unpin(context)).map_err(io::Error::other)?;
            self.close_code = None;
            let frame = CloseFrame {
                code,
                reason: "".into(),
            };
            self.socket
                .start_send_unpin(Message::Close(Some(frame)))
                .map_err(io::Error::other)?;
        }
        self.poll_flush(context)
    }
}
