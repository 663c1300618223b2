//! One connection's state: a line in, and its reply out, at once or after a wait. It knows nothing of sockets.

mod classroom;
mod lists;
mod login;
mod settlement;
mod solo;
mod state;
mod table;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use self::login::PendingLogin;
use self::solo::SoloRound;
use self::table::TableRound;
use crate::course::task::Progress;
use crate::games::seed::Seed;
use crate::games::setup::Setup;
use crate::leaderboard::Board;
use crate::metrics::Limit;
use crate::player::Player;
use crate::presence::ConnectionPermit;
use crate::protocol::argument::{self, split_word};
use crate::protocol::closing::Closing;
use crate::protocol::codec::{Item, MAX_LINE, WONT_TIMING_MARK};
use crate::protocol::command::{self, Command};
use crate::protocol::help;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Replies;
use crate::protocol::verb::Verb;
use crate::shared::Shared;
use crate::store::Receipt;

const PROTOCOL_VERSION: u64 = 1;

/// A round stays after its end, for `STATE` and `HISTORY`.
enum Round {
    None,
    Solo(SoloRound),
    Table(Box<TableRound>),
}

/// Writes a reply that depends on whether the disk took it.
type DeferredReply = Box<dyn FnOnce(&mut Replies, bool) + Send>;

/// Why the last command has no reply yet.
enum Wait {
    Disk(Receipt, DeferredReply),
    Login(PendingLogin),
    Partner,
}

pub struct Session {
    shared: Arc<Shared>,
    permit: ConnectionPermit,
    player: Player,
    round: Round,
    wait: Option<Wait>,
    /// Of a penalty for leaving. No reply reports it, but none goes out before it is saved.
    penalty: Option<Receipt>,
    last_setup: Setup,
    last_board: Board,
    progress: Option<Progress>,
    drill: bool,
    has_tried_login: bool,
    failed_logins: u8,
}

impl Session {
    pub fn new(shared: Arc<Shared>, permit: ConnectionPermit, out: &mut Replies) -> Self {
        let session = Self {
            player: Player::Guest(permit.number),
            shared,
            permit,
            round: Round::None,
            wait: None,
            penalty: None,
            last_setup: Setup::default(),
            last_board: Board::DEFAULT,
            progress: None,
            drill: false,
            has_tried_login: false,
            failed_logins: 0,
        };
        let hello = out.line("HELLO").key("server", "guessd").key("protocol", PROTOCOL_VERSION);
        hello.key("name", &*session.name()).comment("Type NEW to play, HELP for more.");
        session
    }

    pub fn permit(&self) -> &ConnectionPermit {
        &self.permit
    }

    pub fn poll_close_order(&mut self, context: &Context<'_>) -> Poll<Closing> {
        self.permit.poll_close_order(context)
    }

    pub fn shared(&self) -> &Arc<Shared> {
        &self.shared
    }

    pub fn name(&self) -> Arc<str> {
        self.shared().accounts.own_name(self.player)
    }

    pub fn is_drilling(&self) -> bool {
        self.drill
    }

    /// While this is true, [`Session::poll_reply`] must be called in place of [`Session::handle`].
    pub fn is_waiting(&self) -> bool {
        self.wait.is_some()
    }

    pub fn is_waiting_for_disk(&self) -> bool {
        matches!(self.wait, Some(Wait::Disk(..)))
    }

    pub fn is_waiting_for_partner(&self) -> bool {
        matches!(self.wait, Some(Wait::Partner))
    }

    pub fn take_penalty(&mut self) -> Option<Receipt> {
        self.penalty.take()
    }

