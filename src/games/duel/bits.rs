//! The scores and moves of a league game, in the compact form in which they are kept.

use std::fmt::{self, Write};

use crate::protocol::bit::Bit;

/// A league game in which at least one move was played. Each array has the hider first.
#[derive(Debug, Default)]
pub struct LeagueGame {
    /// The scores add up to zero, unless somebody left or ran out of time.
    pub scores: [i64; 2],
    pub bits: [Bits; 2],
}

/// One side's bits in a game, which display as `0110`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bits {
    /// The earliest bit is the lowest of the first byte.
    bytes: Vec<u8>,
    count: u16,
}

impl Bits {
    /// Takes `count` bits as [`Bits::bytes`] gave them. Missing bytes count as zeros.
    pub fn packed(mut bytes: Vec<u8>, count: u16) -> Self {
        bytes.resize(count.div_ceil(8).into(), 0);
        Self { bytes, count }
    }

    pub fn push(&mut self, bit: Bit) {
        let place = usize::from(self.count);
        self.bytes.resize(place / 8 + 1, 0);
        self.bytes[place / 8] |= (bit as u8) << (place % 8);
        self.count += 1;
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn count(&self) -> u16 {
        self.count
    }
}

impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digit = |place: usize| char::from(b'0' + (self.bytes[place / 8] >> (place % 8) & 1));
        (0..self.count.into()).try_for_each(|place| f.write_char(digit(place)))
    }
}
