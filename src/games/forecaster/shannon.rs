//! Claude Shannon's mind-reading machine of 1953.

use super::{Bit, Forecaster, Turn};

/// What the player did when a situation last came up.
#[derive(Clone, Copy, Default)]
struct Cell {
    changed: Option<bool>,
    /// Whether they had done the same the time before.
    repeated: bool,
}

#[derive(Default)]
pub struct Shannon {
    cells: [Cell; 8],
    before_last: Option<Turn>,
    last: Option<Turn>,
}

impl Shannon {
    /// The cell for the last two turns (outcome, kept or changed, outcome), and the player's last
    /// bit.
    fn situation(&self) -> Option<(usize, Bit)> {
        let (before, last) = (self.before_last?, self.last?);
        let facts = [before.matched(), before.yours == last.yours, last.matched()];
        let [first, second, third] = facts.map(usize::from);
        Some((first << 2 | second << 1 | third, last.yours))
    }
}

impl Forecaster for Shannon {
    fn forecast(&self, coin: Bit) -> Bit {
        let Some((index, last)) = self.situation() else {
            return coin;
        };
        let cell = self.cells[index];
        match cell.changed {
            Some(true) if cell.repeated => !last,
            Some(false) if cell.repeated => last,
            _ => coin,
        }
    }

    fn learn(&mut self, turn: Turn) {
        if let Some((cell, last)) = self.situation() {
            let changed = Some(turn.yours != last);
            self.cells[cell] = Cell {
                changed,
                repeated: self.cells[cell].changed == changed,
            };
        }
        self.before_last = self.last.replace(turn);
    }
}

#[cfg(test)]
mod tests {
    use super::super::test_play::forecast_after;
    use super::*;

    #[test]
    fn it_forecasts_what_happened_twice_running_in_a_situation() {
        assert_eq!(forecast_after::<Shannon>("000", "111"), None);
        assert_eq!(forecast_after::<Shannon>("0000", "1111"), Some(Bit::Zero));
        assert_eq!(forecast_after::<Shannon>("0101", "0101"), Some(Bit::Zero));
    }

    #[test]
    fn one_exception_sends_it_back_to_the_coin() {
        assert_eq!(forecast_after::<Shannon>("000011", "111100"), None);
        assert_eq!(forecast_after::<Shannon>("0000111", "1111000"), None);
        assert_eq!(
            forecast_after::<Shannon>("00001111", "11110000"),
            Some(Bit::One)
        );
    }

    #[test]
    fn both_outcomes_choose_the_cell() {
        assert_eq!(forecast_after::<Shannon>("00000", "11110"), None);
        assert_eq!(forecast_after::<Shannon>("000000", "111101"), None);
        assert_eq!(
            forecast_after::<Shannon>("0000000", "1111011"),
            Some(Bit::Zero)
        );
    }
}
