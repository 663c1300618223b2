//! The staff page's link and data. The page itself is in the browser tests.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use super::{Course, lab_file};
use crate::client::PATIENCE;
use crate::server::{Folder, eventually};

impl Course {
    fn secret(&self, flags: &str) -> String {
        let link = self.server.folder.run(&format!("staff-link {flags}"));
        let (page, secret) = link.trim_end().split_once('#').unwrap();
        assert_eq!(
            page,
            format!("http://127.0.0.1:{}/staff", self.server.port("Scoreboard"))
        );
        assert!(secret.len() == 32 && secret.bytes().all(|byte| byte.is_ascii_hexdigit()));
        secret.into()
    }

    /// The whole response.
    fn get_with(&self, secret: &str, view: &str) -> String {
        let mut stream = TcpStream::connect(("127.0.0.1", self.server.port("Scoreboard"))).unwrap();
        let request =
            format!("GET /staff/api/{view} HTTP/1.0\r\nAuthorization: Bearer {secret}\r\n\r\n");
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    pub(super) fn staff(&self, view: &str) -> Value {
        serde_json::from_str(
            self.get_with(&self.secret(""), view)
                .split_once("\r\n\r\n")
                .unwrap()
                .1,
        )
        .unwrap()
    }

    fn lines(&self, name: &str) -> Vec<String> {
        let lines = self.staff(&format!("student?name={name}"))["lines"]
            .as_array()
            .unwrap()
            .clone();
        lines
            .iter()
            .map(|line| line["text"].as_str().unwrap().to_owned())
            .collect()
    }
}

#[test]
fn without_the_current_secret_no_route_gives_a_name_or_a_line() {
    let course = Course::new(&[""]);
    course.student("ada").ask("PING 2718281828");
    let secret = course.secret("");
    assert!(course.get_with(&secret, "class").contains("Ada Ré"));
    assert!(
        course
            .get_with(&secret, "student?name=ada")
            .contains("cache-control: no-store")
    );
    for wrong in ["", &secret[..31], &format!("{secret}0"), &"0".repeat(32)] {
        for view in ["class", "student?name=ada", "student?name=nobody"] {
            let response = course.get_with(wrong, view);
            assert!(
                response.contains(" 401 ") && !response.contains("Ada"),
                "{response}"
            );
        }
    }
    for path in [
        "/",
        "/staff",
        "/staff/api/class",
        "/staff/api/student?name=ada",
        "/api/boards",
        "/metrics",
    ] {
        let response = course.server.get(path);
        assert!(
            !["Ada Ré", "2718281828", &secret]
                .iter()
                .any(|text| response.contains(text)),
            "{path}"
        );
    }

    let renewed = course.secret("--renew");
    eventually("the old link ends", || {
        course.get_with(&secret, "class").contains(" 401 ")
    });
    assert!(course.get_with(&renewed, "class").contains(" 200 "));
    assert!(!course.server.log().contains(&secret) && !course.server.banner.contains(&secret));
    let Course { server, passwords } = course;
    assert_eq!(
        Course {
            server: server.kill().serve("--lab labs"),
            passwords
        }
        .secret(""),
        renewed
    );
}

#[test]
fn the_link_has_the_address_that_the_server_was_given() {
    let folder = Folder::new();
    folder
        .write("lab.toml", lab_file(1, ""))
        .serve("--lab lab.toml --public-url https://cs.example.edu/guess/");
    assert!(
        folder
            .run("staff-link")
            .starts_with("https://cs.example.edu/guess/staff#")
    );
    folder.spawn(folder.command("--listen 127.0.0.1:0 --web off --lab lab.toml"));
    assert!(folder.fail("staff-link").contains("--web off"));
}

#[test]
fn the_class_is_shown_by_stage_and_section() {
    let course = Course::new(&[""]);
    course.student("ada").search("NEW 1 1");
    let _bob = course.student("bob");
    course.server.guest().ask("LOGIN cy wrong");
    let shown = |view, key: &str| {
        let students = course.staff(view)["students"].as_array().unwrap().clone();
        students
            .iter()
            .map(|student| student[key].to_string())
            .collect::<Vec<_>>()
            .join(" ")
            .replace('"', "")
    };
    assert_eq!(shown("class", "stage"), "done working stuck absent");
    eventually("ada has left", || {
        shown("class", "online") == "false true false false"
    });
    assert_eq!(
        shown("class?lab=lab1&section=tue+2", "full_name"),
        "Cy Oh Di Po"
    );
    assert_eq!(
        course.staff("class")["students"][2]["stuck"]["why"],
        "bad_login"
    );
    assert!(
        course.staff("class?lab=lab9")["error"]
            .as_str()
            .unwrap()
            .contains("lab1")
    );
}

#[test]
fn a_students_last_lines_show_control_bytes_and_hide_passwords() {
    let course = Course::new(&[""]);
    let mut cy = course.server.guest();
    cy.script(&[
        ("LOGIN cy hunter2", "ERR code=bad_login"),
        ("LOGIN hunter2! cy", "ERR code=bad_name"),
        ("PING \x07\x1b[J", "ERR"),
    ]);
    cy.ask(&format!("LOGIN cy {}", course.passwords["cy"]))
        .is("OK");
    let lines = course.lines("cy").join("\n");
    for shown in [
        "LOGIN [hidden]",
        "ERR code=bad_login",
        r"PING \x07\x1b[J",
        "OK name=cy",
    ] {
        assert!(lines.contains(shown), "{shown} in {lines}");
    }
    assert!(
        !lines.contains("hunter2") && !lines.contains(&course.passwords["cy"]),
        "{lines}"
    );

    (0..60).for_each(|number| drop(cy.ask(&format!("PING {number}"))));
    let lines = course.lines("cy");
    assert!(
        lines.len() == 100 && lines[0].starts_with("PING 10"),
        "{lines:?}"
    );
    assert!(course.lines("di").is_empty());
}
