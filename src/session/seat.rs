//! A round against another player, whichever game it is.

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::handler::{Current, Handler, Wait};
use super::output::Output;
use super::record::Record;
use crate::games::seed::Seed;
use crate::games::table::{Place, SeatRequest};
use crate::protocol::codec::Item;
use crate::protocol::command::Command;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::tables::{SeatEvent, SeatHandle};

pub struct TableRound {
    request: Arc<dyn SeatRequest>,
    pub handle: SeatHandle,
    pub verb: Verb,
    replies_sent: u64,
    has_previewed: bool,
    /// The player has been told so.
    pub is_over: bool,
}

impl TableRound {
    fn with_name(&self, reply: Reply) -> Reply {
        if let Place::Named(name) = self.request.place() { reply.key("table", name) } else { reply }
    }

    pub fn state(&self, reply: Reply) -> Reply {
        let (seat, is_over) = (&self.handle.seat, self.is_over || self.handle.has_event());
        self.with_name(seat.referee.lock().state(seat.side, reply, is_over))
    }

    pub fn history(&self) -> Vec<Reply> {
        self.handle.seat.referee.lock().history(self.handle.seat.side)
    }

    /// Whether the other seat may still be empty.
    pub fn may_be_alone(&self) -> bool {
        self.replies_sent <= 1
    }

    /// Is shown, in order, each item after the waiting command, and then perhaps the end of input (`None`).
    /// Somebody who goes straight on to `NEW`, `QUIT` or the end wants no partner any more.
    pub fn cancel_wait_if_leaving(&mut self, item: Option<&Item<'_>>) {
        let is_leaving = match item {
            Some(Item::Line { text, .. }) => match Command::parse(text) {
                Ok(Command::New(words)) => crate::games::parse(words).is_ok(),
                command => matches!(command, Ok(Command::Quit)),
            },
            Some(other) => *other == Item::Quit,
            None => true,
        };
        if !std::mem::replace(&mut self.has_previewed, true) && is_leaving {
            self.handle.cancel_wait();
        }
    }

    pub fn may_be_rated(&self) -> bool {
        !self.is_over && matches!(self.request.place(), Place::Queue(_))
    }
}

impl Handler {
    pub fn sit_down(
        &mut self,
        request: &Arc<dyn SeatRequest>,
        _seed: Option<Seed>,
        out: &Output,
    ) -> Result<(), Refusal> {
        let leaving = if let Current::Table(round) = &self.current { Some(&round.handle) } else { None };
        let handle = self.shared.tables.sit(
            self.player,
            self.shared.accounts.shown_name(self.player),
            request,
            leaving,
        )?;
        self.leave_round(out);
        let (verb, request) = (handle.seat.referee.lock().verb(handle.seat.side), Arc::clone(request));
        self.last_board = request.board();
        self.current = Current::Table(Box::new(TableRound {
            request,
            handle,
            verb,
            replies_sent: 0,
            has_previewed: false,
            is_over: false,
        }));
        self.wait = Some(Wait::Seat);
        Ok(())
    }

    /// `None` leaves the table.
    pub fn play_at_table(&mut self, words: Option<&str>) -> Result<(), Refusal> {
        let Current::Table(round) = &self.current else { return Ok(()) };
        match words {
            Some(words) => round.handle.play(words)?,
            None => round.handle.leave(),
        }
        self.wait = Some(Wait::Seat);
        Ok(())
    }

    pub fn poll_seat(&mut self, context: &mut Context<'_>, out: &mut Output) -> Poll<()> {
        let Current::Table(round) = &mut self.current else { return Poll::Pending };
        let SeatEvent { reply, ends_game, rating } = ready!(round.handle.poll_event(context));
        let reply = if round.replies_sent == 0 && !ends_game { round.with_name(reply) } else { reply };
        (round.replies_sent, round.is_over, self.wait) = (round.replies_sent + 1, ends_game, None);
        round.has_previewed = false;
        let reply =
            rating.iter().fold(reply, |reply, new| reply.key("rating", new.rating).key("rank", new.rank));
        self.announce(reply, Record::of_table(rating.is_some()), out);
        Poll::Ready(())
    }
}
