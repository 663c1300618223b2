//! Labs, from the first round to the gradebook.

mod commands;
mod gradebook;
mod handout;
mod lasting_passes;
mod policy;
mod reload;
mod reports;
mod staff;
mod stuck;
mod warnings;

use std::collections::HashMap;

use crate::client::Client;
use crate::roster::{CLASS, passwords};
use crate::server::{Folder, Guessd, serve};

const SEARCH: &str = "NEW guess 1 1000000 adaptive";

const SECTIONS: &str =
    "login,full name,section\nada,Ada Ré,Mon 9\nbob,Bob Ng,Mon 9\ncy,Cy Oh,Tue 2\ndi,Di Po,Tue 2\n";

/// A server with the roster [`SECTIONS`], on the folder `labs`.
struct Course {
    server: Guessd,
    passwords: HashMap<String, String>,
}

type Row = HashMap<String, String>;

/// Its one task, `tNUMBER`, is passed by one round of `NEW NUMBER NUMBER`.
fn lab_file(number: u32, policy: &str) -> String {
    format!(
        "name = 'Lab {number}'\n{policy}\n[[task]]\nname = 't{number}'\ngame = 'guess {number} {number}'\n"
    )
}

fn hours_from_now(hours: i64) -> String {
    format!(
        "{:.0}",
        jiff::Timestamp::now() + jiff::SignedDuration::from_hours(hours)
    )
}

fn rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

fn column(rows: &[Row], heading: &str) -> Vec<String> {
    rows.iter().map(|row| row[heading].clone()).collect()
}

impl Course {
    /// The files are named `lab1.toml` and so on, and have these policies.
    fn new(policies: &[&str]) -> Self {
        let folder = Folder::new();
        std::fs::create_dir(folder.path("labs")).unwrap();
        for (policy, number) in policies.iter().zip(1..) {
            folder.write(&format!("labs/lab{number}.toml"), lab_file(number, policy));
        }
        let passwords = passwords(
            &folder
                .write("class.csv", SECTIONS)
                .run("roster import class.csv"),
        );
        Self {
            server: folder.serve("--lab labs"),
            passwords,
        }
    }

    fn student(&self, name: &str) -> Client {
        let mut client = self.server.guest();
        client
            .ask(&format!("LOGIN {name} {}", self.passwords[name]))
            .is("OK");
        client
    }

    /// Returns once the server has logged `news` once more. That must be the last line that the edit
    /// causes, or the next edit could take one of the later lines for its own.
    fn edit(&self, file: &str, text: impl AsRef<[u8]>, news: &str) {
        let count = || self.server.log().matches(news).count();
        let before = count();
        // Written in place, the file could be read while it is still empty.
        let folder = self.server.folder.write("draft", text);
        std::fs::rename(folder.path("draft"), folder.path(&format!("labs/{file}"))).unwrap();
        crate::server::eventually(news, || count() > before);
    }

    fn set_policy(&self, number: u32, policy: &str) {
        self.edit(
            &format!("lab{number}.toml"),
            lab_file(number, policy),
            &format!("lab{number} is in effect"),
        );
    }

    fn rows(&self, command: &str) -> Vec<Row> {
        rows(&self.server.folder.run(command))
    }

    fn points(&self) -> Vec<String> {
        column(&self.rows("gradebook --lab labs"), "points")
    }
}

fn small_lab(header: &str) -> Guessd {
    let lab = format!(
        "name = 'small'\n{header}\n[[task]]\nname = 'twice'\ngame = 'guess 7 7'\nrounds = 2\npoints = 0.5\n\
         [[task]]\nname = 'drilled'\ngame = 'guess 7 7'\nrounds = 2\ndrill = true\nextra_credit = true\n"
    );
    Folder::new().write("lab.toml", lab).serve("--lab lab.toml")
}

#[test]
fn the_example_lab_runs_from_the_roster_to_the_gradebook() {
    let folder = Folder::new();
    let passwords = passwords(
        &folder
            .write("class.csv", CLASS)
            .run("roster import class.csv"),
    );
    let server = folder
        .write("lab.toml", crate::server::RELEASED_LAB)
        .serve("--lab lab.toml");
    let student = |name: &str| {
        let mut client = server.guest();
        client
            .ask(&format!("LOGIN {name} {}", passwords[name]))
            .is("OK roster=yes");
        client
    };
    let mut ada = student("ada");
    (0..19).for_each(|_| assert_eq!(ada.search(SEARCH).get("passed"), None));
    ada.list("LAB")[0].is("ROW task=search passed=no progress=19/20 points=1");
    ada.search(SEARCH).is("CORRECT passed=search");
    student("bob").list("LAB")[3].is("END points=1 of=2");
    // Holding one key wins the 75 moves that follow the rule, bar the first if it is a 1.
    for mut client in [student("cy"), server.player("typo")] {
        client.ask("NEW forecast");
        client.repeat("0", 100).is("saved=yes passed=outwit");
    }

    let gradebook = server.kill().run("gradebook --lab lab.toml");
    let is_time = |cell: &str| cell.parse::<jiff::Timestamp>().is_ok();
    let rows = gradebook.lines().map(|row| {
        row.split(',')
            .map(|cell| if is_time(cell) { "T" } else { cell })
            .collect::<Vec<_>>()
            .join(",")
    });
    let expected = [
        "\u{feff}name,full_name,student_id,section,group,search,outwit,framing,points,on_roster,search_by,outwit_by,framing_by,\
         search_note,outwit_note,framing_note",
        "ada,Ada Ré,007,,g1,T,,,1,yes,ada,,,,,",
        "bob,'=Bob,008,,g1,T,,,1,yes,ada,,,by partner ada,,",
        "cy,Cy,009,,,,T,,1,yes,,cy,,,,",
        "di,Di,010,,,,,,0,yes,,,,,,",
        "typo,,,,,,T,,1,no,,typo,,,,",
    ];
    assert_eq!(rows.collect::<Vec<_>>(), expected);

    let next_week = folder
        .write(
            "next.toml",
            crate::server::RELEASED_LAB.replace("Sockets 1", "Sockets 2"),
        )
        .run("gradebook --lab next.toml");
    assert!(
        next_week
            .lines()
            .skip(1)
            .all(|row| row.ends_with(",0,yes,,,,,,")),
        "{next_week}"
    );
    assert!(
        folder
            .run("gradebook --lab lab.toml --format blackboard")
            .contains("Username")
    );

    folder.write(
        "edited.toml",
        crate::server::RELEASED_LAB.replace("\"search\"", "\"find\""),
    );
    assert!(
        folder
            .remarks("gradebook --lab edited.toml")
            .contains("passes of {\"search\"} earn nothing")
    );

    assert!(
        folder
            .fail("player rename typo di")
            .contains("--registered keep")
    );
    for step in [
        "player remove di",
        "player rename typo di",
        "roster import class.csv --registered keep",
    ] {
        folder.run(step);
    }
    assert!(
        folder
            .run("gradebook --lab lab.toml")
            .contains(",1,yes,,di,")
    );
}

