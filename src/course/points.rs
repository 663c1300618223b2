//! Points and percentages, as everything prints them.

use std::fmt;

/// Totals are rounded to millionths, so that 0.1 + 0.2 prints as 0.3.
const POINT_FRACTIONS: f64 = 1e6;

pub fn text(points: f64) -> String {
    // Adding zero turns the -0 of an empty sum into 0.
    ((points * POINT_FRACTIONS).round() / POINT_FRACTIONS + 0.0).to_string()
}

/// From 0 to 100, in hundredths. It displays as `90` or `87.5`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Percent(u16);

impl Percent {
    pub const ZERO: Self = Self(0);
    pub const FULL: Self = Self(10_000);

    pub fn new(percent: f64) -> Option<Self> {
        (0.0..=100.0)
            .contains(&percent)
            .then(|| Self((percent * 100.0).round() as u16))
    }

    pub fn of(self, points: f64) -> f64 {
        points * (f64::from(self.0) / f64::from(Self::FULL.0))
    }

    /// What is left of 100 once this is taken off `times` times.
    pub fn left_after(self, times: u32) -> Self {
        Self(u32::from(Self::FULL.0).saturating_sub(u32::from(self.0).saturating_mul(times)) as u16)
    }
}

impl From<Percent> for f64 {
    fn from(percent: Percent) -> f64 {
        f64::from(percent.0) / 100.0
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_keep_eighths_and_lose_rounding_errors() {
        assert_eq!(
            [0.125, 0.1 + 0.2, [0.0; 0].iter().sum()].map(text),
            ["0.125", "0.3", "0"]
        );
    }

    #[test]
    fn a_cut_stops_at_nothing() {
        let eighth = Percent::new(12.5).unwrap();
        assert_eq!(
            [1, 8, 9, u32::MAX].map(|days| eighth.left_after(days).to_string()),
            ["87.5", "0", "0", "0"]
        );
    }
}
