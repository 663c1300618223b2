//! Keeps each forecaster's ranked moves and hits in the data file, so that the chart outlives a
//! restart.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rusqlite::OptionalExtension;

use super::{HitCounters, Metrics};
use crate::games::forecaster::Opponent;
use crate::store::{self, Changes, Persistent, Transaction};

pub struct ForecastTotals {
    metrics: Arc<Metrics>,
    /// The sum of the moves and hits last saved. The counters only rise, so any change shows in the sum.
    saved_sum: AtomicU64,
}

struct Unsaved<'a> {
    owner: &'a ForecastTotals,
    /// Each opponent's moves and hits.
    totals: Vec<(Opponent, u64, u64)>,
}

impl ForecastTotals {
    pub fn new(metrics: Arc<Metrics>) -> Self {
        Self {
            metrics,
            saved_sum: AtomicU64::new(0),
        }
    }

    fn counters(&self) -> impl Iterator<Item = (Opponent, &HitCounters)> {
        Opponent::all().map(|opponent| (opponent, &self.metrics.forecasts[opponent.index()]))
    }
}

impl Persistent for ForecastTotals {
    fn reload(&self, transaction: &Transaction<'_>) -> store::Result<()> {
        let mut select = transaction
            .0
            .prepare("SELECT moves, hits FROM forecast_totals WHERE opponent = ?")?;
        for (opponent, counters) in self.counters() {
            let totals = select
                .query_row([opponent.name()], |row| <(i64, i64)>::try_from(row))
                .optional()?;
            let (moves, hits) = totals.unwrap_or_default();
            counters.ranked_moves.inc_by(moves as u64);
            counters.ranked_hits.inc_by(hits as u64);
            self.saved_sum.fetch_add((moves + hits) as u64, Relaxed);
        }
        Ok(())
    }

    fn take_changes(&self) -> Option<Box<dyn Changes + '_>> {
        let totals = self
            .counters()
            .map(|(opponent, each)| (opponent, each.ranked_moves.get(), each.ranked_hits.get()))
            .collect();
        let unsaved = Unsaved {
            owner: self,
            totals,
        };
        (unsaved.sum() != self.saved_sum.load(Relaxed)).then(|| Box::new(unsaved) as _)
    }
}

impl Unsaved<'_> {
    fn sum(&self) -> u64 {
        self.totals
            .iter()
            .map(|(_, moves, hits)| moves + hits)
            .sum()
    }
}

impl Changes for Unsaved<'_> {
    fn write(&mut self, transaction: &Transaction<'_>) -> store::Result<()> {
        let mut replace = transaction
            .0
            .prepare_cached("REPLACE INTO forecast_totals VALUES (?, ?, ?)")?;
        for &(opponent, moves, hits) in self.totals.iter().filter(|(_, moves, _)| *moves > 0) {
            replace.execute((opponent.name(), moves as i64, hits as i64))?;
        }
        Ok(())
    }

    fn committed(self: Box<Self>) {
        self.owner.saved_sum.store(self.sum(), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hit_that_is_counted_after_its_move_was_saved_is_saved_too() {
        let totals = ForecastTotals::new(Metrics::new().into());
        let counters = &totals.metrics.forecasts[0];
        counters.ranked_moves.inc();
        totals.take_changes().unwrap().committed();
        assert!(totals.take_changes().is_none());
        counters.ranked_hits.inc();
        assert!(totals.take_changes().is_some());
    }
}
