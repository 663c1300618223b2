//! The task behind one connection. It only moves bytes between a stream and a session, and keeps its timer.

use std::future::{pending, poll_fn};
use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use tokio::io::{Interest, ReadBuf};
use tokio::task::coop::unconstrained;
use tokio::time::{Instant, Sleep, sleep_until};

use super::net::stream::{self, LINGER, Stream};
use crate::protocol::closing::Closing;
use crate::server::session::{InputEnd, Session, Status};

/// After reading this much the task yields to others, even if it made few lines or none.
const READ_SIZE: usize = 4096;

pub struct Connection<S> {
    stream: S,
    session: Session,
    /// Bytes that the stream has taken but not flushed.
    written: usize,
    timer: Pin<Box<Sleep>>,
    /// When the timer will wake the task, if it will.
    armed_for: Option<Instant>,
}

/// What the task must do that takes an `await`.
enum Next {
    Yield,
    WaitWithoutReading,
    HangUp,
}

impl<S: Stream> Connection<S> {
    pub fn new(stream: S, session: Session) -> Self {
        Self {
            stream,
            session,
            written: 0,
            timer: Box::pin(sleep_until(Instant::now())),
            armed_for: None,
        }
    }

    /// Rare paths are boxed, since every idle connection pays for the largest state of this future.
    pub async fn run(&mut self) {
        loop {
            match poll_fn(|context| self.poll_next(context)).await {
                Ok(Next::Yield) => tokio::task::yield_now().await,
                Ok(Next::WaitWithoutReading)
                    if Box::pin(self.wait_without_reading()).await.is_ok() => {}
                Ok(Next::HangUp) => break,
                _ => return self.session.close(Closing::Lost),
            }
        }
        self.session.mark_sent(self.written, Instant::now());
        Box::pin(stream::hang_up(
            &mut self.stream,
            self.session.unsent(),
            LINGER,
        ))
        .await;
    }

    /// Answers every line that has come, writes once, and reads again, until it has to wait.
    fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<io::Result<Next>> {
        // The clock is read once for each wake-up, since reading it is a large part of a move's cost.
        let (mut bytes_read, mut now) = (0, Instant::now());
        loop {
            let status = self.session.poll(context);
            let has_sent = status != Status::Closed && self.poll_send(context, now)?.is_ready();
            match status {
                Status::Busy => return Poll::Ready(Ok(Next::Yield)),
                Status::Reading { .. } if bytes_read >= READ_SIZE => {
                    return Poll::Ready(Ok(Next::Yield));
                }
                Status::Reading { is_mid_line } => {
                    if is_mid_line && bytes_read > 0 {
                        self.stream.socket().map(stream::acknowledge_now);
                    }
                    if let Poll::Ready(count) = self.poll_receive(context, now)? {
                        bytes_read += count;
                        continue;
                    }
                }
                Status::Waiting if has_sent => continue,
                Status::Waiting if self.session.timeout().is_none() => {
                    return Poll::Ready(Ok(Next::WaitWithoutReading));
                }
                Status::Waiting => {}
                Status::Closed => return Poll::Ready(Ok(Next::HangUp)),
            }
            ready!(self.poll_timeout(context, now));
            now = Instant::now();
            self.session.handle_timeout();
        }
    }

    /// Ready once it has sent all that was due. It stays pending if nothing was due.
    fn poll_send(&mut self, context: &mut Context<'_>, now: Instant) -> Poll<io::Result<()>> {
        let mut outcome = Poll::Pending;
        while self.written > 0 || !self.session.unsent().is_empty() {
            if self.written == 0 {
                self.written =
                    ready!(Pin::new(&mut self.stream).poll_write(context, self.session.unsent()))?;
                if self.written == 0 {
                    return Poll::Ready(Err(ErrorKind::WriteZero.into()));
                }
            }
            if Pin::new(&mut self.stream).poll_flush(context)?.is_pending() {
                break;
            }
            self.session
                .mark_sent(std::mem::take(&mut self.written), now);
            outcome = Poll::Ready(Ok(()));
        }
        outcome
    }

    /// Reads onto the stack, so that a quiet connection holds no buffer.
    fn poll_receive(&mut self, context: &mut Context<'_>, now: Instant) -> Poll<io::Result<usize>> {
        let mut space = [MaybeUninit::uninit(); READ_SIZE];
        let mut read = ReadBuf::uninit(&mut space);
        match ready!(Pin::new(&mut self.stream).poll_read(context, &mut read)) {
            Ok(()) if read.filled().is_empty() => self.session.receive_end(InputEnd::Closed),
            Ok(()) => self.session.receive(read.filled(), now),
            // Many TLS clients close without saying so.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.session.receive_end(InputEnd::CutOff)
            }
            Err(error) => return Poll::Ready(Err(error)),
        }
        Poll::Ready(Ok(read.filled().len()))
    }

    /// Each move postpones the session's timeout. Letting the timer fire early costs less than resetting it each time.
    fn poll_timeout(&mut self, context: &mut Context<'_>, now: Instant) -> Poll<()> {
        let Some(timeout) = self.session.timeout() else {
            return Poll::Pending;
        };
        if timeout <= now {
            return Poll::Ready(());
        } else if self
            .armed_for
            .is_some_and(|armed| now < armed && armed <= timeout)
        {
            return Poll::Pending;
        }
        self.armed_for = Some(timeout);
        self.timer.as_mut().reset(timeout);
        // If the task has used up tokio's cooperative budget, a plain poll would not register the waker.
        pin!(unconstrained(self.timer.as_mut())).poll(context)
    }

    /// With nothing being read, only the socket's error state can show that the client has gone.
    async fn wait_without_reading(&mut self) -> io::Result<()> {
        let Self {
            stream, session, ..
        } = self;
        let change = poll_fn(|context| {
            let is_unchanged =
                session.poll(context) == Status::Waiting && session.timeout().is_none();
            if is_unchanged {
                Poll::Pending
            } else {
                Poll::Ready(())
            }
        });
        let socket = stream.socket();
        let reset = async move {
            match socket {
                Some(socket) => _ = socket.ready(Interest::ERROR).await,
                None => pending().await,
            }
        };
        tokio::select! {
            biased;
            () = change => Ok(()),
            () = reset => Err(ErrorKind::ConnectionReset.into()),
        }
    }
}
