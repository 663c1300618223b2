//! Files what goes wrong apart from moves: refused lines, missing line ends and failed logins.
//!
//! A fault goes to the tasks of the latest round. Before any round it goes to the student, as a failed start or a
//! failed login. During a game that is for no task it goes nowhere, except under `guessd check`.

use super::Coursework;
use crate::course::activity::VisitKind;
use crate::course::task::{Failure, Judge, Why};
use crate::games::parse_command;
use crate::games::solo::Round;
use crate::protocol::argument::{self, NO_COST};
use crate::protocol::command::Command;
use crate::protocol::player::AccountId;
use crate::protocol::refusal::Refusal;

/// What the connection is doing, as far as its faults are concerned.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// No round has started since the login, or the line being answered asks for a task that cannot start.
    Starting,
    /// As `Starting`, and this connection has filed a failed start.
    FailedToStart,
    Playing,
}

impl Coursework {
    pub(super) fn refused(
        &mut self,
        refusal: &mut Refusal,
        is_private: bool,
        round: Option<&dyn Round>,
    ) {
        if let Some(id) = self.claimed.take() {
            let message = format!(
                "The last LOGIN for this name failed, and guests pass nothing. {}",
                refusal.why
            );
            self.note_failed_login(id, Why::BadLogin.because(message));
        }
        let rules = self
            .judging
            .as_ref()
            .and_then(|judging| judging.named.as_deref())
            .filter(|_| round.is_some());
        let why = refusal.why.trim_end_matches(NO_COST);
        // A search that has gone astray often shows first as a guess outside the range. But advice is also a hint.
        let advice = round
            .filter(|_| rules.is_none_or(|rules| rules.strict || !rules.unaided))
            .and_then(Round::advice);
        let sentences = [
            Some(format!(
                "A line drew ERR code={}.",
                <&str>::from(refusal.code)
            )),
            (!is_private).then(|| why.to_owned()),
            advice,
        ];
        let message = sentences
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ");
        if rules.is_some_and(|rules| rules.strict) {
            refusal.why = format!("{why} That spoils this round.");
        }
        self.note_fault(Why::Refused.because(message), false);
    }

    pub(super) fn line_stalled(&mut self, line: &str, is_last: bool) {
        // A student who is stuck on their LOGIN line is known only by the name in it.
        if let (Ok(Command::Login(name, _)), None, false) =
            (parse_command(line), self.account(), is_last)
        {
            if let Some(id) = self.course.account_named(&name) {
                let message = "Your LOGIN had no line end, so the server went on waiting. End each line with \\n, and flush.";
                self.note_failed_login(id, Why::NoLineEnd.because(message));
            }
            return;
        }
        let failure = Why::NoLineEnd.because(match argument::programming_slip(line) {
            _ if line.is_empty() => "You sent only zero bytes. Send the command's text, and end it with \\n.",
            Some(advice) if line.ends_with('n') => advice,
            _ => "Your last line had no line end, so the server went on waiting. End each line with \\n, and flush.",
        });
        self.note_fault(failure, is_last);
    }

    pub(super) fn note_fault(&mut self, failure: Failure, is_last_input: bool) {
        let (course, account) = (self.course.clone(), self.account());
        let blamed = account.filter(|_| self.is_checked);
        let mut is_filed = true;
        self.tell_judge(|judge| {
            judge.note_fault(&failure, is_last_input, || course.wanted_tasks(blamed));
            is_filed = judge.is_concerned() || blamed.is_some();
        });
        if let Some(id) = account.filter(|_| !is_filed && self.phase != Phase::Playing) {
            let cause = self.cut_off().cloned().unwrap_or(failure);
            self.course
                .note_visit(id, VisitKind::FailedStart, Some(cause));
            self.phase = Phase::FailedToStart;
        }
    }

    /// A `NEW task=` that is refused between rounds has nothing to do with the last round's task.
    pub(super) fn note_unknown_task(&mut self) {
        if self
            .judging
            .as_ref()
            .is_none_or(|judging| !judging.judge.is_mid_round())
        {
            self.tell_judge(Judge::set_aside);
            self.phase = Phase::Starting;
        }
    }

    /// The student has got as far as a round, or is reading the help by hand after a slip.
    pub(super) fn forget_failed_start(&mut self, next: Phase) {
        if let Some(id) = self.account()
            && self.phase != Phase::Playing
            && self.cut_off().is_none()
        {
            self.course.forget_visit(id, VisitKind::FailedStart);
        }
        self.phase = next;
    }

    fn cut_off(&self) -> Option<&Failure> {
        self.judging.as_ref()?.judge.cut_off()
    }

    fn note_failed_login(&mut self, id: AccountId, failure: Failure) {
        self.course
            .note_visit(id, VisitKind::FailedLogin, Some(failure));
        self.file_lines_under(id);
    }
}
