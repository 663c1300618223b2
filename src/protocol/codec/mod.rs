//! Turns the bytes of terminals and of beginners' programs into lines, however they are split across reads.

use std::borrow::Cow;
use std::io;

use smol_str::SmolStr;
use tokio_util::bytes::{Buf, BytesMut};
use tokio_util::codec::Decoder;

use super::lookalike::fold_command;
use super::move_batch::MoveBatch;
use super::opener::Foreign;
use super::telnet::{Signal, Telnet};

/// Bounds what one connection can make the server hold.
pub const MAX_LINE: usize = 1024;

const NUL: u8 = 0x00;
const CTRL_C: u8 = 0x03;
const CTRL_D: u8 = 0x04;
const BACKSPACE: u8 = 0x08;
const CTRL_U: u8 = 0x15;
const CTRL_Z: u8 = 0x1A;
const ESCAPE: u8 = 0x1B;
const CTRL_BACKSLASH: u8 = 0x1C;
const DELETE: u8 = 0x7F;
/// What telnet sends for Ctrl-C, after its IAC.
const TELNET_INTERRUPT: u8 = 244;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A bad line is an item like any other, so that the stream goes on after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// A line that is not blank, with look-alike characters folded. Short text needs no allocation.
    Line {
        text: SmolStr,
        /// A NUL came just before, so it may be the stale end of a C buffer.
        after_nul: bool,
    },
    NotUtf8 {
        after_nul: bool,
    },
    TooLong,
    /// Ctrl-D, or telnet's EOF.
    Quit,
    Foreign(Foreign),
}

/// How far into a cursor key's sequence the input is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Key {
    #[default]
    None,
    Escaped,
    Parameters,
}

#[derive(Clone, Default)]
pub struct Codec {
    /// The line so far, as edited.
    text: Vec<u8>,
    telnet: Telnet,
    key: Key,
    /// The connection's first bytes, which may show that it speaks another protocol.
    start: [u8; 4],
    start_length: u8,
    past_first_line: bool,
    /// The rest of an overlong line is being dropped.
    dropping: bool,
    after_cr: bool,
    after_nul: bool,
    was_interrupted: bool,
}

/// It never fails, and it takes every byte that it has seen, so the caller's buffer holds no partial line.
impl Decoder for Codec {
    type Item = Item;
    type Error = io::Error;

    #[inline(always)]
    fn decode(&mut self, input: &mut BytesMut) -> io::Result<Option<Item>> {
        let mut rest = &input[..];
        let item = self
            .take_plain_line(&mut rest)
            .or_else(|| self.edit_lines(&mut rest));
        input.advance(input.len() - rest.len());
        Ok(item)
    }

    /// A last line counts without its line end.
    fn decode_eof(&mut self, input: &mut BytesMut) -> io::Result<Option<Item>> {
        Ok(self.decode(input)?.or_else(|| self.end_line(b'\n')))
    }
}

impl Codec {
    /// The slow path. It takes bytes from the front of `input` up to the next item, or all if there is none.
    #[inline(never)]
    fn edit_lines(&mut self, input: &mut &[u8]) -> Option<Item> {
        loop {
            let byte = *input.split_off_first()?;
            if let Some(item) = self.push(byte) {
                return Some(item);
            }
            // The fast path gets one try at each line, so that no byte is scanned twice.
            if matches!(byte, b'\r' | b'\n' | NUL)
                && let Some(line) = self.take_plain_line(input)
            {
                return Some(line);
            }
        }
    }

    /// Whether a Ctrl-C has been decoded since the last call. It is no item, since it gets no reply.
    pub fn take_interrupt(&mut self) -> bool {
        std::mem::take(&mut self.was_interrupted)
    }

    pub fn has_partial_line(&self) -> bool {
        !self.text.is_empty()
    }

