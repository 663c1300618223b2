//! The extension behind `guessd check`. Every connection plays as one student, whatever its `LOGIN` says.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use super::wire::Wire;
use crate::course::Course;
use crate::course::activity::Attempts;
use crate::course::lab::Lab;
use crate::course::observer::Coursework;
use crate::course::task::Kind;
use crate::games::parse_command;
use crate::games::solo::{End, Round};
use crate::protocol::argument::{names_task, split_word};
use crate::protocol::name::Name;
use crate::protocol::player::AccountId;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::server::extension::{
    Answer, Attachment, Event, Extension, Link, News, Observer, Planned, RoundStart, Supervision,
};
use crate::store::{Persistent, Store};

/// The id of the first account in an empty store.
pub const STUDENT: AccountId = 1;
const STUDENT_NAME: &str = "student";
pub const SEND_LOGIN: &str =
    "This task is to send LOGIN NAME PASSWORD. During a check, any name and password will do.";

/// A store in memory that has the one student's account, with no usable password.
pub fn store() -> anyhow::Result<Store> {
    let mut store = Store::in_memory()?;
    let transaction = store.write()?;
    transaction.add_account(&STUDENT_NAME.parse()?, "")?;
    transaction.commit()?;
    Ok(store)
}

pub struct OneStudent {
    pub course: Arc<Course>,
    /// It has one task.
    pub lab: Arc<Lab>,
    pub wire: Mutex<Wire>,
}

impl OneStudent {
    pub fn attempts(&self) -> Attempts {
        self.course.assess(Some(STUDENT), &self.lab, |work| {
            work.attempts(&self.lab.tasks[0])
        })
    }

    fn add_to_wire<'a>(&self, lines: impl Iterator<Item = &'a [u8]>) {
        let latest = self.attempts().failure.map(|failure| *failure);
        self.wire.lock().add(lines, latest);
    }
}

impl Extension for OneStudent {
    fn connect(self: Arc<Self>, link: Link) -> Attachment {
        let coursework = Coursework::checked(Arc::clone(&self.course), link, STUDENT);
        Attachment {
            observer: Box::new(AnyLogin {
                coursework,
                needs_login: self.lab.tasks[0].kind == Kind::Login,
                student: self,
            }),
            reads_lines: true,
            account: Some(STUDENT),
        }
    }

    fn persistent(self: Arc<Self>) -> Option<Arc<dyn Persistent>> {
        Some(self.course.clone())
    }
}

struct AnyLogin {
    coursework: Coursework,
    /// The task is to log in, and no well-formed `LOGIN` has come on this connection.
    needs_login: bool,
    student: Arc<OneStudent>,
}

impl Observer for AnyLogin {
    fn answer(&mut self, verb: Verb, words: &str) -> Option<Answer> {
        match verb {
            // The session refuses it, as the class's server would.
            Verb::Login
                if self.needs_login && parse_command(&format!("LOGIN {words}")).is_err() =>
            {
                None
            }
            Verb::Login => {
                self.needs_login = false;
                let name = split_word(words).0.parse::<Name>();
                Some(Answer::LogIn(
                    STUDENT,
                    name.map_or_else(|_| STUDENT_NAME.into(), Into::into),
                ))
            }
            Verb::Password if !words.is_empty() => Some(Answer::Replies(vec![
                Reply::new("OK").key("name", STUDENT_NAME),
            ])),
            _ => self.coursework.answer(verb, words),
        }
    }

    fn event(&mut self, event: Event<'_>) {
        if let Event::Lines(lines) = event {
            return self.student.add_to_wire(lines);
        }
        let has_ended = matches!(event, Event::Ended { .. });
        self.coursework.event(event);
        if has_ended {
            // A failure that the end brought must not be put down to the next connection's lines.
            self.student.add_to_wire(std::iter::empty());
        }
    }

    fn plan(&mut self, words: &str) -> Option<Result<Planned, Refusal>> {
        if self.needs_login && names_task(words) {
            return Some(Err(Code::BadArgument.because(SEND_LOGIN)));
        }
        self.coursework.plan(words)
    }

    fn start_round(&mut self, start: &RoundStart<'_>) -> Option<Supervision> {
        self.coursework.start_round(start)
    }

    fn moved(&mut self, round: &dyn Round, end: Option<End>, now: Instant) -> News {
        self.coursework.moved(round, end, now)
    }

    fn annotate(&mut self, reply: Reply, is_saved: bool) -> Reply {
        self.coursework.annotate(reply, is_saved)
    }

    fn logged_in(&mut self, account: AccountId, reply: Reply) -> (Reply, News) {
        self.coursework.logged_in(account, reply)
    }
}
