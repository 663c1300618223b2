//! A connection's one timer. A read only notes the time; the timer works out what is due when it fires.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::time::{Instant, Sleep, sleep};

/// After this long, a first line without an end gets its note, and the wire log shows any unfinished line.
const PAUSE: Duration = Duration::from_secs(5);

#[derive(Debug, PartialEq, Eq)]
pub enum Due {
    LineEndNote,
    Rest,
    Idle,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Alarm {
    LineEnd,
    Quiet,
    Idle,
}

pub struct Patience {
    timer: Pin<Box<Sleep>>,
    alarm: Alarm,
    last_active: Instant,
    has_watched_first_line: bool,
}

impl Patience {
    pub fn new(idle_timeout: Duration) -> Self {
        Self {
            timer: Box::pin(sleep(idle_timeout)),
            alarm: Alarm::Idle,
            last_active: Instant::now(),
            has_watched_first_line: false,
        }
    }

    pub fn note_activity(&mut self, idle_timeout: Duration) {
        self.last_active = Instant::now();
        if self.alarm == Alarm::Idle {
            self.set(Alarm::Quiet, self.last_active + PAUSE.min(idle_timeout));
        }
    }

    /// The first line has begun, and has no end yet.
    pub fn watch_first_line(&mut self, idle_timeout: Duration) {
        if !std::mem::replace(&mut self.has_watched_first_line, true) && idle_timeout > PAUSE {
            self.set(Alarm::LineEnd, self.last_active + PAUSE);
        }
    }

    pub fn poll_due(&mut self, context: &mut Context<'_>, idle_timeout: Duration) -> Poll<Due> {
        loop {
            ready!(self.timer.as_mut().poll(context));
            let quiet_from = self.last_active + PAUSE.min(idle_timeout);
            match self.alarm {
                Alarm::LineEnd => {
                    self.set(Alarm::Quiet, quiet_from);
                    return Poll::Ready(Due::LineEndNote);
                }
                Alarm::Quiet if Instant::now() < quiet_from => self.set(Alarm::Quiet, quiet_from),
                Alarm::Quiet => {
                    self.set(Alarm::Idle, self.last_active + idle_timeout);
                    return Poll::Ready(Due::Rest);
                }
                Alarm::Idle => return Poll::Ready(Due::Idle),
            }
        }
    }

    fn set(&mut self, alarm: Alarm, at: Instant) {
        self.alarm = alarm;
        self.timer.as_mut().reset(at);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn the_note_comes_once_and_idleness_counts_from_the_last_read() {
        let (idle_timeout, started) = (Duration::from_mins(30), Instant::now());
        let mut patience = Patience::new(idle_timeout);
        for _ in 0..2 {
            sleep(Duration::from_secs(2)).await;
            patience.note_activity(idle_timeout);
            patience.watch_first_line(idle_timeout);
        }
        for expected in [(Due::LineEndNote, 7), (Due::Rest, 9), (Due::Idle, 1804)] {
            let due = std::future::poll_fn(|context| patience.poll_due(context, idle_timeout)).await;
            assert_eq!((due, started.elapsed().as_secs()), expected);
        }
    }
}
