//! A round's seed, the commitment to it, and the randomness it yields.
//!
//! A seed must give the same round in every release, so the cipher is fixed and the sampling is
//! written out here, where no library upgrade can change it.

use std::fmt;

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

use crate::protocol::bit::Bit;

/// Keeps the cipher's key apart from the commitment, which the player sees during the round.
const KEY_PREFIX: &str = "guessd dice ";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Seed {
    /// A seed that the server drew. Its text is the bytes in hex.
    Drawn([u8; 16]),
    /// A seed that the player gave with `seed=`.
    Chosen(Box<str>),
}

impl Seed {
    /// The SHA-256 of the seed's text, in hex.
    pub fn commitment(&self) -> String {
        self.digest("")
            .into_iter()
            .flat_map(hex)
            .map(char::from)
            .collect()
    }

    pub fn dice(&self) -> Dice {
        Dice {
            stream: Box::new(ChaCha20Rng::from_seed(self.digest(KEY_PREFIX))),
            coins: 0,
            coins_left: 0,
        }
    }

    fn digest(&self, prefix: &str) -> [u8; 32] {
        let hash = Sha256::new_with_prefix(prefix);
        match self {
            Self::Drawn(bytes) => hash.chain_update(bytes.map(hex).as_flattened()),
            Self::Chosen(word) => hash.chain_update(word.as_bytes()),
        }
        .finalize()
        .into()
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drawn(bytes) => bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}")),
            Self::Chosen(word) => f.write_str(word),
        }
    }
}

fn hex(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)])
}

/// A stream of random numbers that depends only on a seed.
pub struct Dice {
    /// The cipher is large and is needed only once in 64 coins, so it is boxed to keep `Dice`
    /// small.
    stream: Box<ChaCha20Rng>,
    coins: u64,
    coins_left: u32,
}

impl Dice {
    /// Draws uniformly from `0..=max`. Larger draws are thrown away, since taking a remainder would
    /// favour low values.
    pub fn up_to(&mut self, max: u64) -> u64 {
        let mask = u64::MAX.checked_shr(max.leading_zeros()).unwrap_or(0);
        loop {
            let draw = self.stream.next_u64() & mask;
            if draw <= max {
                return draw;
            }
        }
    }

    pub fn pick(&mut self, min: i64, max: i64) -> i64 {
        min.wrapping_add_unsigned(self.up_to(max.abs_diff(min)))
    }

    pub fn coin(&mut self) -> Bit {
        if self.coins_left == 0 {
            self.coins = self.stream.next_u64();
            self.coins_left = u64::BITS;
        }
        let coin = Bit::from(self.coins & 1 == 1);
        self.coins >>= 1;
        self.coins_left -= 1;
        coin
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commitment_is_the_sha256_of_the_text() {
        let abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        assert_eq!(Seed::Chosen("abc".into()).commitment(), abc);
    }

    #[test]
    fn a_drawn_seed_replays_from_its_text() {
        let drawn = Seed::Drawn(*b"0123456789\x00\xffcdef");
        let typed = Seed::Chosen(drawn.to_string().into());
        assert_eq!(drawn.commitment(), typed.commitment());
        assert_eq!(drawn.dice().up_to(u64::MAX), typed.dice().up_to(u64::MAX));
    }

    #[test]
    fn the_commitment_is_not_the_key() {
        let seed = Seed::Chosen("abc".into());
        assert_ne!(
            ChaCha20Rng::from_seed(seed.digest("")).next_u64(),
            seed.dice().up_to(u64::MAX)
        );
    }

    #[test]
    fn draws_are_uniform() {
        let mut dice = Seed::Chosen("uniform".into()).dice();
        let mut counts = [0; 5];
        for _ in 0..50_000 {
            counts[dice.up_to(4) as usize] += 1;
        }
        assert!(
            counts.iter().all(|count| (9_600..10_400).contains(count)),
            "{counts:?}"
        );
    }
}
