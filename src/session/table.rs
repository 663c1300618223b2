//! Rounds against another player. The session keeps its own view, built only from what it has been told.

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use skillratings::Outcomes;

use super::{Round, Session, Wait, wrong_game};
use crate::games::bit::Turns;
use crate::games::search::{Answer, Search};
use crate::games::setup::Wish;
use crate::leaderboard::{Board, Rating};
use crate::lobby::{Action, Event, Reason, Role, SitError};
use crate::protocol::argument;
use crate::protocol::codec::Item;
use crate::protocol::command::Command;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::{Line, Replies};
use crate::protocol::turns;
use crate::protocol::verb::Verb;
use crate::tables::{Chair, Letter};

pub enum View {
    Guesser(Search),
    /// With the guess that awaits an answer.
    Holder(Search, Option<i64>),
    Duel(Duel),
}

#[derive(Clone)]
pub struct Duel {
    pub is_hider: bool,
    pub length: u64,
    pub turns: Turns,
    pub opponent: Option<Arc<str>>,
}

impl Duel {
    pub fn role(&self) -> &'static str {
        if self.is_hider { "hider" } else { "forecaster" }
    }

    pub fn with_progress<'a>(&self, line: Line<'a>) -> Line<'a> {
        let (score, moves) = (
            if self.is_hider { self.turns.hider_score() } else { -self.turns.hider_score() },
            self.turns.count(),
        );
        line.key("score", score)
            .key("moves", moves)
            .key("left", self.length - moves)
            .key_if("opponent", self.opponent.as_deref())
    }
}

pub struct TableRound {
    pub name: Option<Arc<str>>,
    pub view: View,
    /// `None` once the player has been told that the game is over.
    pub chair: Option<Chair>,
}

impl TableRound {
    pub fn expected_verb(&self) -> Option<Verb> {
        self.chair.as_ref().map(|_| match self.view {
            View::Guesser(_) => Verb::Guess,
            View::Holder(..) => Verb::Feedback,
            View::Duel(_) => Verb::Move,
        })
    }

    /// Returns whether that may have cost a rating.
    pub fn give_up_seat(&self) -> bool {
        self.chair.as_ref().map(Chair::leave).is_some() && self.name.is_none()
    }
}

impl Session {
    pub(super) fn sit_down(
        &mut self,
        name: Option<Arc<str>>,
        wish: Wish,
        out: &mut Replies,
    ) -> Result<(), Refusal> {
        let (chair, role) =
            self.shared().tables.sit(self.player, name.as_deref(), wish, self.chair()).map_err(refusal)?;
        self.leave_round();
        self.last_board = if matches!(wish, Wish::Duel(_)) { Board::Duel } else { Board::DEFAULT };
        let view = match role {
            Role::Guesser(range) => {
                let line = turns::with_range(out.line("OK").key("game", "guess"), range).key("ranked", false);
                line.key_if("table", name.as_deref())
                    .comment("Type your guess; the reply comes when your partner has answered.");
                View::Guesser(Search::new(range))
            }
            Role::Holder(range) => {
                self.wait = Some(Wait::Partner);
                View::Holder(Search::new(range), None)
            }
            Role::Hider { moves } | Role::Forecaster { moves } => {
                let duel = Duel {
                    is_hider: matches!(role, Role::Hider { .. }),
                    length: moves,
                    turns: Turns::default(),
                    opponent: None,
                };
                let line = out.line("OK").key("game", "duel").key("role", duel.role()).key("moves", moves);
                line.key_if("table", name.as_deref()).comment(format_args!(
                    "You win when the bits {}. Type 0 or 1; the reply comes when an opponent has moved.",
                    if duel.is_hider { "differ" } else { "match" }
                ));
                View::Duel(duel)
            }
        };
        self.round = Round::Table(Box::new(TableRound { name, view, chair: Some(chair) }));
        Ok(())
    }

    pub(super) fn play_at_table(&mut self, verb: Verb, rest: &str) -> Result<(), Refusal> {
        let Round::Table(round) = &mut self.round else { return Ok(()) };
        let action = match (&mut round.view, verb) {
            (View::Guesser(search), Verb::Guess) => {
                Some(Action::Guess(argument::guess(rest, search.range())?))
            }
            (View::Holder(search, question), Verb::Feedback) => {
                let answer = argument::answer(rest)?;
                if let Some(guess) = question.take() {
                    // The referee reports a conflict.
                    let _ = search.record(guess, answer);
                }
                Some(Action::Answer(answer))
            }
            (View::Duel(_), Verb::Move) => argument::bit(rest)?.map(Action::Move),
            (_, Verb::Move) if argument::bit(rest) == Ok(None) => None,
            _ => return Err(wrong_game(round.expected_verb())),
        };
        if let Some(chair) = &round.chair {
            action.map_or_else(|| chair.leave(), |action| chair.act(action));
            self.wait = Some(Wait::Partner);
        }
        Ok(())
    }

    /// Somebody who has gone on to `NEW`, `QUIT` or the end of input (`None`) wants no partner any more.
    pub fn foresee(&self, next: Option<&Item<'_>>) {
        let Some(chair) = self.chair() else { return };
        let moves_on = match next {
            Some(Item::Line { text, .. }) => {
                matches!(Command::parse(text), Ok(Command::New(..) | Command::Again | Command::Quit))
            }
            Some(other) => *other == Item::Quit,
            None => true,
        };
        if moves_on {
            chair.stop_awaiting_partner();
        }
    }

