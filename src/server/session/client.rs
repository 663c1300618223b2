//! What a round needs of its connection, and how a reply waits for the disk.

use super::identity::PendingLogin;
use super::output::Output;
use crate::games::{AGAIN, FOUND};
use crate::leaderboard::Placing;
use crate::protocol::player::Player;
use crate::protocol::reply::Reply;
use crate::server::extension::{Link, News, Observer};
use crate::server::shared::Shared;
use crate::store::Receipt;

/// The handler lends this to the round for the length of one command.
pub struct Client<'a> {
    pub shared: &'a Shared,
    pub player: Player,
    pub link: Link,
    pub observer: &'a mut dyn Observer,
    pub out: &'a mut Output,
}

/// Why the last command has no reply yet. Later lines stay unread meanwhile, which keeps replies in order.
pub enum Wait {
    Disk(Receipt, Box<(Reply, Earned)>),
    Login(PendingLogin),
    Table,
}

/// What one line has earned, which its reply reports.
#[derive(Default)]
pub struct Earned {
    pub placing: Option<Placing>,
    /// The reply gives a result that is not on disk yet, and so gets `saved=`.
    pub is_unsaved: bool,
    pub news: News,
}

impl From<News> for Earned {
    fn from(news: News) -> Self {
        Self {
            news,
            ..Self::default()
        }
    }
}

impl Client<'_> {
    /// Sends the reply with what it earned, or returns the wait for the commit that must come first.
    pub fn announce(&mut self, reply: Reply, earned: Earned) -> Option<Wait> {
        if earned.is_unsaved || earned.news == News::AfterCommit {
            return Some(Wait::Disk(
                self.shared.saves.receipt(),
                Box::new((reply, earned)),
            ));
        }
        self.send_earned(reply, &earned, false);
        None
    }

    pub fn send_earned(&mut self, mut reply: Reply, earned: &Earned, is_saved: bool) {
        if let Some(Placing { best, points, rank }) = earned.placing {
            reply = reply
                .key_if("best", best)
                .key("points", points)
                .key("rank", rank);
            reply = reply.key("saved", is_saved);
        } else if earned.is_unsaved {
            reply = reply.key("saved", is_saved);
        }
        reply = reply.drop_if_wide(AGAIN).drop_if_wide(FOUND);
        if earned.news != News::None {
            reply = self.observer.annotate(reply, is_saved);
        }
        self.out.push(reply);
    }

    /// Holds back all output until the cost of leaving a round is on disk. No reply reports that cost.
    pub fn save_forfeit(&mut self) {
        self.out.hold_until(self.shared.saves.receipt());
    }
}
