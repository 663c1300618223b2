//! A range of whole numbers, as the number games use it.

use std::fmt;

/// Both ends are included, so a range is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    min: i64,
    max: i64,
}

impl Range {
    pub const fn new(min: i64, max: i64) -> Option<Self> {
        if min <= max {
            Some(Self { min, max })
        } else {
            None
        }
    }

    pub fn only(number: i64) -> Self {
        Self {
            min: number,
            max: number,
        }
    }

    pub fn min(self) -> i64 {
        self.min
    }

    pub fn max(self) -> i64 {
        self.max
    }

    pub fn contains(self, number: i64) -> bool {
        (self.min..=self.max).contains(&number)
    }

    /// One less than the count of numbers, which itself may not fit 64 bits.
    pub fn width(self) -> u64 {
        self.max.abs_diff(self.min)
    }

    /// The attempts that halving needs at worst: ceil(log2(count + 1)).
    pub fn par(self) -> u64 {
        (u128::from(self.width()) + 1).ilog2() as u64 + 1
    }

    /// The middle number, rounded towards negative infinity.
    pub fn middle(self) -> i64 {
        self.min.wrapping_add_unsigned(self.width() / 2)
    }

    pub fn above(self, number: i64) -> Option<Self> {
        Self::new(self.min.max(number.checked_add(1)?), self.max)
    }

    pub fn below(self, number: i64) -> Option<Self> {
        Self::new(self.min, self.max.min(number.checked_sub(1)?))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.min, self.max)
    }
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Narrow, wide, and pressed against the ends of 64 bits.
    pub fn ranges() -> impl Strategy<Value = Range> {
        let bound = || {
            prop_oneof![
                -70..70_i64,
                any::<i64>(),
                i64::MIN..i64::MIN + 3,
                i64::MAX - 2..=i64::MAX
            ]
        };
        (bound(), bound()).prop_map(|(a, b)| Range {
            min: a.min(b),
            max: a.max(b),
        })
    }

    #[test]
    fn par_is_the_depth_of_a_halving_search() {
        let cases = [
            (7, 7, 1),
            (1, 2, 2),
            (1, 3, 2),
            (1, 100, 7),
            (1, 127, 7),
            (1, 128, 8),
            (i64::MIN, i64::MAX, 65),
        ];
        for (min, max, par) in cases {
            assert_eq!(Range { min, max }.par(), par, "{min} to {max}");
        }
    }

    #[test]
    fn the_middle_rounds_down() {
        for (min, max, middle) in [
            (0, 100, 50),
            (0, 49, 24),
            (-3, 0, -2),
            (i64::MIN, i64::MAX, -1),
        ] {
            assert_eq!(Range { min, max }.middle(), middle);
        }
    }
}
