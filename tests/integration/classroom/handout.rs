//! What students are given of a lab: the handout, its descriptions, and a file for `guessd check`.

use super::*;

const OWN_LAB: &str = r#"
name = "Own lab"    # Private comment
description = "Mind SERVER and 7878."
zone = "UTC"
closes = 2099-01-20T16:00:00
partners = "private.csv"
[section."Mon 9"]
closes = 2099-01-21T16:00:00
[student.private-bob]
closes = 2099-02-22T16:00:00
note = "Private illness"
[[task]]
name = "bits"       # Private answer
description = """
Fool the
machine.

It is "naïve"."""
points = 2.5
game = "forecast constant"
moves = 7
[[task]]
name = "own"
server = "greeting"
points = 0
"#;

fn own_lab(flags: &str) -> Guessd {
    Folder::new()
        .write("own.toml", OWN_LAB)
        .write("private.csv", "private-bob,private-cy")
        .serve(&format!("--lab own.toml {flags}"))
}

fn fetch(server: &Guessd, path: &str, status: u16) -> String {
    let response = server.get(path);
    assert!(
        response.starts_with(&format!("HTTP/1.1 {status}")),
        "{response}"
    );
    assert!(response.contains("text/plain; charset=utf-8"));
    response.split_once("\r\n\r\n").unwrap().1.to_owned()
}

#[test]
fn the_handout_has_the_teacher_s_lab_and_the_real_address_and_nothing_private() {
    let server = own_lab("--public-url https://lab.example.edu/7878/");
    let (handout, port) = (fetch(&server, "/handout.md", 200), server.port("listening"));
    for text in [
        &format!("`nc lab.example.edu {port}`"),
        &format!("starter.py lab.example.edu {port} bits NAME"),
        "> NEW task=bits\n< …\n> GIVEUP\n",
        "### Own lab (2.5 points)\n\nMind SERVER and 7878.\n",
        "For section \"Mon 9\": closes Wed 2099-01-21 16:00 UTC.",
        "#### `bits` (2.5 points)\n\nFool the\nmachine.\n\nIt is \"naïve\".\n\nTo pass: NEW forecast constant: play 7 moves.",
        "-o tasks/own.toml \"https://lab.example.edu/7878/lab.toml?lab=own\"",
        "guessd check tasks/own.toml",
        "follow <https://lab.example.edu/7878/server-handout.md>",
    ] {
        assert!(handout.contains(text), "{text} in {handout}");
    }
    let for_servers = fetch(&server, "/server-handout.md", 200);
    assert!(
        for_servers.contains("curl -o server.py https://lab.example.edu/7878/server_starter.py")
    );
    assert!(!for_servers.contains("SERVER"), "{for_servers}");
    for text in ["private", "2099-02", "framing", "7879", "<!--"] {
        assert!(
            !handout.to_lowercase().contains(text),
            "{text} in {handout}"
        );
    }
}

#[test]
fn a_server_without_labs_has_the_general_handout() {
    let server = serve("");
    let handout = fetch(&server, "/handout.md", 200);
    assert!(handout.contains("> NEW guess\n") && handout.contains("\nNo lab is running.\n"));
    assert!(handout.contains("http://test/starter.py") && !handout.contains("SERVER"));
    fetch(&server, "/lab.toml", 404);
}

#[test]
fn the_students_file_has_the_tasks_and_nothing_private() {
    let server = own_lab("");
    let file = fetch(&server, "/lab.toml", 200);
    assert!(
        !file.to_lowercase().contains("private") && !file.contains("2099"),
        "{file}"
    );
    let report = server
        .folder
        .write("copy.toml", file)
        .run("lab check copy.toml");
    assert!(
        report.contains("  Mind SERVER and 7878.\n  task bits (2.5): NEW forecast constant: play 7 moves\n    Fool the machine.\n"),
        "{report}"
    );
}

#[test]
fn the_list_of_tasks_has_the_first_paragraphs() {
    let server = own_lab("");
    let list = server.guest().list("LAB");
    list[0].says("play 7 moves -- Fool the machine.");
    list[2].says("-- Mind SERVER and 7878.");
}

#[test]
fn a_lab_is_held_back_until_it_has_opened_for_somebody() {
    let later = format!("opens = {}\n", hours_from_now(1));
    let quiz = "[[task]]\nname = 'quiz'\ngame = 'guess'\ndescription = 'Surprise'\n";
    let course = Course::new(&[&format!("description = 'Surprise'\n{later}{quiz}"), ""]);
    let server = &course.server;
    let is_told = || {
        let list = server.guest().list("LAB lab1");
        let mut events = crate::web::events(server, "?lab=lab1");
        [
            fetch(server, "/handout.md", 200),
            list.into_iter().map(|reply| reply.0).collect(),
            events.next().unwrap().to_string(),
        ]
        .map(|text| text.contains("Surprise"))
    };
    assert_eq!(is_told(), [false; 3]);
    let handout = fetch(server, "/handout.md", 200);
    assert!(handout.find("### Lab 2").unwrap() < handout.find("### Lab 1").unwrap());
    assert!(!fetch(server, "/handout.md?lab=lab2", 200).contains("Lab 1"));
    assert!(fetch(server, "/handout.md?lab=lab1", 200).contains("/lab.toml?lab=lab1\""));
    fetch(server, "/lab.toml?lab=lab1", 403);
    assert!(fetch(server, "/lab.toml?lab=LAB2", 200).contains("t2"));
    assert!(fetch(server, "/lab.toml", 400).contains("lab1, lab2"));
    assert!(fetch(server, "/lab.toml?lab=lab3", 404).contains("lab1, lab2"));

    let monday = format!("[section.'Mon 9']\nopens = {}\n", hours_from_now(-1));
    course.set_policy(1, &format!("{later}{monday}{quiz}"));
    crate::server::eventually("the descriptions", || is_told() == [true; 3]);
    assert!(fetch(server, "/lab.toml?lab=lab1", 200).contains("Surprise"));
}