#[test]
fn a_run_is_not_helped_by_seeds_guests_or_other_logins() {
    let server = small_lab("");
    let (mut ada, mut guest) = (server.player("ada"), server.guest());
    for spoiler in ["NEW 7 7", "LOGIN ada secret"] {
        ada.search("NEW 7 7");
        ada.ask(spoiler);
        assert_eq!(ada.search("NEW 7 7").get("passed"), None, "{spoiler}");
        ada.ask("LOGIN ada secret");
    }
    for _ in 0..3 {
        assert_eq!(ada.search("NEW 7 7 seed=x").get("passed"), None);
        assert_eq!(guest.search("NEW 7 7").get("passed"), None);
    }
    ada.list("LAB")[2].is("END points=0 of=0.5");
    guest.list("LAB")[2].says("LOGIN");
}

#[test]
fn a_drill_task_needs_the_drill_throughout() {
    let server = small_lab("");
    let mut ada = server.player("ada");
    ada.script(&[("NEW 7 7", "OK"), ("DRILL on", "OK"), ("7", "CORRECT")]);
    ada.search("NEW").is("passed=twice");
    ada.script(&[("DRILL off", "OK"), ("DRILL on", "OK")]);
    assert_eq!(ada.search("NEW").get("passed"), None);
    ada.search("NEW").is("passed=twice,drilled");
    ada.list("LAB")[2].is("END points=1.5 of=0.5");
}

#[test]
fn a_pass_outside_the_hours_earns_nothing_and_says_so() {
    for (header, key) in [
        ("closes = 2001-01-01T00:00:00", "late"),
        ("opens = 2999-01-01T00:00:00", "early"),
    ] {
        let server = small_lab(header);
        let mut ada = server.player("ada");
        ada.search("NEW 7 7");
        assert_eq!(
            ada.search("NEW")
                .is(&format!("{key}=twice"))
                .says("earns nothing")
                .get("passed"),
            None
        );
        ada.list("LAB")[2].is("END points=0");
        assert_eq!(
            server
                .folder
                .run("gradebook --lab lab.toml")
                .lines()
                .count(),
            1
        );
    }
}

#[test]
fn the_wire_log_shows_what_was_sent_but_no_password() {
    let server = serve("--log-wire");
    let mut client = server.guest();
    client.write(
        b"LOGIN ada hunter2\r\nNEW\n\0da hunter2\n\0LOGIN bob\nhunter2\nPING \x1b[m\x07\nLOGIN ada hunter2",
    );
    (0..6).for_each(|_| drop(client.read()));
    client.reset();
    server.wait_for_log("ada > LOGIN [hidden] [no line end yet]");
    let log = server.log();
    for shown in [
        r"guest-1 > LOGIN [hidden]\r\n",
        r"ada > NEW\n\x00",
        r"ada > PING \x1b[m\x07\n",
        "ada < OK game=guess",
    ] {
        assert!(log.contains(shown), "{shown}: {log}");
    }
    assert!(
        !log.contains("hunter2") && !log.contains(['\x1b', '\x07']),
        "{log}"
    );
}

#[test]
fn the_wire_log_hides_a_password_that_an_error_repeats() {
    let server = serve("--log-wire");
    for input in [
        "LOGIN ada\nhunter2",
        "LOGIN:ada:hunter2",
        "LOGIN ada secret\nGUES 5",
    ] {
        let mut client = server.guest();
        client.write(input.as_bytes());
        client.half_close();
        assert!(client.statuses_to_the_end().ends_with("ERR"));
    }
    server.wait_for_log("ada > GUES 5 [no line end yet]");
    assert!(!server.log().contains("hunter2"), "{}", server.log());
}

#[test]
fn last_terms_lab_file_is_warned_of_even_with_a_mistyped_log_level() {
    let folder = small_lab("closes = 2020-01-01T10:00:00Z").kill();
    let mut command = folder.command("--listen 127.0.0.1:0 --web off --lab lab.toml");
    command.env("RUST_LOG", "verbose");
    folder
        .spawn(command)
        .wait_for_log("closed at 2020-01-01T10:00:00Z");
}
