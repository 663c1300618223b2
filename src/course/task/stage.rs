//! The stages in which a student's own server is checked.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// The value of a task's `server` key. Each stage relies only on those above it.
/// A pass stores it as JSON, so a variant keeps its name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Stage {
    Greeting,
    Rounds,
    Errors,
    Framing,
    Concurrent,
    Robust,
    Leaderboard,
}
