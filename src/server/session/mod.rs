//! One connection's state: bytes in, bytes out. It knows no socket, and no game by name.
//!
//! `input` cuts a line from the bytes, `handler` parses it and passes it to the owner of the state that it concerns
//! (`identity` or `rounds`), and `output` queues the reply. This file adds the timers and the closing.

mod client;
mod handler;
mod help;
mod identity;
mod idle_timer;
mod input;
mod lists;
mod output;
mod rounds;
mod solo_round;
mod table_round;
#[cfg(test)]
pub mod tests;

use std::sync::Arc;
use std::task::{Context, Poll};

use tokio::time::Instant;

use self::handler::Handler;
use self::idle_timer::{Alarm, IdleTimer};
use self::input::Input;
pub use self::input::InputEnd;
use self::output::Output;
use super::extension::{Attachment, Event, Link};
use super::metrics::Limit;
use super::presence::ConnectionPermit;
use super::shared::Shared;
use super::wire_log::{Printer, WireLog};
use crate::games::parse_command;
use crate::protocol::closing::Closing;
use crate::protocol::command::Command;
use crate::protocol::reply::Reply;
use crate::protocol::telnet::Telnet;

/// One poll answers this many lines at most, so that a runaway client cannot keep its worker from the others.
const LINES_A_POLL: u64 = 256;
/// This keeps a batch's replies within a few KiB, for an observer that copies them.
const MOVES_A_BATCH: u64 = 64;

/// The connection's task drives it in a loop of three steps:
///
/// 1. Call [`poll`](Session::poll), which answers what it can and says what it needs.
/// 2. Send what [`unsent`](Session::unsent) gives, and [`mark_sent`](Session::mark_sent) as much as went.
/// 3. Wait for the task's waker, room to send, input if it was asked for, or [`timeout`](Session::timeout). Pass on the
///    last two by [`receive`](Session::receive) and [`handle_timeout`](Session::handle_timeout).
///
/// It offers no reply before the results that led up to it are on disk, or have failed to get there. It may be dropped
/// at any point, which leaves its round and releases all that it holds.
pub struct Session {
    input: Input,
    /// Answers telnet's negotiation as the bytes arrive, since telnet may show nothing until it has its answer.
    telnet: Telnet,
    handler: Handler,
    output: Output,
    idle_timer: IdleTimer,
    closing: Option<Closing>,
    /// The client asked to go, so the session closes only once all is sent, however slowly the client reads.
    drains_output: bool,
    has_said_goodbye: bool,
    /// The last read held only NUL bytes, and ended no line.
    got_only_nuls: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// There are more lines to answer. Let other tasks run, and poll again.
    Busy,
    /// The session wants more input.
    Reading { is_mid_line: bool },
    /// The session takes no input until something has been sent, or it wakes the task.
    Waiting,
    /// Send what is left if that is quick, and hang up.
    Closed,
}

impl Session {
    /// Starts with the greeting ready to send.
    pub fn new(
        shared: Arc<Shared>,
        permit: ConnectionPermit,
        link: Link,
        attachment: Attachment,
    ) -> Self {
        let printer = shared
            .config
            .log_wire
            .then(|| Printer::new(permit.number, permit.address, Arc::clone(&shared)));
        let mut output = Output::new(WireLog::new(printer, attachment.reads_lines));
        Self {
            input: Input::default(),
            telnet: Telnet::default(),
            handler: Handler::new(shared, permit, link, attachment, &mut output),
            output,
            idle_timer: IdleTimer::new(Instant::now()),
            closing: None,
            drains_output: false,
            has_said_goodbye: false,
            got_only_nuls: false,
        }
    }

    pub fn poll(&mut self, context: &mut Context<'_>) -> Status {
        if let Poll::Ready(reason) = self.handler.poll_close_order(context) {
            self.close(reason);
        }
        let mut status = Status::Waiting;
        if self.closing.is_none()
            && self.output.poll_hold(context).is_ready()
            && !self.output.is_full()
        {
            status = self.answer_lines(context);
        }
        if let Some(reason) = self.closing {
            status = self.say_goodbye(reason, context);
        }
        self.handler.forward_lines(&mut self.output);
        match self.output.poll_hold(context) {
            Poll::Ready(()) => status,
            Poll::Pending => Status::Waiting,
        }
    }

    /// The bytes that may go out now. Until they are marked as sent, later calls start with the same bytes or give none.
    pub fn unsent(&self) -> &[u8] {
        self.output.due()
    }

