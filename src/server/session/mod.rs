//! One connection's state: bytes in, bytes out. It knows no socket, and no game by name.
//!
//! A line travels one way: `input` cuts it from the bytes, `handler` parses it and passes a move on to `solo` or
//! `seat`, `record` notes what it earned, and `output` takes the reply.

mod coursework;
mod handler;
mod help;
mod idle_timer;
mod input;
mod lab_list;
mod lists;
mod login;
mod output;
mod password_redactor;
mod play;
mod record;
mod seat;
mod solo;
#[cfg(test)]
mod tests;
mod wire_log;
mod wire_printer;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use tokio::time::Instant;
use tracing::debug;

use self::handler::{Current, Handler, Wait};
use self::idle_timer::{Alarm, IdleTimer};
use self::input::Input;
pub use self::input::InputEnd;
use self::output::Output;
use crate::protocol::closing::Closing;
use crate::protocol::command::Command;
use crate::protocol::reply::Reply;
use crate::protocol::telnet::Telnet;
use crate::server::metrics::Limit;
use crate::server::presence::ConnectionPermit;
use crate::server::shared::Shared;

/// One poll answers this many lines at most, so that a runaway loop cannot keep its worker from the others.
const LINES_A_POLL: u64 = 256;

/// Its driver repeats three steps, from one task:
///
/// 1. [`poll`](Session::poll), which answers what it can and says what it needs.
/// 2. Send what [`unsent`](Session::unsent) gives, and [`mark_sent`](Session::mark_sent) as much as went.
/// 3. Wait for any of: the task's waker, room to send, input if it was asked for, and [`timeout`](Session::timeout).
///    Pass on the last two by [`receive`](Session::receive) and [`handle_timeout`](Session::handle_timeout).
///
/// Nothing is offered for sending before all that led up to it is on disk, or has failed to get there. It may be
/// dropped at any point, which leaves its round and gives back all that it holds.
pub struct Session {
    input: Input,
    /// Sees the bytes as they come, since telnet may show nothing until it has its answer.
    telnet: Telnet,
    handler: Handler,
    output: Output,
    idle_timer: IdleTimer,
    closing: Option<Closing>,
    /// The client asked to go, so the session closes only once all is sent, however slowly it reads.
    drains_output: bool,
    has_said_goodbye: bool,
    /// In the latest input, which ended no line.
    got_only_nuls: bool,
}

/// How the client is connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Plain,
    Tls,
    /// It carries whole lines, so there is no drill.
    WebSocket,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has more to answer. Let other tasks run, and poll again.
    Busy,
    /// It takes more input.
    Reading { is_mid_line: bool },
    /// It takes no input until something has been sent, or it wakes the task.
    Waiting,
    /// Send what is left if that is quick, and hang up.
    Closed,
}

impl Session {
    /// The greeting is ready to send.
    pub fn new(shared: Arc<Shared>, permit: ConnectionPermit, link: Link) -> Self {
        debug!(connection = permit.number, address = %permit.address, "connected");
        let mut output = Output::new();
        let handler = Handler::new(shared, permit, link, &mut output);
        let (input, telnet, idle_timer) = (
            Input::default(),
            Telnet::default(),
            IdleTimer::new(Instant::now()),
        );
        Self {
            input,
            telnet,
            handler,
            output,
            idle_timer,
            closing: None,
            drains_output: false,
            has_said_goodbye: false,
            got_only_nuls: false,
        }
    }

    pub fn poll(&mut self, context: &mut Context<'_>) -> Status {
        if let Poll::Ready(reason) = self.handler.permit.poll_close_order(context) {
            self.close(reason);
        }
        self.output
            .wire_log
            .iter_mut()
            .for_each(|log| log.begin_batch());
        let mut status = Status::Waiting;
        if self.closing.is_none() && self.is_committed(context) && !self.output.is_full() {
            status = self.answer_lines(context);
        }
        if let Some(reason) = self.closing {
            status = self.say_goodbye(reason, context);
        }
        if self.is_committed(context) {
            status
        } else {
            Status::Waiting
        }
    }

    /// What may go out now. Until it is marked as sent, later calls give nothing or start with the same bytes.
    pub fn unsent(&self) -> &[u8] {
        if self.handler.pending_commit.is_some() {
            &[]
        } else {
            self.output.due()
        }
    }

    /// A pause that those bytes reach starts now, and one that is over ends.
    pub fn mark_sent(&mut self, count: usize, now: Instant) {
        self.idle_timer.last_active = now;
        self.output.mark_sent(count, now);
    }

    pub fn receive(&mut self, bytes: &[u8], now: Instant) {
        self.output.last_arrival = now;
        self.idle_timer.note_input(now);
        self.got_only_nuls = bytes.iter().all(|&byte| byte == 0);
        self.telnet
            .answer_requests(bytes, |answer| self.output.push_bytes(answer));
        self.input.append(bytes);
    }

    pub fn receive_end(&mut self, end: InputEnd) {
        self.note_last_line();
        self.input.end(end);
    }

