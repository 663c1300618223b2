//! A round at a table, whichever game it is.

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::client::{Client, Earned, Wait};
use super::rounds::Played;
use crate::games::seed::Seed;
use crate::games::table::{Referee, SeatRequest, TableKind};
use crate::protocol::argument;
use crate::protocol::codec::Item;
use crate::protocol::command::Command;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::server::tables::{SeatEvent, SeatHandle};

const ITEMS_SEEN_IN_MID_GAME: u64 = 32;

pub struct TableRound {
    request: Arc<dyn SeatRequest>,
    handle: SeatHandle,
    verb: Verb,
    replies_sent: u64,
    preview: Preview,
    /// The player has been told that the game is over.
    is_over: bool,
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
    /// It makes a move with these words.
    Moves(&'a str),
    /// It stops the round, or is a terminal's key for giving up.
    Stops,
    /// It starts another round, logs in, or ends the connection, as the end of a script does.
    Leaves,
    Nothing,
}

impl TableRound {
    /// Takes a seat, and gives up the seat of `leaving` only if that succeeds. The reply comes from the table.
    pub fn sit(
        request: &Arc<dyn SeatRequest>,
        seed: Option<Seed>,
        leaving: Option<&Self>,
        client: &Client<'_>,
    ) -> Result<Self, Refusal> {
        let name = client.shared.accounts.shown_name(client.player);
        let seed = seed.unwrap_or_else(|| Seed::Drawn(rand::random()));
        let leaving = leaving.map(|round| &round.handle);
        let handle = client
            .shared
            .tables
            .sit(client.player, name, request, &seed, leaving)?;
        Ok(Self {
            request: Arc::clone(request),
            verb: handle
                .view(|referee, side| referee.verb(side))
                .unwrap_or(Verb::Move),
            handle,
            replies_sent: 0,
            preview: Preview::default(),
            is_over: false,
        })
    }

    pub fn play(&self, words: &str) -> Played {
        self.handle.play(words)?;
        Ok(Some(Wait::Table))
    }

    pub fn give_up(&self) -> Played {
        self.handle.leave();
        Ok(Some(Wait::Table))
    }

    /// Ready when the table has the reply to the waiting command.
    pub fn poll_reply(&mut self, context: &mut Context<'_>) -> Poll<(Reply, Earned)> {
        let SeatEvent {
            mut reply,
            ends_game,
            is_recorded,
            ..
        } = ready!(self.handle.poll_event(context));
        if self.replies_sent == 0 && !ends_game {
            reply = self.with_name(reply);
        }
        self.replies_sent += 1;
        self.is_over = ends_game;
        self.preview = Preview::default();
        Poll::Ready((
            reply,
            Earned {
                is_unsaved: is_recorded,
                ..Earned::default()
            },
        ))
    }

    /// Gives up the seat with no reply. In a public duel or a league, that may be a loss to save.
    pub fn leave(self, client: &mut Client<'_>) {
        let may_be_rated = !self.is_over
            && matches!(
                self.request.table_kind(),
                TableKind::Queue(_) | TableKind::League(_)
            );
        drop(self);
        if may_be_rated && client.player.account().is_some() {
            client.save_forfeit();
        }
    }

    /// The verb of its moves, until it is over.
    pub fn verb(&self) -> Option<Verb> {
        (!self.is_over).then_some(self.verb)
    }

    fn with_name(&self, reply: Reply) -> Reply {
        match self.request.table_kind() {
            TableKind::Named(name) => reply.key("table", name),
            TableKind::League(name) => reply.key("league", name),
            TableKind::Queue(_) | TableKind::House => reply,
        }
    }

    pub fn state(&self, reply: Reply) -> Reply {
        let state = |referee: &dyn Referee, side| {
            referee.state(side, reply.clone(), self.is_over || self.handle.has_event())
        };
        let reply = self.with_name(self.handle.view(state).unwrap_or(reply));
        self.handle.add_state(reply)
    }

    pub fn history(&self) -> Vec<Reply> {
        self.handle
            .view(|referee, side| referee.history(side))
            .unwrap_or_else(|| vec![Reply::new("END").key("turns", 0_u64)])
    }

    /// The league's name in lower case, if the table is in one.
    pub fn league(&self) -> Option<String> {
        self.request.table_kind().league()
    }

    /// Whether later input can end a wait: the seat is interactive, or the other may still be empty.
    pub fn can_cancel_wait(&self) -> bool {
        self.replies_sent <= 1 || self.request.is_interactive()
    }

    /// Whether to look at another of the items behind the waiting command. An interactive seat looks again at every
    /// move, so in mid-game it looks at only a few.
    pub fn wants_preview(&self) -> bool {
        self.replies_sent <= 1 || self.preview.items < ITEMS_SEEN_IN_MID_GAME
    }

    /// Ends the wait for a partner if the player leaves next, or before the game is sure to have ended.
    /// An interactive seat is left at once, whatever it waits for.
    ///
    /// Call it with each item behind the waiting command, in order, and then with `None` if the input has ended.
    pub fn cancel_wait_if_leaving(&mut self, item: Option<&Item>) {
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
            Effect::Stops | Effect::Leaves if self.request.is_interactive() => {
                preview.has_left = true;
                handle.leave();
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
}

/// `verb` is the verb that the round's moves take.
fn effect<'a>(item: &'a Item, verb: Verb) -> Effect<'a> {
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
        Ok(Command::New(words))
            if argument::names_task(words) || crate::games::parse(words).is_ok() =>
        {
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