    pub fn mark_sent(&mut self, count: usize, now: Instant) {
        self.idle_timer.last_active = now;
        self.output.mark_sent(count, now);
    }

    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.output.note_arrival(bytes, now);
        self.idle_timer.note_input(now);
        self.got_only_nuls = bytes.iter().all(|&byte| byte == 0);
        self.telnet
            .answer_requests(bytes, |answer| self.output.push_bytes(answer));
        self.input.append(bytes);
    }

    pub fn receive_end(&mut self, end: InputEnd) {
        self.report_last_line();
        self.input.end(end);
    }

    /// When to call [`Session::handle_timeout`]. Any other call may change it.
    pub fn timeout(&self) -> Option<Instant> {
        let config = &self.handler.shared().config;
        if self.output.is_held() {
            None
        } else if !self.output.is_empty() {
            let patience = config.write_timeout.min(config.idle_timeout);
            self.output
                .paused_until()
                .or(Some(self.idle_timer.last_active + patience))
        } else if self.handler.is_waiting() {
            // The client is not idle, and a wait for a partner has its own clock.
            None
        } else {
            Some(self.idle_timer.next_alarm(config.idle_timeout).0)
        }
    }

    pub fn handle_timeout(&mut self) {
        if self.output.paused_until().is_some() {
            return self.mark_sent(0, Instant::now());
        } else if !self.output.is_empty() {
            return self.close(Closing::NotReading);
        }
        let gets_note = match self
            .idle_timer
            .take_alarm(self.handler.shared().config.idle_timeout)
        {
            Alarm::Idle => return self.close(Closing::Idle),
            Alarm::FirstLine if !self.input.codec().is_on_first_line() => return,
            Alarm::FirstLine => true,
            Alarm::ShortSilence => self.handler.is_in_planned_round(),
        };
        let lacks_line_end = self.report_missing_line_end(false);
        if let Some(wire_log) = self.output.wire_log() {
            wire_log.show_unfinished_line();
        }
        if lacks_line_end && gets_note {
            self.output.push(Reply::remark(
                "Your line has no line end yet. Press Enter, or send a newline (\\n) and flush.",
            ));
        }
    }

    /// Stops answering lines. The goodbye gives the first reason, but a later one can end the wait for a slow reader.
    pub fn close(&mut self, reason: Closing) {
        if reason == Closing::Lost && self.closing.is_none() && !self.input.has_ended() {
            self.report_last_line();
        }
        self.closing.get_or_insert(reason);
        self.drains_output = matches!(reason, Closing::Quit | Closing::EndOfInput);
    }

    /// Called when no more input will come. A last `QUIT` without a line end is not worth reporting.
    fn report_last_line(&mut self) {
        if !matches!(
            parse_command(&self.input.codec().partial_line()),
            Ok(Command::Quit)
        ) {
            self.report_missing_line_end(true);
        }
    }

    /// Tells the observer if the input so far lacks a line end, and returns whether it does.
    fn report_missing_line_end(&mut self, is_last: bool) -> bool {
        let line = &*self.input.codec().partial_line();
        let lacks_line_end = !line.trim().is_empty() || self.got_only_nuls && !is_last;
        if lacks_line_end {
            self.handler
                .notify(Event::LineStalled { line, is_last }, &mut self.output);
        }
        lacks_line_end
    }

    fn answer_lines(&mut self, context: &mut Context<'_>) -> Status {
        let mut lines = 0;
        let status = loop {
            if self.handler.is_waiting() {
                if self
                    .handler
                    .poll_reply(context, &mut self.output)
                    .is_pending()
                {
                    break self.read_ahead();
                }
                self.idle_timer.last_active = Instant::now();
            }
            if lines == LINES_A_POLL || self.output.is_full() {
                break Status::Busy;
            }
            if let Some(mut moves) = self.input.move_batch() {
                let count = self.handler.handle_batch(
                    &mut moves,
                    MOVES_A_BATCH.min(LINES_A_POLL - lines),
                    &mut self.output,
                );
                if count > 0 {
                    self.input.skip(moves.taken().len());
                    lines += count;
                    continue;
                }
            }
            let Some(item) = self.input.next(self.output.wire_log()) else {
                break self.await_line();
            };
            lines += 1;
            if let Some(reason) = self.handler.handle(&item, &mut self.output) {
                self.close(reason);
                break Status::Waiting;
            }
        };
        if lines > 0 {
            self.got_only_nuls = false;
            self.handler.count_lines(lines);
        }
        self.input.release_buffer();
        status
    }

    fn await_line(&mut self) -> Status {
        let is_mid_line = self.input.codec().has_partial_line();
        if self.input.has_ended() {
            self.close(Closing::EndOfInput);
        } else if is_mid_line && self.input.codec().is_on_first_line() {
            self.idle_timer.watch_first_line();
        }
        Status::Reading { is_mid_line }
    }

    /// While a command waits for a partner, the lines behind it may show that the player has given up.
    fn read_ahead(&mut self) -> Status {
        if let Some(round) = self.handler.round_awaiting_partner() {
            while round.wants_preview()
                && let Some(item) = self.input.preview()
            {
                round.cancel_wait_if_leaving(Some(&item));
            }
            if self.input.has_ended() {
                round.cancel_wait_if_leaving(None);
            }
        }
        if self.input.has_room() {
            Status::Reading { is_mid_line: false }
        } else {
            Status::Waiting
        }
    }

    fn say_goodbye(&mut self, reason: Closing, context: &mut Context<'_>) -> Status {
        // A result that is being saved is still announced.
        if self.handler.is_saving()
            && self
                .handler
                .poll_reply(context, &mut self.output)
                .is_pending()
        {
            return Status::Waiting;
        }
        if !std::mem::replace(&mut self.has_said_goodbye, true) {
            self.handler.end(&mut self.output);
            self.output.extend(reason.goodbye());
        }
        if self.drains_output && !self.output.is_empty() {
            return Status::Waiting;
        }
        self.output.skip_pauses();
        Status::Closed
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(wire_log) = self.output.wire_log() {
            wire_log.show_unfinished_line();
        }
        self.handler.end(&mut self.output);
        let reason = self.closing.unwrap_or(Closing::Panic);
        let metrics = &self.handler.shared().metrics;
        metrics.count_close(reason);
        match reason {
            Closing::Idle => metrics.count_limit(Limit::Idle),
            Closing::NotReading => metrics.count_limit(Limit::NotReading),
            _ => {}
        }
        tracing::debug!(
            connection = self.handler.connection_number(),
            reason = reason.name(),
            "closed"
        );
    }
}
