//! Finds the task that `NEW task=`  names.

use std::sync::Arc;

use jiff::Timestamp;

use crate::course::Course;
use crate::course::lab::Lab;
use crate::course::task::LabTask;
use crate::protocol::argument::{self, value_of};
use crate::protocol::player::AccountId;
use crate::protocol::refusal::{Code, Echo, Refusal};
use crate::protocol::reply;

/// Reads `task=NAME [lab=ID]`. If several of `labs` have the name, those open to the student come first.
pub fn named(
    words: &str,
    labs: &[Arc<Lab>],
    course: &Course,
    account: Option<AccountId>,
) -> Result<LabTask, Refusal> {
    let refuse = |why: String| Code::BadArgument.because(why);
    let (mut name, mut lab_id) = (None, None);
    for word in words.split_ascii_whitespace() {
        match (value_of("task", word), value_of("lab", word)) {
            (Some(value), _) if name.is_none() => name = Some(value),
            (_, Some(value)) if lab_id.is_none() => lab_id = Some(value),
            _ => {
                return Err(refuse(format!(
                    "{} is one word too many: a task sets its own game. Type NEW task=NAME.",
                    Echo(word)
                )));
            }
        }
    }
    let name = name.unwrap_or_default();
    let only = lab_id
        .map(|id| course.lab(id))
        .transpose()
        .map_err(refuse)?;
    let labs = labs
        .iter()
        .filter(|lab| only.as_ref().is_none_or(|only| only.id == lab.id));
    let tasks = labs.flat_map(|lab| lab.tasks.iter().map(move |task| (lab, task)));
    let mut found: Vec<_> = tasks
        .clone()
        .filter(|(_, task)| task.name.eq_ignore_ascii_case(name))
        .collect();
    if found.iter().any(|(_, task)| !task.is_for_server()) {
        found.retain(|(_, task)| !task.is_for_server());
    }
    if found.len() > 1 {
        let open = course.labs_open_to(account, Timestamp::now());
        let is_open = |id: &str| open.iter().any(|lab| lab.id == id);
        if found.iter().any(|(lab, _)| is_open(&lab.id)) {
            found.retain(|(lab, _)| is_open(&lab.id));
        }
    }
    match found[..] {
        [(lab, task)] => Ok((lab.clone(), task.clone())),
        [] => {
            let names = listed(tasks.map(|(_, task)| task.name.as_str()));
            let advice = match argument::programming_slip(name) {
                _ if names.is_empty() => "No lab is running.".to_owned(),
                Some(advice) => advice.to_owned(),
                None => format!("The tasks: {names}."),
            };
            Err(refuse(format!("There is no task {}. {advice}", Echo(name))))
        }
        _ => {
            let labs = listed(found.iter().map(|(lab, _)| lab.id.as_str()));
            Err(refuse(format!(
                "Several labs have that task. Add lab= and one of: {labs}."
            )))
        }
    }
}

/// Joins as many names as leave room in a reply for the words around them.
fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut room = reply::MAX_REPLY / 2;
    let fitting = names.take_while(|name| {
        room.checked_sub(name.len() + 2)
            .map(|left| room = left)
            .is_some()
    });
    fitting.collect::<Vec<_>>().join(", ")
}
