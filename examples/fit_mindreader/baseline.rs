//! Textbook context-tree weighting, as a yardstick.

use crate::games::forecaster::Forecaster;
use crate::games::forecaster::mindreader::tree::{Tree, TreeSettings};
use crate::protocol::bit::{Bit, Turn};

/// Krichevsky-Trofimov counts, and no forgetting.
const TEXTBOOK: TreeSettings = TreeSettings {
    prior_count: 0.5,
    memory: 1.0,
    weight_decay: 0.0,
};

#[derive(Clone, Copy)]
pub enum Stream {
    Bits,
    Changes,
}

pub struct ContextTree {
    tree: Tree,
    stream: Stream,
    /// The tree sees whether a move differs from this bit.
    reference: Bit,
}

impl ContextTree {
    pub fn new(stream: Stream) -> Self {
        Self {
            tree: Tree::new(TEXTBOOK),
            stream,
            reference: Bit::Zero,
        }
    }
}

impl Forecaster for ContextTree {
    fn forecast(&self, coin: Bit) -> Bit {
        match self.tree.chance() {
            0.5 => coin,
            ..0.5 => self.reference,
            _ => !self.reference,
        }
    }

    fn learn(&mut self, turn: Turn) {
        self.tree.learn(turn.yours != self.reference);
        if let Stream::Changes = self.stream {
            self.reference = turn.yours;
        }
    }
}
