//! Carries out commands. Each kind has an `impl Handler` block in a file of its own:
//!
//! - `play`, `solo` and `seat`: moves, and rounds against the server or at a table
//! - `record` and `coursework`: what a round earned on the boards and in the labs
//! - `login`, `lists` and `lab_list`: `LOGIN` and `PASSWORD`; `TOP`, `ME` and `TABLES`; `LAB`

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::coursework::{Coursework, names_task};
use super::login::{PendingChange, PendingLogin};
use super::output::Output;
use super::record::Record;
use super::seat::TableRound;
use super::solo::SoloRound;
use super::wire_log::WireLog;
use super::wire_printer::Printer;
use super::{Link, help};
use crate::course::lab::Lab;
use crate::course::live::Attendance;
use crate::games::{self, Board, Setup};
use crate::protocol::argument::{NO_COST, split_word};
use crate::protocol::closing::Closing;
use crate::protocol::codec::{Item, MAX_LINE};
use crate::protocol::command::Command;
use crate::protocol::player::{CHECKED, Player};
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::server::metrics::Limit;
use crate::server::presence::ConnectionPermit;
use crate::server::shared::Shared;
use crate::store::Receipt;

const PROTOCOL_VERSION: u64 = 1;

/// The connection's round. It stays after its end, for `STATE` and `HISTORY`.
pub enum Current {
    None,
    Solo(SoloRound),
    Table(Box<TableRound>),
}

/// What a `NEW` asked for.
#[derive(Clone)]
pub enum Request {
    Game(Setup),
    /// With the words that name it, since the lab's file may change.
    Task(Arc<str>),
}

/// Why the last command has no reply yet.
pub enum Wait {
    Disk(Receipt, Box<(Reply, Record)>),
    Login(PendingLogin),
    PasswordChange(PendingChange),
    Seat,
}

pub struct Handler {
    pub shared: Arc<Shared>,
    pub permit: ConnectionPermit,
    pub link: Link,
    pub player: Player,
    pub current: Current,
    pub wait: Option<Wait>,
    /// Of the cost of leaving a round. No reply reports it, so unlike [`Wait::Disk`] it holds up no command, but
    /// nothing is sent before it is saved.
    pub pending_commit: Option<Receipt>,
    /// What `NEW` alone repeats.
    pub last_request: Option<Request>,
    pub last_board: Option<Board>,
    pub coursework: Option<Box<Coursework>>,
    pub attendance: Option<Attendance>,
    /// By `DRILL on`. A task may turn the drill on too.
    pub wants_drill: bool,
    /// Of the password that this connection logged in with.
    pub password_hash: Option<Arc<str>>,
    pub has_tried_login: bool,
    pub failed_logins: u8,
}

impl Handler {
    pub fn new(
        shared: Arc<Shared>,
        permit: ConnectionPermit,
        link: Link,
        out: &mut Output,
    ) -> Self {
        let (config, guest) = (&shared.config, Player::Guest(permit.number));
        let printer = config.log_wire.then(|| {
            Printer::new(
                permit.number,
                shared.accounts.own_name(guest),
                Arc::clone(&shared.metrics),
            )
        });
        let mut wire_log = (config.log_wire || config.has_labs())
            .then(|| Box::new(WireLog::new(printer, config.has_labs())));
        let player = if config.grades_one_program {
            Player::Account(CHECKED)
        } else {
            guest
        };
        if let Some((wire_log, id)) = wire_log.as_mut().zip(player.account()) {
            wire_log.show_to_staff(shared.classroom.recent_lines(id));
        }
        out.wire_log = wire_log;
        let hello = Reply::new("HELLO")
            .key("server", "guessd")
            .key("protocol", PROTOCOL_VERSION);
        out.push(
            hello
                .key("name", &*shared.accounts.own_name(guest))
                .comment("Type NEW to play, HELP for more."),
        );
        Self {
            shared,
            permit,
            link,
            player,
            current: Current::None,
            wait: None,
            pending_commit: None,
            last_request: None,
            last_board: None,
            coursework: None,
            attendance: None,
            wants_drill: false,
            password_hash: None,
            has_tried_login: false,
            failed_logins: 0,
        }
    }

    pub fn name(&self) -> Arc<str> {
        self.shared.accounts.own_name(self.player)
    }

