//! New passwords reach the teacher if and only if they work.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Output, Stdio};

use super::passwords;
use crate::server::{Folder, Guessd, serve};

const CLASS: &str = "login,name,email,section\nada,Ada Ré,a@x.org,A\nbob@x.org,Bob,,B\n";

fn contents(folder: &Folder, file: &str) -> String {
    fs::read_to_string(folder.path(file)).unwrap()
}

fn assert_work(folder: &Folder, csv: &str, count: usize) {
    let (server, passwords) = (folder.serve("--roster-only"), passwords(csv));
    assert_eq!(passwords.len(), count, "{csv}");
    for (name, password) in passwords {
        server
            .guest()
            .ask(&format!("LOGIN {name} {password}"))
            .is("OK new=no");
    }
}

#[test]
fn the_file_is_private_ready_for_a_mail_merge_and_never_replaced() {
    let folder = Folder::new();
    folder.write("class.csv", CLASS).write("other.csv", "notes");
    assert!(
        folder
            .run("roster import class.csv --dry-run --output first.csv")
            .contains("ada,Ada Ré,,A,,new")
    );
    for (command, file) in [
        ("roster import class.csv", "first.csv"),
        ("player reset-password bob@x.org ada ADA", "second.csv"),
    ] {
        assert!(
            folder
                .fail(&format!("{command} --output other.csv"))
                .contains("exists already")
        );
        assert!(
            folder
                .fail(&format!("{command} --output nowhere/{file}"))
                .contains("cannot write")
        );
        assert_eq!(folder.run(&format!("{command} --output {file}")), "");
        let csv = contents(&folder, file);
        assert!(
            csv.starts_with("\u{feff}name,password,full_name,email,section\nada,"),
            "{csv}"
        );
        assert!(
            csv.contains(",Ada Ré,a@x.org,A\n") && csv.ends_with(",Bob,bob@x.org,B\n"),
            "{csv}"
        );
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&folder.path(file).metadata().unwrap()) & 0o777,
            0o600
        );
        folder.fail(&format!("{command} --output {file}"));
        assert_eq!(contents(&folder, file), csv);
        assert!(!folder.path(&format!("{file}.pending")).exists());
        assert_work(&folder, &csv, 2);
    }
    assert_eq!(contents(&folder, "other.csv"), "notes");
}

/// An import that has made its first plan and hashed nothing. It stays so until [`Paused::finish`], because its
/// report is longer than a pipe holds.
struct Paused(Child, BufReader<std::process::ChildStderr>);

impl Paused {
    /// A server with a roster whose students are all missing from `class.csv`, to make that report long.
    fn server() -> Guessd {
        let server = serve("");
        server.folder.write("class.csv", CLASS).sql(
            "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
             INSERT INTO players (name, alias, password_hash) SELECT printf('%060d', i), i, '' FROM n;
             INSERT INTO students (player, source) SELECT id, '{}' FROM players",
        );
        server
    }

    fn import(folder: &Folder, flags: &str) -> Self {
        let mut command = folder.command(&format!("roster import class.csv {flags}"));
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut remarks = BufReader::new(child.stderr.take().unwrap());
        assert!(
            (&mut remarks)
                .lines()
                .any(|line| line.unwrap().starts_with("new (2)"))
        );
        Self(child, remarks)
    }

    fn finish(mut self) -> Output {
        let mut stderr = Vec::new();
        std::io::copy(&mut self.1, &mut stderr).unwrap();
        Output {
            stderr,
            ..self.0.wait_with_output().unwrap()
        }
    }
}

#[test]
fn no_password_is_shown_if_somebody_registers_meanwhile() {
    let server = Paused::server();
    let imports = ["", "--output passwords.csv"].map(|flags| Paused::import(&server.folder, flags));
    server.player("ada");
    for output in imports.map(Paused::finish) {
        assert!(String::from_utf8_lossy(&output.stderr).contains("already registered ada"));
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    }
    assert!(
        !server.folder.path("passwords.csv").exists()
            && !server.folder.run("player list").contains("bob@")
    );
}

#[test]
fn of_overlapping_imports_only_the_first_to_finish_gives_passwords() {
    let folder = Paused::server().kill();
    let imports = ["--output passwords.csv", "--output passwords.csv", ""]
        .map(|flags| Paused::import(&folder, flags));
    let [first, same_file, printed] = imports.map(Paused::finish);
    assert_eq!(
        [&first, &same_file, &printed].map(|output| output.status.code().unwrap()),
        [0, 1, 0]
    );
    assert_eq!(printed.stdout, b"name,password,full_name,email,section\n");
    assert_work(&folder, &contents(&folder, "passwords.csv"), 2);
}

#[test]
fn the_next_run_settles_what_a_crash_left_pending() {
    let folder = Folder::new();
    // The import was killed before its commit.
    folder.write("class.csv", CLASS).write(
        "passwords.csv.pending",
        "\u{feff}name,password,full_name\nada,void,\nbo",
    );
    folder.run("roster import class.csv --output passwords.csv");
    let csv = contents(&folder, "passwords.csv");
    for (file, start) in [
        ("a.csv", ""),
        ("b.csv", "\u{feff}"),
        ("c.csv", "\u{feff}name,pa"),
    ] {
        folder
            .write(&format!("{file}.pending"), start)
            .run(&format!("roster import class.csv --output {file}"));
    }
    // The import was killed after its commit.
    fs::rename(
        folder.path("passwords.csv"),
        folder.path("passwords.csv.pending"),
    )
    .unwrap();
    assert!(
        folder
            .fail("roster import class.csv --output passwords.csv")
            .contains("interrupted")
    );
    assert_eq!(contents(&folder, "passwords.csv"), csv);
    assert_work(&folder, &csv, 2);
    assert!(
        folder
            .write("more.csv.pending", "notes")
            .fail("player reset-password ada --output more.csv")
            .contains("in the way")
    );
}

#[test]
fn a_failed_commit_leaves_no_file() {
    let folder = Folder::new();
    folder
        .write("class.csv", CLASS)
        .write("one.txt", "eve")
        .run("roster import one.txt");
    folder.sql(
        "CREATE TABLE trap (player REFERENCES players DEFERRABLE INITIALLY DEFERRED);
         CREATE TRIGGER fails_the_commit AFTER INSERT ON students BEGIN INSERT INTO trap VALUES (-1); END",
    );
    assert!(
        folder
            .fail("roster import class.csv --output passwords.csv")
            .contains("nothing was changed")
    );
    assert!(
        !folder.path("passwords.csv").exists() && !folder.path("passwords.csv.pending").exists()
    );
    let printed = folder.command("roster import class.csv").output().unwrap();
    assert_eq!(
        (
            printed.status.code(),
            passwords(&String::from_utf8(printed.stdout).unwrap()).len()
        ),
        (Some(1), 0)
    );
}
