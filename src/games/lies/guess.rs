//! `NEW guess lies=K`: the player looks for the number of a server that may lie.

use std::fmt;
use std::sync::Arc;

use super::evidence::MAX_LIES;
use super::search::SearchWithLies;
use super::{KEY, LIES, how_often, lies_asked, strategy};
use crate::games::options::{Accepts, Options, SEED};
use crate::games::seed::Dice;
use crate::games::solo::{Deal, End, Measure, Round, RoundStatus, Solo, Step, Tally};
use crate::games::{BoardEntry, Game, Ranking, Setup, guess as plain, number_replies as replies};
use crate::protocol::answer::Answer;
use crate::protocol::argument;
use crate::protocol::bit::Bit;
use crate::protocol::range::Range;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;

pub const GAME: Game = Game {
    name: "guess",
    variant: Some(KEY),
    usage: "NEW guess [MAX | MIN MAX] lies=K [seed=WORD]",
    summary: "find my number, though I may lie",
    help: "\
lies=1       I may lie once, and own up at the end. Halving will not do.
             Up to 3; NEW guess 1000000 lies=3 is ranked",
    explains: None,
    options: &[Accepts::Bounds, Accepts::Flag("adaptive"), LIES, SEED],
    setup,
    boards,
};

#[derive(Debug)]
struct Guess {
    range: Range,
    lies: u8,
    /// Whether the player asked for `adaptive`. A game with lies always is, so only the `OK` differs.
    says_adaptive: bool,
}

fn setup(options: &Options<'_>) -> Result<Setup, Refusal> {
    let Some(lies) = lies_asked(options) else {
        return plain::setup(options);
    };
    let range = options.range(1)?.unwrap_or(plain::DEFAULT.range);
    Ok(Setup::Solo(Arc::new(Guess {
        range,
        lies,
        says_adaptive: options.value("adaptive").is_some(),
    })))
}

fn boards() -> Vec<BoardEntry> {
    vec![BoardEntry {
        name: "guess-lies".into(),
        title: "Guess with 3 lies".into(),
        command: format!("guess 1000000 lies={MAX_LIES}"),
        setup: format!("guess 1 1000000 lies={MAX_LIES}"),
        ranking: Ranking::Attempts,
    }]
}

impl fmt::Display for Guess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (min, max) = (self.range.min(), self.range.max());
        write!(f, "guess {min} {max} lies={}", self.lies)
    }
}

impl Solo for Guess {
    fn start(&self, status: &RoundStatus) -> (Box<dyn Round>, Reply) {
        let search = SearchWithLies::new(self.range, self.lies);
        let reply = replies::start_guessing(self.range, search.par, status.is_ranked)
            .key_if("adaptive", self.says_adaptive.then_some(true));
        let reply = search
            .add_lies(reply)
            .comment(format_args!("I may lie {}. Guess!", how_often(self.lies)));
        let dice = status.seed.dice();
        (Box::new(GuessRound { search, dice }), reply)
    }

    fn measure(&self) -> Measure {
        // Whatever is guessed, the server could answer truly and keep the larger side.
        Measure::Attempts {
            range: self.range,
            par: strategy::par(self.range, self.lies),
            fewest: self.range.par(),
        }
    }

    fn dealt(&self, deal: Deal) -> Option<Arc<dyn Solo>> {
        Some(Arc::new(Self {
            range: deal.range,
            ..*self
        }))
    }
}

struct GuessRound {
    search: SearchWithLies,
    dice: Dice,
}

impl Round for GuessRound {
    fn verb(&self) -> Verb {
        Verb::Guess
    }

    fn play(&mut self, words: &str) -> Result<Step, Refusal> {
        let Self { search, dice } = self;
        let guess = argument::guess(words, search.evidence.range())?;
        let answer = strategy::hardest_answer(&search.evidence, guess, || dice.coin() == Bit::One);
        search.record(guess, answer);
        let attempts = search.evidence.attempts();
        let reply = replies::answered(guess, answer, attempts, search.par);
        if answer != Answer::Correct {
            return Ok(Step::ordinary(reply.add_comment("(or so I say)")));
        }
        let points = search.par as i64 + 1 - attempts as i64;
        let reply = search.name_lies(reply, guess, "Found it! I");
        Ok(Step::last(reply, End::Solved, Some(points)))
    }

    fn points_for_leaving(&self) -> Option<i64> {
        Some(-(self.search.evidence.attempts() as i64)).filter(|&points| points < 0)
    }

    fn tally(&self) -> Tally {
        Tally::of_turns(self.search.evidence.attempts())
    }

    fn hint(&self) -> Option<String> {
        let answers = self.search.evidence.lies() + 1;
        Some(format!(
            "Rule a number out only when {answers} of my answers are against it.\nHISTORY has them."
        ))
    }

    fn give_up(&self) -> Reply {
        let evidence = &self.search.evidence;
        replies::gave_up(evidence.bounds().unwrap_or(evidence.range()).min())
            .comment("Any answer that says otherwise was a lie.")
    }

    fn advice(&self) -> Option<String> {
        let advice = "An answer may be false, so halving can lose the secret, and asking twice is too slow. \
            /lies.md on the web port explains a search that meets par.";
        Some(advice.into())
    }

    fn state(&self, reply: Reply, status: &RoundStatus) -> Reply {
        let reply = self.search.state(reply.key("game", "guess"), status, false);
        self.search
            .add_lies(status.add_keys(reply.key("adaptive", true)))
    }

    fn history(&self) -> Vec<Reply> {
        self.search.history()
    }
}
