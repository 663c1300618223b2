//! The one seam through which something else, such as a course, plugs into the game server.
//!
//! An [`Extension`] lives as long as the server, and gives each connection an [`Observer`]. Every method has a default
//! that does nothing, so `()` is the plain game server.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use serde_json::{Value, json};

pub use super::wire_log::Lines;
use crate::games::solo::{End, Round, Solo};
use crate::protocol::opener::Foreign;
use crate::protocol::player::AccountId;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::store::Persistent;

pub trait Extension: Send + Sync {
    /// Called for each new connection.
    fn connect(self: Arc<Self>, _link: Link) -> Attachment {
        Attachment {
            observer: Box::new(()),
            reads_lines: false,
            account: None,
        }
    }

    /// State of its own that the writer thread should load and save.
    fn persistent(self: Arc<Self>) -> Option<Arc<dyn Persistent>> {
        None
    }

    /// Pages of its own, for the web port.
    fn routes(self: Arc<Self>) -> Router {
        Router::new()
    }

    /// The parameters of a viewer's URL that [`Extension::scoreboard`] reads.
    fn scoreboard_parameters(&self) -> &'static [&'static str] {
        &[]
    }

    /// A JSON object whose members join the scoreboard's state. `query` has those parameters.
    fn scoreboard(&self, _query: &BTreeMap<String, String>) -> Value {
        json!({})
    }

    /// Called when the server begins to stop, before its last commit.
    fn stop(&self) {}
}

impl Extension for () {}

/// How a client is connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Plain,
    Tls,
    WebSocket,
}

impl Link {
    /// The refusal for a drill that is asked for over a WebSocket.
    pub fn no_drill() -> Refusal {
        Code::NotAllowed.because(
            "A WebSocket carries whole lines, so it has no drill. Use a TCP socket for that.",
        )
    }
}

/// What an extension adds to one connection.
pub struct Attachment {
    pub observer: Box<dyn Observer>,
    /// Whether the observer wants [`Event::Lines`], which cost time on every move.
    pub reads_lines: bool,
    /// The account that the connection starts as, in place of a guest.
    pub account: Option<AccountId>,
}

/// Watches one connection, from that connection's task. It must not block.
pub trait Observer: Send {
    /// May answer a command in the server's place. Moves and `NEW` never come here.
    fn answer(&mut self, _verb: Verb, _words: &str) -> Option<Answer> {
        None
    }

    /// May make a round of the words after `NEW` when they are no game, such as `task=search`.
    fn plan(&mut self, _words: &str) -> Option<Result<Planned, Refusal>> {
        None
    }

    /// Called before each solo round. Returning `Some` asks for [`Observer::moved`] on that round.
    fn start_round(&mut self, _start: &RoundStart<'_>) -> Option<Supervision> {
        None
    }

    /// Called after each move of a supervised round, `GIVEUP` included. `now` is when its line arrived.
    fn moved(&mut self, _round: &dyn Round, _end: Option<End>, _now: Instant) -> News {
        News::None
    }

    /// The ordinary moves before this turn may be played as a batch, with no call of [`Observer::moved`].
    fn next_turn_to_see(&self, _is_supervised: bool) -> u64 {
        0
    }

    /// Adds the [`News`] of the last line to its reply. `is_saved` says that a commit has succeeded since.
    fn annotate(&mut self, reply: Reply, _is_saved: bool) -> Reply {
        reply
    }

    /// Called after a good `LOGIN`, whose reply it may add to.
    fn logged_in(&mut self, _account: AccountId, reply: Reply) -> (Reply, News) {
        (reply, News::None)
    }

    fn event(&mut self, _event: Event<'_>) {}
}

impl Observer for () {
    fn next_turn_to_see(&self, _is_supervised: bool) -> u64 {
        u64::MAX
    }
}

/// An observer's answer to a command.
pub enum Answer {
    Replies(Vec<Reply>),
    Refusal(Refusal),
    ReplyWithNews(Reply, News),
    /// Logs the connection in under this name, with no check of the password.
    LogIn(AccountId, Arc<str>),
}

/// What an observer makes of a `NEW`.
pub enum Planned {
    Round(Plan),
    /// The round under way is left, and none starts.
    Reply(Reply, News),
}

pub struct Plan {
    pub game: Arc<dyn Solo>,
    /// Turns the drill on until the next `NEW`.
    pub drill: bool,
    /// Until the next `NEW`, each reply leaves this long after its line arrived.
    pub delay: Option<Duration>,
    /// Until the next `NEW`, some replies have a `#` line before them, in the same write.
    pub notes: bool,
}

pub struct RoundStart<'a> {
    pub game: &'a dyn Solo,
    /// How `game` displays.
    pub words: &'a str,
    /// Whether it is the round of the observer's last [`Plan`].
    pub is_planned: bool,
    pub is_seeded: bool,
    pub is_drilled: bool,
    pub now: Instant,
}

/// How an observer wants a round to open.
#[derive(Default)]
pub struct Supervision {
    /// A game to play in place of the one that was asked for. It is never ranked.
    pub dealt: Option<Arc<dyn Solo>>,
    /// Makes the opening reply pause for a long while, just before a byte that the client needs.
    pub stalls: bool,
    /// No hint, and no `STATE`, tells the player which numbers are left.
    pub is_unaided: bool,
    /// Keys to append to the opening reply.
    pub keys: Vec<(&'static str, String)>,
    /// A sentence for that reply's comment. It replaces the server's own caveats.
    pub caveat: Option<&'static str>,
}

/// Whether an observer has something to add to a reply, by [`Observer::annotate`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum News {
    #[default]
    None,
    Ready,
    /// The reply must wait for the next commit.
    AfterCommit,
}

pub enum Event<'a> {
    /// The lines that came and went, escaped and with passwords hidden.
    Lines(Lines<'a>),
    /// A batch of `count` moves and their replies, as they were on the wire. It stands in for their [`Event::Lines`].
    Batch {
        moves: &'a [u8],
        replies: &'a [u8],
        count: usize,
    },
    /// An `ERR` is about to be sent, and the observer may reword it.
    Refused {
        refusal: &'a mut Refusal,
        /// Whether its comment may repeat part of a password.
        is_private: bool,
        /// The supervised round under way, if any.
        round: Option<&'a dyn Round>,
    },
    /// A `LOGIN` failed. [`Event::Refused`] follows.
    LoginFailed {
        /// The account that has that name, if any.
        account: Option<AccountId>,
        is_wrong_password: bool,
        refusal: &'a mut Refusal,
    },
    /// The client spoke another protocol, and is being sent away.
    WrongProtocol(Foreign),
    /// `line` has had no line end for some seconds, or still has none at the end of input (`is_last`).
    LineStalled {
        line: &'a str,
        is_last: bool,
    },
    /// The client sent a line, or closed, while the drill was holding back part of a reply.
    WentOnMidReply,
    DrillOff,
    /// A `NEW` has seated the player at a table.
    SatDown,
    /// A supervised round was left with no reply: by `NEW`, or else by the end of the connection or the login.
    RoundAbandoned {
        round: &'a dyn Round,
        is_disconnection: bool,
        now: Instant,
    },
    /// The connection is closing or logging in afresh. It may come more than once.
    Ended {
        is_shutdown: bool,
    },
}
