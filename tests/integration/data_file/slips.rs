//! An operator deletes or replaces the files, with and without a server running.

use std::fs;

use super::SERVE;
use crate::client::Client;
use crate::server::{Folder, Guessd, eventually, serve};

fn rounds(folder: &Folder, file: &str) -> usize {
    let export = folder.run(&format!("--data {file} export guess-100"));
    export
        .lines()
        .nth(1)
        .unwrap()
        .split(',')
        .nth(4)
        .unwrap()
        .parse()
        .unwrap()
}

fn play(server: &Guessd, rounds: usize) -> Client {
    let mut ada = server.player("ada");
    (0..rounds).for_each(|_| _ = ada.search("NEW 100").is("saved=yes"));
    ada
}

fn stop(mut server: Guessd) -> Folder {
    server.signal("TERM");
    server.wait();
    server.folder.clone()
}

/// A stopped server's folder with two rounds, in which `backup.db` and `copy.db` have one.
fn folder_with_backups() -> Folder {
    let server = serve("");
    play(&server, 1);
    let folder = stop(server);
    folder.run("backup backup.db");
    fs::copy(folder.path("guessd.db"), folder.path("copy.db")).unwrap();
    let server = folder.serve("");
    play(&server, 1);
    stop(server)
}

/// Announces a third round, slips, and plays a fourth. Returns the rounds that a restart finds.
#[track_caller]
fn rounds_after(slip: impl Fn(&Folder), cause: &str, is_killed: bool) -> usize {
    let folder = folder_with_backups();
    let mut server = folder.serve("");
    let mut ada = play(&server, 1);
    slip(&folder);
    ada.search("NEW 100").is("saved=no");
    let health = server.get("/healthz");
    assert!(
        health.starts_with("HTTP/1.1 503") && health.contains(cause),
        "{health}"
    );
    server.wait_for_log(cause);
    let rescue = folder.only_file("guessd.db.rescue-");
    assert!(health.contains(&rescue), "{health}");
    if !is_killed {
        server.signal("TERM");
        assert_eq!(server.wait().code(), Some(1));
    }
    drop(server);
    assert_eq!(rounds(&folder, &rescue), if is_killed { 3 } else { 4 });

    let server = folder.serve("");
    play(&server, 1);
    rounds(&stop(server), "guessd.db") - 1
}

fn remove(folder: &Folder, names: &[&str]) {
    names
        .iter()
        .for_each(|name| fs::remove_file(folder.path(name)).unwrap());
}

#[test]
fn deleting_the_log_loses_nothing_that_was_announced() {
    for names in [
        &["guessd.db-wal", "guessd.db-shm"][..],
        &["guessd.db-wal"],
        &["guessd.db-shm"],
    ] {
        for is_killed in [false, true] {
            assert_eq!(
                rounds_after(|folder| remove(folder, names), "-wal or -shm", is_killed),
                3
            );
        }
    }
}

#[test]
fn a_restored_rescue_file_has_the_passes_that_were_pending() {
    let (folder, task) = (Folder::new(), |n| {
        format!("[[task]]\nname = 't{n}'\ngame = '{n} {n}'\n")
    });
    let server = folder
        .write("lab.toml", format!("name = 'x'\n{}{}", task(1), task(2)))
        .serve("--lab lab.toml");
    let mut ada = server.player("ada");
    ada.search("NEW 1 1").is("passed=t1");
    remove(&folder, &["guessd.db-wal", "guessd.db-shm"]);
    ada.search("NEW 2 2").is("pending=t2");
    stop(server);
    let passed = || {
        let rows = folder.serve("--lab lab.toml").player("ada").list("LAB");
        [0, 1].map(|row| rows[row].get("passed") == Some("yes"))
    };
    assert_eq!(passed(), [true, false]);
    folder.run(&format!(
        "restore {}",
        folder.only_file("guessd.db.rescue-")
    ));
    assert_eq!(passed(), [true, true]);
}

