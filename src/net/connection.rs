//! The task behind one connection: read, answer every line that came, write once, and wait.

use std::future::poll_fn;
use std::task::{Context, Poll};

use tokio::io::Interest;
use tracing::debug;

use super::inbox::Inbox;
use super::outbox::Outbox;
use super::patience::{Due, Patience};
use super::transport::{self, LINGER, Transport};
use super::wire_log::WireLog;
use crate::metrics::Limit;
use crate::presence::ConnectionPermit;
use crate::protocol::closing::Closing;
use crate::session::Session;

/// After this many lines the task steps aside, so that a runaway loop cannot keep its worker from the others.
const LINES_A_TURN: u32 = 256;
/// Likewise for input that makes few lines or none, such as blank lines and padding.
const BYTES_A_TURN: usize = 4096;

pub struct Connection {
    transport: Transport,
    inbox: Inbox,
    outbox: Outbox,
    session: Session,
    patience: Patience,
    lines_this_turn: u32,
    bytes_this_turn: usize,
    /// Stays `Panic` unless the conversation ends in some other way.
    closing: Closing,
}

impl Connection {
    pub fn new(
        transport: Transport,
        shared: std::sync::Arc<crate::shared::Shared>,
        permit: ConnectionPermit,
    ) -> Self {
        debug!(connection = permit.number, address = %permit.address, "connected");
        let (mut inbox, mut outbox) = (Inbox::default(), Outbox::default());
        let patience = Patience::new(shared.config.idle_timeout);
        let session = Session::new(shared, permit, &mut outbox.replies);
        inbox.wire_log = session
            .shared()
            .config
            .log_wire
            .then(|| Box::new(WireLog::new(session.permit().number, session.name())));
        Self {
            transport,
            inbox,
            outbox,
            session,
            patience,
            lines_this_turn: 0,
            bytes_this_turn: 0,
            closing: Closing::Panic,
        }
    }

    /// Rare paths are boxed, since every idle connection pays for the largest state of this future.
    pub async fn run(&mut self) {
        self.closing = loop {
            if let Err(closing) = self.step().await {
                break closing;
            }
        };
        Box::pin(self.close()).await;
    }

    async fn step(&mut self) -> Result<(), Closing> {
        let was_drilling = self.session.is_drilling();
        let has_more = self.answer_lines()?;
        self.flush(was_drilling || self.session.is_drilling()).await?;
        if has_more || self.bytes_this_turn >= BYTES_A_TURN {
            self.end_turn();
            tokio::task::yield_now().await;
            poll_fn(|context| Poll::Ready(check_dismissal(&mut self.session, context))).await
        } else if self.session.is_waiting() && !self.inbox.wants_bytes() {
            // The turn goes on, since this wait may be over at once.
            self.outbox.release_buffer();
            Box::pin(self.wait_without_reading()).await
        } else {
            poll_fn(|context| self.poll_event(context)).await
        }
    }

    /// The task is about to give up its worker.
    fn end_turn(&mut self) {
        (self.lines_this_turn, self.bytes_this_turn) = (0, 0);
        self.inbox.release_buffer();
        self.outbox.release_buffer();
    }

    /// Returns whether it stopped early, with lines that it could have answered.
    fn answer_lines(&mut self) -> Result<bool, Closing> {
        let (first, was_drilling) = (self.lines_this_turn, self.session.is_drilling());
        let mut outcome = Ok(false);
        self.outbox.take_buffer();
        while outcome == Ok(false) && !self.session.is_waiting() {
            let Some(item) = self.inbox.next() else { break };
            self.lines_this_turn += 1;
            outcome = match self.session.handle(item, &mut self.outbox.replies) {
                Some(closing) => Err(closing),
                None => Ok(self.lines_this_turn >= LINES_A_TURN
                    || self.outbox.is_full()
                    || self.session.is_drilling() != was_drilling),
            };
        }
        if self.lines_this_turn > first {
            self.session.shared().metrics.commands.inc_by((self.lines_this_turn - first).into());
            self.session.count_forecasts();
        }
        if outcome == Ok(false) {
            self.look_at_the_rest()?;
        }
        outcome
    }

    /// With no line to answer now, what remains of the input still matters.
    fn look_at_the_rest(&mut self) -> Result<(), Closing> {
        if self.session.is_waiting_for_partner() {
            while let Some(timing_mark) = self.inbox.look_ahead() {
                self.session.handle(timing_mark, &mut self.outbox.replies);
            }
            if self.inbox.peek().is_some() || self.inbox.is_finished() {
                self.session.cancel_wait_if_leaving(self.inbox.peek());
            }
        } else if self.session.is_waiting() {
            // The other waits are short, so the rest can wait too.
        } else if self.inbox.is_finished() {
            return Err(Closing::EndOfInput);
        } else if self.inbox.codec.has_partial_line() {
            transport::acknowledge_now(&self.transport);
            if self.inbox.codec.is_on_first_line() {
                self.patience.watch_first_line(self.session.shared().config.idle_timeout);
            }
        }
        Ok(())
    }

