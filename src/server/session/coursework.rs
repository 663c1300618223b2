//! Ties the judge to the classroom: which tasks a round is for, and where its verdicts go.

use jiff::Timestamp;

use super::Link;
use super::handler::{Current, Handler, no_drill_here};
use super::output::Output;
use crate::course::live::{Classroom, Verdict};
use crate::course::task::{Failure, Judge, LabTask, Note, RoundStart, Why};
use crate::games::solo::{Measure, Solo};
use crate::games::value_of;
use crate::protocol::player::AccountId;
use crate::protocol::refusal::{Code, Echo, Refusal};
use crate::protocol::{argument, reply};

/// A connection has none until there is a lab.
pub struct Coursework {
    pub judge: Judge,
    /// Of the labs that the judge has.
    version: u64,
}

/// Whether the words after `NEW` name a task.
pub fn names_task(words: &str) -> bool {
    words
        .split_ascii_whitespace()
        .any(|word| value_of("task", word).is_some())
}

/// The tasks that the student has not passed, in the labs that are open to them.
fn wanted_tasks(classroom: &Classroom, id: Option<AccountId>) -> Vec<LabTask> {
    let mut wanted = Vec::new();
    for lab in classroom.labs_open_to(id, Timestamp::now()) {
        classroom.assess(id, &lab, |assessment| {
            let unpassed = lab
                .tasks
                .iter()
                .filter(|task| !assessment.credit(task).is_pass());
            wanted.extend(unpassed.map(|task| (lab.clone(), task.clone())));
        });
    }
    wanted
}

impl Handler {
    /// The judge, with the labs as they are now.
    pub fn judge(&mut self) -> Option<&mut Judge> {
        let (classroom, version) = (&self.shared.classroom, self.shared.classroom.version());
        match &mut self.coursework {
            Some(coursework) if coursework.version == version => {}
            Some(coursework) => {
                coursework.judge.set_labs(classroom.labs());
                coursework.version = version;
            }
            None if self.shared.config.has_labs() => {
                self.coursework = Some(Box::new(Coursework {
                    judge: Judge::new(classroom.labs()),
                    version,
                }));
            }
            None => {}
        }
        Some(&mut self.coursework.as_mut()?.judge)
    }

    /// Reads `task=NAME [lab=ID]`.
    pub fn find_task(&mut self, words: &str) -> Result<LabTask, Refusal> {
        let (mut name, mut lab_id) = (None, None);
        for word in words.split_ascii_whitespace() {
            match (value_of("task", word), value_of("lab", word)) {
                (Some(value), _) if name.is_none() => name = Some(value),
                (_, Some(value)) if lab_id.is_none() => lab_id = Some(value),
                _ => {
                    return Err(Code::BadArgument.because(format!(
                        "{} is one word too many: a task sets its own game. Type NEW task=NAME.",
                        Echo(word)
                    )));
                }
            }
        }
        let (name, shared, id) = (
            name.unwrap_or_default(),
            self.shared.clone(),
            self.player.account(),
        );
        let only = lab_id
            .map(|id| shared.classroom.lab(id))
            .transpose()
            .map_err(|why| Code::BadArgument.because(why))?;
        let labs = self.judge().map_or(&[][..], |judge| judge.labs());
        let labs = labs
            .iter()
            .filter(|lab| only.as_ref().is_none_or(|only| only.id == lab.id));
        let tasks = labs.flat_map(|lab| lab.tasks.iter().map(move |task| (lab, task)));
        let mut found: Vec<_> = tasks
            .clone()
            .filter(|(_, task)| task.name.eq_ignore_ascii_case(name))
            .collect();
        if found.len() > 1 {
            let open = shared.classroom.labs_open_to(id, Timestamp::now());
            let is_open = |id: &str| open.iter().any(|lab| lab.id == id);
            if found.iter().any(|(lab, _)| is_open(&lab.id)) {
                found.retain(|(lab, _)| is_open(&lab.id));
            }
        }
        let task = match found[..] {
            [(lab, task)] => (lab.clone(), task.clone()),
            [] => {
                let names = listed(tasks.map(|(_, task)| task.name.as_str()));
                let advice = argument::programming_slip(name)
                    .map_or_else(|| format!("The tasks: {names}."), String::from);
                let advice = if names.is_empty() {
                    "No lab is running."
                } else {
                    &advice
                };
                return Err(
                    Code::BadArgument.because(format!("There is no task {}. {advice}", Echo(name)))
                );
            }
            _ => {
                let labs = listed(found.iter().map(|(lab, _)| lab.id.as_str()));
                return Err(Code::BadArgument.because(format!(
                    "Several labs have that task. Add lab= and one of: {labs}."
                )));
            }
        };
        if task.1.drill && self.link == Link::WebSocket {
            Err(no_drill_here())
        } else {
            Ok(task)
        }
    }

