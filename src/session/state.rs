//! `STATE` and `HISTORY`: the round as the player may see it.

use super::solo::{Play, SoloRound};
use super::table::{TableRound, View};
use super::{Round, Session};
use crate::games::bit::Turns;
use crate::games::search::Search;
use crate::games::setup::Solo;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply::{Line, Replies};
use crate::protocol::turns::with_range;
use crate::tables::Chair;

impl Session {
    pub(super) fn write_state(&self, out: &mut Replies) {
        let line = out.line("OK").key("name", &*self.name());
        match &self.round {
            Round::None => line.key("game", "none"),
            Round::Solo(round) => solo_state(line, round),
            Round::Table(round) => table_state(line, round),
        };
    }

    pub(super) fn write_history(&self, out: &mut Replies) -> Result<(), Refusal> {
        match &self.round {
            Round::None => return Err(self.no_game()),
            Round::Solo(round) => match &round.play {
                Play::Guess(game) => search_history(out, game.search()),
                Play::Feedback(game) => search_history(out, game.search()),
                Play::Forecast(game, _) => bit_history(out, game.turns(), "forecast"),
            },
            Round::Table(round) => match &round.view {
                View::Guesser(search) | View::Holder(search, _) => search_history(out, search),
                View::Duel(duel) => bit_history(out, &duel.turns, "theirs"),
            },
        }
        Ok(())
    }
}

fn solo_state<'a>(line: Line<'a>, round: &SoloRound) -> Line<'a> {
    let line = match (&round.play, round.game) {
        (Play::Feedback(game), _) => {
            let question = (!round.is_over).then(|| game.question());
            return search_state(line, "feedback", game.search(), question)
                .key("over", round.is_over)
                .key_if("guess", question);
        }
        (Play::Guess(game), solo) => search_state(line, "guess", game.search(), None)
            .key("adaptive", matches!(solo, Solo::Guess { adaptive: true, .. })),
        (Play::Forecast(game, _), solo) => {
            let opponent = if let Solo::Forecast(opponent) = solo { Some(opponent.name()) } else { None };
            let line = line.key("game", "forecast").key_if("opponent", opponent);
            line.key("score", game.turns().hider_score()).key("moves", game.turns().count())
        }
    };
    let line = line
        .key("ranked", round.is_ranked)
        .key("over", round.is_over)
        .key("commit", round.seed.commitment().as_str());
    line.key_if("seed", round.is_over.then(|| round.seed.to_string()).as_deref())
}

fn table_state<'a>(line: Line<'a>, round: &TableRound) -> Line<'a> {
    let (line, question) = match &round.view {
        View::Guesser(search) => (search_state(line, "guess", search, None), None),
        &View::Holder(ref search, question) => (search_state(line, "feedback", search, question), question),
        View::Duel(duel) => (
            duel.with_progress(line.key("game", "duel").key("role", duel.role()).key("length", duel.length)),
            None,
        ),
    };
    line.key("over", round.chair.as_ref().is_none_or(Chair::has_letter))
        .key_if("guess", question)
        .key_if("table", round.name.as_deref())
}

/// An open question counts as an attempt, as it did in its `ASK`.
fn search_state<'a>(line: Line<'a>, game: &str, search: &Search, question: Option<i64>) -> Line<'a> {
    let line = with_range(line.key("game", game), search.range())
        .key("attempts", search.attempts() + u64::from(question.is_some()));
    line.key("low", search.candidates().min()).key("high", search.candidates().max())
}

fn search_history(out: &mut Replies, search: &Search) {
    for (attempts, (guess, answer)) in search.recent() {
        out.line("ROW").key("attempts", attempts).key("guess", guess).key("answer", answer.name());
    }
    out.line("END").key("turns", search.attempts());
}

fn bit_history(out: &mut Replies, turns: &Turns, other_side: &str) {
    for (moves, turn) in turns.recent() {
        out.line("ROW").key("moves", moves).key("yours", turn.yours).key(other_side, turn.theirs);
    }
    out.line("END").key("turns", turns.count());
}
