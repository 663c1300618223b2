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
    /// The total of the moves last saved. The counters only rise, so any change shows in the total.
    saved_moves: AtomicU64,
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
            saved_moves: AtomicU64::new(0),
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
            self.saved_moves.fetch_add(moves as u64, Relaxed);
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
        (unsaved.moves() != self.saved_moves.load(Relaxed)).then(|| Box::new(unsaved) as _)
    }
}

impl Unsaved<'_> {
    fn moves(&self) -> u64 {
        self.totals.iter().map(|(_, moves, _)| moves).sum()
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
        self.owner.saved_moves.store(self.moves(), Relaxed);
    }
}