#[test]
fn deleting_every_file_leaves_a_rescue_file() {
    let all = [
        "guessd.db",
        "guessd.db-wal",
        "guessd.db-shm",
        "guessd.db.lock",
    ];
    assert_eq!(
        rounds_after(|folder| remove(folder, &all), "deleted", false),
        0
    );
}

#[test]
fn a_backup_that_is_copied_or_moved_over_a_running_server_stays_whole() {
    for (backup, is_killed) in [
        ("backup.db", false),
        ("backup.db", true),
        ("copy.db", false),
        ("copy.db", true),
    ] {
        let copy =
            |folder: &Folder| _ = folder.write("guessd.db", fs::read(folder.path(backup)).unwrap());
        assert_eq!(rounds_after(copy, "overwritten", is_killed), 1);
        let rename =
            |folder: &Folder| fs::rename(folder.path(backup), folder.path("guessd.db")).unwrap();
        assert_eq!(rounds_after(rename, "replaced", is_killed), 1);
    }
}

#[test]
fn the_log_of_a_killed_server_is_not_applied_to_a_backup() {
    for backup in ["backup.db", "copy.db"] {
        let folder = folder_with_backups();
        let server = folder.serve("");
        play(&server, 1);
        fs::rename(server.kill().path(backup), folder.path("guessd.db")).unwrap();
        assert_eq!(rounds(&folder, "guessd.db"), 1);
        let server = folder.serve("");
        server.wait_for_log(&folder.only_file("guessd.db.old-wal-"));
        play(&server, 1);
        assert_eq!(rounds(&folder, "guessd.db"), 2);
    }
}

#[test]
fn a_log_that_a_crash_cut_short_costs_only_its_last_commit() {
    let server = folder_with_backups().serve("");
    play(&server, 1);
    let killed = server.kill().contents();
    let log = &killed["guessd.db-wal"];
    // Its header has 32 bytes.
    for log in [
        &log[..7],
        &log[..32],
        &log[..1000],
        &log[..log.len() - 1],
        &[0; 5000],
    ] {
        let folder = Folder::new();
        killed
            .iter()
            .for_each(|(name, bytes)| _ = folder.write(name, bytes));
        assert_eq!(rounds(folder.write("guessd.db-wal", log), "guessd.db"), 2);
        play(&folder.serve(""), 1);
        assert_eq!(rounds(&folder, "guessd.db"), 3);
    }
}

#[test]
fn a_subcommand_does_not_write_to_a_file_that_was_replaced_under_a_server() {
    let server = folder_with_backups().serve("");
    play(&server, 1);
    fs::copy(
        server.folder.path("backup.db"),
        server.folder.path("guessd.db"),
    )
    .unwrap();
    assert!(
        server
            .folder
            .fail("player remove ada")
            .contains("replaced under a running server")
    );
    assert_eq!(rounds(&server.folder, "guessd.db"), 1);
}

#[test]
fn checkpoints_and_a_copy_of_the_whole_folder_are_no_fault() {
    let server = serve("");
    play(&server, 1);
    server
        .folder
        .sql("PRAGMA wal_checkpoint(TRUNCATE); CREATE TABLE notes (text); VACUUM");
    play(&server, 1);
    let (killed, copy) = (server.kill(), Folder::new());
    killed
        .contents()
        .iter()
        .for_each(|(name, bytes)| _ = copy.write(name, bytes));
    play(&copy.serve(""), 1);
    assert_eq!(rounds(&copy, "guessd.db"), 3);
}

#[test]
fn deleting_the_lock_file_lets_no_second_server_in() {
    let server = serve("");
    let mut ada = server.player("ada");
    // Paused, it cannot lock a new file first.
    server.pause();
    remove(&server.folder, &["guessd.db.lock"]);
    assert!(
        server
            .folder
            .fail(SERVE)
            .contains(&format!("process {} has it open", server.pid()))
    );
    server.signal("CONT");
    ada.search("NEW 100").is("saved=yes");
    server.wait_for_log("locked again");
    assert!(
        server
            .folder
            .fail(SERVE)
            .contains("another guessd server is using it")
    );
}

