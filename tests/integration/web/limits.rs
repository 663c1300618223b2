//! The limits on HTTP connections.

use std::io::{ErrorKind, Read};

use super::{events, head, request};
use crate::server::{eventually, serve};

const ICON: &str = "HEAD /icon.svg HTTP/1.1\r\nHost: test\r\n\r\n";

#[test]
fn a_full_server_refuses_viewers_and_still_answers_its_monitor() {
    let server = serve("--max-web-connections 2");
    let mut viewers = [events(&server, ""), events(&server, "")];
    viewers.iter_mut().for_each(|viewer| drop(viewer.next()));
    assert!(server.get("/").starts_with("HTTP/1.1 503"));
    assert!(server.get("/healthz").starts_with("HTTP/1.1 200"));
    assert_eq!(server.limit_hits("web_connections"), 1);
    server.guest().ask("PING").is("PONG");
    drop(viewers);
    eventually("there is room", || {
        server.get("/").starts_with("HTTP/1.1 200")
    });
}

#[test]
fn beyond_the_spare_places_the_refusal_comes_unasked() {
    let server = serve("--max-web-connections 1");
    eventually("one is refused", || {
        let mut silent: Vec<_> = (0..18).map(|_| request(&server, "")).collect();
        head(&mut silent[17]).starts_with("HTTP/1.1 503")
    });
}

#[test]
fn idle_connections_leave_room_for_newcomers() {
    let server = serve("--max-web-connections 20 --handshake-timeout 600");
    let visit = |_| {
        let mut response = request(&server, ICON);
        let head = head(&mut response);
        assert!(head.contains("200 OK"), "{head}");
        (response, head.contains("connection: close"))
    };
    let visits: Vec<_> = (0..60).map(visit).collect();
    assert!(!visits[0].1 && visits[59].1);
}

#[test]
fn only_a_header_that_was_begun_counts_as_slow() {
    let server = serve("--handshake-timeout 0.5");
    for (text, hits) in [("", 0), (ICON, 0), ("GET / HTTP/1.1\r\nHos", 1)] {
        // If the time runs out before the text comes, nothing is counted, and the close may be a reset.
        eventually("the count is reached", || {
            if let Err(error) = request(&server, text).read_to_end(&mut Vec::new()) {
                let resets = [ErrorKind::ConnectionReset, ErrorKind::ConnectionAborted];
                assert!(resets.contains(&error.kind()), "{error}");
            }
            server.limit_hits_with_retries("web_header") >= hits
        });
        assert_eq!(server.limit_hits_with_retries("web_header"), hits);
    }
}

#[test]
fn a_lecture_hall_fits_the_defaults() {
    const BROWSERS: usize = 1000;
    // Each has a stream, and five idle connections from loading the page. A small `ulimit -n` gets a smaller hall.
    let browsers = BROWSERS.min(rlimit::increase_nofile_limit(20_000).unwrap() as usize / 20);
    let server = serve("--handshake-timeout 600");
    let open = |text| {
        let mut response = request(&server, text);
        assert!(head(&mut response).contains("200 OK"));
        response
    };
    let visit = |_| {
        [
            ICON,
            ICON,
            ICON,
            ICON,
            ICON,
            "GET /events HTTP/1.1\r\nHost: test\r\n\r\n",
        ]
        .map(open)
    };
    let _hall: Vec<_> = (0..browsers).map(visit).collect();
    assert!(server.get("/healthz").starts_with("HTTP/1.1 200"));
    assert_eq!(server.limit_hits("web_connections"), 0);
}

#[test]
fn a_viewer_who_never_reads_loses_the_place() {
    let server = serve("--write-timeout 0.2 --handshake-timeout 600");
    let mut viewer = events(&server, "");
    // The answers are more than the socket's buffers hold.
    let mut stalled = request(
        &server,
        &"GET /protocol.md HTTP/1.1\r\nHost: test\r\n\r\n".repeat(1000),
    );
    eventually("it is dropped", || server.limit_hits("not_reading") == 1);
    // The connection ends, perhaps with a reset, before all the answers have come.
    let mut answers = Vec::new();
    let _ = stalled.read_to_end(&mut answers);
    assert!(answers.len() < 999 * include_str!("../../../protocol.md").len());

    // A viewer for whom there was nothing to write is kept.
    let _guest = server.guest();
    assert!(viewer.any(|event| event["online"] == 1));
}