    /// Answers one line, or sets `wait`. Returns the reason if the connection is to close.
    #[inline]
    pub fn handle(&mut self, item: Item<'_>, out: &mut Output) -> Option<Closing> {
        if let Some(coursework) = self.coursework.as_mut().filter(|_| out.is_mid_reply()) {
            coursework.judge.note_going_on_mid_reply();
        }
        let done = match item {
            Item::Line { text, .. }
                if self.shared.config.grades_one_program
                    && Verb::named(split_word(&text).0) == Some(Verb::Login) =>
            {
                self.accept_any_login(&text, out);
                Ok(None)
            }
            Item::Line {
                text,
                after_nul: true,
            } if Verb::named(split_word(&text).0).is_none() => Err(stray_bytes()),
            Item::Line { text, .. } => {
                crate::games::parse_command(&text).and_then(|command| self.run(command, out))
            }
            Item::NotUtf8 { after_nul: true } => Err(stray_bytes()),
            Item::NotUtf8 { .. } => {
                Err(Code::BadEncoding.because("That line is not UTF-8. Send plain ASCII or UTF-8."))
            }
            Item::TooLong => {
                self.shared.metrics.count_limit(Limit::LineLength);
                Err(Code::LineTooLong.because(format!(
                    "A line has {MAX_LINE} bytes at most. End each command with a newline."
                )))
            }
            Item::Quit => Ok(Some(Closing::Quit)),
            Item::Foreign(foreign) => {
                self.note_refusal("BYE reason=wrong_protocol", Some(foreign.advice()));
                Ok(Some(Closing::WrongProtocol(foreign)))
            }
        };
        done.inspect_err(|refusal| self.refuse(refusal, out)).ok()?
    }

    #[cold]
    pub fn refuse(&mut self, refusal: &Refusal, out: &mut Output) {
        let why = refusal.why.trim_end_matches(NO_COST);
        match &self.current {
            Current::Solo(solo) if solo.is_strict && !solo.status.is_over => out.refuse(
                &refusal
                    .code
                    .because(format!("{why} That spoils this round.")),
            ),
            _ => out.refuse(refusal),
        }
        if let Some(wire_log) = out
            .wire_log
            .as_mut()
            .filter(|_| self.shared.config.has_labs())
        {
            let why = (!wire_log.hides_last_line()).then_some(why);
            self.note_refusal(&format!("ERR code={}", <&str>::from(refusal.code)), why);
        }
    }

    /// Ready once the waiting command has its reply. It must be called only while `wait` is set.
    pub fn poll_reply(&mut self, context: &mut Context<'_>, out: &mut Output) -> Poll<()> {
        match &mut self.wait {
            None => return Poll::Pending,
            Some(Wait::Disk(receipt, _)) => {
                let saved = ready!(Pin::new(receipt).poll(context)).is_ok();
                if let Some(Wait::Disk(_, held)) = self.wait.take() {
                    out.push(held.1.add_keys(held.0, saved));
                }
            }
            Some(Wait::Login(pending)) => {
                let verdict = ready!(pending.as_mut().poll(context));
                self.wait = None;
                self.finish_login(verdict, out);
            }
            Some(Wait::PasswordChange(pending)) => {
                let verdict = ready!(pending.as_mut().poll(context));
                self.wait = None;
                self.finish_password_change(verdict, out);
            }
            Some(Wait::Seat) => ready!(self.poll_seat(context, out)),
        }
        Poll::Ready(())
    }

    pub fn count_forecasts(&mut self) {
        if let Current::Solo(solo) = &mut self.current {
            solo.count_forecasts(&self.shared.metrics);
        }
    }

    /// Gives up everything that the connection or the login holds.
    pub fn end(&mut self, out: &Output) {
        self.wait = None;
        if let Some(coursework) = self
            .coursework
            .as_mut()
            .filter(|_| !self.shared.presence.is_stopping())
        {
            if out.is_mid_reply() {
                coursework.judge.note_going_on_mid_reply();
            }
            coursework.judge.disconnect();
        }
        self.leave_round(out);
        self.file_notes();
        (self.coursework, self.attendance) = (None, None);
        if self.player.account().is_none() {
            self.shared.boards.remove(self.player);
        }
    }

