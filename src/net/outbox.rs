//! The replies that a connection has yet to send.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::time::{sleep, timeout};

use super::transport::Transport;
use crate::buffer_pool::BufferPool;
use crate::protocol::closing::Closing;
use crate::protocol::reply::Replies;

/// No more lines are answered until this much has gone out, which bounds what a client that never reads can pile up.
const HIGH_WATER: usize = 32 * 1024;
/// Long enough for a client on the same machine to wake and read one piece alone.
const DRILL_PAUSE: Duration = Duration::from_millis(1);

thread_local!(static SPARE: BufferPool = const { BufferPool::new() });

#[derive(Default)]
pub struct Outbox {
    pub replies: Replies,
    sent: usize,
}

impl Outbox {
    pub fn unsent(&self) -> &[u8] {
        &self.replies.bytes[self.sent..]
    }

    pub fn is_full(&self) -> bool {
        self.replies.bytes.len() >= HIGH_WATER
    }

    /// The usual case: one write takes everything. Anything else, errors too, is left to [`Outbox::send`].
    pub fn send_at_once(&mut self, context: &mut Context<'_>, transport: &mut Transport) -> bool {
        if let Poll::Ready(Ok(written)) = Pin::new(&mut *transport).poll_write(context, self.unsent()) {
            self.advance(written);
        }
        self.unsent().is_empty() && matches!(Pin::new(transport).poll_flush(context), Poll::Ready(Ok(())))
    }

    /// Cancel-safe: what has not gone out stays here.
    pub async fn send(
        &mut self,
        transport: &mut Transport,
        drilled: bool,
        patience: Duration,
    ) -> Result<(), Closing> {
        loop {
            let piece = if drilled { next_piece(self.unsent()) } else { self.unsent() };
            let written =
                match timeout(patience, transport.write(piece)).await.map_err(|_| Closing::NotReading)? {
                    Ok(written) if written > 0 || piece.is_empty() => written,
                    _ => return Err(Closing::Lost),
                };
            self.advance(written);
            timeout(patience, transport.flush())
                .await
                .map_err(|_| Closing::NotReading)?
                .map_err(|_| Closing::Lost)?;
            if self.unsent().is_empty() {
                return Ok(());
            } else if drilled {
                sleep(DRILL_PAUSE).await;
            }
        }
    }

    pub fn take_buffer(&mut self) {
        SPARE.with(|spare| spare.lend_to(&mut self.replies.bytes));
    }

    pub fn release_buffer(&mut self) {
        if self.replies.bytes.is_empty() {
            SPARE.with(|spare| spare.give_back(&mut self.replies.bytes));
        }
    }

    fn advance(&mut self, written: usize) {
        self.sent += written;
        if self.unsent().is_empty() {
            self.replies.bytes.clear();
            self.sent = 0;
        }
    }
}

/// Ends at a random place or, at the latest, between the next CR and its LF.
fn next_piece(unsent: &[u8]) -> &[u8] {
    let through_cr = unsent.iter().position(|&byte| byte == b'\r').map_or(unsent.len(), |at| at + 1);
    let is_cut_short = through_cr > 1 && rand::random_bool(0.5);
    &unsent[..if is_cut_short { rand::random_range(1..through_cr) } else { through_cr }]
}
