//! Parses each line, and passes the command to whoever owns the state that it concerns.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::client::{Client, Wait};
use super::identity::{Identity, Outcome};
use super::output::Output;
use super::rounds::Rounds;
use super::table_round::TableRound;
use super::{help, lists};
use crate::games::parse_command;
use crate::protocol::argument::split_word;
use crate::protocol::closing::Closing;
use crate::protocol::codec::{Item, MAX_LINE};
use crate::protocol::command::Command;
use crate::protocol::move_batch::MoveBatch;
use crate::protocol::player::{AccountId, Player};
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::server::accounts::LoginError;
use crate::server::extension::{Answer, Attachment, Event, Link, Observer};
use crate::server::metrics::Limit;
use crate::server::presence::ConnectionPermit;
use crate::server::shared::Shared;

const PROTOCOL_VERSION: u64 = 1;

pub struct Handler {
    shared: Arc<Shared>,
    link: Link,
    identity: Identity,
    rounds: Rounds,
    observer: Box<dyn Observer>,
    wait: Option<Wait>,
}

impl Handler {
    /// Queues the greeting.
    pub fn new(
        shared: Arc<Shared>,
        permit: ConnectionPermit,
        link: Link,
        attachment: Attachment,
        out: &mut Output,
    ) -> Self {
        tracing::debug!(connection = permit.number, address = %permit.address, "connected");
        let name = shared.accounts.own_name(Player::Guest(permit.number));
        let hello = Reply::new("HELLO")
            .key("server", "guessd")
            .key("protocol", PROTOCOL_VERSION);
        out.push(
            hello
                .key("name", &*name)
                .comment("Type NEW to play, HELP for more."),
        );
        Self {
            shared,
            link,
            identity: Identity::new(permit, attachment.account),
            rounds: Rounds::default(),
            observer: attachment.observer,
            wait: None,
        }
    }

    /// Answers one line, or begins to wait for its answer. Returns the reason if the connection is to close.
    #[inline]
    pub fn handle(&mut self, item: &Item, out: &mut Output) -> Option<Closing> {
        if out.is_mid_reply() {
            self.observer.event(Event::WentOnMidReply);
        }
        let refusal = match item {
            Item::Line { text, after_nul } if !after_nul || Verb::named(split_word(text).0).is_some() => {
                match self.run(text, out) {
                    Ok(closing) => return closing,
                    Err(refusal) => refusal,
                }
            }
            // The bytes are not repeated, since they may be the end of an earlier password.
            Item::Line { .. } | Item::NotUtf8 { after_nul: true } => Code::StrayBytes.because(
                "Text followed a NUL byte: the stale end of a buffer? Send strlen(buffer) bytes, not sizeof.",
            ),
            Item::NotUtf8 { .. } => Code::BadEncoding.because("That line is not UTF-8. Send plain ASCII or UTF-8."),
            Item::TooLong => {
                self.shared.metrics.count_limit(Limit::LineLength);
                Code::LineTooLong.because(format!("A line has {MAX_LINE} bytes at most. End each command with a newline."))
            }
            Item::Quit => return Some(Closing::Quit),
            &Item::Foreign(foreign) => {
                self.observer.event(Event::WrongProtocol(foreign));
                return Some(Closing::WrongProtocol(foreign));
            }
        };
        self.refuse(refusal, out);
        None
    }

    /// Answers up to `most` moves as [`Handler::handle`] would, but faster. Returns how many, which may be none.
    #[inline]
    pub fn handle_batch(&mut self, moves: &mut MoveBatch<'_>, most: u64, out: &mut Output) -> u64 {
        let (Some(round), Some(bytes)) = (self.rounds.solo(), out.unpaced_bytes()) else {
            return 0;
        };
        let start = bytes.len();
        let count = round.play_batch(moves, most, &*self.observer, bytes);
        if count > 0
            && let Some(wire_log) = out.wire_log()
        {
            wire_log.skip_moves(moves.taken().len());
            self.forward_lines(out);
            self.observer.event(Event::Batch {
                moves: moves.taken(),
                replies: out.queued_from(start),
                count: count as usize,
            });
        }
        count
    }