    pub(super) fn poll_partner(&mut self, context: &mut Context<'_>, out: &mut Replies) -> Poll<()> {
        let Round::Table(round) = &mut self.round else { return Poll::Pending };
        let Some(chair) = &mut round.chair else { return Poll::Pending };
        let Letter { event, opponent, rating } = ready!(chair.poll_letter(context));
        self.wait = None;
        if event.ends_game() {
            round.chair = None;
        }
        match (&mut round.view, event) {
            (View::Duel(duel), _) => {
                duel.opponent =
                    duel.opponent.take().or_else(|| Some(self.shared.accounts.shown_name(opponent?)));
                if let Event::Played(turn, _) = event {
                    duel.turns.push(turn);
                }
                let (duel, receipt) = (duel.clone(), rating.map(|_| self.shared().saves.receipt()));
                self.reply_when_saved(receipt, out, move |out, saved| {
                    write_duel_event(out, &duel, event, rating, saved)
                });
            }
            (View::Guesser(search), Event::Answered(guess, answer)) => {
                // The referee passes on no answer that conflicts.
                let _ = search.record(guess, answer);
                match answer {
                    Answer::Correct => {
                        turns::correct(out, guess, search.attempts(), search.range()).comment(turns::FOUND)
                    }
                    _ => turns::miss(out, guess, answer, search.attempts()),
                }
            }
            (View::Holder(search, question), Event::Asked(guess)) => {
                *question = Some(guess);
                match search.attempts() {
                    0 => turns::first_question(out, guess, search.range())
                        .key_if("table", round.name.as_deref())
                        .comment(turns::HOW_TO_ANSWER),
                    answered => drop(turns::question(out, guess, answered + 1)),
                }
            }
            (View::Holder(search, _), Event::Answered(guess, _)) => {
                turns::solved(out, guess, search.attempts()).comment(turns::AGAIN)
            }
            (View::Holder(search, _), Event::Contradicted(conflict)) => {
                turns::impossible(out, search.attempts(), conflict)
            }
            (_, event) => over(out, event).comment(why_over(event)),
        }
        Poll::Ready(())
    }

    fn chair(&self) -> Option<&Chair> {
        if let Round::Table(round) = &self.round { round.chair.as_ref() } else { None }
    }
}

fn write_duel_event(out: &mut Replies, duel: &Duel, event: Event, rating: Option<Rating>, saved: bool) {
    let with_result = |line| with_result(line, event.outcome(), rating, saved);
    if let Event::Played(turn, outcome) = event {
        let line = out.line(if turn.matched() == duel.is_hider { "LOST" } else { "WON" });
        let line = duel.with_progress(line.key("yours", turn.yours).key("theirs", turn.theirs));
        with_result(line).comment_if(outcome.map(|_| turns::AGAIN));
    } else {
        duel.with_progress(with_result(over(out, event))).comment(why_over(event));
    }
}

fn with_result(line: Line<'_>, outcome: Option<Outcomes>, rating: Option<Rating>, saved: bool) -> Line<'_> {
    let result = outcome.map(|outcome| match outcome {
        Outcomes::WIN => "win",
        Outcomes::LOSS => "loss",
        Outcomes::DRAW => "draw",
    });
    match (line.key_if("result", result), rating) {
        (line, Some(Rating { rating, rank })) => {
            line.key("rating", rating).key("rank", rank).key("saved", saved)
        }
        (line, None) => line,
    }
}

fn over(out: &mut Replies, event: Event) -> Line<'_> {
    let reason = match event {
        Event::Over(Reason::Timeout, _) => "timeout",
        Event::Over(Reason::NoPartner, _) => "no_partner",
        Event::Over(Reason::Impossible, _) => "impossible",
        _ => "left",
    };
    out.line("OVER").key("reason", reason)
}

fn why_over(event: Event) -> &'static str {
    match event {
        Event::Over(Reason::Timeout, _) => "The time for a move ran out. NEW takes a seat again.",
        Event::Over(Reason::NoPartner, _) => {
            "Nobody took the other seat. That cost you nothing. NEW waits again."
        }
        Event::Over(Reason::Impossible, _) => {
            "Your partner's answers leave no number. NEW takes a seat again."
        }
        _ => "A player left the table. NEW takes a seat again.",
    }
}

fn refusal(error: SitError) -> Refusal {
    match error {
        SitError::Taken => Code::SeatTaken
            .because("Somebody has that seat. Take the other one if it is free, or another table=."),
        SitError::OtherGame => {
            Code::SeatTaken.because("That table is in use for another kind of game. Pick another table=.")
        }
        SitError::OtherRange(range) => {
            Code::BadRange.because(format!("That table plays from {range}. Give the same range, or none."))
        }
        SitError::OtherLength(moves) => {
            Code::BadRange.because(format!("That table plays moves={moves}. Give the same, or none."))
        }
        SitError::NoRoom => Code::Busy.because("Every table is in use. Try again soon, or play the server."),
    }
}
