//! A round against the server, whichever game it is.

use std::sync::Arc;

use super::Link;
use super::handler::{Current, Handler};
use super::output::Output;
use super::record::Record;
use crate::course::task::LabTask;
use crate::games::Board;
use crate::games::seed::Seed;
use crate::games::solo::{End, Outcome, Round, RoundStatus, Solo, Step};
use crate::protocol::argument;
use crate::protocol::refusal::{Code, Refusal};
use crate::server::metrics::Metrics;

pub struct SoloRound {
    pub round: Box<dyn Round>,
    pub status: RoundStatus,
    /// The board that the round has yet to give its result to.
    pub ranked_on: Option<Board>,
    /// It concerns a lab's task.
    pub is_judged: bool,
    /// It came from `NEW task=`.
    pub is_named_task: bool,
    pub is_strict: bool,
    /// The moves and hits that the metrics have had from it.
    counted: [u64; 2],
}

impl SoloRound {
    /// Called once for a whole batch of lines, so that a move touches nothing shared.
    pub fn count_forecasts(&mut self, metrics: &Metrics) {
        if let Some((opponent, turns)) = self.round.forecasts() {
            let [moves, hits] =
                std::mem::replace(&mut self.counted, [turns.count(), turns.matches()]);
            let counters = &metrics.forecasts[opponent.index()];
            counters.moves.inc_by(turns.count() - moves);
            counters.hits.inc_by(turns.matches() - hits);
            if self.ranked_on.is_some() {
                counters.ranked_moves.inc_by(turns.count() - moves);
                counters.ranked_hits.inc_by(turns.matches() - hits);
            }
        }
    }
}

impl Handler {
    /// `named` is the task of a `NEW task=`, which also sets the drill and the delay.
    pub fn start_solo(
        &mut self,
        game: &Arc<dyn Solo>,
        chosen_seed: Option<Seed>,
        named: Option<&LabTask>,
        out: &mut Output,
    ) {
        let cost = self.cost_of_leaving();
        self.leave_round(out);
        let (task, words) = (named.map(|(_, task)| task), game.to_string());
        out.is_drilling = self.wants_drill || task.is_some_and(|task| task.drill);
        out.delay = task.and_then(|task| task.delay);
        let strict = named.filter(|(_, task)| task.strict);
        let dealt = strict.and_then(|task| {
            Some(
                self.judge()?
                    .deal(task, &mut Seed::Drawn(rand::random()).dice()),
            )
        });
        let game = dealt.as_ref().map_or(game, |dealt| &dealt.game);

        let is_guest = self.player.account().is_none();
        let board = Board::of(&words).filter(|_| chosen_seed.is_none() && dealt.is_none());
        let is_kept_off_boards = self.shared.config.roster_only && is_guest;
        let ranked_on = board
            .filter(|&board| !is_kept_off_boards && self.shared.boards.claim(self.player, board));
        let is_judged = self.begin_judging(&words, &**game, named, chosen_seed.is_some(), out);
        let caveat = match (board, ranked_on) {
            _ if is_judged && is_guest => Some("LOGIN first if this is to count for the lab."),
            (Some(_), None) if is_kept_off_boards => Some("LOGIN to get on the board."),
            (Some(_), None) => {
                Some("Not ranked: your name has a round on this board under way elsewhere.")
            }
            _ => None,
        };
        let seed = chosen_seed.unwrap_or_else(|| Seed::Drawn(rand::random()));
        let status = RoundStatus {
            seed,
            is_ranked: ranked_on.is_some(),
            is_over: false,
        };
        let (round, reply) = game.start(&status);
        let reply = reply.comment_if(cost.map(|cost| format!("Leaving the last cost you {cost}.")));
        let reply = caveat
            .into_iter()
            .fold(reply, |reply, caveat| reply.add_comment(caveat));
        let reply = reply.key_if("task", task.map(|task| task.name.as_str()));
        if dealt.is_some_and(|dealt| dealt.stalls) {
            out.push_with_stall(reply)
        } else {
            out.push(reply)
        }
        self.last_board = board;
        self.current = Current::Solo(SoloRound {
            round,
            status,
            ranked_on,
            is_judged,
            is_named_task: named.is_some(),
            is_strict: strict.is_some(),
            counted: [0; 2],
        });
    }

