//! The referee of one game between two players.

use skillratings::Outcomes;

use crate::games::bit::{Bit, Turn};
use crate::games::range::Range;
use crate::games::search::{Answer, Conflict, Search};
use crate::games::setup::{DEFAULT_DUEL_MOVES, DEFAULT_RANGE, Wish};

/// The guesser at a number table, the hider in a duel.
pub const FIRST: usize = 0;
/// The holder of the number, or the forecaster.
pub const SECOND: usize = 1;

/// A seat as it was granted, with nothing left open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Guesser(Range),
    Holder(Range),
    Hider { moves: u64 },
    Forecaster { moves: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SitError {
    Taken,
    OtherGame,
    OtherRange(Range),
    OtherLength(u64),
    NoRoom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Guess(i64),
    Answer(Answer),
    Move(Bit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Left,
    Timeout,
    NoPartner,
    Impossible,
}

/// The reply to one command of one seat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Asked(i64),
    Answered(i64, Answer),
    Contradicted(Conflict),
    /// With the outcome, if that was the last move.
    Played(Turn, Option<Outcomes>),
    Over(Reason, Option<Outcomes>),
}

impl Event {
    pub fn ends_game(self) -> bool {
        match self {
            Self::Asked(_) => false,
            Self::Answered(_, answer) => answer == Answer::Correct,
            Self::Played(_, outcome) => outcome.is_some(),
            Self::Contradicted(_) | Self::Over(..) => true,
        }
    }

    pub fn outcome(self) -> Option<Outcomes> {
        match self {
            Self::Played(_, outcome) | Self::Over(_, outcome) => outcome,
            _ => None,
        }
    }
}

/// What each side is told, if anything.
pub type Events = [Option<Event>; 2];

pub enum Rules {
    Number { search: Search, guess: Option<i64>, asked: bool },
    Duel { length: u64, played: u64, hider_score: i64, bits: [Option<Bit>; 2] },
}

impl Rules {
    pub fn new(wish: Wish) -> Self {
        match wish {
            Wish::Guesser(range) | Wish::Holder(range) => Self::Number {
                search: Search::new(range.unwrap_or(DEFAULT_RANGE)),
                guess: None,
                asked: false,
            },
            Wish::Duel(moves) => Self::Duel {
                length: moves.unwrap_or(DEFAULT_DUEL_MOVES),
                played: 0,
                hider_score: 0,
                bits: [None; 2],
            },
        }
    }

    /// The side that `wish` would take, given which sides are taken.
    pub fn admit(&self, wish: Wish, taken: [bool; 2]) -> Result<(usize, Role), SitError> {
        let (side, role, mismatch) = match (self, wish) {
            (Self::Number { search, .. }, Wish::Guesser(wanted) | Wish::Holder(wanted)) => {
                let range = search.range();
                let mismatch = wanted.filter(|&wanted| wanted != range).map(|_| SitError::OtherRange(range));
                match wish {
                    Wish::Guesser(_) => (FIRST, Role::Guesser(range), mismatch),
                    _ => (SECOND, Role::Holder(range), mismatch),
                }
            }
            (&Self::Duel { length: moves, .. }, Wish::Duel(wanted)) => {
                let mismatch = wanted.filter(|&wanted| wanted != moves).map(|_| SitError::OtherLength(moves));
                match taken[FIRST] {
                    false => (FIRST, Role::Hider { moves }, mismatch),
                    true => (SECOND, Role::Forecaster { moves }, mismatch),
                }
            }
            _ => return Err(SitError::OtherGame),
        };
        if taken[side] { Err(SitError::Taken) } else { mismatch.map_or(Ok((side, role)), Err) }
    }

    /// Whether `side` has sent a command that is not answered yet. Otherwise it is that side's turn.
    pub fn is_waiting(&self, side: usize) -> bool {
        match self {
            Self::Number { guess, .. } if side == FIRST => guess.is_some(),
            Self::Number { asked, .. } => !asked,
            Self::Duel { bits, .. } => bits[side].is_some(),
        }
    }

    /// Puts to the holder a guess that was made before they sat down.
    pub fn on_pairing(&mut self) -> Events {
        match self {
            Self::Number { guess: Some(guess), asked, .. } => {
                *asked = true;
                [None, Some(Event::Asked(*guess))]
            }
            _ => [None; 2],
        }
    }

    pub fn act(&mut self, side: usize, action: Action, paired: bool) -> Events {
        match (&mut *self, action) {
            (Self::Number { guess, .. }, Action::Guess(number)) => {
                *guess = Some(number);
                if paired { self.on_pairing() } else { [None; 2] }
            }
            (Self::Number { search, guess, asked }, Action::Answer(answer)) => {
                let Some(guess) = guess.take() else { return [None; 2] };
                *asked = false;
                let answered = Some(Event::Answered(guess, answer));
                match search.record(guess, answer) {
                    Ok(()) => [answered, answered.filter(|event| event.ends_game())],
                    Err(conflict) => {
                        [Event::Over(Reason::Impossible, None), Event::Contradicted(conflict)].map(Some)
                    }
                }
            }
            (Self::Duel { length, played, hider_score, bits }, Action::Move(bit)) => {
                bits[side] = Some(bit);
                let [Some(hidden), Some(forecast)] = *bits else { return [None; 2] };
                *bits = [None; 2];
                *played += 1;
                *hider_score += if hidden == forecast { -1 } else { 1 };
                let event = |yours, theirs, score: i64| {
                    let outcome =
                        [Outcomes::LOSS, Outcomes::DRAW, Outcomes::WIN][(score.signum() + 1) as usize];
                    Some(Event::Played(Turn { yours, theirs }, (played == length).then_some(outcome)))
                };
                [event(hidden, forecast, *hider_score), event(forecast, hidden, -*hider_score)]
            }
            _ => [None; 2],
        }
    }

    /// Ends the game early. A duel in which both have moved is lost by the one side that is `at_fault`.
    pub fn abandon(&self, reason: Reason, at_fault: [bool; 2]) -> Events {
        let decided = matches!(self, Self::Duel { played: 1.., .. }) && at_fault[FIRST] != at_fault[SECOND];
        at_fault.map(|lost| {
            Some(Event::Over(reason, decided.then_some(if lost { Outcomes::LOSS } else { Outcomes::WIN })))
        })
    }
}
