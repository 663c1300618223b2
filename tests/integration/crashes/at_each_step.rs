//! Upgrades, copies and written files, stopped at a chosen step by a kill or a power cut.

use std::collections::BTreeSet;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rand::RngExt;
use rusqlite::Connection;
use rusqlite::types::Value;

use super::disk::{Disk, Files};
use super::{SERVE, kills, seeded};

const RELEASED_FILES: [&[u8]; 2] = [
    include_bytes!("../data_file/format_1/data.sqlite"),
    include_bytes!("../data_file/format_2/data.sqlite"),
];

/// Runs a command until the step that `stop_at` names, as in `disk.c`. Returns whether it finished
/// first, which a server does by printing its banner.
fn finishes(disk: &Disk, args: &str, stop_at: &str) -> bool {
    let mut command = disk.guessd(args);
    command.env("STOP_AT", stop_at);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let is_serving = args == SERVE && child.stdout.as_mut().unwrap().read(&mut [0]).unwrap() > 0;
    if is_serving {
        child.kill().unwrap();
    }
    let output = child.wait_with_output().unwrap();
    let is_stopped = output.status.signal() == Some(libc::SIGKILL);
    assert!(is_stopped || output.status.success(), "{args}: {output:?}");
    is_serving || !is_stopped
}

/// Stops the command at each of its syncs in turn, and then lets it finish. `check` gets each
/// folder that a kill or a power cut may leave, and whether the command had finished.
fn crash_at_each_sync(files: &Files, args: &str, check: impl Fn(&Disk, bool)) {
    let (mut random, mut seen) = (seeded(), BTreeSet::new());
    for sync in 1.. {
        let disk = Disk::watched(files);
        let is_finished = finishes(&disk, args, &format!("{sync} sync *"));
        println!("{args}: sync {sync}");
        for outcome in disk.outcomes(&mut random) {
            if seen.insert(outcome.clone()) || is_finished {
                check(&Disk::unwatched(&outcome), is_finished);
            }
        }
        if is_finished {
            assert!(sync > 1, "{args} synced nothing");
            return;
        }
    }
}

fn names_with(disk: &Disk, part: &str) -> Vec<String> {
    let names = disk.folder.contents().into_keys();
    names.filter(|name| name.contains(part)).collect()
}

#[track_caller]
fn assert_no_drafts(disk: &Disk) {
    let names = ["partial", "incoming", ".guessd"].map(|part| names_with(disk, part));
    assert_eq!(names.concat(), [""; 0]);
}

/// The rows of every table but the stamp, which is random.
fn rows(disk: &Disk, file: &str) -> Vec<Vec<Value>> {
    let connection = Connection::open(disk.folder.path(file)).unwrap();
    let select = |query: &str| -> Vec<Vec<Value>> {
        let mut statement = connection.prepare(query).unwrap();
        let columns = statement.column_count();
        let rows = statement.query_map([], |row| (0..columns).map(|at| row.get(at)).collect());
        rows.unwrap().map(Result::unwrap).collect()
    };
    let mut rows = select("PRAGMA integrity_check");
    for table in select("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name") {
        match &table[0] {
            Value::Text(name) if name != "stamp" => {
                rows.extend(select(&format!("SELECT * FROM {name}")))
            }
            _ => {}
        }
    }
    rows
}

/// A released file as its server left it when it was killed, with a commit in the log.
fn released(format: usize) -> Files {
    let file = RELEASED_FILES[format - 1].to_vec();
    let disk = Disk::unwatched(&[("guessd.db".into(), file)].into());
    let connection = Connection::open(disk.folder.path("guessd.db")).unwrap();
    let late =
        "PRAGMA journal_mode = WAL; INSERT INTO players VALUES (99, 'late', 'calm-owl-1', '')";
    connection.execute_batch(late).unwrap();
    disk.folder.contents()
}

/// Returns a check that the next start on a folder ends as an undisturbed upgrade of `files` does.
fn upgrade_check(files: &Files) -> impl Fn(&Disk) + use<> {
    let before = rows(&Disk::unwatched(files), "guessd.db");
    let undisturbed = Disk::unwatched(files);
    assert!(finishes(&undisturbed, SERVE, ""));
    let after = rows(&undisturbed, "guessd.db");
    move |disk| {
        assert!(finishes(disk, SERVE, ""));
        assert_no_drafts(disk);
        let copies = names_with(disk, ".format-");
        assert_eq!(copies.len(), 1, "{copies:?}");
        assert_eq!(rows(disk, &copies[0]), before);
        assert_eq!(rows(disk, "guessd.db"), after);
    }
}

#[test]
fn an_upgrade_survives_a_crash_at_each_sync() {
    for files in (1..=RELEASED_FILES.len()).map(released) {
        let check = upgrade_check(&files);
        crash_at_each_sync(&files, SERVE, |disk, _| check(disk));
    }
}

