//! Files of the first release: reading them as they are, and migrating them.
//!
//! `format_1/` holds a file that the first release wrote, its lab file, and what that release printed from it.

use std::fs::{self, File};

use rusqlite::Connection;

use super::SERVE;
use crate::server::{Folder, RELEASED_LAB, eventually, serve};

const RELEASED_FILE: &[u8] = include_bytes!("format_1/data.sqlite");
const RELEASED_OUTPUT: [(&str, &str); 3] = [
    ("export", include_str!("format_1/export.csv")),
    ("player list", include_str!("format_1/players.csv")),
    (
        "gradebook --lab lab.toml",
        include_str!("format_1/gradebook.csv"),
    ),
];

fn released_folder() -> Folder {
    let folder = Folder::new();
    folder
        .write("guessd.db", RELEASED_FILE)
        .write("lab.toml", include_str!("format_1/lab.toml"));
    folder
}

/// What the first release holds while it serves: its lock, and a connection with a commit in the log.
fn older_server(folder: &Folder) -> (File, Connection) {
    let lock = File::create(folder.path("guessd.db.lock")).unwrap();
    lock.lock().unwrap();
    let connection = Connection::open(folder.path("guessd.db")).unwrap();
    connection
        .execute_batch("INSERT INTO players VALUES (9, 'late', 'calm-owl-1', '')")
        .unwrap();
    (lock, connection)
}

fn format_of(folder: &Folder, name: &str) -> i64 {
    Connection::open(folder.path(name))
        .unwrap()
        .query_row("PRAGMA user_version", [], |row| row.get(0))
        .unwrap()
}

#[track_caller]
fn assert_prints_as_released(folder: &Folder) {
    assert_prints(folder, &RELEASED_OUTPUT);
}

/// Columns may have been appended.
#[track_caller]
pub fn assert_prints(folder: &Folder, outputs: &[(&str, &str)]) {
    for (args, released) in outputs {
        let output = folder.command(args).env("TZ", "UTC").output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_eq!(
            printed.lines().count(),
            released.lines().count(),
            "{args}: {printed}"
        );
        assert!(
            printed
                .lines()
                .zip(released.lines())
                .all(|(now, then)| now.starts_with(then)),
            "{printed}"
        );
    }
}

#[test]
fn reading_a_released_file_changes_nothing() {
    let folder = released_folder();
    folder.write("class.txt", "dee\n");
    let before = folder.contents();
    assert_prints_as_released(&folder);
    folder.run("roster import class.txt --dry-run");
    assert!(folder.contents() == before);
    folder.run("backup copy.db");
    assert_eq!(format_of(&folder, "copy.db"), 1);
    assert!(fs::read(folder.path("guessd.db")).unwrap() == RELEASED_FILE);
}

#[test]
fn a_released_file_is_migrated_whole_and_a_copy_from_before_is_kept() {
    let folder = released_folder();
    let server = folder.serve("--lab lab.toml");
    let mut bob = server.guest();
    bob.ask("LOGIN bob siju-zima-dofo")
        .is("OK new=no roster=yes");
    bob.list("LAB")[0].is("ROW task=one passed=yes");
    bob.list("TOP duel")[0].is("ROW name=zed score=1082 rating=1662 wins=1");
    server.guest().ask("LOGIN zed secret").is("OK new=no");
    assert_prints_as_released(&folder);

    let copy = folder.only_file("guessd.db.format-1-");
    server.wait_for_log(&copy);
    assert_eq!(
        (format_of(&folder, "guessd.db"), format_of(&folder, &copy)),
        (3, 1)
    );
    server.kill().run(&format!("restore {copy}"));
    assert_eq!(format_of(&folder, "guessd.db"), 1);
    assert_prints_as_released(&folder);
}

#[test]
fn a_file_is_read_but_not_migrated_under_an_older_server() {
    let folder = released_folder();
    let server = older_server(&folder);
    assert!(folder.run("player list").contains("late"));
    folder.run("backup copy.db");
    assert!(folder.run("--data copy.db player list").contains("late"));
    assert!(
        folder
            .fail("player remove zed")
            .contains("an older guessd server")
    );
    assert!(folder.fail(SERVE).contains("another guessd server"));
    #[cfg(unix)]
    {
        fs::remove_file(folder.path("guessd.db.lock")).unwrap();
        assert!(folder.fail("player remove zed").contains("has it open"));
    }
    assert_eq!(format_of(&folder, "guessd.db"), 1);

    drop(server);
    folder.run("player remove zed");
    assert!(
        folder
            .run(&format!(
                "--data {} player list",
                folder.only_file("guessd.db.format-1-")
            ))
            .contains("zed")
    );
}

