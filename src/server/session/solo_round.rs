//! A round against the server, whichever game it is, and its result on the leaderboard.

use super::client::{Client, Earned, Wait};
use super::rounds::Played;
use crate::games::Board;
use crate::games::seed::Seed;
use crate::games::solo::{End, Outcome, Round, RoundStatus, Solo, Step};
use crate::protocol::argument;
use crate::protocol::move_batch::MoveBatch;
use crate::protocol::refusal::Code;
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::server::extension::{Event, Link, News, Observer, RoundStart};
use crate::server::metrics::Metrics;

/// An unaided search says this wherever another would say which numbers are left.
const UNAIDED: &str = "(unaided: keep the range yourself)";

pub struct SoloRound {
    round: Box<dyn Round>,
    verb: Verb,
    status: RoundStatus,
    /// The board that is still owed this round's result.
    ranked_on: Option<Board>,
    /// The observer wants to see every move.
    is_supervised: bool,
    /// The observer made the round of a `NEW` that named no game.
    is_planned: bool,
    /// The moves and the forecaster's hits that are in the metrics already.
    counted: [u64; 2],
}

impl SoloRound {
    /// Sends the opening reply, which mentions the `forfeit` for the last round. Also returns the game's board.
    pub fn start(
        game: &dyn Solo,
        seed: Option<Seed>,
        is_planned: bool,
        forfeit: Option<i64>,
        client: &mut Client<'_>,
    ) -> (Self, Option<Board>) {
        let words = game.to_string();
        let supervision = client.observer.start_round(&RoundStart {
            game,
            words: &words,
            is_planned,
            is_seeded: seed.is_some(),
            is_drilled: client.out.is_drilling(),
            now: client.out.last_arrival(),
        });
        let is_supervised = supervision.is_some();
        let supervision = supervision.unwrap_or_default();

        let board = Board::of(&words).filter(|_| seed.is_none() && supervision.dealt.is_none());
        let (ranked_on, caveat) = match board {
            None => (None, None),
            Some(_) if client.shared.config.roster_only && client.player.account().is_none() => {
                (None, Some("LOGIN to get on the board."))
            }
            Some(board) if client.shared.leaderboard.lock().claim(client.player, board) => {
                (Some(board), None)
            }
            Some(_) => (
                None,
                Some("Not ranked: your name has a round on this board under way elsewhere."),
            ),
        };

        let status = RoundStatus {
            seed: seed.unwrap_or_else(|| Seed::Drawn(rand::random())),
            is_ranked: ranked_on.is_some(),
            is_unaided: supervision.is_unaided,
            is_over: false,
        };
        let (round, mut reply) = supervision.dealt.as_deref().unwrap_or(game).start(&status);
        reply = reply.comment_if(forfeit.map(|cost| format!("Leaving the last cost you {cost}.")));
        if let Some(caveat) = supervision.caveat.or(caveat) {
            reply = reply.add_comment(caveat);
        }
        for (key, value) in &supervision.keys {
            reply = reply.key(key, value.as_str());
        }
        reply = reply.key_if("unaided", status.is_unaided.then_some(true));
        if supervision.stalls {
            client.out.push_with_stall(reply);
        } else {
            client.out.push(reply);
        }
        let round = Self {
            verb: round.verb(),
            round,
            status,
            ranked_on,
            is_supervised,
            is_planned,
            counted: [0; 2],
        };
        (round, board)
    }

    /// `is_bare` says that the move came without a verb, and so most likely from a person, who gets a hint.
    #[inline]
    pub fn play(&mut self, words: &str, is_bare: bool, client: &mut Client<'_>) -> Played {
        let Step { mut reply, outcome } = self.round.play(words)?;
        if is_bare || outcome != Outcome::default() {
            reply = self.comment(reply, outcome, client.link);
        }
        if outcome == Outcome::default() && !self.is_supervised {
            client.out.push(reply);
            return Ok(None);
        }
        let mut earned = Earned::default();
        self.record(outcome, &mut earned, client);
        Ok(client.announce(reply, earned))
    }

    /// Plays those of up to `most` moves that need nothing but a reply, and returns how many they were.
    #[inline]
    pub fn play_batch(
        &mut self,
        moves: &mut MoveBatch<'_>,
        most: u64,
        observer: &dyn Observer,
        replies: &mut Vec<u8>,
    ) -> u64 {
        if self.verb() != Some(Verb::Move) {
            return 0;
        }
        let next_turn = self.round.tally().turns + 1;
        let moves_before_check = observer
            .next_turn_to_see(self.is_supervised)
            .saturating_sub(next_turn);
        self.round
            .play_batch(moves, most.min(moves_before_check), replies)
    }

    /// Plays a run of bits. Its one reply reports all that the single moves would have earned.
    pub fn play_bits(&mut self, words: &str, is_bare: bool, client: &mut Client<'_>) -> Played {
        if client.out.is_delaying() {
            return Err(Code::NotAllowed
                .because("This task takes one move a line. Send many lines before you read."));
        }
        let bits = argument::bits(words)?;
        let mut earned = Earned::default();
        let mut whole = Outcome::default();
        for bit in bits.clone() {
            let outcome = self.round.play(bit)?.outcome;
            whole.points = whole.points.or(outcome.points);
            self.record(outcome, &mut earned, client);
        }
        let mut reply = self
            .round
            .summarize(bits.count())
            .expect("a game of bits summarizes them");
        if is_bare {
            reply = self.comment(reply, whole, client.link);
        }
        Ok(client.announce(reply, earned))
    }

