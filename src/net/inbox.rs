//! The input that a connection has read and not yet acted on.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};

use super::transport::Transport;
use super::wire_log::WireLog;
use crate::buffer_pool::BufferPool;
use crate::protocol::codec::{Codec, Item};

const READ_SIZE: usize = 4096;
/// How far to read on while a command waits. Beyond it, TCP holds the client back.
const LOOK_AHEAD: usize = 16;

thread_local!(static SPARE: BufferPool = const { BufferPool::new() });

#[derive(Default)]
pub struct Inbox {
    pub codec: Codec,
    pub wire_log: Option<Box<WireLog>>,
    bytes: Vec<u8>,
    decoded: usize,
    ahead: VecDeque<Item<'static>>,
    has_ended: bool,
}

impl Inbox {
    pub fn wants_bytes(&self) -> bool {
        !self.has_ended && self.decoded == self.bytes.len()
    }

    /// The client will send no more, and all that it sent has been taken.
    pub fn is_finished(&self) -> bool {
        self.has_ended && self.ahead.is_empty() && !self.codec.has_partial_line()
    }

    /// Reads onto the stack and keeps only what came, so that a quiet connection holds no large buffer.
    pub fn poll_read(
        &mut self,
        context: &mut Context<'_>,
        transport: &mut Transport,
    ) -> Poll<io::Result<usize>> {
        let mut space = [MaybeUninit::uninit(); READ_SIZE];
        let mut read = ReadBuf::uninit(&mut space);
        match ready!(Pin::new(transport).poll_read(context, &mut read)) {
            // Many TLS clients close without saying so. A cut-off line must not run, but the rest is answered.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => drop(self.codec.finish()),
            other => other?,
        }
        self.has_ended = read.filled().is_empty();
        SPARE.with(|spare| spare.lend_to(&mut self.bytes));
        self.bytes.clear();
        self.bytes.extend_from_slice(read.filled());
        self.decoded = 0;
        Poll::Ready(Ok(self.bytes.len()))
    }

    pub fn next(&mut self) -> Option<Item<'_>> {
        match self.ahead.pop_front() {
            None => self.decode(),
            item => item,
        }
    }

    /// Decodes ahead of a waiting command, stopping at a timing mark: telnet shows nothing until that is answered.
    pub fn look_ahead(&mut self) -> Option<Item<'static>> {
        while self.ahead.len() < LOOK_AHEAD {
            match self.decode()?.into_owned() {
                Item::TimingMark => return Some(Item::TimingMark),
                item => self.ahead.push_back(item),
            }
        }
        None
    }

    pub fn peek(&self) -> Option<&Item<'static>> {
        self.ahead.front()
    }

    pub fn release_buffer(&mut self) {
        if self.decoded == self.bytes.len() {
            SPARE.with(|spare| spare.give_back(&mut self.bytes));
            self.decoded = 0;
        }
    }

    fn decode(&mut self) -> Option<Item<'_>> {
        let before = &self.bytes[self.decoded..];
        let mut rest = before;
        let item = self.codec.decode(&mut rest);
        self.decoded = self.bytes.len() - rest.len();
        if let Some(wire_log) = &mut self.wire_log {
            wire_log.heard(before, before.len() - rest.len());
        }
        if item.is_none() && self.has_ended { self.codec.finish() } else { item }
    }
}
