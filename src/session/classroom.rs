//! `LAB` and `DRILL`.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Round, Session};
use crate::course::lab::{Lab, Window, total_points};
use crate::games::setup::Solo;
use crate::protocol::reply::Replies;

impl Session {
    pub(super) fn write_lab(&self, out: &mut Replies) {
        let Some(lab) = self.shared.classroom.labs().first().cloned() else {
            return out.line("END").key("points", 0_u64).key("of", 0_u64).comment("No lab is running.");
        };
        let (tasks, mut passed_tasks) = (&lab.tasks, Vec::new());
        for (index, task) in tasks.iter().enumerate() {
            let passed =
                self.player.account().is_some_and(|id| self.shared.classroom.has_passed(id, &lab, task));
            passed_tasks.extend(passed.then_some(task));
            let run = if passed {
                task.rounds
            } else {
                self.progress.as_ref().map_or(0, |progress| progress.run(index))
            };
            let line = out.line("ROW").key("task", task.name.as_str()).key("passed", passed);
            let line = line
                .key("progress", format_args!("{run}/{}", task.rounds))
                .key("points", format_args!("{}", task.points));
            line.key_if("extra", task.extra_credit.then_some(true)).comment(task);
        }
        let (points, of) = (
            total_points(passed_tasks.into_iter()),
            total_points(tasks.iter().filter(|task| !task.extra_credit)),
        );
        let advice = if self.progress.is_none() { " Guests pass nothing: LOGIN first." } else { "" };
        let line = out.line("END").key("points", format_args!("{points}")).key("of", format_args!("{of}"));
        line.comment(format_args!("{}{advice}", opening_hours(&lab)));
    }

    pub(super) fn set_drill(&mut self, on: bool, out: &mut Replies) {
        self.drill = on;
        if !on && let Round::Solo(round) = &mut self.round {
            round.is_drilled = false;
        }
        if let (false, Some(progress), Some(lab)) =
            (on, &mut self.progress, self.shared.classroom.labs().first())
        {
            progress.drill_turned_off(lab);
        }
        out.line("OK").key("drill", if on { "on" } else { "off" });
    }

    /// Whether a guest is starting a game that would count for somebody who had logged in.
    pub(super) fn misses_lab_credit(&self, game: Solo) -> bool {
        let is_task = |lab: &Lab| lab.tasks.iter().any(|task| task.game == game);
        self.progress.is_none() && self.shared().classroom.labs().iter().any(|lab| is_task(lab))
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
