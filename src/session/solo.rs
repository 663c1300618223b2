//! A round against the server, whichever game it is.

use super::handler::{Current, Handler};
use super::output::Output;
use crate::games::Board;
use crate::games::seed::Seed;
use crate::games::solo::{End, Outcome, Round, RoundStatus, Solo, Step};
use crate::metrics::Metrics;
use crate::protocol::refusal::Refusal;

pub struct SoloRound {
    pub round: Box<dyn Round>,
    pub status: RoundStatus,
    /// The board that the round has yet to give its result to.
    pub claim: Option<Board>,
    /// It counts for a lab's task.
    pub is_judged: bool,
    /// The drill has been on since the round began.
    pub is_drilled: bool,
    /// The moves and hits that the metrics have had from it.
    counted: [u64; 2],
}

impl SoloRound {
    /// Called once for a whole batch of lines, so that a move touches nothing shared.
    pub fn count_forecasts(&mut self, metrics: &Metrics) {
        if let Some((opponent, turns)) = self.round.forecasts() {
            let [moves, hits] = std::mem::replace(&mut self.counted, [turns.count(), turns.matches()]);
            let counters = &metrics.forecasts[opponent.index()];
            counters.moves.inc_by(turns.count() - moves);
            counters.hits.inc_by(turns.matches() - hits);
        }
    }
}

impl Handler {
    pub fn start_solo(&mut self, game: &dyn Solo, chosen_seed: Option<Seed>, out: &mut Output) {
        self.leave_round();
        let (words, is_guest) = (game.to_string(), self.player.account().is_none());
        let board = Board::of(&words).filter(|_| chosen_seed.is_none());
        let is_kept_off_boards = self.shared.config.roster_only && is_guest;
        let claim =
            board.filter(|&board| !is_kept_off_boards && self.shared.boards.claim(self.player, board));
        let is_task = self.runs.begin_round(&self.shared.classroom.labs(), &words);
        let caveat = match (board, claim) {
            _ if is_task && is_guest => Some("LOGIN first if this is to count for the lab."),
            (Some(_), None) if is_kept_off_boards => Some("LOGIN to get on the board."),
            (Some(_), None) => Some("Not ranked: your name has a round on this board under way elsewhere."),
            _ => None,
        };
        let is_judged = is_task && !is_guest && chosen_seed.is_none();
        let seed = chosen_seed.unwrap_or_else(|| Seed::Drawn(rand::random()));
        let status = RoundStatus { seed, is_ranked: claim.is_some(), is_over: false };
        let (round, reply) = game.start(&status);
        out.push(caveat.into_iter().fold(reply, |reply, caveat| reply.add_comment(caveat)));
        self.last_board = board;
        self.current = Current::Solo(SoloRound {
            round,
            status,
            claim,
            is_judged,
            is_drilled: out.is_drilling,
            counted: [0; 2],
        });
    }

    #[inline]
    pub fn play_solo(&mut self, words: &str, out: &mut Output) -> Result<(), Refusal> {
        let Current::Solo(solo) = &mut self.current else { return Ok(()) };
        let Step { reply, outcome } = solo.round.play(words)?;
        if outcome == Outcome::default() && !solo.is_judged {
            out.push(reply);
        } else {
            let record = self.record(outcome);
            self.announce(reply, record, out);
        }
        Ok(())
    }

    pub fn leave_solo(&mut self) {
        let Current::Solo(solo) = &mut self.current else { return };
        solo.count_forecasts(&self.shared.metrics);
        if !solo.status.is_over {
            let points = solo.round.points_for_leaving().filter(|_| !self.shared.presence.is_stopping());
            if self.record(Outcome { points, end: Some(End::Left) }).needs_commit {
                self.pending_commit = Some(self.shared.saves.receipt());
            }
        }
    }
}
