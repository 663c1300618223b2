//! Rounds against the server.

use super::{Round, Session, wrong_game};
use crate::course::task::RoundEvent;
use crate::games::bit::{Bit, Turns};
use crate::games::feedback::FeedbackRound;
use crate::games::forecast::ForecastRound;
use crate::games::guess::GuessRound;
use crate::games::search::Answer;
use crate::games::seed::Seed;
use crate::games::setup::Solo;
use crate::leaderboard::{Board, SCORED_MOVES};
use crate::protocol::argument;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::{Line, Replies};
use crate::protocol::turns;
use crate::protocol::verb::Verb;

pub enum Play {
    Guess(GuessRound),
    Feedback(FeedbackRound),
    /// With the moves and hits that the metrics have had from it.
    Forecast(ForecastRound, [u64; 2]),
}

pub struct SoloRound {
    pub game: Solo,
    pub play: Play,
    pub seed: Seed,
    pub is_ranked: bool,
    pub is_over: bool,
    /// The board that the round has yet to give its result to.
    pub claim: Option<Board>,
    /// The drill has been on since the round began.
    pub is_drilled: bool,
}

impl SoloRound {
    pub fn expected_verb(&self) -> Option<Verb> {
        (!self.is_over).then_some(match self.play {
            Play::Guess(_) => Verb::Guess,
            Play::Feedback(_) => Verb::Feedback,
            Play::Forecast(..) => Verb::Move,
        })
    }

    /// The points for stopping here, if the player has made a move, and the event for the lab.
    fn on_stopping(&self) -> (Option<i64>, RoundEvent) {
        let (moves, points) = match &self.play {
            Play::Guess(round) => (round.search().attempts(), -(round.search().attempts() as i64)),
            Play::Feedback(_) => (0, 0),
            Play::Forecast(round, _) => (round.turns().count(), round.turns().misses() as i64),
        };
        ((moves > 0).then_some(points), RoundEvent::Stopped { moves })
    }
}

impl Session {
    pub(super) fn start_solo(&mut self, game: Solo, chosen_seed: Option<Seed>, out: &mut Replies) {
        self.leave_round();
        let board = Board::of(game).filter(|_| chosen_seed.is_none());
        self.last_board = board.unwrap_or(Board::DEFAULT);
        let is_kept_off_boards = self.shared().config.roster_only && self.player.account().is_none();
        let claim =
            board.filter(|&board| !is_kept_off_boards && self.shared().boards.claim(self.player, board));
        let caveat = match (board, claim) {
            _ if self.misses_lab_credit(game) => " LOGIN first if this is to count for the lab.",
            (Some(_), None) if is_kept_off_boards => " LOGIN to get on the board.",
            (Some(_), None) => " Not ranked: your name has a round on this board under way elsewhere.",
            _ => "",
        };

        let seed = chosen_seed.unwrap_or_else(|| Seed::Drawn(rand::random()));
        let play = match game {
            Solo::Guess { range, adaptive } => {
                let line = turns::with_range(out.line("OK").key("game", "guess"), range)
                    .key("ranked", claim.is_some());
                line.key_if("adaptive", adaptive.then_some(true))
                    .comment(format_args!("Type your guess.{caveat}"));
                Play::Guess(GuessRound::new(range, adaptive, &seed))
            }
            Solo::Feedback(range) => {
                let round = FeedbackRound::new(range);
                let line = turns::first_question(out, round.question(), range);
                line.comment(format_args!("{}{caveat}", turns::HOW_TO_ANSWER));
                Play::Feedback(round)
            }
            Solo::Forecast(opponent) => {
                let line = out.line("OK").key("game", "forecast").key("opponent", opponent.name());
                line.key("ranked", claim.is_some())
                    .comment(format_args!("Type 0 or 1 to fool my forecast, -1 to stop.{caveat}"));
                Play::Forecast(ForecastRound::new(opponent, &seed), [0; 2])
            }
        };
        let is_ranked = claim.is_some();
        self.round = Round::Solo(SoloRound {
            game,
            play,
            seed,
            is_ranked,
            is_over: false,
            claim,
            is_drilled: self.drill,
        });
    }

