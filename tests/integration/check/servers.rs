//! `guessd check` on servers. `tests/clients/test_servers.py` has it grade right and wrong ones.

use serde_json::{Value, json};

use super::{parsed, with_lab};
use crate::server::Folder;

const MIXED_LAB: &str = r#"
name = "Both"

[[task]]
name = "search"
game = "guess 7 7"

[[task]]
name = "hello"
points = 2.5
server = "greeting"

[[task]]
name = "bonus"
extra_credit = true
server = "errors"
"#;

/// The exit code and the report for a shell script as the server.
fn check_script(flags: &str, script: &str) -> (Option<i32>, Value) {
    let folder = with_lab(MIXED_LAB);
    let mut command = folder.command(&format!("check lab.toml {flags} -- bash -c"));
    let command = command
        .arg(script)
        .env("SERVER", env!("CARGO_BIN_EXE_guessd"));
    let output = command.output().unwrap();
    (output.status.code(), parsed(&output))
}

#[test]
fn a_running_guessd_passes_every_stage() {
    let folder = Folder::new();
    let server = folder
        .write("lab.toml", folder.run("lab example --server"))
        .serve("");
    let port = server.port("listening");
    assert_eq!(
        folder.run(&format!(
            "check lab.toml --timeout 300 --connect localhost:{port}"
        )),
        "PASS greeting\nPASS rounds\nPASS errors\nPASS framing\nPASS concurrent\nPASS robust\n\
         PASS leaderboard\nPoints: 7 of 7\n"
    );
}

#[test]
fn a_server_is_started_for_each_stage_of_its_side() {
    let script = "$SERVER --listen {host}:{port} --web off --data {task}.db";
    let (code, report) = check_script("--side server --format gradescope", script);
    let tests = report["tests"].as_array().unwrap();
    let scores: Value = (tests.iter())
        .map(|test| json!([test["name"], test["score"], test["max_score"]]))
        .collect();
    assert_eq!(
        (code, scores),
        (Some(0), json!([["hello", 2.5, 2.5], ["bonus", 1, 0]]))
    );
}

#[test]
fn a_program_that_ends_or_never_listens_is_shown_its_output() {
    for (flags, script, why) in [
        ("", "echo oops; exit 3 # {port}", "crashed"),
        (
            "--timeout 6",
            "echo oops; sleep 600 # {port}",
            "never_listened",
        ),
    ] {
        let (code, report) = check_script(&format!("--task hello --format json {flags}"), script);
        let task = &report["tasks"][0];
        assert_eq!(
            (code, &task["why"], &task["output"]),
            (Some(1), &json!(why), &json!(["oops"]))
        );
    }
}

#[test]
fn a_port_that_refuses_connections_fails_at_once() {
    // While it is bound here, no other server can have the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let place = socket.local_addr().unwrap();
    let args = format!("check lab.toml --format json --timeout 86400 --connect {place}");
    let output = with_lab(MIXED_LAB).command(&args).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(parsed(&output)["tasks"][0]["why"], "never_listened");
}

#[test]
fn flags_that_select_nothing_to_check_are_refused() {
    let folder = with_lab(MIXED_LAB);
    folder.write("clients.toml", super::LAB);
    for (args, complaint) in [
        ("lab.toml -- true {port}", "--side client or --side server"),
        (
            "lab.toml --side client --task hello -- true",
            "not for a client",
        ),
        (
            "clients.toml --side server -- true {port}",
            "no task for a server",
        ),
        (
            "lab.toml --side client --connect 127.0.0.1:0",
            "not a client",
        ),
        ("lab.toml --connect 5000", "HOST:PORT"),
        (
            "lab.toml --connect 127.0.0.1:0 -- true",
            "cannot be used with",
        ),
    ] {
        let output = folder.command(&format!("check {args}")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && said.contains(complaint),
            "{args}: {said}"
        );
    }
}

#[test]
fn the_client_side_leaves_out_the_stages() {
    let (_, report) = check_script("--side client --format json", "true");
    assert_eq!(
        (&report["of"], &report["tasks"][0]["name"]),
        (&json!(1), &json!("search"))
    );
}

#[test]
fn a_mistake_in_a_server_task_is_named() {
    for (keys, complaint) in [
        ("server = 'greting'", "one of greeting, rounds"),
        ("server = 'rounds'\nrounds = 3", "keys about rounds"),
        ("server = 'rounds'\ngame = 'guess'", "takes no game"),
        ("", "a server stage"),
    ] {
        let lab = format!("name = 'Lab'\n[[task]]\nname = 'one'\n{keys}\n");
        let said = with_lab(&lab).fail("lab check lab.toml");
        assert!(said.contains(complaint), "{keys}: {said}");
    }
}

#[test]
fn the_live_server_lists_a_stage_and_offers_the_starters_but_does_not_judge_it() {
    let server = with_lab(MIXED_LAB).serve("--lab lab.toml");
    let mut student = server.player("ada");
    student.list("LAB")[1]
        .is("ROW task=hello passed=no")
        .says("checked offline");
    student
        .ask("NEW task=hello")
        .is("ERR code=bad_argument")
        .says("guessd check");
    student.search("NEW guess 7 7").is("CORRECT passed=search");
    for file in [
        "server-handout.md",
        "server_starter.py",
        "server_starter.c",
        "ServerStarter.java",
    ] {
        assert!(
            server.get(&format!("/{file}")).contains("HELLO name="),
            "{file}"
        );
    }
}
