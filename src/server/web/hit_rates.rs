//! Samples each forecaster's hit rate in ranked games, for the scoreboard's chart. When the samples
//! fill up, every other one is dropped and the interval doubles.

use serde_json::{Value, json};

use crate::games::forecaster::Opponent;
use crate::server::metrics::Metrics;

const MOST_SAMPLES: usize = 120;
const FIRST_SAMPLE_SECONDS: u64 = 5;
/// No rate is shown for fewer moves, since it would be mostly luck. `chart.js` has the same number.
const FEWEST_MOVES: u64 = 100;

pub struct HitRates {
    sample_seconds: u64,
    seconds_since_sample: u64,
    /// Each opponent's rate at each sampling, oldest first.
    samples: Vec<[Option<f64>; Opponent::COUNT]>,
}

impl HitRates {
    pub fn new() -> Self {
        Self {
            sample_seconds: FIRST_SAMPLE_SECONDS,
            seconds_since_sample: 0,
            samples: Vec::new(),
        }
    }

    /// Takes a sample if one is due. Call it once a second.
    pub fn tick(&mut self, metrics: &Metrics) {
        self.seconds_since_sample += 1;
        if self.seconds_since_sample < self.sample_seconds {
            return;
        }
        self.seconds_since_sample = 0;
        self.samples.push(std::array::from_fn(|index| {
            let counters = &metrics.forecasts[index];
            let (hits, moves) = (counters.ranked_hits.get(), counters.ranked_moves.get());
            (moves >= FEWEST_MOVES).then(|| (hits as f64 / moves as f64 * 1000.0).round() / 1000.0)
        }));
        if self.samples.len() == MOST_SAMPLES {
            self.samples = self.samples.iter().skip(1).step_by(2).copied().collect();
            self.sample_seconds *= 2;
        }
    }

    pub fn to_json(&self, metrics: &Metrics) -> Value {
        let series = Opponent::all().map(|opponent| {
            let counters = &metrics.forecasts[opponent.index()];
            let history: Vec<_> = self
                .samples
                .iter()
                .map(|sample| sample[opponent.index()])
                .collect();
            json!({
                "name": opponent.name(),
                "hits": counters.hits.get(),
                "moves": counters.moves.get(),
                "history": history,
                "ranked_hits": counters.ranked_hits.get(),
                "ranked_moves": counters.ranked_moves.get(),
            })
        });
        json!({"sample_seconds": self.sample_seconds, "series": series.collect::<Vec<_>>()})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_fits_the_same_few_samples() {
        let (metrics, mut rates) = (Metrics::new(), HitRates::new());
        metrics.forecasts[0].ranked_moves.inc_by(400);
        metrics.forecasts[0].ranked_hits.inc_by(300);
        metrics.forecasts[1].ranked_moves.inc_by(99);
        (0..86_400).for_each(|_| rates.tick(&metrics));
        assert_eq!((rates.sample_seconds, rates.samples.len()), (1280, 67));
        assert_eq!(rates.samples[0][..2], [Some(0.75), None]);
    }
}
