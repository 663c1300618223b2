//! Context-tree weighting: a Bayesian average over all Markov models of a bit stream up to a depth.

/// Deeper trees forecast people no better, and each level doubles the memory.
const DEPTH: usize = 8;

/// A count that fades below this becomes zero, since subnormal numbers are slow.
const NEGLIGIBLE: f32 = 1e-6;

#[derive(Clone, Copy)]
pub struct TreeSettings {
    /// This is added to both counts of a context.
    pub prior_count: f32,
    /// The part of a context's counts that survives each visit.
    pub memory: f32,
    /// How far each visit moves a context's weight back to one half.
    pub weight_decay: f32,
}

#[derive(Clone, Copy)]
struct Node {
    counts: [f32; 2],
    /// The weight of these counts against those of the longer contexts.
    weight: f32,
}

pub struct Tree {
    settings: TreeSettings,
    nodes: [Node; 2 << DEPTH],
    /// The latest bit is the lowest.
    context: usize,
    /// For each depth of the present context, this has two chances of `true`: one from that node's
    /// counts alone, and one mixed with the deeper nodes.
    path: [(f32, f32); DEPTH + 1],
}

impl Tree {
    pub fn new(settings: TreeSettings) -> Self {
        let nodes = [Node {
            counts: [0.0; 2],
            weight: 0.5,
        }; 2 << DEPTH];
        Self {
            settings,
            nodes,
            context: 0,
            path: [(0.5, 0.5); DEPTH + 1],
        }
    }

    /// The chance that the next bit is `true`.
    pub fn chance(&self) -> f32 {
        self.path[0].1
    }

    pub fn learn(&mut self, bit: bool) {
        let TreeSettings {
            prior_count,
            memory,
            weight_decay,
        } = self.settings;
        for (depth, (own, mixed)) in self.path.into_iter().enumerate() {
            let node = &mut self.nodes[index(self.context, depth)];
            let likelihood_ratio = if bit {
                own / mixed
            } else {
                (1.0 - own) / (1.0 - mixed)
            };
            node.weight = (node.weight * likelihood_ratio).min(1.0) * (1.0 - weight_decay)
                + 0.5 * weight_decay;
            node.counts = node.counts.map(|count| {
                if count < NEGLIGIBLE {
                    0.0
                } else {
                    count * memory
                }
            });
            node.counts[usize::from(bit)] += 1.0;
        }
        self.context = self.context << 1 | usize::from(bit);

        let mut below = None;
        for depth in (0..=DEPTH).rev() {
            let Node {
                counts: [no, yes],
                weight,
            } = self.nodes[index(self.context, depth)];
            let own = (yes + prior_count) / (no + yes + 2.0 * prior_count);
            let mixed = below.map_or(own, |below| below + weight * (own - below));
            self.path[depth] = (own, mixed);
            below = Some(mixed);
        }
    }
}

/// Each depth fills the slots from `1 << depth` up.
fn index(context: usize, depth: usize) -> usize {
    (1 << depth) + context % (1 << depth)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The probability of `bits` by the recursive definition, for the moves at `times` that share a
    /// context.
    fn weighted(bits: &[bool], times: Vec<usize>, depth: usize) -> f64 {
        let mut counts = [0.5; 2];
        let mut own = 1.0;
        for &time in &times {
            own *= counts[usize::from(bits[time])] / (counts[0] + counts[1]);
            counts[usize::from(bits[time])] += 1.0;
        }
        if depth == DEPTH {
            return own;
        }
        let (ones, zeros) = times
            .iter()
            .partition(|&&time| time > depth && bits[time - depth - 1]);
        (own + weighted(bits, ones, depth + 1) * weighted(bits, zeros, depth + 1)) / 2.0
    }

    #[test]
    fn without_forgetting_it_is_the_textbook_method() {
        let bits: Vec<bool> = (0..60).map(|time| time % 3 == 0 || time % 7 == 1).collect();
        let mut tree = Tree::new(TreeSettings {
            prior_count: 0.5,
            memory: 1.0,
            weight_decay: 0.0,
        });
        let mut probability = 1.0;
        for &bit in &bits {
            probability *= f64::from(if bit {
                tree.chance()
            } else {
                1.0 - tree.chance()
            });
            tree.learn(bit);
        }
        let ratio = probability / weighted(&bits, (0..bits.len()).collect(), 0);
        assert!((ratio - 1.0).abs() < 1e-3, "{ratio}");
    }
}
