//! What a league keeps of a game.

use std::fmt::{self, Write};

use crate::protocol::bit::Bit;

/// A game with one move at least. The hider comes first.
#[derive(Debug, Default)]
pub struct LeagueGame {
    /// They cancel out unless somebody left or ran out of time.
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
    /// Bits that `bytes` lacks are zeros.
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
