//! A folder of labs, the teacher who edits and watches it, and the students' rounds.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::games::{self, MOVES, Seat};
use crate::client::{self, Client};

pub const EDITED_LAB: &str = "edited";
/// Of each strict number task.
const ROUNDS: usize = 5;
/// Of the delayed task.
const PIPELINED: usize = 200;

/// Each edit changes what a task is worth. Every other one also takes a lab away, and the next brings it back.
pub fn write(folder: &Path, edit: u64) -> Result<()> {
    let edited = format!(
        r#"name = "Edited"
        task = [
            {{ name = "search", game = "guess 1 1000", strict = true, rounds = {ROUNDS}, within_par = true, points = {edit} }},
            {{ name = "framing", game = "guess 1 1000", strict = true, rounds = {ROUNDS}, drill = true }},
            {{ name = "answering", game = "feedback 1 1000", strict = true, rounds = {ROUNDS} }},
            {{ name = "pipelining", game = "forecast constant", strict = true, moves = {PIPELINED}, delay_ms = 50 }},
            {{ name = "plain", game = "guess 100", rounds = 2 }},
        ]"#
    );
    replace(&folder.join(EDITED_LAB).with_extension("toml"), &edited)?;
    let passing = folder.join("passing.toml");
    if edit % 2 == 1 {
        replace(
            &passing,
            "name = 'Passing'\ntask = [{ name = 'outwit', game = 'forecast lab', min_score = 0 }]",
        )
    } else {
        Ok(fs::remove_file(passing)?)
    }
}

/// In one step, so that the server never reads half a file.
fn replace(path: &Path, text: &str) -> Result<()> {
    let draft = path.with_extension("draft");
    fs::write(&draft, text)?;
    Ok(fs::rename(draft, path)?)
}

pub fn check_edit(observer: &mut Client, edit: u64) -> Result<()> {
    let rows = observer.list(&format!("LAB {EDITED_LAB}"))?;
    let search = rows
        .iter()
        .find(|row| row.contains(" task=search "))
        .map_or("", String::as_str);
    ensure!(
        client::number(search, "points")? == edit as i64,
        "edit {edit} has not taken effect: {rows:?}"
    );
    Ok(())
}

/// Plays a whole run of `task`, which must pass, or some `turns` of its first round.
pub fn attempt(seat: &mut Seat, task: &str, turns: usize) -> Result<()> {
    let (new, is_whole) = (format!("task={task}"), turns == MOVES);
    let mut last = String::new();
    for _ in 0..if is_whole && task != "pipelining" {
        ROUNDS
    } else {
        1
    } {
        last = match task {
            "answering" => games::feedback(seat, &new, turns)?,
            "pipelining" => pipeline(seat, &new, if is_whole { PIPELINED } else { turns })?,
            _ => games::guess(seat, &new, turns)?,
        };
    }
    ensure!(
        !(is_whole && seat.logged_in) || last.contains(&format!(" passed={task}")),
        "no pass: {last}"
    );
    seat.client.list("LAB").map(drop)
}

fn pipeline(seat: &mut Seat, new: &str, moves: usize) -> Result<String> {
    let opening = seat.ask(&format!("NEW {new}{}", "\nMOVE 0".repeat(moves)), &["OK"])?;
    (0..moves).try_fold(opening, |_, _| seat.expect(&["WON", "LOST"]))
}
