//! The manual is true: its transcripts run, and it names every flag.

use std::collections::BTreeMap;
use std::path::Path;

use crate::server::{Folder, Guessd, RELEASED_LAB};

/// Runs each block fenced as `transcript` against a fresh server, and returns their number.
///
/// A `transcript lab` runs with the nearest `toml` block above it that has a task, or else with the first release's
/// example lab. A `transcript example` runs with today's example lab.
fn run_transcripts(path: &Path) -> usize {
    let page = std::fs::read_to_string(path).unwrap();
    let (mut lab, mut count) = (RELEASED_LAB, 0);
    for block in page.split("```").skip(1).step_by(2) {
        let (fence, text) = block.split_once('\n').unwrap();
        let folder = Folder::new();
        let serve_lab = |lab: &str| folder.write("lab.toml", lab).serve("--lab lab.toml");
        let server = match fence.trim() {
            "toml" if text.contains("[[task]]") => {
                lab = text;
                continue;
            }
            "transcript" => folder.serve(""),
            "transcript lab" => serve_lab(lab),
            "transcript example" => serve_lab(&folder.run("lab example")),
            other => {
                assert!(!other.starts_with("transcript"), "unknown fence: {other}");
                continue;
            }
        };
        play(&server, text, &format!("in {}:\n{text}", path.display()));
        count += 1;
    }
    count
}

/// Sends each line after `>` and expects each line after `<`. A name before the sign picks one of several connections.
fn play(server: &Guessd, transcript: &str, place: &str) {
    let mut clients = BTreeMap::new();
    for line in transcript.lines() {
        let (name, rest) = line.split_at(line.find(['<', '>']).expect(place));
        let client = clients.entry(name.trim()).or_insert_with(|| {
            if rest.starts_with("< HELLO") {
                server.dial()
            } else {
                server.guest()
            }
        });
        match rest.split_at(2) {
            ("> ", command) => client.send(command),
            (_, expected) => {
                let reply = client.read().0;
                assert!(
                    is_shown_by(&reply, expected),
                    "expected: {expected}\n but got: {reply}\n{place}"
                );
                if reply.starts_with("BYE") {
                    clients.remove(name.trim());
                }
            }
        }
    }
    // Replies come in order, so any that the transcript leaves out would arrive before this one.
    for client in clients.values_mut() {
        assert_eq!(client.ask("PING end").0, "PONG token=end", "{place}");
    }
}

/// A reply must be shown whole, unless a final `…` stands for the rest of it.
fn is_shown_by(reply: &str, shown: &str) -> bool {
    match shown.strip_suffix('…') {
        Some(start) => reply.len() > start.len() && reply.starts_with(start),
        None => reply == shown,
    }
}

#[test]
fn the_transcripts_are_what_the_server_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert!(run_transcripts(&root.join("README.md")) > 0);
    assert!(run_transcripts(&root.join("protocol.md")) > 0);
    let in_docs: usize = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| run_transcripts(&path))
        .sum();
    assert!(in_docs > 0);
}

#[test]
#[should_panic = "but got: PONG token=abc"]
fn a_transcript_may_not_cut_a_reply_short() {
    play(&Folder::new().serve(""), "> PING abc\n< PONG token=a", "");
}

#[test]
#[should_panic = "END board="]
fn a_transcript_may_not_leave_out_a_reply() {
    play(&Folder::new().serve(""), "> TOP", "");
}

#[test]
fn the_operating_manual_names_every_flag_and_limit() {
    let (manual, server) = (
        include_str!("../../docs/operating.md"),
        Folder::new().serve(""),
    );
    let (help, metrics) = (server.folder.run("--help"), server.get("/metrics"));
    let flags = help
        .split_whitespace()
        .filter(|word| word.starts_with("--"));
    let limits = metrics
        .split("limit=\"")
        .skip(1)
        .map(|rest| rest.split('"').next().unwrap());
    let missing: Vec<_> = flags
        .chain(limits)
        .filter(|name| !manual.contains(&format!("`{name}")))
        .collect();
    assert!(missing.is_empty(), "{missing:?}");
}
