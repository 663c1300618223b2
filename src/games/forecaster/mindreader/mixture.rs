//! Weighs experts by Bayes' rule, allowing that the best one may change during the game.

pub struct Mixture<const N: usize> {
    prior: [f32; N],
    /// The chance, on each move, that the player starts afresh. It keeps every expert within reach.
    restart: f32,
    weights: [f32; N],
    chances: [f32; N],
}

impl<const N: usize> Mixture<N> {
    pub fn new(shares: [f32; N], restart: f32) -> Self {
        let total: f32 = shares.iter().sum();
        let prior = shares.map(|share| share / total);
        Self {
            prior,
            restart,
            weights: prior,
            chances: [0.5; N],
        }
    }

    /// Blends the experts' chances that the player keeps their bit. None of them may be 0 or 1.
    pub fn predict(&mut self, chances: [f32; N]) -> f32 {
        self.chances = chances;
        let lean: f32 = self
            .weights
            .iter()
            .zip(chances)
            .map(|(weight, chance)| weight * (chance - 0.5))
            .sum();
        0.5 + lean
    }

    pub fn learn(&mut self, kept: bool) {
        for (weight, chance) in self.weights.iter_mut().zip(self.chances) {
            *weight *= if kept { chance } else { 1.0 - chance };
        }
        let scale = (1.0 - self.restart) / self.weights.iter().sum::<f32>();
        for (weight, prior) in self.weights.iter_mut().zip(self.prior) {
            *weight = *weight * scale + self.restart * prior;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_the_better_expert_and_lets_the_other_come_back() {
        let mut mixture = Mixture::new([1.0, 3.0], 0.01);
        assert!((mixture.predict([0.9, 0.1]) - 0.3).abs() < 1e-6);
        (0..1000).for_each(|_| mixture.learn(true));
        assert!(mixture.predict([0.9, 0.1]) > 0.88);
        (0..4).for_each(|_| mixture.learn(false));
        assert!(mixture.predict([0.9, 0.1]) < 0.15);
    }
}
