//! In a strict lab task, the server tells the player which number to hold in the feedback game.
//! This checks their answers against that number.

use super::seed::Seed;
use super::solo::Deal;
use crate::protocol::answer::Answer;
use crate::protocol::reply::Reply;

pub struct DealtSecret {
    secret: i64,
    lies_left: u8,
    /// The first guess whose answer was not allowed, and that answer.
    wrong_answer: Option<(i64, Answer)>,
}

impl DealtSecret {
    /// Up to `lies` of the player's higher and lower answers may be false.
    pub fn new(Deal { range, secret, .. }: Deal, seed: &Seed, lies: u8) -> Self {
        Self {
            secret: secret.unwrap_or_else(|| seed.dice().pick(range.min(), range.max())),
            lies_left: lies,
            wrong_answer: None,
        }
    }

    pub fn announce(&self, first_question: Reply) -> Reply {
        first_question
            .key("secret", self.secret)
            .mark_needed()
            .comment("Your number is secret=. Answer h, l or c.")
    }

    pub fn check(&mut self, guess: i64, answer: Answer) {
        let truth = Answer::about(self.secret, guess);
        let may_be_a_lie = self.lies_left > 0 && ![truth, answer].contains(&Answer::Correct);
        if answer != truth && may_be_a_lie {
            self.lies_left -= 1;
        } else if answer != truth {
            self.wrong_answer.get_or_insert((guess, answer));
        }
    }

    /// Whether the player has given a false answer that the rules do not allow.
    pub fn has_wrong_answer(&self) -> bool {
        self.wrong_answer.is_some()
    }

    pub fn advice(&self) -> Option<String> {
        let (guess, answer) = self.wrong_answer?;
        let secret = self.secret;
        let truth = Answer::about(secret, guess);
        let as_text = secret.to_string().cmp(&guess.to_string());
        let hint = match (truth, answer) {
            (Answer::Correct, _) => "When the guess equals the secret, say so.",
            (_, Answer::Correct) => "Say that only when the guess equals this round's secret=.",
            _ if as_text != secret.cmp(&guess) => {
                "Compare them as numbers, not as text, and say where the secret is."
            }
            _ => "Say where this round's secret= is, not where the guess is.",
        };
        Some(format!(
            "The secret was {secret} and I guessed {guess}, so the answer was {}, but you said {}. {hint}",
            truth.name(),
            answer.name()
        ))
    }
}
