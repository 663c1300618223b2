//! The course's view of one connection. It shows each round to the judge, and files the judge's notes with the course.

mod annotation;
mod lab_list;
mod tasks;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;

use self::annotation::Annotation;
use super::Course;
use super::live::{LineCollector, Verdict};
use super::task::{Failure, Judge, Kind, LabTask, Note, Observation, RoundStart, Why};
use crate::games::parse_command;
use crate::games::seed::Seed;
use crate::games::solo::{End, Measure, Round};
use crate::protocol::argument::{self, NO_COST};
use crate::protocol::command::Command;
use crate::protocol::player::AccountId;
use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;
use crate::protocol::verb::Verb;
use crate::server::extension::{self, Answer, Event, Link, News, Observer, Plan, Supervision};

pub struct Coursework {
    course: Arc<Course>,
    link: Link,
    account: Option<AccountId>,
    has_failed_login: bool,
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
    /// The latest round was dealt for a strict task.
    is_strict: bool,
    /// What the next reply has to say.
    annotation: Annotation,
}

/// The tasks that a fault is filed under when no round has concerned any task yet.
#[derive(Clone, Copy, PartialEq)]
pub enum Blame {
    NoTask,
    EveryWantedTask,
}

impl Observer for Coursework {
    fn answer(&mut self, verb: Verb, words: &str) -> Option<Answer> {
        let list = || self.lab_list(argument::optional(verb, words)?);
        (verb == Verb::Lab).then(|| list().map_or_else(Answer::Refusal, Answer::Replies))
    }

