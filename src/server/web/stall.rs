//! Notices a client that has stopped reading, since hyper has no timeout for writes.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::watch;
use tokio::time::timeout;

/// A stream that tells whether its last write had to wait. It never fails a write itself, so a
/// connection that becomes a WebSocket is timed by the game alone.
pub struct Watched<S> {
    stream: S,
    is_blocked: watch::Sender<bool>,
}

/// Wraps `stream`. The future completes once no byte could be written to it for `longest_wait`.
pub fn watch<S>(stream: S, longest_wait: Duration) -> (Watched<S>, impl Future<Output = ()>) {
    let (is_blocked, mut changes) = watch::channel(false);
    let stalled = async move {
        while changes.wait_for(|&is_blocked| is_blocked).await.is_ok() {
            if timeout(longest_wait, changes.changed()).await.is_err() {
                return;
            }
        }
        std::future::pending().await
    };
    (Watched { stream, is_blocked }, stalled)
}

impl<S> Watched<S> {
    fn note<T>(&self, write: Poll<T>) -> Poll<T> {
        if *self.is_blocked.borrow() != write.is_pending() {
            self.is_blocked.send_replace(write.is_pending());
        }
        write
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Watched<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        space: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, space)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Watched<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let write = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.note(write)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let write = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        self.note(write)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
