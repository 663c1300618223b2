//! Scott Aaronson's oracle, which forecasts the bit that has most often followed the player's last
//! five.

use std::cmp::Ordering;

use super::{Bit, Forecaster, Turn};

const CONTEXT_BITS: u32 = 5;
const CONTEXTS: usize = 1 << CONTEXT_BITS;

#[derive(Default)]
pub struct Aaronson {
    /// For each context, how many more ones than zeros have followed it.
    surplus: [i64; CONTEXTS],
    context: usize,
    known_bits: u32,
}

impl Forecaster for Aaronson {
    fn forecast(&self, coin: Bit) -> Bit {
        match self.surplus[self.context].cmp(&0) {
            Ordering::Less => Bit::Zero,
            Ordering::Equal => coin,
            Ordering::Greater => Bit::One,
        }
    }

    fn learn(&mut self, turn: Turn) {
        if self.known_bits < CONTEXT_BITS {
            self.known_bits += 1;
        } else {
            self.surplus[self.context] += if turn.yours == Bit::One { 1 } else { -1 };
        }
        self.context = (self.context << 1 | turn.yours as usize) % CONTEXTS;
    }
}

#[cfg(test)]
mod tests {
    use super::super::test_play::forecast_after;
    use super::*;

    fn next_forecast(moves: &str) -> Option<Bit> {
        forecast_after::<Aaronson>(moves, moves)
    }

    #[test]
    fn it_counts_nothing_before_the_sixth_move() {
        assert_eq!(next_forecast("00000"), None);
        assert_eq!(next_forecast("000000"), Some(Bit::Zero));
    }

    #[test]
    fn the_majority_decides_and_a_tie_is_a_coin() {
        assert_eq!(next_forecast("00101 1 00101"), Some(Bit::One));
        assert_eq!(next_forecast("00101 1 00101 0 00101"), None);
        assert_eq!(
            next_forecast("00101 1 00101 1 00101 0 00101"),
            Some(Bit::One)
        );
    }

    #[test]
    fn the_fifth_bit_back_counts_and_the_sixth_does_not() {
        assert_eq!(next_forecast("00101 1 10101"), None);
        assert_eq!(next_forecast("0 00101 1 1 00101"), Some(Bit::One));
    }
}
