//! `NEW guess`: the player looks for the server's number.

use std::fmt;
use std::sync::Arc;

use super::options::{Accepts, Options, SEED};
use super::search::Search;
use super::seed::Seed;
use super::solo::{Deal, End, Measure, Round, RoundStatus, Solo, Step, Tally};
use super::{BoardEntry, Game, Ranking, Setup, number_replies as replies, search_advice};
use crate::protocol::answer::Answer;
use crate::protocol::argument;
use crate::protocol::range::Range;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

pub const GAME: Game = Game {
    name: "guess",
    variant: None,
    usage: "NEW guess [MAX | MIN MAX] [adaptive] [seed=WORD]",
    summary: "find my number from 1 to 100",
    help: "\
I pick a number, from 1 to 100 unless you say otherwise. Type GUESS 50, or
just 50. HIGHER means that my number is higher. Halving finds it within par.
From 1 to 10, 50, 100 or 1000 a round is ranked: you get par + 1 - attempts
points, and lose a point an attempt if you walk away.
adaptive     I dodge for as long as I honestly can, so luck is no help
seed=WORD    the same number every time",
    explains: None,
    options: &[Accepts::Bounds, Accepts::Flag("adaptive"), SEED],
    setup,
    boards,
};

pub const DEFAULT: Guess = Guess {
    range: Range::new(1, 100).unwrap(),
    adaptive: false,
    deal: None,
};

#[derive(Debug)]
pub struct Guess {
    pub range: Range,
    adaptive: bool,
    /// It is boxed, since every round holds a game and few have a deal.
    deal: Option<Box<Deal>>,
}

pub fn setup(options: &Options<'_>) -> Result<Setup, Refusal> {
    let range = options.range(1)?.unwrap_or(DEFAULT.range);
    let adaptive = options.value("adaptive").is_some();
    Ok(Setup::Solo(Arc::new(Guess {
        range,
        adaptive,
        deal: None,
    })))
}

fn boards() -> Vec<BoardEntry> {
    let board = |max| BoardEntry {
        name: format!("guess-{max}"),
        title: format!("Guess 1–{max}"),
        command: format!("guess {max}"),
        setup: format!("guess 1 {max}"),
        ranking: Ranking::Attempts,
    };
    [10, 50, 100, 1000].map(board).into()
}

impl fmt::Display for Guess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "guess {} {}", self.range.min(), self.range.max())?;
        f.write_str(if self.adaptive { " adaptive" } else { "" })
    }
}

impl Solo for Guess {
    fn start(&self, status: &RoundStatus) -> (Box<dyn Round>, Reply) {
        let reply = replies::start_guessing(self.range, self.range.par(), status.is_ranked)
            .key_if("adaptive", self.adaptive.then_some(true));
        let round = GuessRound::new(self, &status.seed);
        (Box::new(round), reply.comment("Type your guess."))
    }

    fn measure(&self) -> Measure {
        Measure::Attempts {
            range: self.range,
            par: self.range.par(),
            fewest: if self.adaptive { self.range.par() } else { 1 },
        }
    }

    fn dealt(&self, deal: Deal) -> Option<Arc<dyn Solo>> {
        Some(Arc::new(Self {
            range: deal.range,
            deal: Some(Box::new(deal)),
            ..*self
        }))
    }

    fn loophole(&self) -> Option<&'static str> {
        Some("by luck, with a search that cannot find the lowest or the highest number")
    }
}

enum Secret {
    Fixed(i64),
    /// No number is chosen. One bit of `tie_breaks` settles each even split, of which there are at
    /// most 64.
    Adaptive {
        tie_breaks: u64,
    },
}

struct GuessRound {
    secret: Secret,
    search: Search,
    /// What `STATE` says. It repeats the `OK`, so that it does not reveal how a task dealt the
    /// round.
    says_adaptive: bool,
    is_dealt: bool,
}

impl GuessRound {
    fn new(game: &Guess, seed: &Seed) -> Self {
        let mut dice = seed.dice();
        let adaptive = |tie_breaks| Secret::Adaptive { tie_breaks };
        let secret = match &game.deal {
            Some(deal) => deal.secret.map_or(adaptive(deal.tie_breaks), Secret::Fixed),
            None if game.adaptive => adaptive(dice.up_to(u64::MAX)),
            None => Secret::Fixed(dice.pick(game.range.min(), game.range.max())),
        };
        Self {
            secret,
            search: Search::new(game.range),
            says_adaptive: game.adaptive,
            is_dealt: game.deal.is_some(),
        }
    }

    fn fixed_secret(&self) -> Option<i64> {
        match self.secret {
            Secret::Fixed(secret) => Some(secret),
            Secret::Adaptive { .. } => None,
        }
    }