    #[inline]
    fn run(&mut self, line: &str, out: &mut Output) -> Result<Option<Closing>, Refusal> {
        let command = parse_command(line);
        let (rounds, client) = &mut self.lend(out);
        self.wait = match command {
            Ok(Command::Play(verb, words)) => rounds.play(verb, words, false, client)?,
            Ok(Command::Moves(bits)) => rounds.play(Verb::Moves, bits, false, client)?,
            Ok(Command::Bare(line)) => rounds.play_bare(line, client)?,
            Ok(Command::New(words)) => rounds.start(words, client)?,
            Ok(Command::GiveUp) => rounds.give_up(client)?,
            other => return self.run_outside_round(line, other, out),
        };
        Ok(None)
    }

    /// Carries out a command that plays no round, unless the observer answers it.
    fn run_outside_round(
        &mut self,
        line: &str,
        command: Result<Command<'_>, Refusal>,
        out: &mut Output,
    ) -> Result<Option<Closing>, Refusal> {
        let (word, words) = split_word(line);
        if let Some(answer) = Verb::named(word).and_then(|verb| self.observer.answer(verb, words)) {
            match answer {
                Answer::Replies(replies) => out.extend(replies),
                Answer::Refusal(refusal) => return Err(refusal),
                Answer::ReplyWithNews(reply, news) => {
                    self.wait = self.lend(out).1.announce(reply, news.into())
                }
                Answer::LogIn(id, name) => {
                    let reply = Reply::new("OK").key("name", &*name).key("new", false);
                    self.log_in(id, name, None, reply, out);
                }
            }
            return Ok(None);
        }
        let (accounts, player) = (&self.shared.accounts, self.identity.player());
        match command? {
            Command::Login(name, password) => {
                self.wait = Some(Wait::Login(
                    self.identity.start_login(accounts, name, password),
                ));
            }
            Command::Password(password) => {
                self.wait = Some(Wait::Login(
                    self.identity.start_password_change(accounts, password)?,
                ));
            }
            Command::Top(words) => out.extend(lists::top(
                &self.shared,
                player,
                words,
                self.rounds.board_name(),
            )?),
            Command::Me => out.extend(lists::me(&self.shared, player)),
            Command::Tables => out.extend(lists::tables(&self.shared)),
            Command::State => out.push(self.rounds.state(&accounts.own_name(player))),
            Command::History => out.extend(self.rounds.history()?),
            Command::Drill(true) if self.link == Link::WebSocket => return Err(Link::no_drill()),
            Command::Drill(on) => {
                out.set_drill(on);
                if !on {
                    self.observer.event(Event::DrillOff);
                }
                out.push(Reply::new("OK").key("drill", if on { "on" } else { "off" }));
            }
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
            _ => return Err(Code::NotAllowed.because("This server does not offer that command.")),
        }
        Ok(None)
    }

    /// Ready once the waiting command has its reply.
    pub fn poll_reply(&mut self, context: &mut Context<'_>, out: &mut Output) -> Poll<()> {
        while let Some(wait) = &mut self.wait {
            match wait {
                Wait::Disk(receipt, _) => {
                    let is_saved = ready!(Pin::new(receipt).poll(context)).is_ok();
                    if let Some(Wait::Disk(_, held)) = self.wait.take() {
                        self.lend(out).1.send_earned(held.0, &held.1, is_saved);
                    }
                }
                Wait::Login(pending) => {
                    let outcome = ready!(pending.as_mut().poll(context));
                    self.wait = None;
                    self.finish_login(outcome, out);
                }
                Wait::Table => {
                    let (reply, earned) = ready!(self.rounds.poll_table(context));
                    self.wait = self.lend(out).1.announce(reply, earned);
                }
            }
        }
        Poll::Ready(())
    }