    /// Tells the judge of a new round of `game`, whose setup before any dealing was `words`. Returns whether it concerns a task.
    pub fn begin_judging(
        &mut self,
        words: &str,
        game: &dyn Solo,
        named: Option<&LabTask>,
        is_seeded: bool,
        out: &Output,
    ) -> bool {
        if self.judge().is_none() {
            return false;
        }
        let (id, par) = (
            self.player.account(),
            if let Measure::Attempts { par, .. } = game.measure() {
                par
            } else {
                0
            },
        );
        let (is_drilled, is_encrypted, now) = (
            out.is_drilling,
            self.link == Link::Tls,
            out.last_arrival.into_std(),
        );
        let start = RoundStart {
            game: words,
            named,
            par,
            is_seeded,
            is_drilled,
            is_encrypted,
            outsider: self.outsider(),
            now,
        };
        // A guest who plays some other game is not told of the lab.
        let wanted = || {
            if id.is_some() {
                wanted_tasks(&self.shared.classroom, id)
            } else {
                Vec::new()
            }
        };
        let is_judged = self
            .coursework
            .as_mut()
            .is_some_and(|coursework| coursework.judge.begin_round(start, wanted));
        self.file_notes();
        is_judged
    }

    /// Why none of this player's rounds count.
    pub fn outsider(&self) -> Option<Failure> {
        match (self.player.account(), self.failed_logins) {
            (Some(_), _) => None,
            (None, 0) => Some(Why::Guest.because("Guests pass nothing. Send LOGIN NAME PASSWORD first.")),
            (None, _) => Some(Why::BadLogin.because(
                "Your LOGIN failed, so you play as a guest. Read its reply, and check the password.",
            )),
        }
    }

    /// Passes the judge's notes on to the class's records. Returns the tasks completed, with what each earned.
    pub fn file_notes(&mut self) -> Vec<(LabTask, Verdict)> {
        let (classroom, mut completed) = (&self.shared.classroom, Vec::new());
        let Some(Coursework { judge, .. }) = self.coursework.as_deref_mut() else {
            return completed;
        };
        for ((lab, task), note) in judge.notes.drain(..) {
            let Some(id) = self.player.account() else {
                continue;
            };
            match note {
                Note::Round(run, failure) => {
                    classroom.note_round(id, &lab, &task, run, failure.as_ref())
                }
                Note::Failure(failure) => classroom.note_failure(id, &lab, &task, &failure),
                Note::Completed => {
                    let verdict = classroom.add_completion(id, &lab, &task, Timestamp::now());
                    completed.push(((lab, task), verdict));
                }
            }
        }
        if completed.iter().any(|(_, verdict)| {
            matches!(
                verdict,
                Verdict::Passed {
                    is_saved: false,
                    ..
                }
            )
        }) {
            judge.match_again();
        }
        completed
    }

    /// For an `ERR`, or a `BYE` that is the client's fault. `why` is left out if it may repeat a password.
    #[cold]
    pub fn note_refusal(&mut self, what: &str, why: Option<&str>) {
        // A search that has gone astray often shows first as a guess outside the range.
        let advice = match &self.current {
            Current::Solo(solo) if solo.is_judged && !solo.status.is_over => solo.round.advice(),
            _ => None,
        };
        let sentences = [
            Some(format!("A line drew {what}.")),
            why.map(String::from),
            advice,
        ];
        let failure = Why::Refused.because(
            sentences
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" "),
        );
        // On a live server, a typing slip before any round says nothing about the tasks.
        self.note_fault(&failure, false, self.shared.config.grades_one_program);
    }

    /// `line` has had no end for a while, or at the end of input (`is_last`).
    pub fn note_missing_line_end(&mut self, line: &str, is_last: bool) {
        let failure = Why::NoLineEnd.because(match argument::programming_slip(line) {
            _ if line.is_empty() => "You sent only zero bytes. Send the command's text, and end it with \\n.",
            Some(advice) if line.ends_with('n') => advice,
            _ => "Your last line had no line end, so the server went on waiting. End each line with \\n, and flush.",
        });
        self.note_fault(&failure, is_last, true);
    }

    fn note_fault(&mut self, failure: &Failure, is_last_input: bool, concerns_all: bool) {
        let (shared, id) = (self.shared.clone(), self.player.account());
        let otherwise = || {
            if concerns_all && id.is_some() {
                wanted_tasks(&shared.classroom, id)
            } else {
                Vec::new()
            }
        };
        if let Some(judge) = self.judge() {
            judge.note_fault(failure, is_last_input, otherwise);
        }
        self.file_notes();
    }

    /// Somebody who has not got as far as logging in is stuck on their `LOGIN` line.
    pub fn note_unfinished_login(&mut self, id: AccountId) {
        let failure = Why::NoLineEnd.because(
            "Your LOGIN had no line end, so the server went on waiting. End each line with \\n, and flush.",
        );
        for (lab, task) in wanted_tasks(&self.shared.classroom, Some(id)) {
            self.shared
                .classroom
                .note_failure(id, &lab, &task, &failure);
        }
    }

    /// Whether a round from `NEW task=` is under way.
    pub fn is_in_named_task(&self) -> bool {
        matches!(&self.current, Current::Solo(solo) if solo.is_named_task && !solo.status.is_over)
    }
}

/// As many as leave room in a reply for the words around them.
fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut room = reply::MAX_REPLY / 2;
    let fitting = names.take_while(|name| {
        room.checked_sub(name.len() + 2)
            .map(|left| room = left)
            .is_some()
    });
    fitting.collect::<Vec<_>>().join(", ")
}
