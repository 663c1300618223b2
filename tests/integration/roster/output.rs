//! `--output`, which every subcommand shares.

use std::fs;

use super::CLASS;
use crate::server::Folder;

const LAB: &str = "name = 'One'\n[[task]]\nname = 't'\ngame = 'guess 7 7'\n";

fn course() -> Folder {
    let folder = Folder::new();
    let passwords = folder
        .write("class.csv", CLASS)
        .run("roster import class.csv");
    folder
        .write("passwords.csv", passwords)
        .write("lab.toml", LAB);
    folder
}

#[test]
fn the_file_holds_what_would_have_been_printed() {
    let folder = course();
    for command in [
        "lab example",
        "player list",
        "export",
        "export --format json",
        "gradebook --lab lab.toml",
    ] {
        assert_eq!(folder.run(&format!("{command} --output out")), "");
        assert_eq!(
            fs::read_to_string(folder.path("out")).unwrap(),
            folder.run(command),
            "{command}"
        );
    }
    assert_eq!(
        folder.run("--output - player list"),
        folder.run("player list")
    );
}

#[test]
fn a_command_that_fails_or_prints_nothing_leaves_the_file_alone() {
    let folder = course();
    folder
        .write("out", "last week")
        .fail("gradebook --lab missing.toml --output out");
    assert!(
        folder
            .remarks("player rename ada ann --output out")
            .contains("out was not written")
    );
    assert_eq!(fs::read_to_string(folder.path("out")).unwrap(), "last week");
    assert!(
        folder
            .fail("player list --output nowhere/out")
            .contains("cannot write nowhere/out")
    );
    assert!(
        folder
            .fail("player list --output .")
            .contains("it is a folder")
    );
    assert!(
        folder
            .fail("--output out")
            .contains("--output needs a command")
    );
}

#[test]
fn nothing_is_replaced_that_cannot_be_printed_again() {
    let folder = course();
    folder.run("backup copy");
    fs::create_dir(folder.path("labs")).unwrap();
    folder
        .write("labs/two.toml", format!("partners = \"pairs.csv\"\n{LAB}"))
        .write("labs/pairs.csv", "ada,bob");
    let lab = format!("\u{feff}partners = \"ann's.csv\"\n{LAB}");
    let utf16 = Vec::from_iter(lab.encode_utf16().flat_map(u16::to_le_bytes));
    folder
        .write("labs/three.TOML", utf16)
        .write("labs/four.txt", lab)
        .write(
            "slip.toml",
            format!("partners = 'labs/pairs.csv'\ncloses = 'soon'\n{LAB}"),
        )
        .write("labs/ann's.csv", "ada,bob");
    for (command, file, why) in [
        ("export", "guessd.db", "the data file"),
        ("export", "labs/../guessd.db-wal", "the data file"),
        (
            "roster import class.csv --data fresh.db",
            "fresh.db",
            "the data file",
        ),
        ("export", "copy", "a backup"),
        ("export", "passwords.csv", "holds passwords"),
        ("lab example", "lab.toml", "a lab file"),
        ("lab example", "labs/three.TOML", "a lab file"),
        ("gradebook --lab labs", "labs/ann's.csv", "may read it"),
        (
            "check slip.toml --connect localhost:0",
            "labs/pairs.csv",
            "may read it",
        ),
        (
            "gradebook --lab labs/four.txt",
            "labs/ann's.csv",
            "may read it",
        ),
        (
            "roster import class.csv",
            "./class.csv",
            "this command may read it",
        ),
        (
            "gradebook --lab labs",
            "labs/pairs.csv",
            "this command may read it",
        ),
        (
            "gradebook --lab labs/two.toml",
            "labs/pairs.csv",
            "this command may read it",
        ),
    ] {
        let before = fs::read(folder.path(file)).ok();
        let complaint = folder.fail(&format!("{command} --output {file}"));
        assert!(complaint.contains(why), "{command}: {complaint}");
        assert_eq!(fs::read(folder.path(file)).ok(), before, "{command}");
    }
}

#[cfg(unix)]
#[test]
fn links_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    fs::set_permissions(
        folder.write("real", "old").path("real"),
        fs::Permissions::from_mode(0o640),
    )
    .unwrap();
    symlink("real", folder.path("link")).unwrap();
    folder.run("lab example --output link");
    assert_eq!(
        fs::read_to_string(folder.path("real")).unwrap(),
        folder.run("lab example")
    );
    assert_eq!(
        fs::metadata(folder.path("real"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    assert_eq!(
        folder.run("lab example --output /dev/stdout"),
        folder.run("lab example")
    );
}

#[cfg(unix)]
#[test]
fn dev_stdout_is_appended_to_if_the_shell_appends() {
    let folder = Folder::new();
    let all = folder.write("all", "earlier\n").path("all");
    let mut command = folder.command("lab example --output /dev/stdout");
    command.stdout(fs::File::options().append(true).open(&all).unwrap());
    assert!(command.status().unwrap().success());
    let expected = format!("earlier\n{}", folder.run("lab example"));
    assert_eq!(fs::read_to_string(all).unwrap(), expected);
}