    /// `is_bare`: it came without a verb, and so most likely from a person.
    #[inline]
    pub fn play_solo(
        &mut self,
        words: &str,
        is_bare: bool,
        out: &mut Output,
    ) -> Result<(), Refusal> {
        let Current::Solo(solo) = &mut self.current else {
            return Ok(());
        };
        let Step { mut reply, outcome } = solo.round.play(words)?;
        // The page shows what a round has to say when it is scored.
        if outcome.end.is_none()
            && (is_bare || outcome.points.is_some() && self.link == Link::WebSocket)
        {
            reply = solo.round.add_hint(reply, &solo.status);
        }
        let is_quiet = || {
            self.coursework
                .as_ref()
                .is_none_or(|coursework| coursework.judge.is_quiet(solo.round.tally()))
        };
        if outcome == Outcome::default() && (!solo.is_judged || is_quiet()) {
            out.push(reply);
        } else {
            let record = self.record(outcome, out);
            self.announce(reply, record, out);
        }
        Ok(())
    }

    /// Plays a run of bits, whose one reply has all that their own would have earned.
    pub fn play_bits(
        &mut self,
        words: &str,
        is_bare: bool,
        out: &mut Output,
    ) -> Result<(), Refusal> {
        if !matches!(&self.current, Current::Solo(solo) if solo.round.summarize(0).is_some()) {
            return Err(Code::WrongGame.because("This game takes one move a line."));
        } else if out.delay.is_some() {
            return Err(Code::NotAllowed
                .because("This task takes one move a line. Send many lines before you read."));
        }
        let (bits, mut record) = (argument::bits(words)?, Record::default());
        for bit in bits.clone() {
            let Current::Solo(solo) = &mut self.current else {
                break;
            };
            let outcome = solo.round.play(bit)?.outcome;
            record.add(self.record(outcome, out));
        }
        if let Current::Solo(solo) = &self.current
            && let Some(reply) = solo.round.summarize(bits.count())
        {
            let reply = if is_bare {
                solo.round.add_hint(reply, &solo.status)
            } else {
                reply
            };
            self.announce(reply, record, out);
        }
        Ok(())
    }

    pub fn give_up_solo(&mut self, out: &mut Output) {
        let Current::Solo(solo) = &self.current else {
            return;
        };
        let (reply, points) = (solo.round.give_up(), solo.round.points_for_leaving());
        let record = self.record(
            Outcome {
                points,
                end: Some(End::Left),
            },
            out,
        );
        self.announce(reply, record, out);
    }

    /// The points that leaving the round now would take off a board.
    fn cost_of_leaving(&self) -> Option<i64> {
        let Current::Solo(
            solo @ SoloRound {
                ranked_on: Some(_), ..
            },
        ) = &self.current
        else {
            return None;
        };
        solo.round
            .points_for_leaving()
            .map(|points| -points)
            .filter(|&cost| cost > 0)
    }

    pub fn leave_solo(&mut self, out: &Output) {
        let Current::Solo(solo) = &mut self.current else {
            return;
        };
        solo.count_forecasts(&self.shared.metrics);
        if !solo.status.is_over {
            let is_cut_off = self.shared.presence.is_stopping();
            solo.is_judged &= !is_cut_off;
            let points = solo.round.points_for_leaving().filter(|_| !is_cut_off);
            if self
                .record(
                    Outcome {
                        points,
                        end: Some(End::Left),
                    },
                    out,
                )
                .needs_commit
            {
                self.pending_commit = Some(self.shared.saves.receipt());
            }
        }
    }
}
