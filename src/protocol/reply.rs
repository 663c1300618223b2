//! Builds the lines that the server sends: `STATUS key=value # comment`.

use std::fmt::{self, Write};

use crate::protocol::bit::Bit;
use crate::protocol::buffer_pool::BufferPool;

const LINE_END: &[u8] = b"\r\n";
/// No reply is longer than this, with its line end, so a client in C can use a fixed buffer.
pub const MAX_REPLY: usize = 512;

const LONGEST_KEY: usize = 14;
const COLUMNS: usize = 80;

thread_local!(static POOL: BufferPool = const { BufferPool::new() });

/// One line from the server. Keys may still be added after the comment has been set.
///
/// A new reply reuses the memory of the last one that its thread dropped, so an ordinary move
/// allocates nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    text: Vec<u8>,
    /// The length of the trailing keys and the comment. A new key is inserted before them.
    tail_length: usize,
    comment_length: usize,
    needed_byte: Option<u16>,
}

impl Reply {
    #[inline(always)]
    pub fn new(status: &str) -> Self {
        let mut text = POOL.with(BufferPool::take);
        text.extend_from_slice(status.as_bytes());
        Self {
            text,
            tail_length: 0,
            comment_length: 0,
            needed_byte: None,
        }
    }

    /// A line that is all comment.
    pub fn remark(text: impl fmt::Display) -> Self {
        Self::new("#").add_text(text)
    }

    /// Adds `key=value`. It is always inlined, so that the key is copied as one constant.
    #[inline(always)]
    pub fn key(mut self, key: &str, value: impl Value) -> Self {
        let place = self.text.len() - self.tail_length;
        let mut label = [b' '; LONGEST_KEY + 2];
        label[1..=key.len()].copy_from_slice(key.as_bytes());
        label[key.len() + 1] = b'=';
        self.text.extend_from_slice(&label[..key.len() + 2]);
        value.write(&mut self.text);
        if self.tail_length > 0 {
            self.text[place..].rotate_left(self.tail_length);
        }
        self
    }

    #[inline]
    pub fn key_if(self, key: &str, value: Option<impl Value>) -> Self {
        match value {
            Some(value) => self.key(key, value),
            None => self,
        }
    }

    /// Adds keys that stay behind all those added later.
    pub fn trailing(self, add_keys: impl FnOnce(Self) -> Self) -> Self {
        let length = self.text.len();
        let mut reply = add_keys(self);
        reply.tail_length += reply.text.len() - length;
        reply
    }

    /// Marks the last byte of the key just added as one that a client cannot play on without.
    pub fn mark_needed(mut self) -> Self {
        self.needed_byte = u16::try_from(self.text.len() - self.tail_length - 1).ok();
        self
    }

    /// The position of the marked byte. A drill stalls the reply there, to catch a client that acts
    /// on part of a line.
    pub fn needed_byte(&self) -> Option<usize> {
        self.needed_byte.map(usize::from)
    }

    /// Adds spaces up to `column`, to align the rows of a list.
    pub fn pad(mut self, column: usize) -> Self {
        self.text.resize(self.text.len().max(column), b' ');
        self
    }

    /// Sets the comment, replacing any earlier one.
    pub fn comment(self, text: impl fmt::Display) -> Self {
        self.without_comment().add_comment(text)
    }

    pub fn comment_if(self, text: Option<impl fmt::Display>) -> Self {
        text.into_iter().fold(self, Self::comment)
    }

    /// Continues the comment, or starts one.
    pub fn add_comment(mut self, text: impl fmt::Display) -> Self {
        if self.comment_length == 0 {
            self.append(" #");
        }
        self.add_text(text)
    }

    /// Drops `ending` from the comment, if the line is wider than a terminal.
    pub fn drop_if_wide(mut self, ending: &str) -> Self {
        if self.text.len() > COLUMNS
            && self.comment_length >= ending.len() + " # ".len()
            && self.text.ends_with(ending.as_bytes())
        {
            if self.comment_length == ending.len() + " # ".len() {
                return self.without_comment();
            }
            let dropped = self.text.drain(self.text.len() - ending.len() - 1..).len();
            self.tail_length -= dropped;
            self.comment_length -= dropped;
        }
        self
    }