#[test]
fn a_migration_that_fails_changes_nothing() {
    let folder = released_folder();
    folder.sql("CREATE TABLE change_log (mine)");
    let before = fs::read(folder.path("guessd.db")).unwrap();
    assert!(folder.fail(SERVE).contains("already exists"));
    assert!(fs::read(folder.path("guessd.db")).unwrap() == before);
    assert_eq!(folder.contents().len(), 2);
}

#[test]
fn a_server_stops_saving_when_the_format_is_raised_under_it() {
    let server = serve("");
    let mut ada = server.player("ada");
    server.folder.sql("PRAGMA user_version = 99");
    ada.search("NEW").is("saved=no");
    eventually("it says why", || {
        server
            .get("/healthz")
            .contains("raised the data file's format")
    });
}

#[test]
fn the_rows_of_an_unknown_board_are_kept() {
    let folder = released_folder();
    folder.sql("INSERT INTO scores VALUES (4, 'chess', '\"another shape\"', 1, NULL)");
    assert_prints_as_released(&folder);
    folder.serve("").player("zed").search("NEW").is("saved=yes");
    let connection = Connection::open(folder.path("guessd.db")).unwrap();
    assert_eq!(
        connection.query_row(
            "SELECT count(*) FROM scores WHERE board = 'chess'",
            [],
            |row| row.get(0)
        ),
        Ok(1)
    );
}

/// The dump stands for files in the field: every later version must open it whole.
#[test]
fn a_dump_of_format_1_opens_whole() {
    let folder = Folder::new();
    folder.sql(include_str!("format_1.sql"));
    let server = folder
        .write("lab.toml", RELEASED_LAB)
        .serve("--lab lab.toml");
    let mut ada = server.guest();
    ada.ask("LOGIN ada secret").is("OK new=no roster=yes");
    ada.list("TOP guess-100")[0].is("ROW name=ada score=4 rounds=3 best=3");
    ada.list("TOP duel")[0].is("ROW name=ada score=1082 rating=1662 wins=1");
    ada.list("LAB")[0].is("ROW task=search passed=yes");
    assert!(
        folder
            .run("player list")
            .contains("ada,calm-otter-7,yes,Ada Example,007,A,g1")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn reading_works_in_a_read_only_folder_however_the_server_ended() {
    use std::os::unix::fs::PermissionsExt;

    for deleted in [None, Some("guessd.db-shm")] {
        let killed = serve("");
        killed.player("zed").search("NEW").is("saved=yes");
        let killed = killed.kill();
        deleted.inspect(|name| fs::remove_file(killed.path(name)).unwrap());
        for folder in [killed, released_folder()] {
            let (before, elsewhere) = (folder.contents(), Folder::new());
            let set_mode = |name: &str, mode| {
                fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode))
            };
            before
                .keys()
                .for_each(|name| set_mode(name, 0o400).unwrap());
            set_mode("", 0o500).unwrap();
            // Root ignores the modes unless it gives up that right.
            let as_user = |args: &str| {
                let mut command = folder.program("setpriv");
                command.args(
                    rustix::process::geteuid()
                        .is_root()
                        .then_some("--bounding-set=-dac_override"),
                );
                command
                    .arg(env!("CARGO_BIN_EXE_guessd"))
                    .args(args.split(' '))
                    .output()
                    .unwrap()
            };
            assert!(!as_user("backup here.db").status.success());
            assert!(
                String::from_utf8(as_user("export").stdout)
                    .unwrap()
                    .contains("zed")
            );
            assert!(
                as_user(&format!("backup {}", elsewhere.path("guessd.db").display()))
                    .status
                    .success()
            );
            assert!(elsewhere.run("export").contains("zed") && folder.contents() == before);
            set_mode("", 0o700).unwrap();
        }
    }
}

#[test]
fn a_rating_that_has_diverged_is_repaired() {
    let folder = released_folder();
    folder
        .sql("UPDATE ratings SET rating = 745712949314, deviation = 9e9, volatility = 4e7 WHERE player = 4");
    let server = folder.serve("");
    let mut zed = server.player("zed");
    zed.list("TOP duel")[0].is("ROW name=zed score=800 rating=1500 wins=1");
    zed.search("NEW").is("saved=yes");
    let connection = Connection::open(folder.path("guessd.db")).unwrap();
    assert_eq!(
        connection.query_row("SELECT max(rating) FROM ratings", [], |row| row.get(0)),
        Ok(1500.0)
    );
}
