//! The strongest house bot. Many simple experts forecast the opponent's bit, and it follows the one
//! with the best recent record, or goes against the one with the worst. It tosses a coin while no
//! record is better than luck, and while following them loses.

use super::{Bit, Dice, Learner, Move, Strategy, flip_if};

/// Each context is this many of the opponent's last bits, and this many of the bot's own.
const CONTEXTS: [(u32, u32); 10] = [
    (0, 0),
    (1, 0),
    (2, 0),
    (3, 0),
    (4, 0),
    (6, 0),
    (0, 2),
    (1, 1),
    (2, 2),
    (3, 3),
];
const LARGEST_CONTEXT: usize = 1 << 6;
/// For each side and each age up to this, one expert forecasts a repeat of that side's bit from so
/// many moves ago.
const AGES: usize = 12;
const LEARNERS: [&str; 3] = ["shannon", "aaronson", "mindreader"];
/// These also forecast the bot's own bit, which is what the opponent plays if it is one of them.
const MIRRORED: [&str; 2] = ["shannon", "aaronson"];
/// The last expert always forecasts 0.
const EXPERTS: usize = CONTEXTS.len() + 2 * AGES + LEARNERS.len() + MIRRORED.len() + 1;

/// Each expert has a short record and a long one, which fade by these factors on each move.
const FADING: [f32; 2] = [0.96, 0.995];
/// An expert is followed only if its record is this many standard deviations from a coin's.
const CONVINCING: f32 = 2.0;
/// The bot tosses a coin while the long record of its own forecasts, played or not, is below this.
const WORST_RECORD: f32 = -8.0;

pub struct Ensemble {
    /// The bits played so far, with the newest in the lowest place.
    own: u32,
    theirs: u32,
    /// For each context, how many more ones than zeros have followed it.
    surplus: [[i32; LARGEST_CONTEXT]; CONTEXTS.len()],
    learners: [Learner; LEARNERS.len()],
    mirrored: [Learner; MIRRORED.len()],
    /// Each expert's forecast of the next move: 1 for a one, -1 for a zero, 0 for no forecast.
    votes: [f32; EXPERTS],
    vote: f32,
    /// Each expert's right forecasts less its wrong ones, faded by each of [`FADING`].
    records: [[f32; EXPERTS]; FADING.len()],
    record: f32,
}

impl Default for Ensemble {
    fn default() -> Self {
        Self {
            own: 0,
            theirs: 0,
            surplus: [[0; _]; _],
            learners: LEARNERS.map(Learner::named),
            mirrored: MIRRORED.map(Learner::named),
            votes: [0.0; _],
            vote: 0.0,
            records: [[0.0; _]; _],
            record: 0.0,
        }
    }
}

impl Ensemble {
    fn contexts(&self) -> [usize; CONTEXTS.len()] {
        let last = |bits: u32, count: u32| (bits & ((1 << count) - 1)) as usize;
        CONTEXTS.map(|(theirs, own)| last(self.theirs, theirs) << own | last(self.own, own))
    }

    fn take_votes(&mut self) {
        let counted = self
            .surplus
            .iter()
            .zip(self.contexts())
            .map(|(row, at)| row[at].signum() as f32);
        let repeated = [self.theirs, self.own]
            .into_iter()
            .flat_map(|bits| (0..AGES).map(move |age| sign(Bit::from(bits >> age & 1 == 1))));
        let learned = self
            .learners
            .iter()
            .chain(&self.mirrored)
            .map(|learner| learner.forecast().map_or(0.0, sign));
        let votes = counted
            .chain(repeated)
            .chain(learned)
            .chain([sign(Bit::Zero)]);
        for (slot, vote) in self.votes.iter_mut().zip(votes) {
            *slot = vote;
        }
    }
}

impl Strategy for Ensemble {
    fn choose(&mut self, dice: &mut Dice, is_hider: bool) -> Bit {
        self.take_votes();
        let mut best = (CONVINCING, 0.0);
        for (records, fading) in self.records.iter().zip(FADING) {
            let scale = (1.0 - fading * fading).sqrt();
            for (record, vote) in records.iter().zip(self.votes) {
                if vote != 0.0 && record.abs() * scale > best.0 {
                    best = (record.abs() * scale, vote * record.signum());
                }
            }
        }
        self.vote = best.1;
        if self.vote == 0.0 || self.record < WORST_RECORD {
            return dice.coin();
        }
        flip_if(is_hider, Bit::from(self.vote > 0.0))
    }

    fn learn(&mut self, last: Move) {
        let truth = sign(last.theirs);
        for (records, fading) in self.records.iter_mut().zip(FADING) {
            for (record, vote) in records.iter_mut().zip(self.votes) {
                *record = *record * fading + vote * truth;
            }
        }
        self.record = self.record * FADING[1] + self.vote * truth;
        let contexts = self.contexts();
        for (row, at) in self.surplus.iter_mut().zip(contexts) {
            row[at] += truth as i32;
        }
        for learner in &mut self.learners {
            learner.learn(last);
        }
        let as_they_saw_it = Move {
            own: last.theirs,
            theirs: last.own,
            won: !last.won,
        };
        for learner in &mut self.mirrored {
            learner.learn(as_they_saw_it);
        }
        self.own = self.own << 1 | last.own as u32;
        self.theirs = self.theirs << 1 | last.theirs as u32;
    }
}

fn sign(bit: Bit) -> f32 {
    if bit == Bit::One { 1.0 } else { -1.0 }
}