/// The first release knows only the lock file.
#[test]
fn a_server_that_has_lost_its_lock_to_another_saves_no_more() {
    let server = serve("");
    let mut ada = play(&server, 1);
    let lock = fs::File::create(server.folder.path("theirs")).unwrap();
    lock.lock().unwrap();
    fs::rename(
        server.folder.path("theirs"),
        server.folder.path("guessd.db.lock"),
    )
    .unwrap();
    ada.search("NEW 100").is("saved=no");
    drop(lock);
    assert!(
        server
            .get("/healthz")
            .contains("another server has started")
    );
    let folder = stop(server);
    assert_eq!(
        (
            rounds(&folder, "guessd.db"),
            rounds(&folder, &folder.only_file("guessd.db.rescue-"))
        ),
        (1, 2)
    );
}

#[test]
fn restore_waits_for_the_server_and_keeps_what_it_replaces() {
    let folder = folder_with_backups();
    let server = folder.serve("");
    play(&server, 1);
    assert!(
        folder
            .fail("restore backup.db")
            .contains("another guessd server")
    );
    let before = server
        .kill()
        .write("diary.txt", "Dear diary. ".repeat(500))
        .write("empty", "")
        .contents();
    for (file, cause) in [
        ("diary.txt", "not a guessd"),
        ("empty", "not a guessd"),
        ("lost", "does not exist"),
    ] {
        assert!(
            folder
                .fail(&format!("restore {file}"))
                .contains(&format!("{file}: it")),
            "{cause}"
        );
        assert!(
            folder.fail(&format!("restore {file}")).contains(cause) && folder.contents() == before
        );
    }

    let remarks = folder.remarks("restore backup.db");
    let kept = folder.only_file("guessd.db.before-restore-");
    assert!(remarks.contains(&kept) && !folder.path("guessd.db-wal").exists());
    assert_eq!(
        ["guessd.db", "backup.db", &kept].map(|file| rounds(&folder, file)),
        [1, 1, 3]
    );
    play(&folder.serve(""), 1);
}

#[test]
fn restore_replaces_a_damaged_or_missing_file() {
    let folder = folder_with_backups();
    folder.write("guessd.db", "damaged").run("restore copy.db");
    assert_eq!(
        fs::read(folder.path(&folder.only_file("guessd.db.before-restore-"))).unwrap(),
        b"damaged"
    );
    folder.run("--data new.db restore backup.db");
    assert_eq!(
        ["guessd.db", "new.db"].map(|file| rounds(&folder, file)),
        [1, 1]
    );
}

impl Guessd {
    fn pause(&self) {
        self.signal("STOP");
        let threads = || fs::read_dir(format!("/proc/{}/task", self.pid())).unwrap();
        eventually("every thread has stopped", || {
            threads().all(|thread| {
                fs::read_to_string(thread.unwrap().path().join("stat"))
                    .is_ok_and(|stat| stat.contains(") T "))
            })
        });
    }
}

#[test]
fn a_subcommand_straight_after_the_log_is_deleted_misses_nothing() {
    let server = crate::server::serve("");
    server.player("ada");
    remove(&server.folder, &["guessd.db-wal", "guessd.db-shm"]);
    assert!(server.folder.run("player list").contains("ada"));
}

#[test]
fn a_late_completion_that_cannot_be_saved_is_not_said_to_be_on_record() {
    let lab = "name = 'x'\ncloses = 2001-01-01T00:00:00Z\n[[task]]\nname = 't'\ngame = '1 1'";
    let server = Folder::new().write("lab.toml", lab).serve("--lab lab.toml");
    let [mut ada, mut bob] = ["ada", "bob"].map(|name| server.player(name));
    ada.search("NEW 1 1").is("late=t").says("on record");
    remove(&server.folder, &["guessd.db-wal", "guessd.db-shm"]);
    bob.search("NEW 1 1").is("late=t").says("cannot record it");
}
