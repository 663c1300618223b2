//! Everything for teaching. It plugs into the game server as an [`Extension`], and the server does not know it.
//!
//! The rules have no socket, data file or clock: `roster`, `lab`, `task` with its judge, `class`, `credit`, `status` and
//! `gradebook`. Around them are `live` (what connections share), `observer` (one connection's view), `storage`, `pages`,
//! `commands` and `check`.

mod activity;
pub mod check;
mod class;
pub mod commands;
mod controls;
mod credit;
mod gradebook;
pub mod lab;
mod live;
mod mistake;
mod moment;
mod observer;
mod pages;
mod points;
pub mod roster;
mod status;
pub mod storage;
mod task;
#[cfg(test)]
mod tests;
mod upload;
mod warnings;

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Router;
use serde_json::Value;

pub use self::live::Course;
use self::observer::Coursework;
pub use self::pages::Addresses;
use crate::server::extension::{Attachment, Extension, Link};
use crate::store::Persistent;

impl Extension for Course {
    fn connect(self: Arc<Self>, link: Link) -> Attachment {
        Attachment {
            reads_lines: self.is_teaching(),
            observer: Box::new(Coursework::new(self, link)),
            account: None,
        }
    }

    fn persistent(self: Arc<Self>) -> Option<Arc<dyn Persistent>> {
        Some(self)
    }

    fn routes(self: Arc<Self>) -> Router {
        pages::routes().with_state(self)
    }

    fn scoreboard_parameters(&self) -> &'static [&'static str] {
        &["lab", "section"]
    }

    fn scoreboard(&self, query: &BTreeMap<String, String>) -> Value {
        pages::projector(self, query)
    }

    fn stop(&self) {
        self.save_everything_from_now_on();
    }
}
