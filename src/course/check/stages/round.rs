//! Plays rounds, and checks every hint and count against the answers so far.

use super::Checked;
use super::client::{Client, quoted};
use crate::course::task::{Failure, Why};
use crate::protocol::reply_line::ReplyLine;

#[derive(Default)]
pub struct Round {
    min: i64,
    max: i64,
    /// The secret is from `low` to `high`.
    low: i64,
    high: i64,
    pub attempts: i64,
    pub is_won: bool,
}

impl Round {
    pub fn middle(&self) -> i64 {
        self.low.midpoint(self.high)
    }
}

impl Client<'_> {
    pub async fn start(&mut self, min: i64, max: i64) -> Checked {
        let expected = format!("OK min={min} max={max}");
        self.ask(&format!("NEW guess {min} {max}"), &expected)
            .await?;
        self.round = Round {
            min,
            max,
            low: min,
            high: max,
            ..Round::default()
        };
        Ok(())
    }

    /// Plays a whole round, and returns its secret.
    pub async fn play(&mut self, min: i64, max: i64) -> Checked<i64> {
        self.start(min, max).await?;
        self.finish().await
    }

    /// Halves until the round is won, and returns its secret.
    pub async fn finish(&mut self) -> Checked<i64> {
        while !self.round.is_won {
            self.guess(self.round.middle()).await?;
        }
        Ok(self.round.low)
    }

    /// Makes one guess. If that wins it starts another round, so that one is always under way.
    pub async fn take_turn(&mut self) -> Checked {
        self.guess(self.round.middle()).await?;
        if self.round.is_won {
            self.start(self.round.min, self.round.max).await?;
        }
        Ok(())
    }

    /// Makes the same guess `count` times, unless it wins.
    pub async fn repeat_guess(&mut self, count: usize) -> Checked {
        let guess = self.round.middle();
        for _ in 0..count {
            if !self.round.is_won {
                self.guess(guess).await?;
            }
        }
        Ok(())
    }

    pub async fn guess(&mut self, guess: i64) -> Checked {
        self.send(&format!("GUESS {guess}")).await;
        self.expect_hint(guess).await
    }

    /// Reads the answer to a guess that has been sent.
    pub async fn expect_hint(&mut self, guess: i64) -> Checked {
        let Round { low, high, .. } = self.round;
        let attempts = self.round.attempts + 1;
        let fitting = [
            ("HIGHER", guess < high),
            ("LOWER", guess > low),
            ("CORRECT", (low..=high).contains(&guess)),
        ];
        let fitting: Vec<_> = (fitting
            .iter()
            .filter_map(|&(hint, fits)| fits.then_some(hint)))
        .collect();
        let expected = format!("{} guess={guess} attempts={attempts}", fitting.join("|"));
        let reply = self.read(&expected).await?;
        let hint = reply.status();
        if matches!(hint, "HIGHER" | "LOWER" | "CORRECT") && !fitting.contains(&hint) {
            return Err(self.wrong_hint(guess, &reply, &expected).await);
        }
        let counted = reply.get("attempts").and_then(|count| count.parse().ok());
        if let Some(counted) = counted.filter(|&counted| counted != attempts) {
            // A reply to some other guess is the worse fault.
            self.compare(&reply, &format!("{} guess={guess}", fitting.join("|")))?;
            let advice = count_advice(counted, attempts, hint == "CORRECT");
            return Err(self.blame(Why::WrongCount, &expected, &quoted(&reply.0), advice));
        }
        self.compare(&reply, &expected)?;
        let round = &mut self.round;
        round.attempts = attempts;
        match hint {
            "HIGHER" => round.low = low.max(guess + 1),
            "LOWER" => round.high = high.min(guess - 1),
            _ => (round.low, round.high, round.is_won) = (guess, guess, true),
        }
        Ok(())
    }

    async fn wrong_hint(&mut self, guess: i64, reply: &ReplyLine, expected: &str) -> Failure {
        let Round { min, max, .. } = self.round;
        let got = format!(
            "{}, which no secret from {min} to {max} fits",
            quoted(&reply.0)
        );
        let blame = |client: &Self, advice| client.blame(Why::WrongHint, expected, &got, advice);
        let other_end = match reply.status() {
            "HIGHER" if guess == max => min,
            "LOWER" if guess == min => max,
            _ => {
                return blame(
                    self,
                    "The hints contradict each other. Draw the secret once, in NEW, and compare \
                     it with the guess as a number, not as text. Test for equality first.",
                );
            }
        };
        let outside = blame(
            self,
            "The secret is outside the range. Draw it from this round's MIN to MAX, as \
             randint(MIN, MAX) or MIN + rand() % (MAX - MIN + 1) does.",
        );
        let swapped = blame(
            self,
            "HIGHER means that the secret is higher than the guess. Are your hints swapped, or do \
             you compare the numbers as text?",
        );
        if self.server.suspicion().is_some() {
            return outside;
        }
        // A secret outside the range gets the same hint at both ends.
        self.send(&format!("GUESS {other_end}")).await;
        match self.read(expected).await {
            Ok(other) if other.status() != reply.status() => swapped,
            _ => outside,
        }
    }
}

fn count_advice(counted: i64, attempts: i64, is_win: bool) -> &'static str {
    match attempts {
        1 if counted > 1 => {
            "This is the round's first guess. Set the count to 0 on every NEW, and add 1 for each guess."
        }
        1 => "The first guess is attempt 1. Add to the count before you build the reply.",
        _ if is_win && counted == attempts - 1 => "The winning guess counts as an attempt too.",
        _ => {
            "Every guess in the range adds 1, a repeated one too. Keep the count from one line to the next."
        }
    }
}