    fn run(&mut self, command: Command<'_>, out: &mut Output) -> Result<Option<Closing>, Refusal> {
        match command {
            Command::Play(verb, words) => self.play(verb, words, false, out)?,
            Command::Moves(bits) => self.play(Verb::Moves, bits, false, out)?,
            Command::Me => out.extend(self.me()),
            Command::Password(password) => self.start_password_change(password, out)?,
            Command::Bare(line) => self.play_bare(line, out)?,
            Command::New(words) => self.start(words, out)?,
            Command::Login(name, password) => self.start_login(name, password)?,
            Command::Top(words) => out.extend(self.top(words)?),
            Command::State => out.push(self.state()),
            Command::History => out.extend(self.history()?),
            Command::Tables => out.extend(self.tables()),
            Command::Lab(id) => out.extend(self.lab_list(id)?),
            Command::GiveUp => self.give_up(out)?,
            Command::Drill(true) if self.link == Link::WebSocket => return Err(no_drill_here()),
            Command::Drill(on) => self.set_drill(on, out),
            Command::Ping(token) => {
                // Lets the tests prove that a panic stays within its connection.
                debug_assert!(
                    token.is_none() || token != std::env::var("GUESSD_TEST_PANIC").ok().as_deref()
                );
                out.push_echo(
                    Reply::new("PONG").key_if("token", token),
                    Reply::new("PONG"),
                );
            }
            Command::Help(topic) => out.extend(help::page(topic)?),
            Command::Quit => return Ok(Some(Closing::Quit)),
        }
        Ok(None)
    }

    fn is_task_name(&self, words: &str) -> bool {
        let has_it = |lab: &Arc<Lab>| {
            lab.tasks
                .iter()
                .any(|task| task.name.eq_ignore_ascii_case(words))
        };
        self.shared.classroom.labs().iter().any(has_it)
    }

    pub fn start(&mut self, words: &str, out: &mut Output) -> Result<(), Refusal> {
        let (request, seed) = match &self.last_request {
            Some(request) if words.is_empty() => (request.clone(), None),
            _ if names_task(words) => (Request::Task(words.into()), None),
            _ => match games::parse(words) {
                Ok((setup, seed)) => (Request::Game(setup), seed),
                Err(_) if self.is_task_name(words) => {
                    return Err(Code::BadArgument
                        .because(format!("To play that task, type NEW task={words}.")));
                }
                Err(refusal) => return Err(refusal),
            },
        };
        match &request {
            Request::Game(Setup::Solo(game)) => self.start_solo(game, seed, None, out),
            Request::Game(Setup::Table(request)) => {
                self.sit_down(request, seed, out)?;
                (out.is_drilling, out.delay) = (self.wants_drill, None);
            }
            Request::Task(words) => {
                let named = self.find_task(words)?;
                self.start_solo(&named.1.game.setup, None, Some(&named), out);
            }
        }
        self.last_request = Some(request);
        Ok(())
    }

    fn state(&self) -> Reply {
        let reply = Reply::new("OK").key("name", &*self.name());
        match &self.current {
            Current::None => reply.key("game", "none"),
            Current::Solo(solo) => solo.round.state(reply, &solo.status),
            Current::Table(round) => round.state(reply),
        }
    }

    fn history(&self) -> Result<Vec<Reply>, Refusal> {
        match &self.current {
            Current::None => Err(self.no_game()),
            Current::Solo(solo) => Ok(solo.round.history()),
            Current::Table(round) => Ok(round.history()),
        }
    }

    fn set_drill(&mut self, on: bool, out: &mut Output) {
        (self.wants_drill, out.is_drilling) = (on, on);
        if let Some(judge) = self.judge().filter(|_| !on) {
            judge.drill_turned_off();
            self.file_notes();
        }
        out.push(Reply::new("OK").key("drill", if on { "on" } else { "off" }));
    }

    pub fn leave_round(&mut self, out: &Output) {
        self.leave_solo(out);
        let may_cost_rating =
            matches!(&self.current, Current::Table(round) if round.may_be_rated());
        self.current = Current::None;
        if may_cost_rating && self.player.account().is_some() {
            self.pending_commit = Some(self.shared.saves.receipt());
        }
    }
}

pub fn no_drill_here() -> Refusal {
    Code::NotAllowed
        .because("A WebSocket carries whole lines, so it has no drill. Use a TCP socket for that.")
}

/// The bytes are not repeated, since they may be the end of an earlier password.
fn stray_bytes() -> Refusal {
    Code::StrayBytes.because(
        "Text followed a NUL byte: the stale end of a buffer? Send strlen(buffer) bytes, not sizeof.",
    )
}
