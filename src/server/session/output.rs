//! The bytes that a session has yet to send, and the pauses among them.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::time::Instant;

use crate::protocol::buffer_pool::BufferPool;
use crate::server::extension::Plan;
use crate::server::wire_log::WireLog;
use crate::store::Receipt;

use crate::protocol::reply::Reply;

/// No more lines are answered while this much waits, which bounds what a client that never reads can pile up.
const MOST_BYTES: usize = 32 * 1024;
const MOST_PAUSES: usize = 1024;
const MOST_REPLIES_BETWEEN_NOTES: u8 = 6;
/// This is long enough for a client on the same machine to wake and read one piece alone.
const DRILL_PAUSE: Duration = Duration::from_millis(1);
/// This is longer than a beginner would sleep in the hope of a whole line.
const STALL: Duration = Duration::from_millis(1500);

thread_local!(static POOL: BufferPool = const { BufferPool::new() });

pub struct Output {
    bytes: Vec<u8>,
    /// The count of bytes sent before the first of `bytes`.
    sent: u64,
    /// Each pause, in order, with the count of bytes that go before it.
    pauses: VecDeque<(u64, Pause)>,
    /// Nothing is sent until this commit is done.
    hold: Option<Receipt>,
    /// The client has sent `DRILL on`.
    wants_drill: bool,
    /// Replies are being cut at random, with CR apart from LF.
    is_drilling: bool,
    /// Each reply leaves this long after its line came.
    delay: Option<Duration>,
    /// While a plan asks for notes, how many more replies go without one.
    replies_until_note: Option<u8>,
    /// When the latest input came.
    last_arrival: Instant,
    wire_log: Option<Box<WireLog>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pause {
    /// A pause whose time starts when the bytes before it have gone.
    For(Duration),
    Until(Instant),
}

impl Output {
    pub fn new(wire_log: Option<Box<WireLog>>) -> Self {
        Self {
            bytes: Vec::new(),
            sent: 0,
            pauses: VecDeque::new(),
            hold: None,
            wants_drill: false,
            is_drilling: false,
            delay: None,
            replies_until_note: None,
            last_arrival: Instant::now(),
            wire_log,
        }
    }

    pub fn set_drill(&mut self, on: bool) {
        (self.wants_drill, self.is_drilling) = (on, on);
    }

    /// Takes the drill and the delay of a plan. Without one, only `DRILL on` still holds.
    pub fn set_pace(&mut self, plan: Option<&Plan>) {
        self.is_drilling = self.wants_drill || plan.is_some_and(|plan| plan.drill);
        self.delay = plan.and_then(|plan| plan.delay);
        // The reply to the first move always gets one, so no round is without.
        self.replies_until_note = plan.is_some_and(|plan| plan.notes).then_some(1);
    }

    pub fn is_drilling(&self) -> bool {
        self.is_drilling
    }

    pub fn is_delaying(&self) -> bool {
        self.delay.is_some()
    }

    /// Delays count from `now`, and the wire log gets a copy of the input.
    pub fn note_arrival(&mut self, input: &[u8], now: Instant) {
        self.last_arrival = now;
        if let Some(wire_log) = &mut self.wire_log {
            wire_log.received(input);
        }
    }

    pub fn last_arrival(&self) -> std::time::Instant {
        self.last_arrival.into_std()
    }

    #[inline]
    pub fn wire_log(&mut self) -> Option<&mut WireLog> {
        self.wire_log.as_deref_mut()
    }

    pub fn logged_in(&mut self, name: Arc<str>) {
        if let Some(wire_log) = &mut self.wire_log {
            wire_log.logged_in(name);
        }
    }

    pub fn hold_until(&mut self, commit: Receipt) {
        self.hold = Some(commit);
    }

    pub fn is_held(&self) -> bool {
        self.hold.is_some()
    }

    /// Ready once nothing holds the output. A failed commit releases it too, since the writer retries by itself.
    #[inline]
    pub fn poll_hold(&mut self, context: &mut Context<'_>) -> Poll<()> {
        if let Some(commit) = &mut self.hold {
            let _ = ready!(Pin::new(commit).poll(context));
            self.hold = None;
        }
        Poll::Ready(())
    }

    fn is_paced(&self) -> bool {
        self.is_drilling || self.delay.is_some() || self.replies_until_note.is_some()
    }

    /// The queue, for replies to be appended to it directly. `None` while each one must be paced or logged.
    #[inline]
    pub fn unpaced_bytes(&mut self) -> Option<&mut Vec<u8>> {
        if self.is_paced() || self.wire_log.as_ref().is_some_and(|log| log.is_printed()) {
            return None;
        }
        POOL.with(|pool| pool.lend_to(&mut self.bytes));
        Some(&mut self.bytes)
    }

    pub fn queued_from(&self, start: usize) -> &[u8] {
        &self.bytes[start..]
    }

