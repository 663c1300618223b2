//! `LAB [ID]`.

use std::sync::Arc;

use jiff::Timestamp;

use super::Coursework;
use crate::course::credit::Assessment;
use crate::course::lab::{Description, Lab, Terms, Timing, shown};
use crate::course::points::{self, Percent};
use crate::course::roster::listed;
use crate::course::status::TaskStatus;

use crate::protocol::refusal::{Code, Refusal};
use crate::protocol::reply::Reply;

impl Coursework {
    /// Without an `id`, it lists the only lab, or else the labs that are open to the player.
    pub(super) fn lab_list(&self, id: Option<&str>) -> Result<Vec<Reply>, Refusal> {
        let (course, account, now) = (&self.course, self.account(), Timestamp::now());
        let all = course.labs();
        let labs = match id {
            Some(id) => vec![
                course
                    .lab(id)
                    .map_err(|why| Code::BadArgument.because(why))?,
            ],
            None if all.len() > 1 => course.labs_open_to(account, now),
            None => all.to_vec(),
        };
        let (mut replies, mut earned, mut news) = (Vec::new(), 0.0, Vec::new());
        for lab in &labs {
            course.assess(account, lab, |assessment| {
                for status in assessment.progress(now).tasks {
                    let summary = summary(lab, &status.task.description, now);
                    let row = self.task_row(assessment, status);
                    replies.push(summary.into_iter().fold(row, Reply::add_comment));
                }
                earned += assessment.points();
                let subject = if all.len() > 1 { &lab.id } else { "The lab" };
                news.push(format!("{subject} {}.", hours(&assessment.terms, now)));
            });
        }
        if all.is_empty() {
            news.push("No lab is running.".into());
        } else if account.is_none() {
            news.push("Guests pass nothing: LOGIN first.".into());
        }
        if id.is_none() && labs.len() < all.len() {
            let others = all
                .iter()
                .filter(|lab| !labs.iter().any(|listed| Arc::ptr_eq(listed, lab)));
            news.push(format!(
                "LAB ID shows one that is not open: {}.",
                listed(others.map(|lab| lab.id.clone()))
            ));
        }
        if let [lab] = &labs[..] {
            news.extend(summary(lab, &lab.description, now));
        }
        let [earned, possible] =
            [earned, labs.iter().map(|lab| Lab::possible(lab)).sum()].map(points::text);
        replies.push(
            Reply::new("END")
                .key("points", &*earned)
                .key("of", &*possible)
                .comment(news.join(" ")),
        );
        Ok(replies)
    }

    fn task_row(&self, assessment: &Assessment<'_>, status: TaskStatus<'_>) -> Reply {
        let TaskStatus {
            task,
            credit,
            attempts,
            ..
        } = status;
        let (run, has_failed) = self.judging.as_ref().map_or((0, false), |judging| {
            judging.judge.progress(assessment.lab, task)
        });
        let run = if credit.is_pass() { task.rounds() } else { run };
        // Nothing is stored for a guest.
        let own = self.outsider().filter(|_| has_failed);
        let failure = own.as_ref().or(attempts.failure.as_deref());
        let is_cut = credit.is_pass() && credit.percent < Percent::FULL;
        let row = Reply::new("ROW")
            .key("task", task.name.as_str())
            .key("passed", credit.is_pass())
            .key("progress", format_args!("{run}/{}", task.rounds()))
            .key("points", format_args!("{}", task.points))
            .key_if("extra", task.extra_credit.then_some(true))
            .key("lab", assessment.lab.id.as_str())
            .key_if(
                "credit",
                is_cut.then(|| credit.percent.to_string()).as_deref(),
            )
            .key_if("why", failure.map(|failure| <&str>::from(failure.why)));
        // The advice comes first, since a long line loses its end.
        let row = match failure {
            Some(failure) => row.comment(format_args!("{} The task: {task}", failure.message)),
            None => row.comment(task),
        };
        match assessment.explain(&credit) {
            explanation if explanation.is_empty() => row,
            explanation => row.add_comment(format_args!("({explanation})")),
        }
    }
}

/// What a reply can carry of a description. Replies are ASCII, and would garble anything else.
fn summary(lab: &Lab, description: &Description, now: Timestamp) -> Option<String> {
    let summary = description
        .summary()
        .filter(|text| text.is_ascii() && lab.has_opened(now))?;
    Some(format!("-- {summary}"))
}

/// Continues a sentence that starts with the lab.
fn hours(terms: &Terms<'_>, now: Timestamp) -> String {
    let late_until = terms.late_until().as_ref().map(shown);
    let [opens, closes] =
        [terms.opens, terms.closes].map(|time| time.map(shown).unwrap_or_default());
    match (terms.timing(now), late_until) {
        (Timing::Early, _) => format!("is not open yet; passes count from {opens}"),
        (Timing::OnTime, _) if terms.closes.is_none() => "is open".into(),
        (Timing::OnTime, None) => format!("is open until {closes}"),
        (Timing::OnTime, Some(until)) => {
            format!("is open until {closes}, and takes late work until {until}")
        }
        (Timing::Late { percent, .. }, Some(until)) => {
            format!("closed at {closes}; a pass earns {percent}% now, and nothing after {until}")
        }
        _ => format!("has closed, so passes are late after {closes}"),
    }
}
