//! The course's view of one connection. It shows each round to the judge, and files the judge's notes with the course.

mod annotation;
mod faults;
mod lab_list;
mod rounds;
mod tasks;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Instant;

use self::annotation::Annotation;
use self::faults::Phase;
use super::Course;
use super::lab::Lab;
use super::live::{Award, LineCollector, Online};
use super::task::{Failure, Judge, Kind, LabTask, Note, Rules, Task, Why};
use crate::games::solo::{End, Round};
use crate::protocol::argument;
use crate::protocol::player::AccountId;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::server::extension::{
    Answer, Event, Link, News, Observer, Planned, RoundStart, Supervision,
};

pub struct Coursework {
    course: Arc<Course>,
    link: Link,
    login: Option<(AccountId, Arc<Online>)>,
    /// The account that a guest names in the `LOGIN` being answered.
    claimed: Option<AccountId>,
    has_failed_login: bool,
    /// Under `guessd check` all that a program sends is meant for the one task, so every fault goes to that task.
    is_checked: bool,
    phase: Phase,
    /// These two are made when they are first needed, so a server with no lab never has them.
    judging: Option<Box<Judging>>,
    lines: Option<Box<LineCollector>>,
}

/// What lasts for one login on one connection.
struct Judging {
    judge: Judge,
    /// The version of the labs that the judge has.
    version: u64,
    /// The task of the last plan.
    planned: Option<LabTask>,
    /// The rules of the latest round, if it came from `NEW task=`.
    named: Option<Arc<Rules>>,
    /// In the latest round the server searches a range that the player chose, which could serve another connection.
    gives_help: bool,
    /// The student's count of such searches when the latest round began.
    searches_at_start: u64,
    /// What the next reply has to say.
    annotation: Annotation,
}

impl Observer for Coursework {
    fn answer(&mut self, verb: Verb, words: &str) -> Option<Answer> {
        if matches!(verb, Verb::Lab | Verb::Help) && self.phase == Phase::FailedToStart {
            self.forget_failed_start(Phase::Starting);
        }
        match verb {
            Verb::Lab => {
                let list = argument::optional(verb, words).and_then(|id| self.lab_list(id));
                Some(list.map_or_else(Answer::Refusal, Answer::Replies))
            }
            Verb::Login if self.login.is_none() => {
                // The name may be alone on the line, or come second.
                let mut names = words
                    .split_ascii_whitespace()
                    .take(2)
                    .filter_map(|word| word.parse().ok());
                self.claimed = names.find_map(|name| self.course.account_named(&name));
                None
            }
            Verb::Ping if self.judging.is_some() => {
                self.tell_judge(|judge| judge.redeem(words));
                let news = self.news();
                (news != News::None)
                    .then(|| Answer::ReplyWithNews(Reply::new("PONG").key("token", words), news))
            }
            _ => None,
        }
    }

    fn plan(&mut self, words: &str) -> Option<Result<Planned, Refusal>> {
        if argument::names_task(words) {
            return Some(
                self.plan_task(words)
                    .inspect_err(|_| self.note_unknown_task()),
            );
        }
        let labs = self.course.labs();
        let is_task = labs
            .iter()
            .flat_map(|lab| &lab.tasks)
            .any(|task| task.name.eq_ignore_ascii_case(words));
        is_task.then(|| {
            Err(Code::BadArgument.because(format!("To play that task, type NEW task={words}.")))
        })
    }

    fn start_round(&mut self, start: &RoundStart<'_>) -> Option<Supervision> {
        self.begin_round(start)
    }

    fn moved(&mut self, round: &dyn Round, end: Option<End>, now: Instant) -> News {
        self.judge_move(round, end, now)
    }

    fn next_turn_to_see(&self, is_supervised: bool) -> u64 {
        match &self.judging {
            Some(judging) if is_supervised => judging.judge.next_check(),
            _ => u64::MAX,
        }
    }

    fn annotate(&mut self, reply: Reply, is_saved: bool) -> Reply {
        match &mut self.judging {
            Some(judging) => std::mem::take(&mut judging.annotation).add_to(reply, is_saved),
            None => reply,
        }
    }

    fn logged_in(&mut self, account: AccountId, reply: Reply) -> (Reply, News) {
        self.log_in(account);
        for (lab, task) in self.course.wanted_tasks(Some(account)) {
            if task.kind == Kind::Login {
                self.complete(account, &lab, task);
            }
        }
        self.course.record_other_logins(account);
        let is_on_roster = self.course.is_on_roster(account);
        let warning = "Warning: this name is not on the class roster, so it earns you no grade. Check its spelling.";
        let warning = (is_on_roster == Some(false)).then_some(warning);
        (
            reply.key_if("roster", is_on_roster).comment_if(warning),
            self.news(),
        )
    }

