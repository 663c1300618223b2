//! The bytes that a session has received and not yet acted on.

use std::cell::Cell;

use tokio_util::bytes::{Buf, BytesMut};
use tokio_util::codec::Decoder;

use crate::protocol::codec::{Codec, Item};
use crate::protocol::move_batch::MoveBatch;
use crate::server::wire_log::WireLog;

/// How far to read on while a command waits. Beyond it, TCP holds the client back.
const READ_AHEAD: usize = 16 * 1024;
/// How far to read on while it waits for a partner. The longest duel fits, so a `QUIT` behind its moves is seen.
const PREVIEW_AHEAD: usize = 96 * 1024;

thread_local! {
    /// The thread lends this buffer to the connection that it is serving, so an idle connection holds none.
    static SPARE: Cell<BytesMut> = Cell::default();
}

#[derive(Default)]
pub struct Input {
    unread: Unread,
    /// A copy that is decoded ahead while a command waits.
    preview: Option<Box<Unread>>,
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
struct Unread {
    codec: Codec,
    bytes: BytesMut,
}

impl Unread {
    #[inline(always)]
    fn next(&mut self, end: Option<InputEnd>) -> Option<Item> {
        let decoded = match end {
            Some(InputEnd::Closed) => self.codec.decode_eof(&mut self.bytes),
            _ => self.codec.decode(&mut self.bytes),
        };
        decoded.expect("a bad line is an item, not an error")
    }
}

impl Input {
    pub fn append(&mut self, bytes: &[u8]) {
        if self.unread.bytes.is_empty() {
            self.unread.bytes = SPARE.take();
        }
        self.unread.bytes.extend_from_slice(bytes);
        if let Some(preview) = &mut self.preview {
            preview.bytes.extend_from_slice(bytes);
        }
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
        !self.has_ended() && self.unread.bytes.len() < most
    }

    pub fn codec(&self) -> &Codec {
        &self.unread.codec
    }

    #[inline]
    pub fn next(&mut self, wire_log: Option<&mut WireLog>) -> Option<Item> {
        self.preview = None;
        let length = self.unread.bytes.len();
        if length == 0 && self.end.is_none() {
            return None;
        }
        let item = self.unread.next(self.end);
        if let Some(wire_log) = wire_log {
            wire_log.advance(length - self.unread.bytes.len());
        }
        item
    }

    #[inline]
    pub fn move_batch(&self) -> Option<MoveBatch<'_>> {
        self.unread.codec.move_batch(&self.unread.bytes)
    }

    /// Drops the bytes that a batch has taken.
    pub fn skip(&mut self, length: usize) {
        self.preview = None;
        self.unread.bytes.advance(length);
    }

    /// Gives each item that [`Input::next`] will give, once, without taking it. After a `next` it starts again.
    ///
    /// A Ctrl-C with no line after it is shown as [`Item::Quit`], since it too gives up the wait.
    pub fn preview(&mut self) -> Option<Item> {
        let preview = self.preview.get_or_insert_with(|| {
            self.unread.codec.take_interrupt();
            Box::new(self.unread.clone())
        });
        let item = preview.next(self.end);
        let was_interrupted = preview.codec.take_interrupt();
        item.or(was_interrupted.then_some(Item::Quit))
    }

    /// Gives the buffer back to the thread if all of it has been decoded.
    pub fn release_buffer(&mut self) {
        let bytes = &mut self.unread.bytes;
        // Reclaiming fails only if there is no memory to give.
        if bytes.is_empty() && bytes.try_reclaim(1) {
            SPARE.set(std::mem::take(bytes));
        }
    }
}