    pub fn handle(&mut self, item: Item<'_>, out: &mut Replies) -> Option<Closing> {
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
                self.shared().metrics.count_limit(Limit::LineLength);
                Err(Code::LineTooLong.because(format!(
                    "A line has {MAX_LINE} bytes at most. End each command with a newline."
                )))
            }
            Item::TimingMark => {
                out.bytes.extend(WONT_TIMING_MARK);
                Ok(None)
            }
            Item::Quit => Ok(Some(Closing::Quit)),
            Item::Foreign(foreign) => Ok(Some(Closing::WrongProtocol(foreign))),
        };
        done.inspect_err(|refusal| refusal.write(out)).ok()?
    }

    /// Ready when the wait has ended, or has given way to another.
    pub fn poll_reply(&mut self, context: &mut Context<'_>, out: &mut Replies) -> Poll<()> {
        match &mut self.wait {
            None => return Poll::Pending,
            Some(Wait::Disk(receipt, _)) => {
                let saved = ready!(Pin::new(receipt).poll(context)).is_ok();
                if let Some(Wait::Disk(_, reply)) = self.wait.take() {
                    reply(out, saved);
                }
            }
            Some(Wait::Login(pending)) => {
                let verdict = ready!(pending.as_mut().poll(context));
                self.wait = None;
                self.finish_login(verdict, out);
            }
            Some(Wait::Partner) => ready!(self.poll_partner(context, out)),
        }
        Poll::Ready(())
    }

    /// Gives up everything that the connection holds. Dropping the session does the same.
    pub fn end(&mut self) {
        self.wait = None;
        self.leave_round();
        if let Player::Guest(number) = self.player {
            self.shared().boards.remove(Player::Guest(number));
        }
    }

    fn run(&mut self, command: Command<'_>, out: &mut Replies) -> Result<Option<Closing>, Refusal> {
        match command {
            Command::Play(verb, rest) => self.play(verb, rest, out)?,
            Command::Bare(line) => self.play_bare(line, out)?,
            Command::Again => self.start(self.last_setup.clone(), None, out)?,
            Command::New(setup, seed) => self.start(setup, seed, out)?,
            Command::Login(name, password) => self.start_login(name, password),
            Command::Top(board, rows) => self.write_top(board.unwrap_or(self.last_board), rows, out),
            Command::State => self.write_state(out),
            Command::History => self.write_history(out)?,
            Command::Tables => self.write_tables(out),
            Command::Lab => self.write_lab(out),
            Command::Drill(on) => self.set_drill(on, out),
            Command::Ping(token) => {
                // Lets the tests prove that a panic stays within its connection.
                debug_assert!(token.is_none() || token != std::env::var("GUESSD_TEST_PANIC").ok().as_deref());
                out.line("PONG").key_if("token", token);
            }
            Command::Help(topic) => help::write(topic, out),
            Command::Quit => return Ok(Some(Closing::Quit)),
        }
        Ok(None)
    }

    fn start(&mut self, setup: Setup, seed: Option<Seed>, out: &mut Replies) -> Result<(), Refusal> {
        match &setup {
            Setup::Solo(game) => self.start_solo(*game, seed, out),
            Setup::Table(name, wish) => self.sit_down(name.clone(), *wish, out)?,
        }
        self.last_setup = setup;
        Ok(())
    }

    fn play(&mut self, verb: Verb, rest: &str, out: &mut Replies) -> Result<(), Refusal> {
        match self.round {
            _ if self.expected_verb().is_none() => Err(self.no_game()),
            Round::Table(_) => self.play_at_table(verb, rest),
            _ => self.play_solo(verb, rest, out),
        }
    }

    fn play_bare(&mut self, line: &str, out: &mut Replies) -> Result<(), Refusal> {
        let word = split_word(line).0;
        let verb = match self.expected_verb() {
            Some(Verb::Move) if argument::looks_numeric(word) => Verb::Move,
            _ if argument::looks_numeric(word) => Verb::Guess,
            _ if argument::looks_like_answer(word) => Verb::Feedback,
            expected => return Err(command::unknown(word, what_to_type(expected))),
        };
        self.play(verb, line, out)
    }

    /// The verb of the round under way.
    fn expected_verb(&self) -> Option<Verb> {
        match &self.round {
            Round::None => None,
            Round::Solo(round) => round.expected_verb(),
            Round::Table(round) => round.expected_verb(),
        }
    }

    fn no_game(&self) -> Refusal {
        Code::NoGame.because(match self.round {
            Round::None => "No round is under way. Type NEW to start one, or HELP to see the games.",
            _ => "That round is over. Type NEW to play again.",
        })
    }

    fn leave_round(&mut self) {
        match &self.round {
            Round::None => {}
            Round::Solo(_) => self.leave_solo(),
            Round::Table(round) => {
                if round.give_up_seat() && self.player.account().is_some() {
                    self.penalty = Some(self.shared().saves.receipt());
                }
            }
        }
        self.round = Round::None;
    }

    /// Without a receipt there is nothing to wait for, and nothing is saved.
    fn reply_when_saved(
        &mut self,
        receipt: Option<Receipt>,
        out: &mut Replies,
        reply: impl FnOnce(&mut Replies, bool) + Send + 'static,
    ) {
        match receipt {
            Some(receipt) => self.wait = Some(Wait::Disk(receipt, Box::new(reply))),
            None => reply(out, false),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.end();
    }
}

fn what_to_type(expected: Option<Verb>) -> &'static str {
    match expected {
        Some(Verb::Guess) => "This round expects a whole number, as in GUESS 50.",
        Some(Verb::Feedback) => {
            "This round expects h if your number is higher, l if lower, or c for correct."
        }
        Some(_) => "This round expects MOVE 0 or MOVE 1, or MOVE -1 to stop.",
        None => "Type NEW to play.",
    }
}

fn wrong_game(expected: Option<Verb>) -> Refusal {
    Code::WrongGame
        .because(format!("That belongs to another game. {} NEW starts another.", what_to_type(expected)))
}

/// The bytes are not repeated, since they may be the end of an earlier password.
fn stray_bytes() -> Refusal {
    Code::StrayBytes.because(
        "Text followed a NUL byte: the stale end of a buffer? Send strlen(buffer) bytes, not sizeof.",
    )
}
