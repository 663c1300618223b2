//! The tests of randomness. docs/servers.md works out how rarely they fail a right server.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};

use super::Checked;
use super::client::Client;
use crate::course::task::Why;

/// Its 30,000 numbers are fewer than the smallest `RAND_MAX` that C allows. They all have five
/// digits, so that comparing them as text shows only later, where it can be told from other bugs.
pub const WIDE: (i64, i64) = (10_001, 40_000);
const ALIKE_PAIRS: usize = 24;
const TWO_NUMBER_ROUNDS: usize = 60;
/// C's `time` reads a coarse clock, which may be behind ours by this much.
const CLOCK_LAG: SignedDuration = SignedDuration::from_millis(50);

pub async fn rounds_differ(client: &mut Client<'_>) -> Checked {
    let mut draws = Draws::default();
    while !draws.is_decided() {
        draws.add(Timestamp::now(), client).await?;
    }
    draws.verdict(
        client,
        "Round after round has the same secret. Draw one on every NEW, and seed the generator \
         only once: the clock gives the same seed for a whole second.",
    )
}

/// Replaces `client` with one fresh connection after another, and returns the last.
pub async fn connections_differ(mut client: Client<'_>) -> Checked<Client<'_>> {
    let (server, mut draws) = (client.server, Draws::default());
    while !draws.is_decided() {
        client.quit().await?;
        let began = Timestamp::now();
        client = server.connect().await?;
        draws.add(began, &mut client).await?;
    }
    draws.verdict(
        &client,
        "Fresh connections get the same secret. Seed once, when the program starts. A forked \
         child copies the generator, so seed it again with getpid(), not the clock. On Windows, \
         each thread has its own rand(), so seed it there with the client's number.",
    )?;
    Ok(client)
}

/// Compares each secret with the one before, by the half of the range that it is in. Only pairs
/// drawn within one second of the clock count, so a busy machine cannot hide a seed from the clock.
#[derive(Default)]
struct Draws {
    /// The earliest second in which the latest secret can have been seeded, and whether it is high.
    latest: Option<(i64, bool)>,
    alike_pairs: usize,
    has_differed: bool,
}

impl Draws {
    async fn add(&mut self, began: Timestamp, client: &mut Client<'_>) -> Checked {
        client.start(WIDE.0, WIDE.1).await?;
        let (drawn_by, middle) = (Timestamp::now().as_second(), client.round.middle());
        client.guess(middle).await?;
        let is_high = client.round.middle() > middle;
        match self.latest {
            Some(latest) if latest == (drawn_by, is_high) => self.alike_pairs += 1,
            Some((second, _)) if second == drawn_by => self.has_differed = true,
            _ => {}
        }
        self.latest = Some(((began - CLOCK_LAG).as_second(), is_high));
        Ok(())
    }

    fn is_decided(&self) -> bool {
        self.has_differed || self.alike_pairs == ALIKE_PAIRS
    }

    fn verdict(&self, client: &Client<'_>, advice: &str) -> Checked {
        if self.has_differed {
            return Ok(());
        }
        let expected = "HIGHER in about half of these rounds, at random";
        let got = format!(
            "the same hint as in the round just before, {ALIKE_PAIRS} times out of {ALIKE_PAIRS}"
        );
        Err(client.fail(Why::NotRandom, expected, &got, advice))
    }
}

pub async fn both_ends_are_drawn(client: &mut Client<'_>) -> Checked {
    // As text, these two sort the other way round.
    let (min, max) = (9, 10);
    let mut secrets = HashSet::new();
    for _ in 0..TWO_NUMBER_ROUNDS {
        secrets.insert(client.play(min, max).await?);
    }
    let (only, advice) = match (secrets.contains(&min), secrets.contains(&max)) {
        (true, true) => return Ok(()),
        (true, false) => (
            min,
            "MAX is never the secret. randrange, nextInt and % leave out their upper end, so add 1.",
        ),
        (false, _) => (
            max,
            "MIN is never the secret. Both ends belong to the range.",
        ),
    };
    let expected = format!("both {min} and {max} as secrets of NEW guess {min} {max}");
    let got = format!("{only} in all {TWO_NUMBER_ROUNDS} rounds");
    Err(client.fail(Why::NotRandom, &expected, &got, advice))
}
