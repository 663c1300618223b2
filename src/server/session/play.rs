//! Passes a move to the round under way, if it is that round's kind of move.

use super::handler::{Current, Handler};
use super::output::Output;
use crate::protocol::argument::{self, split_word};
use crate::protocol::command;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::verb::Verb;

impl Handler {
    #[inline]
    pub fn play(
        &mut self,
        verb: Verb,
        words: &str,
        is_bare: bool,
        out: &mut Output,
    ) -> Result<(), Refusal> {
        let expected = self.expected_verb().ok_or_else(|| self.no_game())?;
        match self.current {
            Current::Solo(_) if verb == expected => self.play_solo(words, is_bare, out),
            Current::Table(_) if verb == Verb::Move && argument::bit(words) == Ok(None) => {
                self.play_at_table(None)
            }
            Current::Table(_) if verb == expected => self.play_at_table(Some(words)),
            _ if verb == Verb::Moves && expected == Verb::Move => {
                self.play_bits(words, is_bare, out)
            }
            _ => Err(Code::WrongGame.because(format!(
                "That is for another game. {}",
                expected.expectation()
            ))),
        }
    }

    pub fn play_bare(&mut self, line: &str, out: &mut Output) -> Result<(), Refusal> {
        let word = split_word(line).0;
        let verb = match self.expected_verb() {
            Some(Verb::Move) if argument::looks_like_bits(line) => Verb::Moves,
            Some(Verb::Move) if argument::looks_numeric(word) => Verb::Move,
            _ if argument::looks_numeric(word) => Verb::Guess,
            _ if argument::looks_like_answer(word) => Verb::Feedback,
            expected => {
                // A verb comes here only if it is a game's name too.
                return match (Verb::named(word), expected) {
                    (Some(_), None) => self.start(word, out),
                    (Some(verb), Some(_)) => self.play(verb, "", true, out),
                    (None, _) => Err(command::unknown(line, expected)),
                };
            }
        };
        self.play(verb, line, true, out)
    }

    pub fn give_up(&mut self, out: &mut Output) -> Result<(), Refusal> {
        match self.current {
            _ if self.expected_verb().is_none() => {
                Err(Code::NoGame.because("No round is under way. NEW starts one, and QUIT leaves."))
            }
            Current::Table(_) => self.play_at_table(None),
            _ => {
                self.give_up_solo(out);
                Ok(())
            }
        }
    }

    /// The verb of the round under way.
    #[inline]
    fn expected_verb(&self) -> Option<Verb> {
        match &self.current {
            Current::Solo(solo) if !solo.status.is_over => Some(solo.round.verb()),
            Current::Table(round) if !round.is_over => Some(round.verb),
            _ => None,
        }
    }

    pub fn no_game(&self) -> Refusal {
        Code::NoGame.because(match self.current {
            Current::None => "No round is under way. NEW starts one; HELP lists the games.",
            _ => "That round is over. Type NEW to play again.",
        })
    }
}
