//! Carries out commands. The other `impl Handler` blocks of this module each take one kind.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::login::PendingLogin;
use super::output::Output;
use super::record::Record;
use super::seat::TableRound;
use super::solo::SoloRound;
use super::{Link, help};
use crate::course::task::Runs;
use crate::games::{self, Board, Game, Setup};
use crate::metrics::Limit;
use crate::player::Player;
use crate::presence::ConnectionPermit;
use crate::protocol::argument::{self, split_word};
use crate::protocol::closing::Closing;
use crate::protocol::codec::{Item, MAX_LINE};
use crate::protocol::command::{self, Command};
use crate::protocol::refusal::{Code, Echo, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::shared::Shared;
use crate::store::Receipt;

const PROTOCOL_VERSION: u64 = 1;

/// The connection's round. It stays after its end, for `STATE` and `HISTORY`.
pub enum Current {
    None,
    Solo(SoloRound),
    Table(Box<TableRound>),
}

/// Why the last command has no reply yet.
pub enum Wait {
    Disk(Receipt, Box<(Reply, Record)>),
    Login(PendingLogin),
    Seat,
}

pub struct Handler {
    pub shared: Arc<Shared>,
    pub permit: ConnectionPermit,
    pub link: Link,
    pub player: Player,
    pub current: Current,
    pub wait: Option<Wait>,
    /// Of the cost of leaving a round. No reply reports it, but none goes out before it is saved.
    pub pending_commit: Option<Receipt>,
    /// What `NEW` alone repeats.
    pub last_setup: Option<Setup>,
    pub last_board: Option<Board>,
    pub runs: Runs,
    pub has_tried_login: bool,
    pub failed_logins: u8,
}

impl Handler {
    pub fn new(shared: Arc<Shared>, permit: ConnectionPermit, link: Link, out: &mut Output) -> Self {
        let player = Player::Guest(permit.number);
        let hello = Reply::new("HELLO").key("server", "guessd").key("protocol", PROTOCOL_VERSION);
        out.push(
            hello.key("name", &*shared.accounts.own_name(player)).comment("Type NEW to play, HELP for more."),
        );
        Self {
            shared,
            permit,
            link,
            player,
            current: Current::None,
            wait: None,
            pending_commit: None,
            last_setup: None,
            last_board: None,
            runs: Runs::default(),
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
        let done = match item {
            Item::Line { text, after_nul } => match Command::parse(&text) {
                Ok(Command::Bare(_)) if after_nul => Err(stray_bytes()),
                command => command.and_then(|command| self.run(command, out)),
            },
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
            Item::Foreign(foreign) => Ok(Some(Closing::WrongProtocol(foreign))),
        };
        done.inspect_err(|refusal| out.refuse(refusal)).ok()?
    }

    /// Ready when the wait has ended.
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
            Some(Wait::Seat) => ready!(self.poll_seat(context, out)),
        }
        Poll::Ready(())
    }

    pub fn count_forecasts(&mut self) {
        if let Current::Solo(solo) = &mut self.current {
            solo.count_forecasts(&self.shared.metrics);
        }
    }

    /// Gives up everything that the connection holds. Dropping it does the same.
    pub fn end(&mut self) {
        self.wait = None;
        self.leave_round();
        if self.player.account().is_none() {
            self.shared.boards.remove(self.player);
        }
    }

    fn run(&mut self, command: Command<'_>, out: &mut Output) -> Result<Option<Closing>, Refusal> {
        match command {
            Command::Play(verb, words) => self.play(verb, words, out)?,
            Command::Bare(line) => self.play_bare(line, out)?,
            Command::New(words) => self.start(words, out)?,
            Command::Login(name, password) => self.start_login(name, password),
            Command::Top(words) => out.extend(self.top(words)?),
            Command::State => out.push(self.state()),
            Command::History => out.extend(self.history()?),
            Command::Tables => out.extend(self.tables()),
            Command::Lab => out.extend(self.lab_list()),
            Command::Drill(true) if self.link == Link::WebSocket => return Err(no_drill_here()),
            Command::Drill(on) => self.set_drill(on, out),
            Command::Ping(token) => {
                // Lets the tests prove that a panic stays within its connection.
                debug_assert!(token.is_none() || token != std::env::var("GUESSD_TEST_PANIC").ok().as_deref());
                out.push(Reply::new("PONG").key_if("token", token));
            }
            Command::Help(topic) => out.extend(help::page(topic)?),
            Command::Quit => return Ok(Some(Closing::Quit)),
        }
        Ok(None)
    }

    fn start(&mut self, words: &str, out: &mut Output) -> Result<(), Refusal> {
        let (setup, seed) = match &self.last_setup {
            Some(setup) if words.is_empty() => (setup.clone(), None),
            _ => games::parse(words)?,
        };
        match &setup {
            Setup::Solo(game) => self.start_solo(&**game, seed, out),
            Setup::Table(request) => self.sit_down(request, seed)?,
        }
        self.last_setup = Some(setup);
        Ok(())
    }

    #[inline]
    fn play(&mut self, verb: Verb, words: &str, out: &mut Output) -> Result<(), Refusal> {
        let expected = self.expected_verb().ok_or_else(|| self.no_game())?;
        match self.current {
            Current::Solo(_) if verb == expected => self.play_solo(words, out),
            Current::Table(_) if verb == Verb::Move && argument::bit(words) == Ok(None) => {
                self.play_at_table(None)
            }
            Current::Table(_) if verb == expected => self.play_at_table(Some(words)),
            _ => Err(Code::WrongGame.because(format!(
                "That belongs to another game. {} NEW starts another.",
                expected.expectation()
            ))),
        }
    }

    fn play_bare(&mut self, line: &str, out: &mut Output) -> Result<(), Refusal> {
        let word = split_word(line).0;
        let verb = match (self.expected_verb(), Game::named(word).next()) {
            (Some(Verb::Move), _) if argument::looks_numeric(word) => Verb::Move,
            _ if argument::looks_numeric(word) => Verb::Guess,
            _ if argument::looks_like_answer(word) => Verb::Feedback,
            (_, Some(game)) => {
                return Err(Code::UnknownCommand.because(format!(
                    "{} is not a command. To play that game, type NEW {}.",
                    Echo(word),
                    game.name
                )));
            }
            (expected, _) => {
                return Err(command::unknown(word, expected.map_or("Type NEW to play.", Verb::expectation)));
            }
        };
        self.play(verb, line, out)
    }

    /// The verb of the round under way.
    fn expected_verb(&self) -> Option<Verb> {
        match &self.current {
            Current::Solo(solo) if !solo.status.is_over => Some(solo.round.verb()),
            Current::Table(round) if !round.is_over => Some(round.verb),
            _ => None,
        }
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
        out.is_drilling = on;
        if let Current::Solo(solo) = &mut self.current {
            solo.is_drilled &= on;
        }
        if !on {
            self.runs.drill_turned_off();
        }
        out.push(Reply::new("OK").key("drill", if on { "on" } else { "off" }));
    }

    fn no_game(&self) -> Refusal {
        Code::NoGame.because(match self.current {
            Current::None => "No round is under way. Type NEW to start one, or HELP to see the games.",
            _ => "That round is over. Type NEW to play again.",
        })
    }

    pub fn leave_round(&mut self) {
        self.leave_solo();
        let may_cost_rating = matches!(&self.current, Current::Table(round) if round.may_be_rated());
        self.current = Current::None;
        if may_cost_rating && self.player.account().is_some() {
            self.pending_commit = Some(self.shared.saves.receipt());
        }
    }
}

impl Drop for Handler {
    fn drop(&mut self) {
        self.end();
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