    async fn flush(&mut self, drilled: bool) -> Result<(), Closing> {
        if self.outbox.unsent().is_empty() {
            return Ok(());
        }
        self.prepare_to_send().await;
        if !drilled
            && poll_fn(|context| Poll::Ready(self.outbox.send_at_once(context, &mut self.transport))).await
        {
            return Ok(());
        }
        Box::pin(self.send_slowly(drilled)).await
    }

    async fn prepare_to_send(&mut self) {
        if let Some(penalty) = self.session.take_penalty() {
            // If the disk fails, the writer tries again by itself.
            let _ = penalty.await;
        }
        let has_caught_up = self.inbox.wants_bytes() && self.inbox.peek().is_none();
        if let Some(wire_log) = &mut self.inbox.wire_log {
            wire_log.said(self.outbox.unsent(), has_caught_up);
        }
    }

    async fn send_slowly(&mut self, drilled: bool) -> Result<(), Closing> {
        let config = &self.session.shared().config;
        let (write_timeout, idle_timeout) = (config.write_timeout, config.idle_timeout);
        tokio::select! {
            sent = self.outbox.send(&mut self.transport, drilled, write_timeout.min(idle_timeout)) => sent?,
            closing = poll_fn(|context| self.session.poll_close_order(context)) => return Err(closing),
        }
        self.patience.note_activity(idle_timeout);
        Ok(())
    }

    /// With nothing more to read, only the socket's error state can show that the client has gone.
    async fn wait_without_reading(&mut self) -> Result<(), Closing> {
        let Self { transport, session, outbox, .. } = self;
        let end_of_wait = poll_fn(|context| {
            check_dismissal(session, context)?;
            session.poll_reply(context, &mut outbox.replies).map(Ok)
        });
        tokio::select! {
            biased;
            outcome = end_of_wait => outcome?,
            _ = transport::socket(transport).ready(Interest::ERROR) => return Err(Closing::Lost),
        }
        self.note_reply();
        Ok(())
    }

    fn poll_event(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Closing>> {
        let idle_timeout = self.session.shared().config.idle_timeout;
        check_dismissal(&mut self.session, context)?;
        if self.session.poll_reply(context, &mut self.outbox.replies).is_ready() {
            self.note_reply();
            return Poll::Ready(Ok(()));
        }
        if let Poll::Ready(read) = self.inbox.poll_read(context, &mut self.transport) {
            self.patience.note_activity(idle_timeout);
            self.bytes_this_turn += read.map_err(|_| Closing::Lost)?;
            return Poll::Ready(Ok(()));
        }
        self.end_turn();
        // A wait has a clock of its own, and is not the client's idleness.
        if self.session.is_waiting() {
            return Poll::Pending;
        }
        self.patience.poll_due(context, idle_timeout).map(|due| self.act_on(due))
    }

    fn note_reply(&mut self) {
        self.patience.note_activity(self.session.shared().config.idle_timeout);
        if let Some(wire_log) = &mut self.inbox.wire_log {
            wire_log.rename(self.session.name());
        }
    }

    fn act_on(&mut self, due: Due) -> Result<(), Closing> {
        match due {
            Due::Idle => return Err(Closing::Idle),
            Due::LineEndNote
                if self.inbox.codec.is_on_first_line() && self.inbox.codec.has_partial_line() =>
            {
                self.outbox.replies.push(crate::protocol::reply::Reply::remark(
                    "Your line has no line end yet. Press Enter, or send a newline (\\n) and flush.",
                ));
            }
            Due::LineEndNote => {}
            Due::Rest => self.inbox.wire_log.iter_mut().for_each(|wire_log| wire_log.show_unfinished_line()),
        }
        Ok(())
    }

    async fn close(&mut self) {
        if self.session.is_waiting_for_disk() {
            poll_fn(|context| self.session.poll_reply(context, &mut self.outbox.replies)).await;
        }
        self.session.end();
        self.outbox.replies.extend(self.closing.goodbye());
        self.prepare_to_send().await;
        if matches!(self.closing, Closing::Quit | Closing::EndOfInput) {
            // The client is owed every reply, however slowly it reads. If that fails, hanging up is next anyway.
            let _ = self.send_slowly(self.session.is_drilling()).await;
        }
        transport::hang_up(&mut self.transport, self.outbox.unsent(), LINGER).await;
    }
}

fn check_dismissal(session: &mut Session, context: &Context<'_>) -> Result<(), Closing> {
    match session.poll_close_order(context) {
        Poll::Ready(closing) => Err(closing),
        Poll::Pending => Ok(()),
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let metrics = &self.session.shared().metrics;
        metrics.count_close(self.closing);
        match self.closing {
            Closing::Idle => metrics.count_limit(Limit::Idle),
            Closing::NotReading => metrics.count_limit(Limit::NotReading),
            _ => {}
        }
        debug!(connection = self.session.permit().number, reason = self.closing.name(), "closed");
    }
}
