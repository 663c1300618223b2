//! What `check` gives a program, and what it shows of one that fails.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use super::{CONNECT, LAB, verdict, with_lab};

const SERVER_LAB: &str = "name = 'x'\n[[task]]\nname = 'one'\nserver = 'greeting'";

fn lines(list: &Value) -> Vec<&str> {
    let lines = list.as_array().unwrap().iter();
    lines.map(|line| line.as_str().unwrap()).collect()
}

#[test]
fn the_values_are_in_the_environment_too() {
    let script =
        r#"[ "$GUESSD_HOST $GUESSD_PORT $GUESSD_TASK" = "{host} {port} one" ] && echo same"#;
    for lab in [LAB, SERVER_LAB] {
        assert_eq!(
            lines(&verdict(&with_lab(lab), "", script)["output"]),
            ["same"]
        );
    }
    let without_blank = verdict(&with_lab(SERVER_LAB), "", "echo $GUESSD_PORT");
    assert!(lines(&without_blank["output"])[0].parse::<u16>().is_ok());
}

#[test]
fn neither_the_pair_sheet_nor_the_zone_is_needed() {
    let policy = "zone = 'Not/Here'\npartners = 'absent.csv'\nopens = '2000-01-01T00:00[Not/Here]'";
    let script = format!("{CONNECT} ask NEW task=one; ask 7");
    assert_eq!(
        verdict(&with_lab(&format!("{policy}{LAB}")), "", &script)["passed"],
        true
    );
}

#[test]
fn the_wire_is_that_of_the_round_that_failed() {
    let folder = with_lab(&LAB.replace("points = 1.5", "rounds = 20"));
    let waiting = "ask NEW task=one; ask GIVEUP; for _ in {1..9}; do ask NEW task=one; ask 7; done";
    let at_once = r"printf 'NEW task=one\nGIVEUP\n' >lines; printf 'NEW task=one\n7\n%.0s' {1..9} >>lines
        cat lines >&3; head -20 <&3";
    for play in [waiting, at_once] {
        let report = verdict(&folder, "", &format!("{CONNECT} {play}; exit 1"));
        let wire = lines(&report["wire"]);
        assert_eq!(report["why"], "left", "{report}");
        assert!(wire[wire.len() - 2].starts_with("> GIVEUP"), "{report}");
    }
}

#[test]
fn a_loop_that_asks_the_keyboard_is_told_that_its_input_is_empty() {
    let prompt = "until read -r guess; do echo Type a number.; sleep 0.01; done";
    let client = format!("{CONNECT} ask NEW task=one; {prompt}");
    for (lab, flags, script) in [
        // A client counts as looping only if it printed in the last eighth of its time.
        (LAB, "--timeout 24", client.as_str()),
        (LAB, "--timeout 3", prompt),
        (SERVER_LAB, "--timeout 3", prompt),
    ] {
        let report = verdict(&with_lab(lab), flags, script);
        let message = report["message"].as_str().unwrap();
        assert!(
            message.contains("input is empty") && !message.contains("flush"),
            "{report}"
        );
    }
}

#[test]
fn the_name_of_an_exception_is_shown_above_its_many_frames() {
    let different_frames = "echo StackOverflowError; seq 100000";
    let after_other_output = "seq 1000; echo StackOverflowError; yes '  at Deep.find(Deep.java:2)' | head -1024; echo 100000";
    for lab in [LAB, SERVER_LAB] {
        for script in [different_frames, after_other_output] {
            let report = verdict(&with_lab(lab), "", script);
            let output = lines(&report["output"]);
            assert!(output.contains(&"StackOverflowError"), "{report}");
            assert_eq!(
                (output.len(), output[6], output[30]),
                (31, "[...]", "100000")
            );
        }
    }
}

#[test]
fn a_flood_is_shown_in_whole_lines() {
    let report = verdict(&with_lab(LAB), "", "yes Type a number. | head -20000");
    assert_eq!(
        lines(&report["output"]),
        [
            "Type a number. [136 times]",
            "[...]",
            "Type a number. [8738 times]"
        ]
    );
}

#[test]
fn python_can_print_any_character_whatever_the_locale() {
    let script = r#"LC_ALL=C PYTHONUTF8=0 python3 -c 'print("\u2713")'"#;
    assert_eq!(lines(&verdict(&with_lab(LAB), "", script)["output"]), ["✓"]);
}

#[test]
fn a_script_that_cannot_start_is_told_why() {
    let cases = [
        ("#!/bin/sh\r\ntrue\r\n", 0o755, "ends in a CR"),
        ("#!/absent/sh\n", 0o755, "names \"/absent/sh\""),
        ("#!/bin/sh\n", 0o644, "chmod +x"),
    ];
    for lab in [LAB, SERVER_LAB] {
        for (text, mode, says) in cases {
            let folder = with_lab(lab);
            // A file that is open for writing cannot run, and another test's child could inherit our handle.
            let mut copy = folder.write("text", text).program("cp");
            assert!(copy.args(["text", "run.sh"]).status().unwrap().success());
            std::fs::set_permissions(folder.path("run.sh"), PermissionsExt::from_mode(mode))
                .unwrap();
            let output = folder
                .command("check lab.toml -- ./run.sh {port}")
                .output()
                .unwrap();
            assert_eq!(output.status.code(), Some(2));
            assert!(
                String::from_utf8_lossy(&output.stderr).contains(says),
                "{output:?}"
            );
        }
    }
}