    pub fn partial_line(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.text)
    }

    pub fn is_on_first_line(&self) -> bool {
        !self.past_first_line
    }

    /// Decodes a whole stream that came in these reads.
    pub fn decode_all<'a>(reads: impl IntoIterator<Item = &'a [u8]>) -> Vec<Item> {
        let (mut codec, mut items) = (Self::default(), Vec::new());
        for read in reads {
            let mut read = BytesMut::from(read);
            items.extend(std::iter::from_fn(|| codec.decode(&mut read).ok()?));
            debug_assert!(codec.text.len() <= MAX_LINE);
        }
        items.extend(codec.decode_eof(&mut BytesMut::new()).ok().flatten());
        items
    }

    /// The moves at the front of `input`. The caller may drop those lines in place of decoding them.
    #[inline]
    pub fn move_batch<'a>(&self, input: &'a [u8]) -> Option<MoveBatch<'a>> {
        MoveBatch::new(input)
            .filter(|_| self.is_between_lines() && !self.after_cr && !self.after_nul)
    }

    #[inline]
    fn is_between_lines(&self) -> bool {
        let past_start = self.past_first_line && usize::from(self.start_length) == self.start.len();
        let is_editing = !self.text.is_empty() || self.key != Key::None || self.dropping;
        past_start && !is_editing && self.telnet == Telnet::Text
    }

    /// The fast path: a whole line of printable ASCII needs no editing.
    #[inline(always)]
    fn take_plain_line(&mut self, input: &mut &[u8]) -> Option<Item> {
        if !self.is_between_lines() {
            return None;
        }
        let length = input
            .iter()
            .take(MAX_LINE + 1)
            .position(|byte| !matches!(byte, b' '..=b'~'))?;
        let (text @ [b'!'..=b'~', ..], [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..]) =
            input.split_at(length)
        else {
            return None;
        };
        let text = SmolStr::new(str::from_utf8(text).ok()?);
        *input = rest;
        self.after_cr = false;
        Some(Item::Line {
            text,
            after_nul: std::mem::take(&mut self.after_nul),
        })
    }

    fn push(&mut self, byte: u8) -> Option<Item> {
        if let Some(slot) = self.start.get_mut(usize::from(self.start_length)) {
            *slot = byte;
            self.start_length += 1;
            if let Some(foreign) = Foreign::from_start(&self.start[..self.start_length.into()]) {
                return Some(Item::Foreign(foreign));
            }
        }
        match self.telnet.push(byte)? {
            Signal::Text(byte) => self.edit(byte),
            Signal::NotACommand(byte) => {
                let too_long = self.edit(0xFF);
                self.edit(byte).or(too_long)
            }
            Signal::EraseCharacter => self.edit(BACKSPACE),
            Signal::EraseLine if byte == TELNET_INTERRUPT => self.edit(CTRL_C),
            Signal::EraseLine => self.edit(CTRL_U),
            Signal::Eof => Some(Item::Quit),
            Signal::Request(_) | Signal::AreYouThere => None,
        }
    }

    fn edit(&mut self, byte: u8) -> Option<Item> {
        match (std::mem::take(&mut self.key), byte) {
            (_, b'\r' | b'\n' | NUL) => return self.end_line(byte),
            (_, ESCAPE) => self.key = Key::Escaped,
            (Key::Escaped, b'[' | b'O') | (Key::Parameters, b' '..=b'?') => {
                self.key = Key::Parameters
            }
            (Key::Parameters, b'@'..=b'~') => {}
            (_, CTRL_C | CTRL_U | CTRL_Z | CTRL_BACKSLASH) => {
                self.text.clear();
                self.dropping = false;
                self.was_interrupted |= byte == CTRL_C;
            }
            _ if self.dropping => {}
            (_, CTRL_D) => return self.text.is_empty().then_some(Item::Quit),
            (_, BACKSPACE | DELETE) => self.erase_character(),
            _ => return self.append(byte),
        }
        None
    }

    fn append(&mut self, byte: u8) -> Option<Item> {
        self.after_cr = false;
        self.text.push(byte);
        if let Some(before) = self.text.strip_suffix(BYTE_ORDER_MARK) {
            self.text.truncate(before.len());
        }
        if self.text.len() <= MAX_LINE {
            return None;
        }
        self.dropping = true;
        let text = std::mem::take(&mut self.text);
        Some(
            self.foreign_first_line(&text, true)
                .unwrap_or(Item::TooLong),
        )
    }

    fn erase_character(&mut self) {
        // A byte that is not UTF-8 is a whole character in its own encoding.
        let tail = &self.text[self.text.len().saturating_sub(char::MAX_LEN_UTF8)..];
        let last = tail
            .utf8_chunks()
            .last()
            .filter(|chunk| chunk.invalid().is_empty());
        let length = last
            .and_then(|chunk| chunk.valid().chars().next_back())
            .map_or(1, char::len_utf8);
        self.text.truncate(self.text.len().saturating_sub(length));
    }

    fn end_line(&mut self, end: u8) -> Option<Item> {
        let after_nul = std::mem::replace(&mut self.after_nul, end == NUL && !self.after_cr);
        self.after_cr = end == b'\r';
        self.dropping = false;
        if self.text.iter().all(|byte| matches!(byte, b' ' | b'\t')) {
            self.text.clear();
            return None;
        }
        let text = std::mem::take(&mut self.text);
        self.foreign_first_line(&text, false).or_else(|| {
            let line = |text| Item::Line {
                text: fold_command(text).into(),
                after_nul,
            };
            Some(str::from_utf8(&text).map_or(Item::NotUtf8 { after_nul }, line))
        })
    }

    fn foreign_first_line(&mut self, text: &[u8], cut_off: bool) -> Option<Item> {
        if std::mem::replace(&mut self.past_first_line, true) {
            return None;
        }
        Foreign::from_first_line(text, cut_off).map(Item::Foreign)
    }
}

#[cfg(test)]
mod tests;