    /// When to call [`Session::handle_timeout`]. Any other call may change it.
    pub fn timeout(&self) -> Option<Instant> {
        let config = &self.handler.shared.config;
        if self.handler.pending_commit.is_some() {
            None
        } else if !self.output.is_empty() {
            self.output.paused_until().or(Some(
                self.idle_timer.last_active + config.write_timeout.min(config.idle_timeout),
            ))
        } else {
            // A wait has a clock of its own, and is not the client's idleness.
            self.handler
                .wait
                .is_none()
                .then(|| self.idle_timer.next_alarm(config.idle_timeout).0)
        }
    }

    pub fn handle_timeout(&mut self) {
        if self.output.paused_until().is_some() {
            return self.mark_sent(0, Instant::now());
        } else if !self.output.is_empty() {
            return self.close(Closing::NotReading);
        }
        let alarm = self
            .idle_timer
            .take_alarm(self.handler.shared.config.idle_timeout);
        let gets_note = match alarm {
            Alarm::Idle => return self.close(Closing::Idle),
            Alarm::FirstLine if !self.input.codec().is_on_first_line() => return,
            Alarm::FirstLine => true,
            Alarm::ShortSilence => self.handler.is_in_named_task(),
        };
        let is_missing = self.note_missing_line_end(false);
        self.output
            .wire_log
            .iter_mut()
            .for_each(|log| log.show_unfinished_line());
        if is_missing && gets_note {
            self.output.push(Reply::remark(
                "Your line has no line end yet. Press Enter, or send a newline (\\n) and flush.",
            ));
        }
    }

    /// No more lines are answered. The goodbye gives the first reason, but a later one can cut the wait for it short.
    pub fn close(&mut self, reason: Closing) {
        if reason == Closing::Lost && self.closing.is_none() && !self.input.has_ended() {
            self.note_last_line();
        }
        self.closing.get_or_insert(reason);
        self.drains_output = matches!(reason, Closing::Quit | Closing::EndOfInput);
    }

    /// No more input will come, so an unfinished line stays so.
    fn note_last_line(&mut self) {
        if !matches!(
            crate::games::parse_command(&self.input.codec().partial_line()),
            Ok(Command::Quit)
        ) {
            self.note_missing_line_end(true);
        }
    }

    /// Returns whether the input so far does lack a line end.
    fn note_missing_line_end(&mut self, is_last: bool) -> bool {
        let line = self.input.codec().partial_line();
        if line.trim().is_empty() && (is_last || !self.got_only_nuls) {
            return false;
        }
        match (
            crate::games::parse_command(&line),
            self.handler.player.account(),
        ) {
            // At the end of input, the line is about to run.
            (Ok(Command::Login(name, _)), None) if !is_last => {
                if let Some(account) = self.handler.shared.accounts.named(&name) {
                    self.handler.note_unfinished_login(account.id);
                    self.handler.show_to_staff(account.id, &mut self.output);
                }
            }
            _ => self.handler.note_missing_line_end(&line, is_last),
        }
        true
    }

    fn is_committed(&mut self, context: &mut Context<'_>) -> bool {
        // If the disk fails, the writer tries again by itself.
        self.handler
            .pending_commit
            .take_if(|receipt| Pin::new(receipt).poll(context).is_ready());
        self.handler.pending_commit.is_none()
    }

    fn answer_lines(&mut self, context: &mut Context<'_>) -> Status {
        let mut lines = 0;
        let status = loop {
            if self.handler.wait.is_some() {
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
            let Some(item) = self.input.next(self.output.wire_log.as_deref_mut()) else {
                break self.await_line();
            };
            lines += 1;
            if let Some(reason) = self.handler.handle(item, &mut self.output) {
                self.close(reason);
                break Status::Waiting;
            }
        };
        if lines > 0 {
            self.got_only_nuls = false;
            self.handler.shared.metrics.commands.inc_by(lines);
            self.handler.count_forecasts();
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

    /// While a command waits for a partner, what follows it may show that the player has given up.
    fn read_ahead(&mut self) -> Status {
        if let (Some(Wait::Seat), Current::Table(round)) =
            (&self.handler.wait, &mut self.handler.current)
            && round.may_be_alone()
        {
            while let Some(item) = self.input.preview() {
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
        if matches!(self.handler.wait, Some(Wait::Disk(..)))
            && self
                .handler
                .poll_reply(context, &mut self.output)
                .is_pending()
        {
            return Status::Waiting;
        }
        if !std::mem::replace(&mut self.has_said_goodbye, true) {
            self.handler.end(&self.output);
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
        self.handler.end(&self.output);
        let (metrics, reason) = (
            &self.handler.shared.metrics,
            self.closing.unwrap_or(Closing::Panic),
        );
        metrics.count_close(reason);
        match reason {
            Closing::Idle => metrics.count_limit(Limit::Idle),
            Closing::NotReading => metrics.count_limit(Limit::NotReading),
            _ => {}
        }
        debug!(
            connection = self.handler.permit.number,
            reason = reason.name(),
            "closed"
        );
    }
}