    fn guess(&mut self, guess: i64) -> Answer {
        let answer = match &mut self.secret {
            Secret::Fixed(secret) => Answer::about(*secret, guess),
            Secret::Adaptive { tie_breaks } => {
                keep_larger_side(self.search.candidates(), guess, tie_breaks)
            }
        };
        let recorded = self.search.record(guess, answer);
        debug_assert_eq!(recorded, Ok(()), "the server contradicted itself");
        answer
    }
}

impl Round for GuessRound {
    fn verb(&self) -> Verb {
        Verb::Guess
    }

    fn play(&mut self, words: &str) -> Result<Step, Refusal> {
        let guess = argument::guess(words, self.search.range())?;
        let answer = self.guess(guess);
        let attempts = self.search.attempts();
        let par = self.search.range().par();
        let reply = replies::answered(guess, answer, attempts, par);
        Ok(match answer {
            Answer::Correct => {
                Step::last(reply, End::Solved, Some(par as i64 + 1 - attempts as i64))
            }
            _ => Step::ordinary(reply),
        })
    }

    fn points_for_leaving(&self) -> Option<i64> {
        Some(-(self.search.attempts() as i64)).filter(|&points| points < 0)
    }

    fn tally(&self) -> Tally {
        Tally::of_turns(self.search.attempts())
    }

    fn add_hint(&self, reply: Reply, status: &RoundStatus) -> Reply {
        let is_first = status.is_ranked && self.search.attempts() == 1;
        let warning = if is_first {
            "; leaving costs points"
        } else {
            ""
        };
        replies::add_numbers_left(reply, self.search.candidates(), warning)
    }

    fn hint(&self) -> Option<String> {
        let left = self.search.candidates();
        Some(match left.width() {
            0 => format!("Only {} is left. Guess it.", left.min()),
            _ => format!("It is from {left}.\nGuess the middle, and my answer rules out half."),
        })
    }

    fn give_up(&self) -> Reply {
        let middle = self.search.candidates().middle();
        replies::gave_up(self.fixed_secret().unwrap_or(middle))
    }

    fn advice(&self) -> Option<String> {
        search_advice::advice(&self.search, self.fixed_secret().filter(|_| self.is_dealt))
    }

    fn state(&self, reply: Reply, status: &RoundStatus) -> Reply {
        let bounds = status.shown_bounds(self.search.range(), self.search.candidates());
        let reply = replies::state(reply.key("game", "guess"), &self.search, bounds, false);
        status.add_keys(reply.key("adaptive", self.says_adaptive))
    }

    fn history(&self) -> Vec<Reply> {
        replies::history(self.search.recent(), self.search.attempts())
    }
}

/// Gives the answer that leaves the most numbers. A tie uses up the lowest bit of `tie_breaks`.
fn keep_larger_side(candidates: Range, guess: i64, tie_breaks: &mut u64) -> Answer {
    let above = candidates.above(guess).map(Range::width);
    let below = candidates.below(guess).map(Range::width);
    let higher = if above != below {
        above > below
    } else if above.is_none() {
        return Answer::Correct;
    } else {
        let coin = *tie_breaks & 1 == 1;
        *tie_breaks >>= 1;
        coin
    };
    if higher {
        Answer::Higher
    } else {
        Answer::Lower
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::protocol::range::tests::ranges;

    fn halve(range: Range, adaptive: bool, seed: &str) -> (i64, u64) {
        let mut round = GuessRound::new(
            &Guess {
                range,
                adaptive,
                deal: None,
            },
            &Seed::Chosen(seed.into()),
        );
        while round.guess(round.search.candidates().middle()) != Answer::Correct {}
        (round.search.candidates().min(), round.search.attempts())
    }

    #[test]
    fn what_a_seed_yields_never_changes() {
        let million = Range::new(1, 1_000_000).unwrap();
        assert_eq!(halve(million, false, "abc").0, 214_874);
        assert_eq!(halve(million, true, "abc").0, 998_990);
        assert_eq!(
            halve(Range::new(i64::MIN, i64::MAX).unwrap(), false, "abc").0,
            8_776_893_448_982_841_177
        );
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(256))]

        #[test]
        fn halving_takes_par_at_most_and_exactly_par_when_adaptive(range in ranges(), seed in "[a-z]{8}") {
            prop_assert!(halve(range, false, &seed).1 <= range.par());
            prop_assert_eq!(halve(range, true, &seed).1, range.par());
        }

        #[test]
        fn no_luck_beats_par_when_adaptive(guesses in prop::collection::vec(1..=20_i64, 300), seed in "[a-z]{8}") {
            let range = Range::new(1, 20).unwrap();
            let mut round = GuessRound::new(&Guess { range, adaptive: true, deal: None }, &Seed::Chosen(seed.into()));
            if let Some(found) = guesses.into_iter().find(|&guess| round.guess(guess) == Answer::Correct) {
                prop_assert!(round.search.attempts() >= range.par());
                for (_, (guess, answer)) in round.search.recent() {
                    prop_assert_eq!(answer, Answer::about(found, guess));
                }
            }
        }
    }
}