    fn event(&mut self, event: Event<'_>) {
        match event {
            Event::Lines(lines) => self.lines.get_or_insert_default().collect(lines),
            Event::Batch {
                moves,
                replies,
                count,
            } => self
                .lines
                .get_or_insert_default()
                .collect_batch(moves, replies, count),
            Event::Refused {
                refusal,
                is_private,
                round,
            } => self.refused(refusal, is_private, round),
            Event::WrongProtocol(foreign) => {
                let message = format!(
                    "A line drew BYE reason=wrong_protocol. {}",
                    foreign.advice()
                );
                self.note_fault(Why::Refused.because(message), false);
            }
            Event::LoginFailed {
                account,
                is_wrong_password,
                refusal,
            } => {
                self.has_failed_login = true;
                if is_wrong_password
                    && account.and_then(|id| self.course.is_on_roster(id)) == Some(true)
                {
                    refusal.why = "Wrong password. Retry, or have your teacher reset it.".into();
                }
            }
            Event::LineStalled { line, is_last } => self.line_stalled(line, is_last),
            Event::WentOnMidReply => {
                if let Some(judging) = &mut self.judging {
                    judging.judge.note_going_on_mid_reply();
                }
            }
            Event::DrillOff => self.tell_judge(Judge::drill_turned_off),
            Event::SatDown => {
                self.forget_failed_start(Phase::Playing);
                self.tell_judge(Judge::set_aside);
            }
            Event::RoundAbandoned {
                round,
                is_disconnection,
                now,
            } => self.judge_departure(round, is_disconnection, now),
            Event::Ended { is_shutdown } => {
                if self.judging.is_some() && !is_shutdown {
                    self.tell_judge(Judge::disconnect);
                }
                self.judging = None;
                if let Some((id, online)) = self.login.take() {
                    self.course.log_out(id, online);
                }
            }
        }
    }
}

impl Coursework {
    pub fn new(course: Arc<Course>, link: Link) -> Self {
        Self {
            course,
            link,
            login: None,
            claimed: None,
            has_failed_login: false,
            is_checked: false,
            phase: Phase::Starting,
            judging: None,
            lines: None,
        }
    }

    /// For a connection to `guessd check`, which is the student's from its start.
    pub fn checked(course: Arc<Course>, link: Link, student: AccountId) -> Self {
        let mut coursework = Self::new(course, link);
        coursework.is_checked = true;
        coursework.log_in(student);
        coursework
    }

    fn log_in(&mut self, account: AccountId) {
        self.login = Some((account, self.course.log_in(account)));
        self.claimed = None;
        self.phase = Phase::Starting;
        self.file_lines_under(account);
    }

    fn account(&self) -> Option<AccountId> {
        self.login.as_ref().map(|login| login.0)
    }

    fn news(&self) -> News {
        self.judging
            .as_ref()
            .map_or(News::None, |judging| judging.annotation.news())
    }

    /// Why none of this connection's rounds count, if it is a guest's.
    fn outsider(&self) -> Option<Failure> {
        match (self.account(), self.has_failed_login) {
            (Some(_), _) => None,
            (None, false) => Some(Why::Guest.because("Guests pass nothing. Send LOGIN NAME PASSWORD first.")),
            (None, true) => Some(Why::BadLogin.because("Your LOGIN failed, so you play as a guest. Read its reply, and check the password.")),
        }
    }

    fn tell_judge(&mut self, tell: impl FnOnce(&mut Judge)) {
        self.update_judge();
        if let Some(judging) = &mut self.judging {
            tell(&mut judging.judge);
        }
        self.file_notes();
    }

    /// Gives the judge the labs as they are now, and makes the judge if the server teaches.
    fn update_judge(&mut self) {
        let version = self.course.version();
        match &mut self.judging {
            Some(judging) if judging.version != version => {
                judging.judge.set_labs(self.course.labs());
                judging.version = version;
            }
            None if self.course.is_teaching() => {
                self.judging = Some(Box::new(Judging {
                    judge: Judge::new(self.course.labs()),
                    version,
                    planned: None,
                    named: None,
                    gives_help: false,
                    searches_at_start: 0,
                    annotation: Annotation::default(),
                }));
            }
            _ => {}
        }
    }

    /// Adds the judge's notes to the student's record. A guest's are dropped.
    fn file_notes(&mut self) {
        let account = self.account();
        while let Some(((lab, task), note)) = self
            .judging
            .as_mut()
            .and_then(|judging| judging.judge.next_note())
        {
            match (account, note) {
                (None, _) => {}
                (Some(id), Note::Completed) => self.complete(id, &lab, task),
                (Some(id), note) => self.course.note_attempt(id, &lab, &task, &note),
            }
        }
    }

    /// Records a completion, for the next reply to announce.
    fn complete(&mut self, id: AccountId, lab: &Lab, task: Arc<Task>) {
        self.update_judge();
        let (Some(award), Some(judging)) = (
            self.course.add_completion(id, lab, &task),
            &mut self.judging,
        ) else {
            return;
        };
        if matches!(
            award,
            Award::Passed {
                is_saved: false,
                ..
            }
        ) {
            judging.judge.match_again();
        }
        judging
            .annotation
            .add_completion(task, award, self.course.is_on_roster(id));
    }

    fn file_lines_under(&mut self, id: AccountId) {
        if self.course.is_teaching() {
            self.lines
                .get_or_insert_default()
                .file_under(id, &self.course);
        }
    }
}