    pub(super) fn play_solo(&mut self, verb: Verb, rest: &str, out: &mut Replies) -> Result<(), Refusal> {
        let Round::Solo(round) = &mut self.round else { return Ok(()) };
        match (&mut round.play, verb) {
            (Play::Guess(game), Verb::Guess) => {
                let range = game.search().range();
                let guess = argument::guess(rest, range)?;
                let (answer, attempts) = (game.guess(guess), game.search().attempts());
                if answer != Answer::Correct {
                    turns::miss(out, guess, answer, attempts);
                    return Ok(());
                }
                round.is_over = true;
                let points = range.par() as i64 + 1 - attempts as i64;
                let settlement = self.settle(Some(points), RoundEvent::Solved { attempts });
                let comment = if settlement.is_ranked() {
                    "Found it! NEW plays again, TOP shows the board."
                } else {
                    turns::FOUND
                };
                self.report(settlement, out, Some(comment), move |out| {
                    turns::correct(out, guess, attempts, range)
                });
            }
            (Play::Feedback(game), Verb::Feedback) => {
                let (guess, answer) = (game.question(), argument::answer(rest)?);
                let (verdict, attempts) = (game.answer(answer), game.search().attempts());
                round.is_over = verdict.is_err() || answer == Answer::Correct;
                match verdict {
                    Ok(()) if !round.is_over => drop(turns::question(out, game.question(), attempts + 1)),
                    Ok(()) => {
                        let settlement = self.settle(None, RoundEvent::Solved { attempts });
                        self.report(settlement, out, Some(turns::AGAIN), move |out| {
                            turns::solved(out, guess, attempts)
                        });
                    }
                    Err(conflict) => {
                        self.settle(None, RoundEvent::Stopped { moves: attempts });
                        turns::impossible(out, attempts, conflict);
                    }
                }
            }
            (Play::Forecast(game, _), Verb::Move) => match argument::bit(rest)? {
                Some(bit) => {
                    let turn = game.play(bit);
                    let turns = *game.turns();
                    self.report_move(turn.yours, turn.theirs, &turns, out);
                }
                None => {
                    let (score, moves) = (game.turns().hider_score(), game.turns().count());
                    let review =
                        game.review().map_or_else(|| turns::AGAIN.to_owned(), |review| review.to_string());
                    let (points, event) = round.on_stopping();
                    round.is_over = true;
                    let settlement = self.settle(points, event);
                    self.release_claim();
                    self.report(settlement, out, Some(review), move |out| {
                        out.line("OVER").key("score", score).key("moves", moves)
                    });
                }
            },
            _ => return Err(wrong_game(round.expected_verb())),
        }
        Ok(())
    }

    fn report_move(&mut self, yours: Bit, forecast: Bit, turns: &Turns, out: &mut Replies) {
        let (score, moves) = (turns.hider_score(), turns.count());
        let head = line_writer(move |out| {
            let line = if yours == forecast { out.line("LOST") } else { out.line("WON") };
            line.key("yours", yours).key("forecast", forecast).key("score", score).key("moves", moves)
        });
        if moves != SCORED_MOVES && self.progress.is_none() {
            head(out);
        } else {
            let points = (moves == SCORED_MOVES).then_some(turns.misses() as i64);
            let settlement = self.settle(points, RoundEvent::Moved { moves, score });
            self.report(settlement, out, None::<&str>, head);
        }
    }

    pub(super) fn leave_solo(&mut self) {
        self.publish_forecasts();
        if let Round::Solo(round @ SoloRound { is_over: false, .. }) = &self.round {
            let (points, event) = round.on_stopping();
            let settlement = self.settle(points.filter(|_| !self.shared().presence.is_stopping()), event);
            self.penalty = settlement.receipt.or(self.penalty.take());
        }
        self.release_claim();
    }

    fn release_claim(&mut self) {
        if let Round::Solo(round) = &mut self.round
            && let Some(board) = round.claim.take()
        {
            self.shared().boards.release(self.player, board);
        }
    }

    /// Called once for a whole batch of lines, so that a move touches nothing shared.
    pub fn publish_forecasts(&mut self) {
        if let Round::Solo(SoloRound {
            game: Solo::Forecast(opponent),
            play: Play::Forecast(game, published),
            ..
        }) = &mut self.round
        {
            let totals = [game.turns().count(), game.turns().matches()];
            let counters = &self.shared.metrics.forecasts[opponent.index()];
            counters.moves.inc_by(totals[0] - published[0]);
            counters.hits.inc_by(totals[1] - published[1]);
            *published = totals;
        }
    }
}

/// Tells the compiler that the closure's result borrows from its argument.
fn line_writer<F: FnOnce(&mut Replies) -> Line<'_>>(writer: F) -> F {
    writer
}
