//! The text of `HELP`.

use super::new::Game;
use super::refusal::{Code, Echo, Refusal};
use super::reply::Replies;
use super::verb::{VERBS, Verb};
use crate::leaderboard::Board;

#[derive(Clone, Copy)]
pub enum Topic {
    Game(Game),
    Verb(Verb),
}

impl Topic {
    pub fn named(word: &str) -> Result<Self, Refusal> {
        Game::named(word).map(Self::Game).or_else(|| Verb::named(word).map(Self::Verb)).ok_or_else(|| {
            let verbs = VERBS.map(|entry| entry.name).join(", ");
            Code::BadArgument
                .because(format!("There is no help on {}. Try forecast, duel, {verbs}.", Echo(word)))
        })
    }
}

const GAMES: &str = "\
NEW guess             find my number from 1 to 100
NEW feedback          think of a number, and I find it
NEW forecast          play 0 or 1, and fool my forecast
NEW duel              play 0 or 1 against somebody else";

const GUESS: &str = "\
I pick a number, from 1 to 100 unless you say otherwise. Type GUESS 50, or
just 50. HIGHER means that my number is higher. Halving finds it within par.
From 1 to 10, 50, 100 or 1000 a round is ranked: you get par + 1 - attempts
points, and lose a point an attempt if you walk away.
adaptive     I dodge for as long as I honestly can, so luck is no help
seed=WORD    the same number every time
table=WORD   a friend holds the number, after NEW feedback table=WORD";

const FEEDBACK: &str = "\
Think of a number, from 0 to 100 unless you say otherwise. I guess, and you
type FEEDBACK h, l or c, or just the letter:
h            your number is higher than my guess
l            your number is lower
c            my guess is correct
table=WORD   a friend guesses, after NEW guess table=WORD";

const FORECAST: &str = "\
I forecast your next bit before you send it. Type MOVE 0 or MOVE 1, or just
the digit. You win a point when I am wrong and lose one when I am right.
-1 stops. The moves you win among the first 100 go on the opponent's board.
constant, opposite, random      for practice
lab                             has a rule for you to find (the default)
shannon, aaronson, mindreader   learn your habits
STATE shows a hash of my seed, and at the end the seed, so you can check me.";

const DUEL: &str = "\
Both players send MOVE 0 or MOVE 1, unseen. The hider wins when the bits
differ, the forecaster when they match. Each reply waits for both moves.
    first terminal           second terminal
    NEW duel moves=10        NEW duel moves=10
    MOVE 1                   MOVE 0
TABLES shows who is waiting; table=WORD meets a friend in private.
Public duels of 100 or 1000 moves between logged-in players are rated.
Once both have moved, leaving or running out of time loses.";

const LOGIN: &str = "\
The first use of a name registers it. A name has letters, digits and ._@+-
The password is the rest of the line. Others on the network can read it, so
do not use one that matters. What you won as a guest does not carry over.";

const TOP: &str = "\
A solo score is the sum of your last 20 results. A duel score is your rating
minus twice its uncertainty. The boards:";

pub fn write(topic: Option<Topic>, out: &mut Replies) {
    let remarks = |out: &mut Replies, text: &str| text.lines().for_each(|line| out.remark(line));
    let summary = |out: &mut Replies, verb: Verb| {
        out.remark(format_args!("{:22}{}", verb.entry().usage, verb.entry().summary));
    };
    match topic {
        None => {
            remarks(out, GAMES);
            VERBS.iter().for_each(|entry| summary(out, entry.verb));
            out.remark("During a round the verb is optional: just type 50, h or 1.");
        }
        Some(Topic::Game(game)) => {
            out.remark(game.usage());
            let text = match game {
                Game::Guess => GUESS,
                Game::Feedback => FEEDBACK,
                Game::Forecast => FORECAST,
                Game::Duel => DUEL,
            };
            remarks(out, text);
        }
        Some(Topic::Verb(verb)) => {
            summary(out, verb);
            match verb {
                Verb::New => {
                    remarks(out, GAMES);
                    out.remark("HELP and a game's name gives its rules and options.");
                }
                Verb::Move => remarks(out, FORECAST),
                Verb::Tables => remarks(out, DUEL),
                Verb::Login => remarks(out, LOGIN),
                Verb::Top => {
                    remarks(out, TOP);
                    Board::all().for_each(|board| out.remark(format_args!("  {board}")));
                }
                _ => {}
            }
        }
    }
    out.line("END");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_page_fits_a_terminal() {
        let words = VERBS.iter().map(|entry| entry.name).chain(["forecast", "duel"]);
        for topic in words.map(|word| Topic::named(word).ok()).chain([None]) {
            let mut out = Replies::default();
            write(topic, &mut out);
            let page = String::from_utf8(out.bytes).unwrap();
            assert!(page.lines().count() <= 22 && page.lines().all(|line| line.len() < 80), "{page}");
        }
    }
}