    fn finish_login(&mut self, outcome: Outcome, out: &mut Output) {
        self.identity.note(&outcome, &self.shared.accounts);
        match outcome {
            Outcome::Admitted { account, is_new } => {
                let alias = self.shared.config.aliases.then_some(&*account.alias);
                let reply = Reply::new("OK")
                    .key("name", account.name.as_str())
                    .key("new", is_new)
                    .comment_if(
                        is_new.then_some("Registered. Log in with the same password next time."),
                    );
                self.log_in(account.id, account.name.into(), alias, reply, out);
                // A removal during the password check has missed this connection.
                if !self.shared.accounts.exists(account.id) {
                    self.shared.presence.disconnect_removed(account.id);
                }
            }
            Outcome::Denied(name, error) => {
                let mut refusal = error.refusal();
                let event = Event::LoginFailed {
                    account: self.shared.accounts.named(&name).map(|account| account.id),
                    is_wrong_password: error == LoginError::WrongPassword,
                    refusal: &mut refusal,
                };
                self.notify(event, out);
                self.refuse(refusal, out);
            }
            Outcome::PasswordChanged(Ok(())) => {
                let name = self.shared.accounts.own_name(self.identity.player());
                out.logged_in(Arc::clone(&name));
                out.push(
                    Reply::new("OK")
                        .key("name", &*name)
                        .comment("Changed. The old password works no more."),
                );
            }
            Outcome::PasswordChanged(Err(error)) => self.refuse(error.refusal(), out),
        }
    }

    fn log_in(
        &mut self,
        id: AccountId,
        name: Arc<str>,
        alias: Option<&str>,
        reply: Reply,
        out: &mut Output,
    ) {
        self.end(out);
        self.identity.set_account(id);
        out.set_pace(None);
        out.logged_in(name);
        let (reply, news) = self.observer.logged_in(id, reply);
        self.wait = self
            .lend(out)
            .1
            .announce(reply.key_if("alias", alias), news.into());
    }

    /// Leaves the round, and gives up all that the login holds. Calling it again does no harm.
    pub fn end(&mut self, out: &mut Output) {
        self.wait = None;
        if out.is_mid_reply() {
            self.observer.event(Event::WentOnMidReply);
        }
        let (rounds, client) = &mut self.lend(out);
        rounds.leave(true, client);
        self.notify(
            Event::Ended {
                is_shutdown: self.shared.presence.is_stopping(),
            },
            out,
        );
        if let guest @ Player::Guest(_) = self.identity.player() {
            self.shared.leaderboard.lock().remove(guest);
        }
    }

    #[cold]
    fn refuse(&mut self, mut refusal: Refusal, out: &mut Output) {
        self.observer.event(Event::Refused {
            refusal: &mut refusal,
            is_private: out.wire_log().is_some_and(|log| log.hides_last_line()),
            round: self.rounds.supervised(),
        });
        out.push_echo(refusal.reply(), refusal.reply().without_comment());
    }

    /// Tells the observer of an event, after the lines that came before it.
    pub fn notify(&mut self, event: Event<'_>, out: &mut Output) {
        if let Some(wire_log) = out.wire_log() {
            wire_log.show_finished_line();
        }
        self.forward_lines(out);
        self.observer.event(event);
    }

    #[inline]
    pub fn forward_lines(&mut self, out: &mut Output) {
        if let Some(wire_log) = out.wire_log() {
            wire_log.take_lines(|lines| self.observer.event(Event::Lines(lines)));
        }
    }

    /// Updates the metrics once for all the lines of a poll, so that a single move touches nothing shared.
    pub fn count_lines(&mut self, lines: u64) {
        self.shared.metrics.commands.inc_by(lines);
        self.rounds.count_forecasts(&self.shared.metrics);
    }

    pub fn poll_close_order(&mut self, context: &Context<'_>) -> Poll<Closing> {
        self.identity.permit().poll_close_order(context)
    }

    pub fn connection_number(&mut self) -> u64 {
        self.identity.permit().number
    }

    pub fn shared(&self) -> &Shared {
        &self.shared
    }

    pub fn is_waiting(&self) -> bool {
        self.wait.is_some()
    }

    pub fn is_saving(&self) -> bool {
        matches!(self.wait, Some(Wait::Disk(..)))
    }

    pub fn is_in_planned_round(&self) -> bool {
        self.rounds.is_in_planned_round()
    }

    /// The round at a table, if its command is waiting and later input can end that wait.
    pub fn round_awaiting_partner(&mut self) -> Option<&mut TableRound> {
        let is_waiting = matches!(self.wait, Some(Wait::Table));
        self.rounds
            .table()
            .filter(|round| is_waiting && round.can_cancel_wait())
    }

    #[inline]
    fn lend<'a>(&'a mut self, out: &'a mut Output) -> (&'a mut Rounds, Client<'a>) {
        let client = Client {
            shared: &self.shared,
            player: self.identity.player(),
            link: self.link,
            observer: &mut *self.observer,
            out,
        };
        (&mut self.rounds, client)
    }
}
