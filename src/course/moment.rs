//! Times as the class holds them.

use std::num::NonZeroU64;

use jiff::Timestamp;

/// Microseconds are counted from here, which is before any [`Timestamp`], so that no count is zero.
const ORIGIN: i64 = i64::MIN;

/// A time to the microsecond, as the data file has it. A term has over a million, and an optional
/// one takes a third of the room of an optional [`Timestamp`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(NonZeroU64);

impl Moment {
    /// Counts from the Unix epoch.
    pub fn as_microsecond(self) -> i64 {
        ORIGIN.wrapping_add_unsigned(self.0.get())
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_microsecond(self.as_microsecond()).expect("it was made from a timestamp")
    }
}

impl From<Timestamp> for Moment {
    fn from(time: Timestamp) -> Self {
        let count = time.as_microsecond().abs_diff(ORIGIN);
        Self(NonZeroU64::new(count).expect("the origin is before any timestamp"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_keeps_its_microsecond_and_its_order() {
        let times = [Timestamp::MIN, Timestamp::UNIX_EPOCH, Timestamp::MAX];
        let moments = times.map(Moment::from);
        assert!(moments.is_sorted());
        assert_eq!(
            moments.map(|moment| moment.timestamp().as_microsecond()),
            times.map(Timestamp::as_microsecond)
        );
    }
}