    fn plan(&mut self, words: &str) -> Option<Result<Plan, Refusal>> {
        if argument::names_task(words) {
            return Some(self.plan_task(words));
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

    fn start_round(&mut self, start: &extension::RoundStart<'_>) -> Option<Supervision> {
        self.update_judge();
        let outsider = self.outsider();
        let judging = self.judging.as_mut()?;
        let named = judging.planned.take().filter(|_| start.is_planned);
        let strict = named
            .as_ref()
            .filter(|(_, task)| task.rules().is_some_and(|rules| rules.strict));
        let dealt = strict.map(|task| {
            judging
                .judge
                .deal(task, &mut Seed::Drawn(rand::random()).dice())
        });
        judging.is_strict = dealt.is_some();
        let par = match dealt
            .as_ref()
            .map_or(start.game, |dealt| &*dealt.game)
            .measure()
        {
            Measure::Attempts { par, .. } => par,
            Measure::Score { .. } => 0,
        };
        let start = RoundStart {
            game: start.words,
            named: named.as_ref(),
            par,
            is_seeded: start.is_seeded,
            is_drilled: start.is_drilled,
            is_encrypted: self.link == Link::Tls,
            outsider,
            now: start.now,
        };
        let is_judged = judging
            .judge
            .begin_round(start, || tasks::wanted(&self.course, self.account));
        self.file_notes();
        is_judged.then(|| Supervision {
            stalls: dealt.as_ref().is_some_and(|dealt| dealt.stalls),
            dealt: dealt.map(|dealt| dealt.game),
            keys: Vec::from_iter(named.map(|(_, task)| ("task", task.name.clone()))),
            caveat: self
                .account
                .is_none()
                .then_some("LOGIN first if this is to count for the lab."),
        })
    }

    fn moved(&mut self, round: &dyn Round, end: Option<End>, now: Instant) -> News {
        let tally = round.tally();
        if end.is_none()
            && self
                .judging
                .as_ref()
                .is_none_or(|judging| judging.judge.is_quiet(tally))
        {
            return News::None;
        }
        self.update_judge();
        let Some(judging) = &mut self.judging else {
            return News::None;
        };
        let report = judging.judge.observe(&Observation {
            round,
            tally,
            end,
            now,
            is_disconnection: false,
        });
        judging.annotation.add_report(report);
        self.file_notes();
        self.judging
            .as_ref()
            .map_or(News::None, |judging| judging.annotation.news())
    }

    fn annotate(&mut self, reply: Reply, is_saved: bool) -> Reply {
        match &mut self.judging {
            Some(judging) => std::mem::take(&mut judging.annotation).add_to(reply, is_saved),
            None => reply,
        }
    }

    fn logged_in(&mut self, account: AccountId, reply: Reply) -> Reply {
        self.log_in(account);
        let is_on_roster = self.course.is_on_roster(account);
        let warning = "Warning: this name is not on the class roster, so it earns you no grade. Check its spelling.";
        reply
            .key_if("roster", is_on_roster)
            .comment_if((is_on_roster == Some(false)).then_some(warning))
    }

    fn event(&mut self, event: Event<'_>) {
        // On a live server, a slip before any round says nothing about the tasks.
        self.handle(event, Blame::NoTask);
    }
}

impl Coursework {
    pub fn new(course: Arc<Course>, link: Link) -> Self {
        Self {
            course,
            link,
            account: None,
            has_failed_login: false,
            judging: None,
            lines: None,
        }
    }

    pub fn log_in(&mut self, account: AccountId) {
        self.account = Some(account);
        self.course.log_in(account);
        self.file_lines_under(account);
    }

    /// `blame` applies to the `ERR` and `BYE` replies that come before any round of a task.
    pub fn handle(&mut self, event: Event<'_>, blame: Blame) {
        match event {
            Event::Lines(lines) => self.lines.get_or_insert_default().collect(lines),
            Event::Refused {
                refusal,
                is_private,
                round,
            } => self.refused(refusal, is_private, round, blame),
            Event::WrongProtocol(foreign) => {
                let message = format!(
                    "A line drew BYE reason=wrong_protocol. {}",
                    foreign.advice()
                );
                self.note_fault(&Why::Refused.because(message), false, blame);
            }
            Event::LoginFailed {
                account,
                is_wrong_password,
                refusal,
            } => {
                self.has_failed_login = true;
                let Some(id) = account else { return };
                if self.account.is_none() {
                    self.course.note_failed_login(id);
                    self.file_lines_under(id);
                }
                if is_wrong_password && self.course.is_on_roster(id) == Some(true) {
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
            Event::RoundAbandoned {
                round,
                is_disconnection,
                now,
            } => {
                let seen = Observation {
                    round,
                    tally: round.tally(),
                    end: Some(End::Left),
                    now,
                    is_disconnection,
                };
                self.tell_judge(|judge| _ = judge.observe(&seen));
            }
            Event::Ended { is_shutdown } => {
                if self.judging.is_some() && !is_shutdown {
                    self.tell_judge(Judge::disconnect);
                }
                self.judging = None;
                if let Some(id) = self.account.take() {
                    self.course.log_out(id);
                }
            }
        }
    }

    fn plan_task(&mut self, words: &str) -> Result<Plan, Refusal> {
        self.update_judge();
        let labs = self
            .judging
            .as_ref()
            .map_or(&[][..], |judging| judging.judge.labs());
        let (lab, task) = tasks::named(words, labs, &self.course, self.account)?;
        let Kind::Play(rules) = &task.kind;
        if rules.drill && self.link == Link::WebSocket {
            return Err(Link::no_drill());
        }
        let plan = Plan {
            game: Arc::clone(&rules.game.setup),
            drill: rules.drill,
            delay: rules.delay,
        };
        if let Some(judging) = &mut self.judging {
            judging.planned = Some((lab, task));
        }
        Ok(plan)
    }

    fn refused(
        &mut self,
        refusal: &mut Refusal,
        is_private: bool,
        round: Option<&dyn Round>,
        blame: Blame,
    ) {
        let why = refusal.why.trim_end_matches(NO_COST);
        let sentences = [
            Some(format!(
                "A line drew ERR code={}.",
                <&str>::from(refusal.code)
            )),
            (!is_private).then(|| why.to_owned()),
            // A search that has gone astray often shows first as a guess outside the range.
            round.and_then(Round::advice),
        ];
        let message = sentences
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ");
        if round.is_some()
            && self
                .judging
                .as_ref()
                .is_some_and(|judging| judging.is_strict)
        {
            refusal.why = format!("{why} That spoils this round.");
        }
        self.note_fault(&Why::Refused.because(message), false, blame);
    }

    fn line_stalled(&mut self, line: &str, is_last: bool) {
        // A student who is stuck on their LOGIN line is known only by the name in it.
        if let (Ok(Command::Login(name, _)), None, false) =
            (parse_command(line), self.account, is_last)
        {
            let Some(id) = self.course.account_named(&name) else {
                return;
            };
            let failure = Why::NoLineEnd.because("Your LOGIN had no line end, so the server went on waiting. End each line with \\n, and flush.");
            for (lab, task) in tasks::wanted(&self.course, Some(id)) {
                self.course.note_failure(id, &lab, &task, &failure);
            }
            return self.file_lines_under(id);
        }
        let failure = Why::NoLineEnd.because(match argument::programming_slip(line) {
            _ if line.is_empty() => "You sent only zero bytes. Send the command's text, and end it with \\n.",
            Some(advice) if line.ends_with('n') => advice,
            _ => "Your last line had no line end, so the server went on waiting. End each line with \\n, and flush.",
        });
        self.note_fault(&failure, is_last, Blame::EveryWantedTask);
    }

    fn note_fault(&mut self, failure: &Failure, is_last_input: bool, blame: Blame) {
        let course = Arc::clone(&self.course);
        let blamed = self.account.filter(|_| blame == Blame::EveryWantedTask);
        self.tell_judge(|judge| {
            judge.note_fault(failure, is_last_input, || tasks::wanted(&course, blamed))
        });
    }

    /// Why none of this connection's rounds count, if it is a guest's.
    fn outsider(&self) -> Option<Failure> {
        match (self.account, self.has_failed_login) {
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
                    is_strict: false,
                    annotation: Annotation::default(),
                }));
            }
            _ => {}
        }
    }

    /// Adds the judge's notes to the student's record. A guest's are dropped.
    fn file_notes(&mut self) {
        let Some(judging) = &mut self.judging else {
            return;
        };
        let mut has_new_pass = false;
        for ((lab, task), note) in judging.judge.take_notes() {
            let Some(id) = self.account else { continue };
            match note {
                Note::Round(run, failure) => {
                    self.course
                        .note_round(id, &lab, &task, run, failure.as_ref())
                }
                Note::Failure(failure) => self.course.note_failure(id, &lab, &task, &failure),
                Note::Completed => {
                    let verdict = self
                        .course
                        .add_completion(id, &lab, &task, Timestamp::now());
                    has_new_pass |= matches!(
                        verdict,
                        Verdict::Passed {
                            is_saved: false,
                            ..
                        }
                    );
                    judging
                        .annotation
                        .add_completion(task, verdict, self.course.is_on_roster(id));
                }
            }
        }
        if has_new_pass {
            judging.judge.match_again();
        }
    }

    fn file_lines_under(&mut self, id: AccountId) {
        if self.course.is_teaching() {
            self.lines
                .get_or_insert_default()
                .file_under(id, &self.course);
        }
    }
}