#[test]
fn an_upgrade_survives_crashes_at_random_steps() {
    /// An upgrade takes fewer steps than this, so every step can be drawn.
    const STEPS: u32 = 250;
    let mut random = seeded();
    for format in 1..=RELEASED_FILES.len() {
        let files = released(format);
        let check = upgrade_check(&files);
        assert!(finishes(
            &Disk::watched(&files),
            SERVE,
            &format!("{STEPS} *")
        ));
        let (mut crashes, mut cuts) = (0, 0);
        while crashes < kills().div_ceil(RELEASED_FILES.len()) {
            let (mut disk, earlier) = (Disk::watched(&files), crashes);
            while crashes < earlier + 3
                && !finishes(
                    &disk,
                    SERVE,
                    &format!("{} *", random.random_range(1..STEPS)),
                )
            {
                crashes += 1;
                if random.random() {
                    cuts += 1;
                    disk = Disk::watched(&disk.after_cut(&mut random));
                }
            }
            check(&disk);
        }
        println!(
            "format {format}: {crashes} kills during the upgrade, {cuts} of them with a power cut"
        );
    }
}

#[test]
fn the_first_start_survives_a_crash_at_each_sync() {
    crash_at_each_sync(&Files::new(), SERVE, |disk, _| {
        assert!(finishes(disk, SERVE, ""))
    });
}

/// The folder of a server that was killed after it had saved a round of ada's.
fn with_a_round() -> Files {
    let disk = Disk::unwatched(&Files::new());
    let server = disk.folder.spawn(disk.guessd(SERVE));
    server.player("ada").search("NEW").is("saved=yes");
    server.kill().contents()
}

#[test]
fn a_power_cut_after_an_unfinished_checkpoint_keeps_the_log() {
    let files = with_a_round();
    for sync in 1.. {
        let disk = Disk::watched(&files);
        let start = |sync| finishes(&disk, SERVE, &format!("{sync} sync guessd.db"));
        // One start is killed when it has written its checkpoint, and has yet to sync it.
        for early in 1.. {
            assert!(!start(early));
            if disk.folder.contents()["guessd.db"] != files["guessd.db"] {
                break;
            }
        }
        let is_finished = start(sync);
        assert!(
            Disk::unwatched(&disk.synced_files())
                .run("export")
                .contains(",ada,")
        );
        if is_finished {
            break;
        }
    }
}

#[test]
fn a_written_file_is_whole_or_as_it_was_and_the_next_run_clears_up() {
    let mut files = with_a_round();
    files.insert("out".into(), b"last week".into());
    let printed = Disk::unwatched(&files).run("export");
    crash_at_each_sync(&files, "export --output out", |disk, is_finished| {
        let out = &disk.folder.contents()["out"];
        assert!(*out == printed.as_bytes() || !is_finished && *out == files["out"]);
        disk.run("export --output other");
        assert_no_drafts(disk);
    });
    crash_at_each_sync(&files, "backup copy", |disk, is_finished| {
        if is_finished || disk.folder.path("copy").exists() {
            assert_eq!(disk.run("--data copy export"), printed);
        }
        disk.run("backup other");
        assert_no_drafts(disk);
    });
}

#[test]
fn a_restore_leaves_one_file_or_the_other_and_keeps_the_earlier_once() {
    let mut files = with_a_round();
    files.insert("backup".into(), RELEASED_FILES[1].into());
    let disk = Disk::unwatched(&files);
    let [earlier, restored] = ["export", "--data backup export"].map(|args| disk.run(args));
    crash_at_each_sync(&files, "restore backup", |disk, is_finished| {
        if !is_finished && disk.run("export") == earlier {
            disk.run("restore backup");
        }
        assert!(finishes(disk, SERVE, ""));
        assert_eq!(disk.run("export"), restored);
        let kept = names_with(disk, ".before-restore-");
        assert_eq!(kept.len(), 1, "{kept:?}");
        assert_eq!(disk.run(&format!("--data {} export", kept[0])), earlier);
        assert_no_drafts(disk);
    });
}

#[test]
fn the_journal_of_a_killed_first_start_is_not_applied_to_a_restored_file() {
    let disk = Disk::watched(&[("backup".into(), RELEASED_FILES[1].into())].into());
    assert!(!finishes(&disk, SERVE, "1 unlink guessd.db-journal"));
    disk.run("restore backup");
    assert!(finishes(&disk, SERVE, ""));
    assert_eq!(disk.run("export"), disk.run("--data backup export"));
}

#[test]
fn an_import_leaves_working_passwords_or_no_accounts() {
    const IMPORT: &str = "roster import class.txt --output passwords.csv";
    let mut files = with_a_round();
    files.insert("class.txt".into(), b"bob\n".into());
    crash_at_each_sync(&files, IMPORT, |disk, is_finished| {
        if !is_finished {
            // This fails if the earlier run's passwords work, and then leaves them under that name.
            disk.guessd(IMPORT).output().unwrap();
        }
        assert_eq!(names_with(disk, "passwords"), ["passwords.csv"]);
        let sheet = std::fs::read_to_string(disk.folder.path("passwords.csv")).unwrap();
        let password = sheet.lines().nth(1).unwrap().split(',').nth(1).unwrap();
        let server = disk.folder.spawn(disk.guessd(SERVE));
        server
            .guest()
            .ask(&format!("LOGIN bob {password}"))
            .is("OK new=no");
    });
}
