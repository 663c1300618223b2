//! Bayesian logistic regression, one move at a time: a Kalman filter over the weights of the cues.

use std::array;
use std::f32::consts::FRAC_PI_8;

/// Odds are capped at about 1,100 to 1, so that no probability rounds to 0 or 1.
const MAX_LOG_ODDS: f32 = 7.0;

/// A normal distribution over the weights of `N` cues.
#[derive(Clone, Debug, PartialEq)]
pub struct Belief<const N: usize> {
    pub mean: [f32; N],
    pub covariance: [[f32; N]; N],
}

/// How a filter departs from the population's belief.
#[derive(Clone, Copy)]
pub struct FilterSettings {
    /// Scales the population's mean.
    pub mean_scale: f32,
    /// Scales the population's covariance. More is quicker to learn and easier to mislead.
    pub covariance_scale: f32,
    /// The part of what has been learnt that survives each move.
    pub memory: f32,
}

pub struct Filter<'a, const N: usize> {
    prior: &'a Belief<N>,
    settings: FilterSettings,
    pub belief: Belief<N>,
    /// The covariance times the latest cues: the direction in which the next move will shift the
    /// weights.
    gain: [f32; N],
    /// A factor of 1 at most, which shrinks the log-odds when the cues' weights are uncertain.
    confidence: f32,
    chance: f32,
}

impl<'a, const N: usize> Filter<'a, N> {
    pub fn new(prior: &'a Belief<N>, settings: FilterSettings) -> Self {
        let belief = Belief {
            mean: prior.mean.map(|weight| weight * settings.mean_scale),
            covariance: prior
                .covariance
                .map(|row| row.map(|cell| cell * settings.covariance_scale)),
        };
        Self {
            prior,
            settings,
            belief,
            gain: [0.0; N],
            confidence: 1.0,
            chance: 0.5,
        }
    }

    /// The log-odds that the player keeps their bit: `offset`, plus what the cues say.
    pub fn predict(&mut self, cues: &[f32; N], offset: f32) -> f32 {
        self.gain = product(&self.belief.covariance, cues);
        // The probit approximation to a logistic curve averaged over a normal distribution.
        self.confidence = 1.0 / (1.0 + FRAC_PI_8 * dot(&self.gain, cues).max(0.0)).sqrt();
        let log_odds = (offset + dot(&self.belief.mean, cues)) * self.confidence;
        self.chance = logistic(log_odds);
        log_odds
    }

    /// The latest [`Filter::predict`] as a probability.
    pub fn chance(&self) -> f32 {
        self.chance
    }

    /// Takes in the move that followed the latest [`Filter::predict`], then drifts back towards the
    /// prior.
    pub fn learn(&mut self, kept: bool) {
        let FilterSettings {
            mean_scale,
            covariance_scale,
            memory,
        } = self.settings;
        let step = (f32::from(kept) - self.chance) * self.confidence;
        for ((weight, prior), gain) in self
            .belief
            .mean
            .iter_mut()
            .zip(&self.prior.mean)
            .zip(&self.gain)
        {
            *weight = memory * (*weight + step * gain) + (1.0 - memory) * mean_scale * prior;
        }

        // Both factors of the outer product are the same vector, so rounding keeps the matrix
        // symmetric.
        let scale = (self.chance * (1.0 - self.chance)).sqrt() * self.confidence * memory;
        let learnt: [f32; N] = array::from_fn(|cue| self.gain[cue] * scale);
        let retained = memory * memory;
        let blend = (retained, (1.0 - retained) * covariance_scale);
        let rows = self
            .belief
            .covariance
            .iter_mut()
            .zip(&self.prior.covariance);
        for ((row, prior), left) in rows.zip(learnt) {
            revise(row, prior, blend, left, &learnt);
        }
    }
}

/// Blends one row of the covariance with the prior's, and takes off what has been learnt.
#[inline(never)] // Inlined, this and `product` are unrolled instead of vectorised.
fn revise<const N: usize>(
    row: &mut [f32; N],
    prior: &[f32; N],
    (retained, restored): (f32, f32),
    left: f32,
    learnt: &[f32; N],
) {
    for ((cell, prior), right) in row.iter_mut().zip(prior).zip(learnt) {
        *cell = retained * *cell + restored * prior - left * right;
    }
}

/// A symmetric matrix times a vector.
#[inline(never)]
fn product<const N: usize>(matrix: &[[f32; N]], vector: &[f32]) -> [f32; N] {
    let mut sums = [0.0; N];
    for (row, factor) in matrix.iter().zip(vector) {
        for (sum, cell) in sums.iter_mut().zip(row) {
            *sum += cell * factor;
        }
    }
    sums
}

fn dot<const N: usize>(left: &[f32; N], right: &[f32; N]) -> f32 {
    left.iter()
        .zip(right)
        .map(|(left, right)| left * right)
        .sum()
}

/// Takes e^x as ((32 + x) / (32 - x))^16, because `exp` differs between platforms.
fn logistic(log_odds: f32) -> f32 {
    let x = log_odds.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS);
    let odds = (0..4).fold((32.0 + x) / (32.0 - x), |root, _| root * root);
    odds / (1.0 + odds)
}

#[cfg(test)]
mod tests {
    use super::super::super::test_play::dice;
    use super::*;

    const PRIOR: Belief<2> = Belief {
        mean: [0.0; 2],
        covariance: [[1.0, 0.0], [0.0, 1.0]],
    };

    #[test]
    fn the_logistic_curve_is_close_and_never_certain() {
        for x in (-100..=100).map(|tenths| tenths as f32 / 10.0) {
            assert!((logistic(x) - 1.0 / (1.0 + (-x).exp())).abs() < 1e-3, "{x}");
        }
        assert!(logistic(f32::MIN) > 0.0 && logistic(f32::MAX) < 1.0);
    }

    #[test]
    fn it_finds_the_weights_behind_the_moves() {
        let mut filter = Filter::new(
            &PRIOR,
            FilterSettings {
                mean_scale: 1.0,
                covariance_scale: 1.0,
                memory: 1.0,
            },
        );
        let mut dice = dice("weights");
        for _ in 0..5000 {
            let cues = [1.0, dice.up_to(2) as f32 - 1.0];
            filter.predict(&cues, 0.0);
            filter.learn((dice.up_to(999) as f32) < 1000.0 * logistic(dot(&[-0.5, 1.5], &cues)));
        }
        let [first, second] = filter.belief.mean;
        assert!(
            (first + 0.5).abs() < 0.15 && (second - 1.5).abs() < 0.15,
            "{:?}",
            filter.belief
        );
    }

    #[test]
    fn without_evidence_it_returns_to_its_prior() {
        let mut filter = Filter::new(
            &PRIOR,
            FilterSettings {
                mean_scale: 1.0,
                covariance_scale: 2.0,
                memory: 0.9,
            },
        );
        filter.predict(&[1.0, 0.0], 0.0);
        filter.learn(true);
        assert!(filter.belief.mean[0] > 0.5 && filter.belief.covariance[0][0] < 1.7);
        for _ in 0..100 {
            filter.predict(&[0.0; 2], 0.0);
            filter.learn(true);
        }
        assert!(
            filter.belief.mean[0] < 1e-3 && (filter.belief.covariance[0][0] - 2.0).abs() < 1e-3
        );
    }
}
