//! `guessd check`, with shell scripts as the programs. `tests/clients` has it grade real clients.
#![cfg(target_os = "linux")]

mod advice;
mod servers;
mod supervision;

use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::server::Folder;

const LAB: &str = r#"
name = "Offline"
closes = 2001-01-01T00:00:00

[[task]]
name = "one"
points = 1.5
game = "guess 7 7"

[[task]]
name = "two"
game = "guess 8 8"

[[task]]
name = "bonus"
extra_credit = true
game = "guess 9 9"
"#;

/// Connects, and defines `ask`, which sends a line and prints the reply.
const CONNECT: &str = r#"exec 3<>/dev/tcp/{host}/{port}; read -r <&3
ask() { echo "$*" >&3; read -r <&3; echo "$REPLY"; }
"#;

fn command(folder: &Folder, flags: &str, script: &str) -> Command {
    let mut command = folder.command(&format!("check lab.toml {flags} -- bash -c"));
    command.arg(script).env("TMPDIR", folder.path(""));
    command
}

fn with_lab(lab: &str) -> Folder {
    Folder::new().write("lab.toml", lab).clone()
}

fn check(flags: &str, script: &str) -> Output {
    command(&with_lab(LAB), flags, script).output().unwrap()
}

fn parsed(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// The report of the task `one`.
fn verdict(folder: &Folder, flags: &str, script: &str) -> Value {
    parsed(
        &command(folder, &format!("--task one --format json {flags}"), script)
            .output()
            .unwrap(),
    )["tasks"][0]
        .take()
}

fn files(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("")).unwrap();
    entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

#[test]
fn extra_credit_is_not_needed_and_nor_is_a_login_or_an_open_lab() {
    let folder = with_lab(LAB);
    let script = format!("{CONNECT} ask NEW task={{task}}; ask 7; ask 8");
    let output = command(&folder, "--format json", &script).output().unwrap();
    let report = parsed(&output);
    assert_eq!(
        (output.status.code(), &report["points"], &report["of"]),
        (Some(0), &json!(2.5), &json!(2.5))
    );
    let column = |key| {
        report["tasks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|task| task[key].clone())
            .collect::<Value>()
    };
    assert_eq!(column("name"), json!(["one", "two", "bonus"]));
    assert_eq!(column("passed"), json!([true, true, false]));
    assert_eq!(column("why"), json!([null, null, "refused"]));
    assert_eq!(files(&folder), ["lab.toml"]);
}

#[test]
fn a_failed_task_shows_its_cause_the_wire_and_the_output() {
    let output = check(
        "",
        &format!("{CONNECT} ask LOGIN ada hunter2; ask NEW task={{task}}; ask 7; echo $((6 * 7))!"),
    );
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    for part in [
        "PASS one\n",
        "FAIL two: refused\n",
        "> NEW task=two",
        "< ERR code=out_of_range",
        "42!",
        "1.5 of 2.5",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert!(!text.contains("hunter2"), "{text}");
}

#[test]
fn gradescope_gets_a_test_for_each_task() {
    let report = parsed(&check(
        "--format gradescope",
        &format!("{CONNECT} ask NEW task={{task}}; ask 7; ask 9"),
    ));
    let row = |test: &Value| {
        json!([
            test["name"],
            test["score"],
            test["max_score"],
            test["status"]
        ])
    };
    let rows: Value = report["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(row)
        .collect();
    assert_eq!(
        rows,
        json!([
            ["one", 1.5, 1.5, "passed"],
            ["two", 0, 1, "failed"],
            ["bonus", 1, 0, "passed"]
        ])
    );
    assert!(
        report["tests"][1]["output"]
            .as_str()
            .unwrap()
            .starts_with("refused: ")
    );
}

#[test]
fn one_task_is_run_and_reported_alone() {
    let report = parsed(&check(
        "--task TWO --format json",
        &format!("{CONNECT} ask NEW task={{task}}; ask 8"),
    ));
    assert_eq!(
        json!([
            report["points"],
            report["of"],
            report["tasks"].as_array().unwrap().len()
        ]),
        json!([1, 1, 1])
    );
}

#[test]
fn a_program_that_ends_without_reading_is_still_judged() {
    // Bash would write each line by itself, and the reset at its end could cost the second.
    let script = r"printf 'NEW task=one\n7\n' > lines; cat lines > /dev/tcp/{host}/{port}";
    assert_eq!(verdict(&with_lab(LAB), "", script)["passed"], true);
}

#[test]
fn the_last_line_of_a_strict_task_needs_no_line_end() {
    let folder = with_lab(
        "name = 'x'\n[[task]]\nname = 'one'\ngame = 'forecast constant'\nstrict = true\nmoves = 2",
    );
    let script = format!("{CONNECT} ask NEW task=one; ask 0; printf 0 >&3");
    assert_eq!(verdict(&folder, "", &script)["passed"], true);
}

#[test]
fn the_way_a_program_ends_is_the_cause_when_the_server_knows_no_better() {
    let cases = [
        ("true".to_owned(), "never_connected"),
        (
            "echo 'connect ECONNREFUSED'; exit 1".to_owned(),
            "never_connected",
        ),
        ("exit 3".to_owned(), "never_connected"),
        (CONNECT.to_owned(), "left"),
        (format!("{CONNECT} ask NEW task=one"), "left"),
        (
            format!("{CONNECT} ask NEW task=one; kill -KILL $$"),
            "crashed",
        ),
        (
            format!("{CONNECT} ask NEW task=one; ask GIVEUP; exit 1"),
            "left",
        ),
        (
            format!("{CONNECT} ask NEW guess 5; ask GIVEUP; exit 1"),
            "other_game",
        ),
    ];
    for (script, why) in cases {
        assert_eq!(verdict(&with_lab(LAB), "", &script)["why"], why, "{script}");
    }
}

#[test]
fn a_tls_task_has_a_certificate_that_the_program_can_trust() {
    let folder = with_lab(&LAB.replace("points = 1.5", "tls = true"));
    let client = "import socket, ssl
connection = ssl.create_default_context().wrap_socket(socket.socket(), server_hostname='{host}')
connection.connect(('{host}', {port}))
connection.sendall(b'NEW task=one\\n7\\nQUIT\\n')
print(connection.makefile().read())";
    let secure = verdict(
        &folder,
        "",
        &format!(
            "grep -q CERTIFICATE {{cert}} && [ $GUESSD_CERT = {{cert}} -a $NODE_EXTRA_CA_CERTS = {{cert}} ] && python3 -c \"{client}\""
        ),
    );
    assert_eq!(secure["passed"], true, "{secure}");
    let plain = verdict(
        &folder,
        "",
        "exec 3<>/dev/tcp/{host}/{port}; echo NEW task=one >&3; read -r <&3",
    );
    assert_eq!(plain["why"], "no_tls");
    assert_eq!(files(&folder), ["lab.toml"]);
}

#[test]
fn what_cannot_be_judged_exits_2_and_says_why() {
    let folder = with_lab(LAB);
    folder.write("bad.toml", "name = 5");
    let cases = [
        ("missing.toml -- true", "missing.toml"),
        ("bad.toml -- true", "line 1"),
        ("lab.toml --task three -- true", "one, two, bonus"),
        ("lab.toml -- ./absent", "./absent"),
        ("lab.toml --timeout 0 -- true", "above 0"),
        ("lab.toml --timeout NaN -- true", "above 0"),
        ("lab.toml", "COMMAND"),
    ];
    for (args, says) in cases {
        let output = folder.command(&format!("check {args}")).output().unwrap();
        assert_eq!(
            (output.status.code(), output.stdout.len()),
            (Some(2), 0),
            "{args}"
        );
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(says),
            "{output:?}"
        );
    }
}

#[test]
fn a_login_task_needs_a_login_that_the_class_server_would_read() {
    let folder = with_lab("name = 'x'\n[[task]]\nname = 'one'\nlogin = true");
    let cases = [
        ("true", json!("guest"), "LOGIN NAME PASSWORD"),
        ("ask NEW task=one", json!("refused"), "LOGIN NAME PASSWORD"),
        ("ask LOGIN ada", json!("refused"), "ERR code="),
        ("ask LOGN", json!("refused"), "ERR code="),
        (
            "ask LOGN; ask LOGIN a b; ask NEW task=one",
            json!(null),
            "Passed",
        ),
    ];
    for (script, why, says) in cases {
        let report = verdict(&folder, "", &format!("{CONNECT} {script}"));
        assert_eq!(report["why"], why, "{report}");
        assert!(
            report["message"].as_str().unwrap().contains(says),
            "{report}"
        );
    }
}
