//! The bytes that a session has received and not yet acted on.

use super::wire_log::WireLog;
use crate::protocol::buffer_pool::BufferPool;
use crate::protocol::codec::{Codec, Item};

/// How far to read on while a command waits. Beyond it, TCP holds the client back.
const READ_AHEAD: usize = 16 * 1024;
/// The same while it waits for a partner. The longest duel fits, so that a departure behind any moves is seen.
const PREVIEW_AHEAD: usize = 96 * 1024;

thread_local!(static POOL: BufferPool = const { BufferPool::new() });

#[derive(Default)]
pub struct Input {
    bytes: Vec<u8>,
    cursor: Cursor,
    /// Runs on ahead of `cursor` while a command waits.
    preview: Option<Box<Cursor>>,
    end: Option<InputEnd>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InputEnd {
    /// The client has said that it sends no more, so a last line counts without its line end.
    Closed,
    /// The stream broke off, so an unfinished line must not run.
    CutOff,
}

#[derive(Clone, Default)]
struct Cursor {
    codec: Codec,
    position: usize,
}

impl Cursor {
    #[inline]
    fn next<'a>(&mut self, bytes: &'a [u8], end: Option<InputEnd>) -> Option<Item<'a>> {
        let mut rest = &bytes[self.position..];
        let item = self.codec.decode(&mut rest);
        self.position = bytes.len() - rest.len();
        if item.is_none() && end == Some(InputEnd::Closed) {
            self.codec.finish()
        } else {
            item
        }
    }
}

impl Input {
    pub fn append(&mut self, bytes: &[u8]) {
        self.drop_decoded();
        POOL.with(|pool| pool.lend_to(&mut self.bytes));
        self.bytes.extend_from_slice(bytes);
    }

    pub fn end(&mut self, end: InputEnd) {
        self.end = Some(end);
    }

    pub fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    pub fn has_room(&self) -> bool {
        let most = if self.preview.is_some() {
            PREVIEW_AHEAD
        } else {
            READ_AHEAD
        };
        !self.has_ended() && self.bytes.len() - self.cursor.position < most
    }

    pub fn codec(&self) -> &Codec {
        &self.cursor.codec
    }

    #[inline]
    pub fn next(&mut self, wire_log: Option<&mut WireLog>) -> Option<Item<'_>> {
        self.preview = None;
        let start = self.cursor.position;
        if start == self.bytes.len() && self.end.is_none() {
            return None;
        }
        let item = self.cursor.next(&self.bytes, self.end);
        if let Some(wire_log) = wire_log {
            wire_log.received(&self.bytes[start..], self.cursor.position - start);
        }
        item
    }

    /// Each item that [`Input::next`] will give, once, without taking it. After a `next` it starts again.
    /// A Ctrl-C with no line after it is shown as [`Item::Quit`], since it too gives up the wait.
    pub fn preview(&mut self) -> Option<Item<'_>> {
        let preview = self.preview.get_or_insert_with(|| {
            self.cursor.codec.take_interrupt();
            Box::new(self.cursor.clone())
        });
        let item = preview.next(&self.bytes, self.end);
        let was_interrupted = preview.codec.take_interrupt();
        item.or(was_interrupted.then_some(Item::Quit))
    }

    /// Gives the memory back if all is decoded, so that a quiet connection holds none.
    pub fn release_buffer(&mut self) {
        if self.cursor.position == self.bytes.len() && self.bytes.capacity() > 0 {
            self.drop_decoded();
            POOL.with(|pool| pool.give_back(&mut self.bytes));
        }
    }

    fn drop_decoded(&mut self) {
        let decoded = std::mem::take(&mut self.cursor.position);
        self.bytes.drain(..decoded);
        self.preview
            .iter_mut()
            .for_each(|preview| preview.position -= decoded);
    }
}