    pub fn comment_text(&self) -> String {
        let comment = self.text.get(self.length_of_keys() + " # ".len()..);
        String::from_utf8_lossy(comment.unwrap_or_default()).into_owned()
    }

    /// The length of the line without its comment.
    pub fn length_of_keys(&self) -> usize {
        self.text.len() - self.comment_length
    }

    pub fn without_comment(mut self) -> Self {
        self.text.truncate(self.text.len() - self.comment_length);
        self.tail_length -= std::mem::take(&mut self.comment_length);
        self
    }

    /// Appends the line and its end, cut to [`MAX_REPLY`].
    #[inline]
    pub fn write_to(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(&self.text[..self.text.len().min(MAX_REPLY - LINE_END.len())]);
        bytes.extend_from_slice(LINE_END);
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes);
        bytes
    }

    fn add_text(mut self, text: impl fmt::Display) -> Self {
        self.append(" ");
        // Writing to memory cannot fail.
        let _ = write!(Comment(&mut self), "{text}");
        self
    }

    /// Free text is kept to printable ASCII, so that it can neither end the line nor drive a
    /// terminal.
    fn append(&mut self, text: &str) {
        self.text.extend(text.bytes().map(|byte| {
            if matches!(byte, b' '..=b'~') {
                byte
            } else {
                b'?'
            }
        }));
        self.tail_length += text.len();
        self.comment_length += text.len();
    }
}

struct Comment<'a>(&'a mut Reply);

impl Write for Comment<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.append(text);
        Ok(())
    }
}

impl Drop for Reply {
    #[inline]
    fn drop(&mut self) {
        POOL.with(|pool| pool.give_back(&mut self.text));
    }
}

/// Displays the line without its line end.
impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.text))
    }
}

/// What may follow `key=`: ASCII, with no space and no `#`.
pub trait Value {
    fn write(self, bytes: &mut Vec<u8>);
}

impl Value for &str {
    #[inline]
    fn write(self, bytes: &mut Vec<u8>) {
        debug_assert!(
            self.bytes()
                .all(|byte| byte.is_ascii_graphic() && byte != b'#'),
            "{self:?}"
        );
        bytes.extend_from_slice(self.as_bytes());
    }
}

impl Value for bool {
    fn write(self, bytes: &mut Vec<u8>) {
        if self { "yes" } else { "no" }.write(bytes);
    }
}

impl Value for Bit {
    #[inline]
    fn write(self, bytes: &mut Vec<u8>) {
        bytes.push(b'0' + self as u8);
    }
}

impl Value for i64 {
    #[inline]
    fn write(self, bytes: &mut Vec<u8>) {
        itoa::Buffer::new().format(self).write(bytes);
    }
}

impl Value for u64 {
    #[inline]
    fn write(self, bytes: &mut Vec<u8>) {
        itoa::Buffer::new().format(self).write(bytes);
    }
}

impl Value for fmt::Arguments<'_> {
    fn write(self, bytes: &mut Vec<u8>) {
        // Writing to memory cannot fail.
        let _ = std::io::Write::write_fmt(bytes, self);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_stays_one_short_ascii_line() {
        let reply = Reply::new("OK")
            .key("a", -1_i64)
            .key("b", true)
            .comment("é\r\n\x1b[2J");
        assert_eq!(reply.to_bytes(), b"OK a=-1 b=yes # ?????[2J\r\n");
        let long = Reply::remark("x".repeat(600)).to_bytes();
        assert_eq!(
            (long.len(), &long[..3], &long[509..]),
            (512, &b"# x"[..], &b"x\r\n"[..])
        );
    }

    #[test]
    fn later_keys_go_before_trailing_keys_and_the_comment() {
        let reply = Reply::new("OK")
            .comment("Old.")
            .trailing(|reply| reply.key("z", 1_u64))
            .key("a", "b");
        assert_eq!(
            reply
                .comment("New.")
                .add_comment("More.")
                .key("c", false)
                .to_string(),
            "OK a=b c=no z=1 # New. More."
        );
    }
}