    #[inline]
    pub fn push(&mut self, reply: Reply) {
        if self.is_paced() || self.wire_log.is_some() || self.bytes.capacity() == 0 {
            return self.push_with_extras(&reply);
        }
        reply.write_to(&mut self.bytes);
    }

    /// The path for the first reply into an empty queue, and for any with a note, a pause or a copy in the wire log.
    #[inline(never)]
    fn push_with_extras(&mut self, reply: &Reply) {
        match &mut self.replies_until_note {
            None => {}
            Some(0) => self.push_note(),
            Some(left) => *left -= 1,
        }
        if let Some(wire_log) = &mut self.wire_log {
            wire_log.sent(reply);
        }
        self.write(reply);
    }

    /// The drill does not cut a note, so it arrives together with the start of the reply after it.
    #[cold]
    fn push_note(&mut self) {
        let is_drilling = std::mem::take(&mut self.is_drilling);
        self.replies_until_note = None;
        self.push(Reply::remark(
            "This is a note, not a reply. Skip it, and keep what follows.",
        ));
        self.replies_until_note = Some(rand::random_range(0..MOST_REPLIES_BETWEEN_NOTES));
        self.is_drilling = is_drilling;
    }

    /// Queues a reply that pauses for a long while before a byte that the client needs.
    pub fn push_with_stall(&mut self, reply: Reply) {
        let place = self.end() + reply.needed_byte().unwrap_or(1) as u64;
        self.push(reply);
        let index = self.pauses.partition_point(|pause| pause.0 < place);
        self.pauses.insert(index, (place, Pause::For(STALL)));
    }

    /// Whether the drill holds back more of a reply than its line end.
    pub fn is_mid_reply(&self) -> bool {
        self.is_drilling && self.bytes.len() > 2
    }

    pub fn extend(&mut self, replies: impl IntoIterator<Item = Reply>) {
        replies.into_iter().for_each(|reply| self.push(reply));
    }

    /// Queues a reply that may repeat a word of its line. If the wire log hid that line, it logs `stand_in` instead.
    pub fn push_echo(&mut self, reply: Reply, stand_in: Reply) {
        if let Some(wire_log) = &mut self.wire_log {
            let is_hidden = wire_log.hides_last_line();
            wire_log.sent(if is_hidden { &stand_in } else { &reply });
        }
        self.write(&reply);
    }

    /// Queues an answer to telnet's negotiation, which is not a line.
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    fn write(&mut self, reply: &Reply) {
        POOL.with(|pool| pool.lend_to(&mut self.bytes));
        let start = self.end();
        if let Some(pause) = self
            .delay
            .map(|delay| Pause::Until(self.last_arrival + delay))
            && self.pauses.back().is_none_or(|last| last.1 != pause)
        {
            self.pauses.push_back((start, pause));
        }
        reply.write_to(&mut self.bytes);
        if self.is_drilling {
            self.cut_into_pieces(start);
        }
    }

    #[cold]
    fn cut_into_pieces(&mut self, mut place: u64) {
        let before_line_feed = self.end() - 1;
        while place < before_line_feed {
            place = if rand::random() {
                rand::random_range(place + 1..=before_line_feed)
            } else {
                before_line_feed
            };
            self.pauses.push_back((place, Pause::For(DRILL_PAUSE)));
        }
    }

    fn end(&self) -> u64 {
        self.sent + self.bytes.len() as u64
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.bytes.len() >= MOST_BYTES || self.pauses.len() >= MOST_PAUSES
    }

    /// The bytes that may be sent now: those before the next pause.
    pub fn due(&self) -> &[u8] {
        match self.pauses.front() {
            _ if self.is_held() => &[],
            Some((place, _)) => &self.bytes[..(place - self.sent) as usize],
            None => &self.bytes,
        }
    }

    pub fn mark_sent(&mut self, count: usize, now: Instant) {
        self.bytes.drain(..count);
        self.sent += count as u64;
        self.update_pauses(now);
        if self.bytes.is_empty() {
            POOL.with(|pool| pool.give_back(&mut self.bytes));
            self.skip_pauses();
        }
    }

    pub fn paused_until(&self) -> Option<Instant> {
        match self.pauses.front() {
            Some(&(place, Pause::Until(time))) if place == self.sent => Some(time),
            _ => None,
        }
    }

    /// Starts a pause that the stream has reached, and ends one that is over.
    fn update_pauses(&mut self, now: Instant) {
        while let Some((_, pause)) = self
            .pauses
            .front_mut()
            .filter(|(place, _)| *place == self.sent)
        {
            match *pause {
                Pause::For(length) => *pause = Pause::Until(now + length),
                Pause::Until(time) if time <= now => _ = self.pauses.pop_front(),
                Pause::Until(_) => break,
            }
        }
    }

    pub fn skip_pauses(&mut self) {
        self.pauses = VecDeque::new();
    }
}
