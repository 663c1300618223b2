//! The HTTP side. The page itself is tested in a browser, from `tests/browser/`.

mod limits;
mod websocket;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio_rustls::rustls::client::Resumption;
use tokio_rustls::rustls::{ClientConfig, ClientConnection, StreamOwned};

use crate::client::PATIENCE;
use crate::server::{Guessd, serve};
use crate::tls;

fn body(response: &str) -> Value {
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

fn web_stream(server: &Guessd) -> TcpStream {
    let stream = TcpStream::connect(("127.0.0.1", server.port("Scoreboard"))).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

fn request(server: &Guessd, text: &str) -> BufReader<TcpStream> {
    let mut stream = web_stream(server);
    stream.write_all(text.as_bytes()).unwrap();
    BufReader::new(stream)
}

fn head(response: &mut BufReader<TcpStream>) -> String {
    response
        .lines()
        .map(Result::unwrap)
        .take_while(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

fn connect_https(
    server: &Guessd,
    mut config: ClientConfig,
) -> StreamOwned<ClientConnection, TcpStream> {
    config.resumption = Resumption::disabled();
    let connection =
        ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
    StreamOwned::new(
        connection,
        TcpStream::connect(("127.0.0.1", server.port("HTTPS"))).unwrap(),
    )
}

pub fn events(server: &Guessd, query: &str) -> impl Iterator<Item = Value> + use<> {
    events_at(server, &format!("/events{query}"))
}

fn events_at(server: &Guessd, path: &str) -> impl Iterator<Item = Value> + use<> {
    let lines = request(
        server,
        &format!("GET {path} HTTP/1.1\r\nHost: test\r\n\r\n"),
    )
    .lines();
    lines.filter_map(|line| {
        Some(serde_json::from_str(line.unwrap().strip_prefix("data: ")?).unwrap())
    })
}

#[test]
fn the_boards_are_served_as_json() {
    let server = serve("");
    server
        .player("ada")
        .script(&[("NEW forecast", "OK"), ("0", "WON"), ("-1", "OVER")]);
    let board = json!({"board": "forecast-lab", "players": 1, "rows": [{"rank": 1, "name": "ada", "score": 1, "rounds": 1}]});
    assert_eq!(body(&server.get("/api/boards/forecast-lab")), board);
    assert_eq!(body(&server.get("/api/boards"))["boards"][4], board);
    assert!(server.get("/api/boards/chess").starts_with("HTTP/1.1 404"));
    assert_eq!(server.metric("results_total{board=\"forecast-lab\"}"), 1);
    assert_eq!(server.metric("commands_total"), 4);
    // The chart's totals may have had a commit of their own.
    assert!((2..=3).contains(&server.metric("commit_seconds_count")));
}

#[test]
fn the_page_knows_a_board_by_the_same_short_names_as_top() {
    let server = serve("");
    let (state, mut client) = (events(&server, "").next().unwrap(), server.guest());
    let mut known = Vec::new();
    for board in state["boards"].as_array().unwrap() {
        for name in board["short_names"].as_array().unwrap() {
            let (name, board) = (name.as_str().unwrap(), board["board"].as_str().unwrap());
            client
                .ask(&format!("TOP {name}"))
                .is(&format!("END board={board}"));
            known.push(name);
        }
    }
    for name in ["mindreader", "guess", "forecast"] {
        assert!(known.contains(&name), "{name}");
    }
}

#[test]
fn the_api_is_read_only_and_every_page_has_a_policy() {
    let server = serve("");
    for path in ["/", "/page.js", "/healthz", "/nowhere"] {
        assert!(
            server
                .get(path)
                .contains("content-security-policy: default-src 'none'"),
            "{path}"
        );
    }
    let status = request(&server, "POST /api/boards HTTP/1.1\r\nHost: test\r\n\r\n")
        .lines()
        .next()
        .unwrap()
        .unwrap();
    assert!(status.contains("405"), "{status}");
}

#[test]
fn only_the_viewer_of_a_new_league_sees_it_appear() {
    let server = serve("");
    let watch = |league| events_at(&server, &format!("/api/leagues/{league}/events"));
    let mut events = watch("Final");
    assert_eq!(events.next().unwrap()["exists"], false);
    let mut ada = server.player("ada");
    ada.send("NEW duel league=final");
    assert!(events.take(60).any(|state| state["exists"] == true));
    assert_eq!(watch("other").next().unwrap()["exists"], false);
}

#[test]
fn events_follow_the_game() {
    let server = serve("");
    let mut events = events(&server, "");
    assert_eq!(events.next().unwrap()["online"], 0);
    let mut client = server.guest();
    client.script(&[
        ("NEW forecast constant", "OK"),
        ("1", "LOST"),
        ("0", "WON"),
        ("1", "LOST"),
    ]);
    // An event may be built between the count of a move and that of its hit.
    let is_final = |event: &Value| {
        let series = &event["forecasters"]["series"][1];
        series["moves"] == 3 && series["hits"] == 2
    };
    assert_eq!(events.take(30).find(is_final).unwrap()["online"], 1);
}

#[cfg(unix)]
#[test]
fn the_chart_keeps_the_totals_of_ranked_games() {
    let totals = |server: &Guessd| {
        let event = events(server, "").next().unwrap();
        let series = event["forecasters"]["series"].as_array().unwrap();
        let lab = series.iter().find(|each| each["name"] == "lab").unwrap();
        ["ranked_moves", "ranked_hits"].map(|key| lab[key].as_i64().unwrap())
    };
    let (mut server, mut expected) = (serve(""), [0, 0]);
    for _ in 0..2 {
        let mut client = server.player("ada");
        client.script(&[
            ("NEW forecast lab seed=demo", "OK"),
            ("0", "WON"),
            ("NEW forecast lab", "OK"),
        ]);
        let score = client.repeat("1", 40).number("score");
        expected = [expected[0] + 40, expected[1] + (40 - score) / 2];
        client.ask("-1").is("OVER saved=yes");
        server.signal("TERM");
        server.wait();
        server = server.folder.serve("");
        assert_eq!(totals(&server), expected);
    }
}

#[test]
fn a_public_url_is_the_address_that_people_are_given() {
    let server = serve("--public-url https://example.org/guessd/");
    let join = format!("nc example.org {}", server.port("listening"));
    for state in [
        body(&server.get("/api/about")),
        events(&server, "").next().unwrap(),
    ] {
        assert_eq!(
            (&state["join"], &state["play"]),
            (&json!(join), &json!("https://example.org/guessd/play"))
        );
    }
    let code = |query: &str| {
        server
            .get(&format!("/qr.svg{query}"))
            .split_once("\r\n\r\n")
            .unwrap()
            .1
            .to_owned()
    };
    assert!(code("").starts_with("<svg"));
    assert_eq!(code(""), code("?url=https://example.org/guessd/play"));
    assert_ne!(code(""), code("?url=http://test/play"));
    assert!(code("?url=https://example.com/").contains("on this server"));
}

#[test]
fn students_can_fetch_the_starters() {
    let server = serve("");
    for file in [
        "examples/starter.py",
        "examples/starter.c",
        "examples/Starter.java",
    ] {
        let response = server.get(&file[file.find('/').unwrap()..]);
        let text =
            std::fs::read_to_string(format!("{}/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert!(
            response.contains("text/plain; charset=utf-8") && response.ends_with(&text),
            "{file}"
        );
    }
}

#[test]
fn https_serves_a_renewed_certificate() {
    let (folder, config) = tls::folder_with_certificate();
    let server = folder.serve("--https-listen 127.0.0.1:0 --tls-cert cert.pem --tls-key key.pem");
    let fetch = |config| {
        let (mut stream, mut response) = (connect_https(&server, config), String::new());
        stream.write_all(b"GET /play HTTP/1.0\r\n\r\n")?;
        stream.read_to_string(&mut response).map(|_| response)
    };
    assert!(fetch(config.clone()).unwrap().contains("Mind reader"));
    let (renewed, renewed_config) = tls::folder_with_certificate();
    for file in ["cert.pem", "key.pem"] {
        folder.write(file, std::fs::read(renewed.path(file)).unwrap());
    }
    assert!(fetch(renewed_config).unwrap().contains("Mind reader"));
    assert!(fetch(config).is_err());
}