    /// Adds what a person should read. Beside a score's keys a terminal has no room for it, but the play page has.
    fn comment(&self, mut reply: Reply, outcome: Outcome, link: Link) -> Reply {
        let is_ordinary = outcome == Outcome::default();
        if self.is_unaided_search() && is_ordinary {
            return reply.add_comment(UNAIDED).drop_if_wide(UNAIDED);
        }
        let has_room = is_ordinary || link == Link::WebSocket;
        if has_room && outcome.end.is_none() && !self.status.is_unaided {
            reply = self.round.add_hint(reply, &self.status);
        }
        if has_room && !is_ordinary {
            reply = reply.comment_if(self.round.review());
        }
        reply
    }

    /// The lines that `hint` gets, if the round has any of its own.
    pub fn hint(&self) -> Option<String> {
        let review = self.round.review();
        let review = review.map(|sentence| sentence.replacen(", and ", ", and\n", 1));
        match (self.status.is_over, self.status.is_unaided) {
            (false, true) => Some("This task is unaided, so it has no hints.".into()),
            (false, false) => review.or_else(|| self.round.hint()),
            (true, _) => review,
        }
    }

    fn is_unaided_search(&self) -> bool {
        self.status.is_unaided && self.verb() == Some(Verb::Guess)
    }

    pub fn give_up(&mut self, client: &mut Client<'_>) -> Option<Wait> {
        let outcome = Outcome {
            points: self.round.points_for_leaving(),
            end: Some(End::Left),
        };
        let mut earned = Earned::default();
        self.record(outcome, &mut earned, client);
        let reply = self.comment(self.round.give_up(), outcome, client.link);
        client.announce(reply, earned)
    }

    /// Scores the round as left, unless it is over or the server's shutdown has cut it off.
    pub fn leave(mut self, is_disconnection: bool, client: &mut Client<'_>) {
        self.count_forecasts(&client.shared.metrics);
        if self.status.is_over {
            return;
        }
        let counts = !client.shared.presence.is_stopping();
        let outcome = Outcome {
            points: self.round.points_for_leaving().filter(|_| counts),
            end: Some(End::Left),
        };
        let mut earned = Earned::default();
        self.score(outcome, &mut earned, client);
        if counts && self.is_supervised {
            let (round, now) = (&*self.round, client.out.last_arrival());
            client.observer.event(Event::RoundAbandoned {
                round,
                is_disconnection,
                now,
            });
        }
        if earned.is_unsaved {
            client.save_forfeit();
        }
    }

    /// Tells the leaderboard and the observer of a move.
    fn record(&mut self, outcome: Outcome, earned: &mut Earned, client: &mut Client<'_>) {
        if outcome != Outcome::default() {
            self.score(outcome, earned, client);
        }
        if self.is_supervised {
            let news = client
                .observer
                .moved(&*self.round, outcome.end, client.out.last_arrival());
            earned.news = News::max(earned.news, news);
        }
    }

    /// Gives the board its result. A round that ends without one only releases its claim on the board.
    fn score(
        &mut self,
        Outcome { points, end }: Outcome,
        earned: &mut Earned,
        client: &Client<'_>,
    ) {
        let Client { shared, player, .. } = *client;
        self.status.is_over = end.is_some();
        self.count_forecasts(&shared.metrics);
        match (self.ranked_on.take(), points) {
            (Some(board), Some(points)) => {
                let found_in =
                    (end == Some(End::Solved)).then_some(self.round.tally().turns as i64);
                shared.metrics.count_result(board);
                earned.placing = Some(
                    shared
                        .leaderboard
                        .lock()
                        .add_result(player, board, points, found_in),
                );
                earned.is_unsaved = player.account().is_some();
            }
            (Some(board), None) => shared.leaderboard.lock().release(player, board),
            (None, _) => {}
        }
    }

    /// The points that leaving now would take off a board, if any.
    pub fn forfeit(&self) -> Option<i64> {
        self.ranked_on?;
        Some(-self.round.points_for_leaving()?).filter(|&cost| cost > 0)
    }

    /// Adds the moves since the last call to the forecaster's hit rate.
    pub fn count_forecasts(&mut self, metrics: &Metrics) {
        let Some((opponent, turns)) = self.round.forecasts() else {
            return;
        };
        let [moves, hits] = std::mem::replace(&mut self.counted, [turns.count(), turns.matches()]);
        let counters = &metrics.forecasts[opponent.index()];
        counters.moves.inc_by(turns.count() - moves);
        counters.hits.inc_by(turns.matches() - hits);
        if self.ranked_on.is_some() {
            counters.ranked_moves.inc_by(turns.count() - moves);
            counters.ranked_hits.inc_by(turns.matches() - hits);
        }
    }

    /// The verb of its moves, until it is over.
    #[inline]
    pub fn verb(&self) -> Option<Verb> {
        (!self.status.is_over).then_some(self.verb)
    }

    pub fn supervised(&self) -> Option<&dyn Round> {
        (self.is_supervised && !self.status.is_over).then_some(&*self.round)
    }

    pub fn is_planned(&self) -> bool {
        self.is_planned
    }

    pub fn state(&self, reply: Reply) -> Reply {
        self.round
            .state(reply, &self.status)
            .comment_if(self.is_unaided_search().then_some(UNAIDED))
    }

    pub fn history(&self) -> Vec<Reply> {
        self.round.history()
    }
}
