//! Writes replies into a connection's output buffer, without allocating.

use std::fmt::{self, Write};

use crate::games::bit::Bit;

const LINE_END: &[u8] = b"\r\n";
/// Lets a client in C read into a buffer of fixed size.
const MAX_REPLY: usize = 512;

/// The bytes that wait to be sent.
#[derive(Default)]
pub struct Replies {
    pub bytes: Vec<u8>,
}

impl Replies {
    #[inline]
    pub fn line(&mut self, status: &str) -> Line<'_> {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(status.as_bytes());
        Line { bytes: &mut self.bytes, start }
    }

    /// A line that is all comment.
    pub fn remark(&mut self, text: impl fmt::Display) {
        self.line("#").text(format_args!(" {text}"));
    }
}

/// A reply being written. It gets its line end when dropped.
pub struct Line<'a> {
    bytes: &'a mut Vec<u8>,
    start: usize,
}

impl Line<'_> {
    /// Inlined so that the key is copied as a constant, without a call.
    #[inline(always)]
    pub fn key(self, key: &str, value: impl Value) -> Self {
        self.bytes.push(b' ');
        self.bytes.extend_from_slice(key.as_bytes());
        self.bytes.push(b'=');
        value.write(self.bytes);
        self
    }

    #[inline]
    pub fn key_if(self, key: &str, value: Option<impl Value>) -> Self {
        match value {
            Some(value) => self.key(key, value),
            None => self,
        }
    }

    /// Spaces up to `column`, to align the rows of a list.
    pub fn pad(self, column: usize) -> Self {
        self.bytes.resize(self.bytes.len().max(self.start + column), b' ');
        self
    }

    pub fn comment(self, text: impl fmt::Display) {
        self.text(format_args!(" # {text}"));
    }

    pub fn comment_if(self, text: Option<impl fmt::Display>) {
        if let Some(text) = text {
            self.comment(text);
        }
    }

    fn text(mut self, text: fmt::Arguments<'_>) {
        // Writing to memory cannot fail.
        let _ = self.write_fmt(text);
        self.bytes.truncate(self.start + MAX_REPLY - LINE_END.len());
    }
}

/// Free text is kept to printable ASCII, so that it can neither end the line nor drive a terminal.
impl Write for Line<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes.extend(text.bytes().map(|byte| if matches!(byte, b' '..=b'~') { byte } else { b'?' }));
        Ok(())
    }
}

impl Drop for Line<'_> {
    #[inline]
    fn drop(&mut self) {
        self.bytes.extend_from_slice(LINE_END);
    }
}

/// What may follow `key=`: ASCII, with no space and no `#`.
pub trait Value {
    fn write(self, bytes: &mut Vec<u8>);
}

impl Value for &str {
    #[inline]
    fn write(self, bytes: &mut Vec<u8>) {
        debug_assert!(self.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'#'), "{self:?}");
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
        self.to_string().as_str().write(bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_stays_one_short_ascii_line() {
        let mut replies = Replies::default();
        replies.line("OK").key("a", -1_i64).key("b", true).comment("é\r\n\x1b[2J");
        assert_eq!(replies.bytes, b"OK a=-1 b=yes # ?????[2J\r\n");
        replies.bytes.clear();
        replies.remark("x".repeat(600));
        assert_eq!((replies.bytes.len(), &replies.bytes[509..]), (512, &b"x\r\n"[..]));
    }
}
