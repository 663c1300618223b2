//! What a client's silence leads to, and when.

use std::time::Duration;

use tokio::time::Instant;

/// A client that is silent for this long is probably waiting for a reply.
const SHORT_SILENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Alarm {
    /// The first line began a while ago, and may lack its line end. This alarm comes only once.
    FirstLine,
    /// The client has been silent for a few seconds. This alarm comes once in each silence.
    ShortSilence,
    Idle,
}

pub struct IdleTimer {
    pub last_active: Instant,
    next: Alarm,
    first_line_began: Option<Instant>,
    has_seen_first_line: bool,
}

impl IdleTimer {
    pub fn new(now: Instant) -> Self {
        Self {
            last_active: now,
            next: Alarm::Idle,
            first_line_began: None,
            has_seen_first_line: false,
        }
    }

    pub fn note_input(&mut self, now: Instant) {
        (self.last_active, self.next) = (now, Alarm::ShortSilence);
    }

    /// The first line has begun, and has no end yet.
    pub fn watch_first_line(&mut self) {
        if !std::mem::replace(&mut self.has_seen_first_line, true) {
            self.first_line_began = Some(self.last_active);
        }
    }

    pub fn next_alarm(&self, idle_timeout: Duration) -> (Instant, Alarm) {
        match self.first_line_began {
            _ if idle_timeout <= SHORT_SILENCE => (self.last_active + idle_timeout, Alarm::Idle),
            Some(began) => (began + SHORT_SILENCE, Alarm::FirstLine),
            None if self.next == Alarm::Idle => (self.last_active + idle_timeout, Alarm::Idle),
            None => (self.last_active + SHORT_SILENCE, self.next),
        }
    }

    /// Moves on past the alarm that is due, and returns it.
    pub fn take_alarm(&mut self, idle_timeout: Duration) -> Alarm {
        let alarm = self.next_alarm(idle_timeout).1;
        if self.first_line_began.take().is_none() {
            self.next = Alarm::Idle;
        }
        alarm
    }
}
