//! `format_2/` holds a file that the second release wrote, its lab file, and what that release printed from it.

use crate::server::Folder;

const RELEASED_OUTPUT: [(&str, &str); 5] = [
    ("export", include_str!("format_2/export.csv")),
    ("player list", include_str!("format_2/players.csv")),
    ("league list", include_str!("format_2/leagues.csv")),
    (
        "gradebook --lab lab.toml",
        include_str!("format_2/gradebook.csv"),
    ),
    ("status --lab lab.toml", include_str!("format_2/status.csv")),
];

#[test]
fn a_file_of_format_2_gives_the_same_output_before_and_after_its_migration() {
    let folder = Folder::new();
    folder
        .write("guessd.db", include_bytes!("format_2/data.sqlite"))
        .write("lab.toml", include_str!("format_2/lab.toml"));
    super::formats::assert_prints(&folder, &RELEASED_OUTPUT);

    let server = folder.serve("--lab lab.toml");
    folder.only_file("guessd.db.format-2-");
    super::formats::assert_prints(&folder, &RELEASED_OUTPUT);
    let mut bob = server.guest();
    bob.ask("LOGIN bob goji-nenu-ribu")
        .is("OK new=no roster=yes");
    bob.list("LAB")[1]
        .is("ROW task=two passed=yes")
        .says("by partner ada");

    folder.run("player rename ada adele");
    let gradebook = folder.run("gradebook --lab lab.toml");
    assert_eq!(gradebook, RELEASED_OUTPUT[3].1.replace("ada", "adele"));
}
