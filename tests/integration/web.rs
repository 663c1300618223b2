//! The HTTP side. The page itself is tested in a browser, from `tests/browser/`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::client::PATIENCE;
use crate::server::{Guessd, eventually, serve};

fn body(response: &str) -> Value {
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

fn request(server: &Guessd, text: &str) -> BufReader<TcpStream> {
    let mut stream = TcpStream::connect(("127.0.0.1", server.port("Scoreboard"))).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    BufReader::new(stream)
}

fn events(server: &Guessd) -> impl Iterator<Item = Value> + use<> {
    let lines = request(server, "GET /events HTTP/1.1\r\nHost: test\r\n\r\n").lines();
    lines.filter_map(|line| Some(serde_json::from_str(line.unwrap().strip_prefix("data: ")?).unwrap()))
}

#[test]
fn the_boards_are_served_as_json() {
    let server = serve("");
    server.player("ada").script(&[("NEW forecast", "OK"), ("0", "WON"), ("-1", "OVER")]);
    let board = json!({"board": "forecast-lab", "players": 1, "rows": [{"rank": 1, "name": "ada", "score": 1, "rounds": 1}]});
    assert_eq!(body(&server.get("/api/boards/forecast-lab")), board);
    assert_eq!(body(&server.get("/api/boards"))["boards"][4], board);
    assert!(server.get("/api/boards/chess").starts_with("HTTP/1.1 404"));
    assert_eq!(server.metric("results_total{board=\"forecast-lab\"}"), 1);
    assert_eq!((server.metric("commands_total"), server.metric("commit_seconds_count")), (4, 2));
}

#[test]
fn the_page_is_read_only_and_has_a_policy() {
    let server = serve("");
    for path in ["/", "/page.js", "/healthz", "/nowhere"] {
        assert!(server.get(path).contains("content-security-policy: default-src 'none'"), "{path}");
    }
    let status =
        request(&server, "POST /api/boards HTTP/1.1\r\nHost: test\r\n\r\n").lines().next().unwrap().unwrap();
    assert!(status.contains("405"), "{status}");
}

#[test]
fn events_follow_the_game() {
    let server = serve("");
    let mut events = events(&server);
    assert_eq!(events.next().unwrap()["online"], 0);
    let mut client = server.guest();
    client.script(&[("NEW forecast constant", "OK"), ("1", "LOST"), ("0", "WON"), ("1", "LOST")]);
    let event = events.take(30).find(|event| event["forecasters"]["series"][1]["moves"] == 3).unwrap();
    assert_eq!((&event["online"], &event["forecasters"]["series"][1]["hits"]), (&json!(1), &json!(2)));
}

#[test]
fn viewers_and_slow_headers_are_capped() {
    let server = serve("--max-web-connections 2 --handshake-timeout 0.5");
    let mut viewers = [events(&server), events(&server)];
    viewers.iter_mut().for_each(|viewer| drop(viewer.next()));
    let status = request(&server, "GET / HTTP/1.0\r\n\r\n").lines().next().unwrap().unwrap();
    assert!(status.contains("503"), "{status}");
    server.guest().ask("PING").is("PONG");
    drop(viewers);
    let is_served = || {
        request(&server, "GET / HTTP/1.0\r\n\r\n")
            .lines()
            .next()
            .is_some_and(|line| line.is_ok_and(|line| line.contains("200")))
    };
    eventually("there is room", is_served);
    assert!(server.limit_hits("web_connections") >= 1);

    request(&server, "GET / HTTP/1.1\r\nHos").read_to_end(&mut Vec::new()).unwrap();
    eventually("it is counted", || server.limit_hits("web_header") == 1);
}
