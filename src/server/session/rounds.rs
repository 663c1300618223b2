//! The connection's game state: its one round, and what a bare `NEW` repeats.

use std::sync::Arc;
use std::task::{Context, Poll};

use super::client::{Client, Earned, Wait};
use super::solo_round::SoloRound;
use super::table_round::TableRound;
use crate::games::seed::Seed;
use crate::games::solo::{Round, Solo};
use crate::games::{self, Board, Setup};
use crate::protocol::argument::{self, split_word};
use crate::protocol::command;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::server::extension::{Event, Plan, Planned};
use crate::server::league::BOARD_PREFIX;
use crate::server::metrics::Metrics;

/// A command is refused, answered at once (`None`), or left waiting.
pub type Played = Result<Option<Wait>, Refusal>;

#[derive(Default)]
pub struct Rounds {
    current: Current,
    last_request: Option<Request>,
    /// The board of the last `NEW`, which a bare `TOP` shows.
    last_board: Option<Board>,
}

/// A round stays here after its end, for `STATE` and `HISTORY`.
#[derive(Default)]
enum Current {
    #[default]
    None,
    Solo(SoloRound),
    Table(Box<TableRound>),
}

/// What a `NEW` asked for.
#[derive(Clone)]
enum Request {
    Game(Setup),
    /// Words that the observer has made a plan of. It is asked again each time, since its plans may change.
    Planned(Arc<str>),
}

impl Rounds {
    /// Carries out `NEW`. The round under way is left only if the new one can start.
    pub fn start(&mut self, words: &str, client: &mut Client<'_>) -> Played {
        let (request, seed) = match &self.last_request {
            Some(request) if words.is_empty() => (request.clone(), None),
            _ if argument::names_task(words) => (Request::Planned(words.into()), None),
            _ => match games::parse(words) {
                Ok((setup, seed)) => (Request::Game(setup), seed),
                Err(_) => (Request::Planned(words.into()), None),
            },
        };
        let mut wait = None;
        match &request {
            Request::Game(Setup::Solo(game)) => self.start_solo(game, seed, None, client),
            Request::Game(Setup::Table(seat)) => {
                let round = TableRound::sit(seat, seed, self.table().as_deref(), client)?;
                self.leave(false, client);
                client.out.set_pace(None);
                client.observer.event(Event::SatDown);
                self.last_board = seat.board();
                self.current = Current::Table(Box::new(round));
                wait = Some(Wait::Table);
            }
            Request::Planned(words) => match client.observer.plan(words).transpose()? {
                Some(Planned::Round(plan)) => {
                    self.start_solo(&plan.game, None, Some(&plan), client)
                }
                Some(Planned::Reply(reply, news)) => {
                    self.leave(false, client);
                    client.out.set_pace(None);
                    wait = client.announce(reply, news.into());
                }
                // Only the games can say what is wrong with these words.
                None => return games::parse(words).map(|_| None),
            },
        }
        self.last_request = Some(request);
        Ok(wait)
    }

    fn start_solo(
        &mut self,
        game: &Arc<dyn Solo>,
        seed: Option<Seed>,
        plan: Option<&Plan>,
        client: &mut Client<'_>,
    ) {
        let forfeit = self.solo().and_then(|round| round.forfeit());
        self.leave(false, client);
        client.out.set_pace(plan);
        let (round, board) = SoloRound::start(&**game, seed, plan.is_some(), forfeit, client);
        self.last_board = board;
        self.current = Current::Solo(round);
    }

    /// Passes a move to the round under way. `is_bare` says that it came without its verb.
    #[inline]
    pub fn play(
        &mut self,
        verb: Verb,
        words: &str,
        is_bare: bool,
        client: &mut Client<'_>,
    ) -> Played {
        let expected = self.expected_verb().ok_or_else(|| self.no_game())?;
        match &mut self.current {
            Current::Solo(round) if verb == expected => round.play(words, is_bare, client),
            Current::Solo(round) if verb == Verb::Moves && expected == Verb::Move => {
                round.play_bits(words, is_bare, client)
            }
            Current::Table(round) if verb == Verb::Move && argument::bit(words) == Ok(None) => {
                round.give_up()
            }
            Current::Table(round) if verb == expected => round.play(words),
            _ if verb == Verb::Moves && expected == Verb::Move => {
                Err(Code::WrongGame.because("This game takes one move a line."))
            }
            _ => Err(Code::WrongGame.because(format!(
                "That is for another game. {}",
                expected.expectation()
            ))),
        }
    }

