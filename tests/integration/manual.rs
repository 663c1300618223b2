//! The manuals are true: their transcripts run, and they name every flag.

use std::collections::HashMap;

use crate::server::Folder;

/// Runs each block fenced as `transcript` against a fresh server, with the first release's example lab if the fence
/// says `lab`, and today's if it says `example`.
/// `>` is sent and `<` is expected, after the name of a connection if there are several. A last `…` matches the rest.
fn run_transcripts(manual: &str) -> usize {
    let blocks: Vec<_> = manual
        .split("```transcript")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    for block in &blocks {
        let (folder, (fence, lines)) = (Folder::new(), block.split_once('\n').unwrap());
        let server = match fence.trim() {
            "lab" => folder
                .write("lab.toml", crate::server::RELEASED_LAB)
                .serve("--lab lab.toml"),
            "example" => folder
                .write("lab.toml", folder.run("lab example"))
                .serve("--lab lab.toml"),
            _ => folder.serve(""),
        };
        let mut clients = HashMap::new();
        for line in lines.lines() {
            let (name, rest) = line.split_at(line.find(['<', '>']).unwrap());
            let client = clients.entry(name.trim()).or_insert_with(|| {
                if rest.starts_with("< HELLO") {
                    server.dial()
                } else {
                    server.guest()
                }
            });
            match (rest.split_at(2), rest.strip_suffix('…')) {
                (("> ", command), _) => client.send(command),
                (_, Some(start)) => {
                    assert_eq!(
                        client.read().0.get(..start.len() - 2),
                        Some(&start[2..]),
                        "in {block}"
                    )
                }
                ((_, reply), None) => assert_eq!(client.read().0, reply, "in {block}"),
            }
        }
    }
    blocks.len()
}

#[test]
fn the_transcripts_are_what_the_server_says() {
    for manual in [
        include_str!("../../protocol.md"),
        include_str!("../../README.md"),
        include_str!("../../docs/lies.md"),
        include_str!("../../docs/leagues.md"),
        include_str!("../../docs/handout.md"),
        include_str!("../../docs/classroom.md"),
    ] {
        assert!(run_transcripts(manual) > 0);
    }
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
