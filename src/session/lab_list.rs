//! `LAB`.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::handler::Handler;
use crate::course::lab::{Lab, Window, total_points};
use crate::course::task::Task;
use crate::protocol::reply::Reply;

impl Handler {
    pub fn lab_list(&self) -> Vec<Reply> {
        let Some(lab) = self.shared.classroom.labs().first().cloned() else {
            return vec![
                Reply::new("END").key("points", 0_u64).key("of", 0_u64).comment("No lab is running."),
            ];
        };
        let has_passed = |task: &Task| {
            self.player.account().is_some_and(|id| self.shared.classroom.has_passed(id, &lab, task))
        };
        let rows = lab.tasks.iter().map(|task| {
            let run = if has_passed(task) { task.rounds } else { self.runs.length(&lab, task) };
            let row = Reply::new("ROW").key("task", task.name.as_str()).key("passed", has_passed(task));
            let row = row
                .key("progress", format_args!("{run}/{}", task.rounds))
                .key("points", format_args!("{}", task.points));
            row.key_if("extra", task.extra_credit.then_some(true)).comment(task)
        });
        let points = total_points(lab.tasks.iter().filter(|task| has_passed(task)));
        let of = total_points(lab.tasks.iter().filter(|task| !task.extra_credit));
        let advice = if self.player.account().is_none() { " Guests pass nothing: LOGIN first." } else { "" };
        let end = Reply::new("END").key("points", format_args!("{points}")).key("of", format_args!("{of}"));
        rows.chain([end.comment(format_args!("{}{advice}", opening_hours(&lab)))]).collect()
    }
}

fn opening_hours(lab: &Lab) -> String {
    let (news, time) = match lab.window(Timestamp::now()) {
        Window::Early => ("is not open yet; passes count from", lab.opens),
        Window::Open => ("is open until", lab.closes),
        Window::Late => ("has closed, so passes are late after", lab.closes),
    };
    match time {
        Some(time) => {
            format!("The lab {news} {}.", time.to_zoned_datetime(TimeZone::system()).strftime("%F %R %Z"))
        }
        None => "The lab is open.".to_owned(),
    }
}