    /// Works out what a person means by a line without a verb.
    pub fn play_bare(&mut self, line: &str, client: &mut Client<'_>) -> Played {
        let word = split_word(line).0;
        let verb = match self.expected_verb() {
            Some(Verb::Move) if argument::looks_like_bits(line) => Verb::Moves,
            Some(Verb::Move) if argument::looks_numeric(word) => Verb::Move,
            _ if argument::looks_numeric(word) => Verb::Guess,
            _ if argument::looks_like_answer(word) => Verb::Feedback,
            Some(Verb::Feedback) if argument::answer(line).is_ok() => Verb::Feedback,
            _ if line.trim().eq_ignore_ascii_case("hint") => {
                let hint = self.hint()?;
                client.out.extend(hint.lines().map(Reply::remark));
                client.out.push(Reply::new("END"));
                return Ok(None);
            }
            expected => {
                // A verb comes here only if it is a game's name too.
                return match (Verb::named(word), expected) {
                    (Some(_), None) => self.start(word, client),
                    (Some(verb), Some(_)) => self.play(verb, "", true, client),
                    (None, _) => Err(command::unknown(line, expected)),
                };
            }
        };
        self.play(verb, line, true, client)
    }

    /// What to try next. A round at a table has a partner to be fair to, so it says only what to type.
    fn hint(&self) -> Result<String, Refusal> {
        let own = match &self.current {
            Current::Solo(round) => round.hint(),
            _ => None,
        };
        own.or_else(|| Some(self.expected_verb()?.expectation().into()))
            .ok_or_else(|| self.no_game())
    }

    pub fn give_up(&mut self, client: &mut Client<'_>) -> Played {
        match (self.expected_verb(), &mut self.current) {
            (Some(_), Current::Solo(round)) => Ok(round.give_up(client)),
            (Some(_), Current::Table(round)) => round.give_up(),
            _ => {
                Err(Code::NoGame.because("No round is under way. NEW starts one, and QUIT leaves."))
            }
        }
    }

    /// Drops the round with no reply, and scores it as left if it was under way.
    pub fn leave(&mut self, is_disconnection: bool, client: &mut Client<'_>) {
        match std::mem::take(&mut self.current) {
            Current::None => {}
            Current::Solo(round) => round.leave(is_disconnection, client),
            Current::Table(round) => round.leave(client),
        }
    }

    pub fn state(&self, name: &str) -> Reply {
        let reply = Reply::new("OK").key("name", name);
        match &self.current {
            Current::None => reply.key("game", "none"),
            Current::Solo(round) => round.state(reply),
            Current::Table(round) => round.state(reply),
        }
    }

    pub fn history(&self) -> Result<Vec<Reply>, Refusal> {
        match &self.current {
            Current::None => Err(self.no_game()),
            Current::Solo(round) => Ok(round.history()),
            Current::Table(round) => Ok(round.history()),
        }
    }

    /// The board that a bare `TOP` shows.
    pub fn board_name(&self) -> String {
        match &self.current {
            Current::Table(round) if let Some(league) = round.league() => {
                format!("{BOARD_PREFIX}{league}")
            }
            _ => self.last_board.unwrap_or_default().to_string(),
        }
    }

    /// Ready when the table has the reply to the waiting command.
    pub fn poll_table(&mut self, context: &mut Context<'_>) -> Poll<(Reply, Earned)> {
        self.table()
            .map_or(Poll::Pending, |round| round.poll_reply(context))
    }

    pub fn solo(&mut self) -> Option<&mut SoloRound> {
        match &mut self.current {
            Current::Solo(round) => Some(round),
            _ => None,
        }
    }

    pub fn table(&mut self) -> Option<&mut TableRound> {
        match &mut self.current {
            Current::Table(round) => Some(round),
            _ => None,
        }
    }

    /// The round under way, if the observer is watching it.
    pub fn supervised(&self) -> Option<&dyn Round> {
        match &self.current {
            Current::Solo(round) => round.supervised(),
            _ => None,
        }
    }

    pub fn is_in_planned_round(&self) -> bool {
        matches!(&self.current, Current::Solo(round) if round.is_planned() && round.verb().is_some())
    }

    pub fn count_forecasts(&mut self, metrics: &Metrics) {
        if let Some(round) = self.solo() {
            round.count_forecasts(metrics);
        }
    }

    /// The verb of the round under way.
    #[inline]
    fn expected_verb(&self) -> Option<Verb> {
        match &self.current {
            Current::None => None,
            Current::Solo(round) => round.verb(),
            Current::Table(round) => round.verb(),
        }
    }

    fn no_game(&self) -> Refusal {
        Code::NoGame.because(match self.current {
            Current::None => "No round is under way. NEW starts one; HELP lists the games.",
            _ => "That round is over. Type NEW to play again.",
        })
    }
}
