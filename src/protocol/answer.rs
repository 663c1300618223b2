//! The answer to a guess.

/// Says where the secret is: `Higher` means that the secret is higher than the guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Higher,
    Lower,
    Correct,
}

impl Answer {
    pub fn about(secret: i64, guess: i64) -> Self {
        match secret.cmp(&guess) {
            std::cmp::Ordering::Greater => Self::Higher,
            std::cmp::Ordering::Less => Self::Lower,
            std::cmp::Ordering::Equal => Self::Correct,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Higher => "higher",
            Self::Lower => "lower",
            Self::Correct => "correct",
        }
    }
}
