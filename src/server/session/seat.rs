//! A round at a table, whichever game it is.

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::coursework::names_task;
use super::handler::{Current, Handler, Wait};
use super::output::Output;
use super::record::Record;
use crate::games::seed::Seed;
use crate::games::table::{Place, Referee, SeatRequest};
use crate::protocol::argument;
use crate::protocol::codec::Item;
use crate::protocol::command::Command;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::server::tables::{SeatEvent, SeatHandle};

pub struct TableRound {
    request: Arc<dyn SeatRequest>,
    pub handle: SeatHandle,
    pub verb: Verb,
    replies_sent: u64,
    preview: Preview,
    /// The player has been told so.
    pub is_over: bool,
}

/// What has been seen of the input behind the waiting command.
#[derive(Default)]
struct Preview {
    items: u64,
    moves: u64,
    /// The game is sure to end within those moves.
    ends_game: bool,
    has_left: bool,
}

/// What an item will do to the round, when its turn comes.
enum Effect<'a> {
    /// With the words after the verb.
    Moves(&'a str),
    /// It stops the round, or is a terminal's key for giving up.
    Stops,
    /// It starts another round, logs in, or ends the connection, as the end of a script does.
    Leaves,
    Nothing,
}

impl TableRound {
    fn with_name(&self, reply: Reply) -> Reply {
        match self.request.place() {
            Place::Named(name) => reply.key("table", name),
            Place::League(name) => reply.key("league", name),
            Place::Queue(_) | Place::House => reply,
        }
    }

    pub fn state(&self, reply: Reply) -> Reply {
        let state = |referee: &dyn Referee, side| {
            referee.state(side, reply.clone(), self.is_over || self.handle.has_event())
        };
        self.with_name(self.handle.view(state).unwrap_or(reply))
    }

    pub fn history(&self) -> Vec<Reply> {
        self.handle
            .view(|referee, side| referee.history(side))
            .unwrap_or_else(|| vec![Reply::new("END").key("turns", 0_u64)])
    }

    /// In lower case.
    pub fn league(&self) -> Option<String> {
        self.request.place().league()
    }

    /// Whether the other seat may still be empty.
    pub fn may_be_alone(&self) -> bool {
        self.replies_sent <= 1
    }

    /// Is shown, in order, each item after the waiting command, and then perhaps the end of input (`None`). Somebody
    /// who leaves next, or before the game is sure to have ended, wants no partner any more.
    pub fn cancel_wait_if_leaving(&mut self, item: Option<&Item<'_>>) {
        let (handle, preview) = (&self.handle, &mut self.preview);
        if item.is_none() {
            handle.note_end_of_input();
        }
        if preview.has_left && item != Some(&Item::Quit) {
            return;
        }
        preview.items += 1;
        match item.map_or(Effect::Leaves, |item| effect(item, self.verb)) {
            Effect::Moves(words) => {
                preview.moves += 1;
                // The waiting command is the first move, unless it is the NEW.
                let count = self.replies_sent + preview.moves;
                preview.ends_game |= handle
                    .view(|referee, side| referee.is_sure_to_end(side, count, words))
                    == Some(true);
            }
            leaving @ (Effect::Stops | Effect::Leaves) => {
                preview.has_left = true;
                // A script cannot know how many moves an open-ended game takes, so any number may do.
                let length = handle.view(|referee, _| referee.length()).flatten();
                let may_do = match length {
                    Some(length) => self.replies_sent + preview.moves >= length,
                    None => matches!(leaving, Effect::Leaves) && preview.moves > 0,
                };
                if !(preview.ends_game || may_do) || preview.items == 1 {
                    handle.cancel_wait();
                }
            }
            Effect::Nothing => {}
        }
    }

    /// Whether leaving it now may change a rating or a league's scores.
    pub fn may_be_rated(&self) -> bool {
        !self.is_over && matches!(self.request.place(), Place::Queue(_) | Place::League(_))
    }
}

/// `verb` is that of the round's moves.
fn effect<'a>(item: &'a Item<'_>, verb: Verb) -> Effect<'a> {
    let Item::Line { text, .. } = item else {
        return if *item == Item::Quit {
            Effect::Stops
        } else {
            Effect::Nothing
        };
    };
    let (given, words) = match crate::games::parse_command(text) {
        Ok(Command::Play(given, words)) => (given, words),
        Ok(Command::Bare(words)) => (verb, words),
        Ok(Command::New(words)) if names_task(words) || crate::games::parse(words).is_ok() => {
            return Effect::Leaves;
        }
        Ok(Command::GiveUp) => return Effect::Stops,
        Ok(Command::Login(..) | Command::Quit) => return Effect::Leaves,
        _ => return Effect::Nothing,
    };
    match (given, argument::bit(words)) {
        (Verb::Move | Verb::Feedback, Ok(None)) => Effect::Stops,
        (Verb::Move, Err(_)) => Effect::Nothing,
        (Verb::Move, _) if argument::looks_like_bits(words) => Effect::Nothing,
        _ if given == verb => Effect::Moves(words),
        _ => Effect::Nothing,
    }
}

impl Handler {
    pub fn sit_down(
        &mut self,
        request: &Arc<dyn SeatRequest>,
        seed: Option<Seed>,
        out: &Output,
    ) -> Result<(), Refusal> {
        let leaving = if let Current::Table(round) = &self.current {
            Some(&round.handle)
        } else {
            None
        };
        let (name, seed) = (
            self.shared.accounts.shown_name(self.player),
            seed.unwrap_or_else(|| Seed::Drawn(rand::random())),
        );
        let handle = self
            .shared
            .tables
            .sit(self.player, name, request, &seed, leaving)?;
        self.leave_round(out);
        let verb = handle
            .view(|referee, side| referee.verb(side))
            .unwrap_or(Verb::Move);
        let (request, preview) = (Arc::clone(request), Preview::default());
        self.last_board = request.board();
        self.current = Current::Table(Box::new(TableRound {
            request,
            handle,
            verb,
            replies_sent: 0,
            preview,
            is_over: false,
        }));
        self.wait = Some(Wait::Seat);
        Ok(())
    }

    /// `None` leaves the table.
    pub fn play_at_table(&mut self, words: Option<&str>) -> Result<(), Refusal> {
        let Current::Table(round) = &self.current else {
            return Ok(());
        };
        match words {
            Some(words) => round.handle.play(words)?,
            None => round.handle.leave(),
        }
        self.wait = Some(Wait::Seat);
        Ok(())
    }

    pub fn poll_seat(&mut self, context: &mut Context<'_>, out: &mut Output) -> Poll<()> {
        let Current::Table(round) = &mut self.current else {
            return Poll::Pending;
        };
        let SeatEvent {
            reply,
            ends_game,
            is_recorded,
        } = ready!(round.handle.poll_event(context));
        let reply = if round.replies_sent == 0 && !ends_game {
            round.with_name(reply)
        } else {
            reply
        };
        (round.replies_sent, round.is_over, self.wait) = (round.replies_sent + 1, ends_game, None);
        round.preview = Preview::default();
        self.announce(reply, Record::of_table(is_recorded), out);
        // The reply may now be waiting for the disk.
        if self.wait.is_some() {
            self.poll_reply(context, out)
        } else {
            Poll::Ready(())
        }
    }
}
