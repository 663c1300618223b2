//! Whatever the program does, the check ends, and takes the program's processes with it.

use std::path::Path;
use std::process::Stdio;

use super::{CONNECT, LAB, check, command, files, verdict, with_lab};
use crate::server::{Folder, eventually};

/// Starts a child, one that ignores SIGTERM, and a grandchild in another session. Lists them and itself in `ids`.
const FORK: &str = r#"sleep 600 & echo $! $$ > list
(trap '' TERM; exec sleep 600) & echo $! >> list
echo $(setsid bash -c 'sleep 600 > /dev/null & echo $!') >> list; mv list ids
"#;

fn assert_all_ended(folder: &Folder) {
    let ids = std::fs::read_to_string(folder.path("ids")).unwrap();
    let ids: Vec<_> = ids.split_whitespace().collect();
    assert_eq!(ids.len(), 4);
    assert!(
        ids.iter().all(|id| !Path::new("/proc").join(id).exists()),
        "{ids:?}"
    );
}

#[test]
fn a_program_that_hangs_is_ended_with_its_children() {
    let folder = with_lab(LAB);
    let script = format!("{CONNECT} ask NEW task=one\n{FORK} wait");
    assert_eq!(
        verdict(&folder, "--timeout 10", &script)["why"],
        "timed_out"
    );
    assert_all_ended(&folder);
}

#[test]
fn a_pass_does_not_wait_for_the_time_out() {
    let folder = with_lab(LAB);
    let script = format!("{FORK}{CONNECT} ask NEW task=one; ask 7; wait");
    assert_eq!(verdict(&folder, "--timeout 3600", &script)["passed"], true);
    assert_all_ended(&folder);
}

#[test]
fn children_do_not_outlive_a_program_that_has_ended() {
    let folder = with_lab(LAB);
    assert_eq!(
        verdict(&folder, "--timeout 3600", FORK)["why"],
        "never_connected"
    );
    assert_all_ended(&folder);
}

#[test]
fn a_child_may_play_after_its_parent_has_ended() {
    let script = format!(
        "{CONNECT} (while [ -e /proc/$$ ]; do sleep 0.01; done; ask NEW task=one; ask 7) &"
    );
    assert_eq!(verdict(&with_lab(LAB), "", &script)["passed"], true);
}

#[test]
fn a_signal_ends_the_program_and_judges_nothing() {
    for signal in ["INT", "QUIT", "TERM", "HUP"] {
        let folder = with_lab(&LAB.replace("points = 1.5", "tls = true"));
        let mut check = command(&folder, "", &format!("{FORK} wait"));
        let check = check
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        eventually("the program has forked", || folder.path("ids").exists());
        assert_eq!(files(&folder).len(), 4, "with a certificate and a key");
        folder
            .program("bash")
            .args(["-c", &format!("kill -{signal} {}", check.id())])
            .status()
            .unwrap();
        let output = check.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), output.stdout.len()),
            (Some(2), 0),
            "{signal}"
        );
        assert_all_ended(&folder);
        assert_eq!(files(&folder).len(), 2, "{signal}");
    }
}

#[test]
fn killing_the_check_ends_the_programs_group() {
    let folder = with_lab(LAB);
    // The greeting comes only once the check has finished starting the program.
    let script =
        format!("{CONNECT}(trap '' TERM; exec sleep 600) & echo $! $$ > list; mv list ids; wait");
    let mut check = command(&folder, "", &script).spawn().unwrap();
    eventually("the program has forked", || folder.path("ids").exists());
    check.kill().unwrap();
    check.wait().unwrap();
    let ids = std::fs::read_to_string(folder.path("ids")).unwrap();
    // A process that has ended has no executable, even if nobody has reaped it.
    let runs = |id| Path::new("/proc").join(id).join("exe").exists();
    eventually("both have ended", || !ids.split_whitespace().any(runs));
}

#[test]
fn a_child_that_the_check_was_started_with_is_left_alone() {
    let script = r#"exec "$0" check lab.toml -- true > >(cat; echo survived)"#;
    let folder = with_lab(LAB);
    let output = folder
        .program("bash")
        .args(["-c", script, env!("CARGO_BIN_EXE_guessd")])
        .output()
        .unwrap();
    assert!(
        output.stdout.ends_with(b"Points: 0 of 2.5\nsurvived\n"),
        "{output:?}"
    );
}

#[test]
fn a_flood_of_output_is_cut_to_its_end_and_cannot_drive_a_terminal() {
    let script = format!(
        r"{CONNECT} ask $'\x9b\x01'; head -c 50000000 /dev/zero; printf '\n\e[2J\a\xff\rend' >&2"
    );
    let text = String::from_utf8(check("--task one", &script).stdout).unwrap();
    assert!(text.contains("\\u{1b}[2J\\u{7}\u{fffd}\\rend"), "{text}");
    assert!(
        text.len() < 20_000
            && text
                .chars()
                .all(|shown| shown == '\n' || !shown.is_control()),
        "{text}"
    );
}
