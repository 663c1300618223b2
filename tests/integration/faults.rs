//! The disk, the descriptors, the clients and the code itself fail, and the server goes on.

use rlimit::{INFINITY, Resource, prlimit};

use crate::server::{Folder, Guessd, eventually, serve};

fn assert_plays_on_and_catches_up<T>(
    break_disk: impl Fn(&Guessd) -> T,
    mend: impl Fn(&Guessd, T),
    cause: &str,
) {
    let server = Folder::new()
        .write(
            "lab.toml",
            "name = 'x'\n[[task]]\nname = 'one'\ngame = '7 7'",
        )
        .serve("--lab lab.toml");
    let mut ada = server.player("ada");
    let fault = break_disk(&server);
    for _ in 0..3 {
        ada.search("NEW 100").is("CORRECT saved=no");
    }
    ada.search("NEW 7 7").is("pending=one");
    ada.list("LAB")[0].is("passed=no");
    server
        .guest()
        .ask("LOGIN bob secret")
        .is("ERR code=server_error");
    let health = server.get("/healthz");
    assert!(
        health.starts_with("HTTP/1.1 503") && health.contains(cause),
        "{health}"
    );
    server.wait_for_log(cause);

    mend(&server, fault);
    eventually("saving resumes", || {
        server.get("/healthz").starts_with("HTTP/1.1 200")
    });
    ada.search("NEW 100").is("saved=yes");
    let server = server.kill().serve("--lab lab.toml");
    let mut ada = server.player("ada");
    ada.list("TOP")[0].is("ROW name=ada rounds=4");
    ada.list("LAB")[0].is("passed=yes");
}

#[test]
fn a_locked_database_loses_nothing() {
    let lock = |server: &Guessd| {
        let connection = rusqlite::Connection::open(server.folder.path("guessd.db")).unwrap();
        connection.execute_batch("BEGIN IMMEDIATE").unwrap();
        connection
    };
    assert_plays_on_and_catches_up(lock, |_, connection| drop(connection), "database is locked");
}

#[test]
fn a_disk_that_takes_no_more_loses_nothing() {
    let allow = |server: &Guessd, bytes| {
        prlimit(
            server.pid() as i32,
            Resource::FSIZE,
            Some((bytes, INFINITY)),
            None,
        )
        .unwrap()
    };
    assert_plays_on_and_catches_up(
        |server| allow(server, 0),
        |server, ()| allow(server, INFINITY),
        "disk",
    );
}

#[test]
fn a_data_file_that_is_moved_away_is_not_taken_for_saved() {
    let rename = |server: &Guessd, from, to| {
        std::fs::rename(server.folder.path(from), server.folder.path(to)).unwrap()
    };
    assert_plays_on_and_catches_up(
        |server| rename(server, "guessd.db", "away"),
        |server, ()| rename(server, "away", "guessd.db"),
        "deleted, moved or replaced",
    );
}

#[test]
fn out_of_descriptors_the_server_waits_without_spinning() {
    let server = serve("");
    // The scoreboard's thread needs descriptors to start.
    server.get("/healthz");
    let (mut seated, pid, mut limits) = (server.guest(), server.pid() as i32, (0, 0));
    prlimit(
        pid,
        Resource::NOFILE,
        None,
        Some((&mut limits.0, &mut limits.1)),
    )
    .unwrap();
    let started = std::time::Instant::now();
    prlimit(pid, Resource::NOFILE, Some((3, limits.1)), None).unwrap();
    let mut queued = server.dial();
    server.wait_for_log("cannot accept");
    seated.repeat("PING", 1000).is("PONG");
    prlimit(pid, Resource::NOFILE, Some(limits), None).unwrap();
    queued.read().is("HELLO");
    // Each failure is followed by a pause of 100 ms.
    assert!(
        (1..=2 + started.elapsed().as_millis() as u64 / 100)
            .contains(&server.limit_hits("descriptors"))
    );
}

#[test]
fn a_low_descriptor_limit_lowers_the_cap_and_says_so() {
    let folder = Folder::new();
    let mut shell = folder.program("sh");
    shell.args([
        "-c",
        "ulimit -n 101; exec \"$0\" --listen 127.0.0.1:0 --web off",
        env!("CARGO_BIN_EXE_guessd"),
    ]);
    let server = folder.spawn(shell);
    server.wait_for_log("--max-connections is lowered to 28");
    let _seated: Vec<_> = (0..28).map(|_| server.guest()).collect();
    server.dial().read().is("BYE reason=full");
}

#[test]
fn a_reset_at_any_stage_leaks_no_seat_slot_claim_or_guest() {
    let server = serve("");
    let flood = "1\n".repeat(20_000);
    let scripts = [
        &[
            "LOGIN ada secret",
            "NEW 1000",
            "1",
            "NEW forecast",
            "1",
            "-1",
        ][..],
        &["NEW forecast", "0", "-1", "NEW feedback", "h", "c"],
        &["NEW guess table=t", "5", "6"],
        &["NEW feedback table=t", "h", "c"],
        &["LOGIN ada secret", "NEW duel", "1", "0"],
        &["NEW duel", "1", &flood],
    ];
    for stage in 0..=6 {
        for with_partners in [false, true] {
            let mut clients = Vec::new();
            for script in scripts {
                let (mut client, before) = (server.guest(), server.metric("commands_total"));
                client.send(&script[..stage.min(script.len())].join("\n"));
                eventually("it has begun", || {
                    stage == 0 || server.metric("commands_total") > before
                });
                if with_partners {
                    clients.push(client)
                } else {
                    client.reset()
                }
            }
            clients.into_iter().for_each(|client| client.reset());
            eventually("all is given back", || {
                server.metric("connections") == 0 && server.metric("tables") == 0
            });
            assert!(!server.get("/api/boards").contains("guest-"));
        }
    }
    server
        .player("ada")
        .script(&[("NEW 1000", "ranked=yes"), ("NEW forecast", "ranked=yes")]);
}

/// The trigger exists in debug builds only.
#[cfg(debug_assertions)]
#[test]
fn a_panic_ends_its_own_connection_and_no_other() {
    let folder = Folder::new();
    let mut command = folder.command("--listen 127.0.0.1:0 --web 127.0.0.1:0");
    command.env("GUESSD_TEST_PANIC", "boom");
    let server = folder.spawn(command);
    let [mut ada, mut bob] = crate::duels::under_way(&server);
    ada.send("PING boom");
    assert!(ada.try_read().is_err());
    bob.ask("1").is("OVER reason=left result=win saved=yes");
    eventually("it is counted", || {
        server.metric("closes_total{reason=\"panic\"}") == 1 && server.metric("connections") == 1
    });
    server.player("ada").search("NEW").is("saved=yes");
}
