//! Refusing, copying and exporting the data file.

mod format_2;
mod formats;
mod outside_changes;
#[cfg(target_os = "linux")]
mod slips;

use std::collections::BTreeMap;
use std::fs;

use rusqlite::Connection;

use crate::server::{Folder, serve};

const SERVE: &str = "--listen 127.0.0.1:0 --web off";

impl Folder {
    /// Changes the data file as another program would.
    pub fn sql(&self, statements: &str) {
        let connection = Connection::open(self.path("guessd.db")).unwrap();
        connection.busy_timeout(crate::client::PATIENCE).unwrap();
        connection.execute_batch(statements).unwrap();
    }

    /// Every file's name and bytes.
    pub fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let files = fs::read_dir(self.path("")).unwrap().map(Result::unwrap);
        files
            .map(|file| {
                (
                    file.file_name().into_string().unwrap(),
                    fs::read(file.path()).unwrap(),
                )
            })
            .collect()
    }

    /// The name of the one file that starts with `prefix`.
    #[track_caller]
    fn only_file(&self, prefix: &str) -> String {
        let mut names: Vec<_> = self
            .contents()
            .into_keys()
            .filter(|name| name.starts_with(prefix))
            .collect();
        assert_eq!(names.len(), 1, "{prefix}: {names:?}");
        names.remove(0)
    }
}

fn folder_with_data() -> Folder {
    let folder = Folder::new();
    folder
        .write("class.txt", "ada\n")
        .run("roster import class.txt");
    folder
}

#[track_caller]
fn assert_refused_untouched(folder: &Folder, cause: &str) {
    let before = folder.contents();
    for args in [SERVE, "player list", "player remove ada", "backup copy.db"] {
        let complaint = folder.fail(args);
        assert!(
            complaint.contains(cause) && complaint.lines().count() == 1,
            "{complaint}"
        );
    }
    assert!(folder.contents() == before, "{cause}: a file changed");
}

#[test]
fn a_foreign_newer_or_corrupt_file_is_refused_and_left_untouched() {
    for text in ["x", &"Dear diary. ".repeat(500)] {
        assert_refused_untouched(
            Folder::new().write("guessd.db", text),
            "not a guessd data file",
        );
    }
    let foreign = Folder::new();
    foreign.sql("CREATE TABLE recipes (name)");
    assert_refused_untouched(&foreign, "not a guessd data file");

    let newer = folder_with_data();
    newer.sql("PRAGMA user_version = 99");
    assert_refused_untouched(&newer, "newer guessd");

    let corrupt = folder_with_data();
    let mut bytes = fs::read(corrupt.path("guessd.db")).unwrap();
    assert_refused_untouched(corrupt.write("guessd.db", &bytes[..10_000]), "damaged");
    bytes[4096..8192].fill(0xAB);
    assert_refused_untouched(corrupt.write("guessd.db", bytes), "damaged");
}

#[test]
fn a_second_server_is_refused_and_the_first_goes_on() {
    let server = serve("");
    assert!(server.folder.fail(SERVE).contains("another guessd server"));
    server.player("ada").search("NEW").is("saved=yes");
}

#[test]
fn a_backup_of_a_running_server_is_whole_and_private() {
    let server = serve("");
    server.player("ada").search("NEW");
    server.folder.run("backup copy.db");
    assert!(
        server
            .folder
            .fail("backup copy.db")
            .contains("exists already")
    );
    #[cfg(unix)]
    for name in ["guessd.db", "guessd.db-wal", "copy.db"] {
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&fs::metadata(server.folder.path(name)).unwrap())
                & 0o777,
            0o600
        );
    }
    server
        .folder
        .serve("--data copy.db")
        .player("ada")
        .list("TOP")[0]
        .is("ROW name=ada rounds=1");
}

#[test]
fn the_boards_export_as_csv_and_json() {
    let server = serve("");
    server.player("ada").script(&[
        ("NEW forecast", "OK"),
        ("0", "WON"),
        ("-1", "OVER saved=yes"),
    ]);
    assert_eq!(
        server.folder.run("export"),
        "board,rank,name,score,rounds,best,rating,wins,losses,draws,opponents\nforecast-lab,1,ada,1,1,,,,,,\n"
    );
    let json: serde_json::Value =
        serde_json::from_str(&server.folder.run("export forecast-lab --format json")).unwrap();
    assert_eq!(
        json["boards"][0]["rows"],
        serde_json::json!([{"rank": 1, "name": "ada", "score": 1, "rounds": 1}])
    );
    assert!(Folder::new().fail("export").contains("does not exist"));
}
