//! Reads the `MOVE` lines that bots pipeline by the million, without making an item of each.

use super::bit::Bit;

/// Gives the bit of each `MOVE 0` or `MOVE 1` line at the front of the input. It stops at any other line, which the
/// codec then reads in the usual way.
pub struct MoveBatch<'a> {
    input: &'a [u8],
    rest: &'a [u8],
}

impl<'a> MoveBatch<'a> {
    /// Returns `None` unless the input begins with such a line.
    #[inline]
    pub fn new(input: &'a [u8]) -> Option<Self> {
        split_move(input).map(|_| Self { input, rest: input })
    }

    /// The lines whose bits have been given, with their line ends.
    pub fn taken(&self) -> &'a [u8] {
        &self.input[..self.input.len() - self.rest.len()]
    }
}

impl Iterator for MoveBatch<'_> {
    type Item = Bit;

    #[inline]
    fn next(&mut self) -> Option<Bit> {
        let bit;
        (bit, self.rest) = split_move(self.rest)?;
        Some(bit)
    }
}

#[inline]
fn split_move(input: &[u8]) -> Option<(Bit, &[u8])> {
    let (&digit @ (b'0' | b'1'), ending) = input.strip_prefix(b"MOVE ")?.split_first()? else {
        return None;
    };
    match ending {
        // If a NUL or another line end follows, the wire log shows it with this line, so the codec must take it.
        [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] if !matches!(rest, [..b' ', ..]) => {
            Some((Bit::from(digit == b'1'), rest))
        }
        _ => None,
    }
}
