//! A round against another player, whichever game it is.

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::record::Record;
use super::{Current, Session, Wait};
use crate::games::table::{Place, SeatRequest};
use crate::protocol::codec::Item;
use crate::protocol::command::Command;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::{Replies, Reply};
use crate::protocol::verb::Verb;
use crate::tables::{SeatEvent, SeatHandle};

pub struct TableRound {
    request: Arc<dyn SeatRequest>,
    pub handle: SeatHandle,
    pub verb: Verb,
    replies_sent: u64,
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

    pub fn may_be_rated(&self) -> bool {
        !self.is_over && matches!(self.request.place(), Place::Queue(_))
    }
}

impl Session {
    pub(super) fn sit_down(&mut self, request: &Arc<dyn SeatRequest>) -> Result<(), Refusal> {
        let leaving = if let Current::Table(round) = &self.current { Some(&round.handle) } else { None };
        let handle = self.shared.tables.sit(
            self.player,
            self.shared.accounts.shown_name(self.player),
            request,
            leaving,
        )?;
        self.leave_round();
        let (verb, request) = (handle.seat.referee.lock().verb(handle.seat.side), Arc::clone(request));
        self.last_board = request.board();
        self.current =
            Current::Table(Box::new(TableRound { request, handle, verb, replies_sent: 0, is_over: false }));
        self.wait = Some(Wait::Seat);
        Ok(())
    }

    /// `None` leaves the table.
    pub(super) fn play_at_table(&mut self, words: Option<&str>) -> Result<(), Refusal> {
        let Current::Table(round) = &self.current else { return Ok(()) };
        match words {
            Some(words) => round.handle.play(words)?,
            None => round.handle.leave(),
        }
        self.wait = Some(Wait::Seat);
        Ok(())
    }

    /// Somebody who has gone on to `NEW`, `QUIT` or the end of input (`None`) wants no partner any more.
    pub fn cancel_wait_if_leaving(&self, next: Option<&Item<'_>>) {
        let is_leaving = match next {
            Some(Item::Line { text, .. }) => match Command::parse(text) {
                Ok(Command::New(words)) => crate::games::parse(words).is_ok(),
                command => matches!(command, Ok(Command::Quit)),
            },
            Some(other) => *other == Item::Quit,
            None => true,
        };
        if let (true, Current::Table(round)) = (is_leaving, &self.current) {
            round.handle.cancel_wait();
        }
    }

    pub(super) fn poll_seat(&mut self, context: &mut Context<'_>, out: &mut Replies) -> Poll<()> {
        let Current::Table(round) = &mut self.current else { return Poll::Pending };
        let SeatEvent { reply, ends_game, rating } = ready!(round.handle.poll_event(context));
        let reply = if round.replies_sent == 0 && !ends_game { round.with_name(reply) } else { reply };
        (round.replies_sent, round.is_over, self.wait) = (round.replies_sent + 1, ends_game, None);
        self.announce(reply, Record::of_rating(rating), out);
        Poll::Ready(())
    }
}
