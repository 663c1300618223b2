//! Makes the aliases that can be shown in place of logins. They are random, so a login cannot be
//! worked out from one.

use rand::seq::IndexedRandom;

const QUALITIES: [&str; 40] = [
    "amber", "azure", "bold", "brave", "brisk", "calm", "clever", "coral", "cosmic", "daring",
    "eager", "fair", "fleet", "gentle", "glad", "golden", "happy", "jade", "jolly", "keen", "kind",
    "lively", "lucky", "lunar", "merry", "mighty", "misty", "nimble", "noble", "polar", "proud",
    "quick", "quiet", "rapid", "royal", "silver", "solar", "steady", "sunny", "witty",
];

const ANIMALS: [&str; 40] = [
    "badger", "bison", "condor", "crane", "dolphin", "eagle", "egret", "elk", "falcon", "finch",
    "fox", "gecko", "hare", "heron", "ibex", "ibis", "jaguar", "kestrel", "koala", "lark", "lemur",
    "llama", "lynx", "marten", "moose", "newt", "orca", "osprey", "otter", "owl", "panda",
    "puffin", "puma", "raven", "robin", "seal", "swan", "tiger", "wombat", "wren",
];

/// Draws an alias such as `calm-otter-42`. `clashes` counts the earlier draws that were taken. The
/// number grows longer with it, so that a class gets short aliases and a crowd never runs out.
pub fn draw(clashes: u32) -> String {
    let [quality, animal] = [QUALITIES, ANIMALS]
        .map(|words| words.choose(&mut rand::rng()).copied().unwrap_or_default());
    let number = rand::random_range(1..10_u64.pow(clashes.min(9) + 2));
    format!("{quality}-{animal}-{number}")
}
