//! The protocol through `/ws`.

use std::io::{Read, Write};
use std::net::TcpStream;

use tungstenite::client::IntoClientRequest;
use tungstenite::{Error, HandshakeError, Message, WebSocket};

use super::web_stream;
use crate::client::Reply;
use crate::server::{Guessd, eventually, serve};

struct Socket<S>(WebSocket<S>);

/// Fails with the HTTP status.
fn upgrade<S: Read + Write>(stream: S, origin: Option<&str>) -> Result<Socket<S>, u16> {
    upgrade_at("/ws", stream, origin)
}

fn upgrade_at<S: Read + Write>(
    path: &str,
    stream: S,
    origin: Option<&str>,
) -> Result<Socket<S>, u16> {
    let mut request = format!("ws://guessd.test:7879{path}")
        .into_client_request()
        .unwrap();
    request
        .headers_mut()
        .extend(origin.map(|origin| ("origin".parse().ok(), origin.parse().unwrap())));
    match tungstenite::client(request, stream) {
        Ok((socket, _)) => Ok(Socket(socket)),
        Err(HandshakeError::Failure(Error::Http(response))) => Err(response.status().as_u16()),
        Err(error) => panic!("{error}"),
    }
}

fn dial(server: &Guessd, origin: Option<&str>) -> Result<Socket<TcpStream>, u16> {
    upgrade(web_stream(server), origin)
}

fn guest(server: &Guessd) -> Socket<TcpStream> {
    let mut socket = dial(server, None).unwrap();
    socket.read().is("HELLO");
    socket
}

impl<S: Read + Write> Socket<S> {
    fn send(&mut self, text: &str) -> &mut Self {
        self.0.send(Message::text(text)).unwrap();
        self
    }

    fn next(&mut self) -> Message {
        std::iter::repeat_with(|| self.0.read().unwrap())
            .find(|message| !message.is_ping())
            .unwrap()
    }

    fn read(&mut self) -> Reply {
        let Message::Text(line) = self.next() else {
            panic!("not a line")
        };
        assert!(!line.contains(['\r', '\n']), "{line:?}");
        Reply(line.to_string())
    }

    fn close_code(&mut self) -> u16 {
        let Message::Close(Some(frame)) = self.next() else {
            panic!("not closed")
        };
        frame.code.into()
    }
}

#[test]
fn a_connection_replaces_only_the_one_that_gave_its_number() {
    let server = serve("");
    let connect = |number: &str| {
        let mut socket =
            upgrade_at(&format!("/ws?replaces={number}"), web_stream(&server), None).unwrap();
        socket.read().is("HELLO");
        socket
    };
    let mut old = connect("7");
    old.send("NEW duel table=t").read().is("OK role=hider");
    let mut others = ["8", "x", "x", "7"].map(connect);
    assert_eq!(old.close_code(), 1000);
    for socket in &mut others {
        socket.send("PING").read().is("PONG");
    }
    others[3]
        .send("NEW duel table=t")
        .read()
        .is("OK role=hider");
}

#[test]
fn a_message_is_one_line_or_several_and_a_reply_is_one_message() {
    let server = serve("");
    let mut socket = guest(&server);
    socket
        .send("PING a")
        .send("")
        .send("PING b\r\nPING c\n")
        .send("PI")
        .send("DRILL on");
    for expected in [
        "PONG token=a",
        "PONG token=b",
        "PONG token=c",
        "ERR code=unknown_command",
        "ERR",
    ] {
        socket.read().is(expected);
    }
    socket.send(
        &(0..4000)
            .map(|token| format!("PING {token}\n"))
            .collect::<String>(),
    );
    (0..4000).for_each(|token| assert_eq!(socket.read().number("token"), token));
    socket.send("QUIT").read().is("BYE reason=quit");
    assert_eq!(socket.close_code(), 1000);
}

#[test]
fn a_message_that_ends_where_a_read_does_still_ends_its_line() {
    let server = serve("");
    let mut socket = guest(&server);
    for length in [4095, 4096, 4097, 8192] {
        socket
            .send(&format!("{:\n>length$}", "PING"))
            .read()
            .is("PONG");
    }
}

#[test]
fn a_player_shares_the_boards_and_counts_as_a_game_connection() {
    let server = serve("--max-connections 2 --max-web-connections 3");
    let (mut socket, mut other) = (guest(&server), server.guest());
    socket.send("LOGIN ada secret\nNEW forecast\n0\n-1");
    for expected in ["OK name=ada", "OK game=forecast", "WON", "OVER saved=yes"] {
        socket.read().is(expected);
    }
    other.list("TOP forecast-lab")[0].is("ROW name=ada");
    dial(&server, None).unwrap().read().is("BYE reason=full");
    drop(socket);
    eventually("it has left", || server.metric("connections") == 1);

    let server = serve("--max-web-connections 3");
    let sockets: Vec<_> = (0..8).map(|_| guest(&server)).collect();
    assert_eq!(server.metric("connections"), sockets.len() as u64);
}

#[test]
fn a_close_frame_leaves_the_duel() {
    let server = serve("");
    let (mut socket, mut other) = (guest(&server), server.guest());
    socket
        .send("NEW duel table=t\n0")
        .read()
        .is("OK role=hider");
    other.script(&[("NEW duel table=t", "OK"), ("0", "WON")]);
    socket.read().is("LOST");
    socket.0.close(None).unwrap();
    assert!(socket.next().is_close());
    other.ask("0").is("OVER reason=left");
}

#[test]
fn only_its_own_pages_may_connect() {
    let server = serve("--public-url https://example.org/guessd");
    for origin in ["http://guessd.test:7879", "https://example.org"] {
        dial(&server, Some(origin)).unwrap().read().is("HELLO");
    }
    for origin in [
        "http://guessd.test:8000",
        "https://example.com",
        "http://example.org",
        "null",
    ] {
        assert_eq!(dial(&server, Some(origin)).err(), Some(403), "{origin}");
    }
}

#[test]
fn a_message_of_the_wrong_size_or_kind_closes_the_socket() {
    let server = serve("");
    let mut socket = guest(&server);
    socket
        .send(&"x".repeat(64 * 1024))
        .read()
        .is("ERR code=line_too_long");
    // The header alone of a masked text frame of 65,537 bytes.
    socket
        .send("PING")
        .0
        .get_mut()
        .write_all(&[0x81, 0xff, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0])
        .unwrap();
    socket.read().is("PONG");
    assert_eq!(
        (socket.close_code(), server.limit_hits("websocket_message")),
        (1009, 1)
    );

    let mut socket = guest(&server);
    socket.0.send(Message::binary("PING")).unwrap();
    assert_eq!(socket.close_code(), 1003);
}

#[test]
fn a_malformed_frame_closes_the_socket_once_earlier_lines_are_answered() {
    let server = serve("");
    for (fault, frame, code) in [
        ("no mask", &[0x81, 1, b'x'][..], 1002),
        ("a reserved bit", &[0xc1, 0x80, 0, 0, 0, 0], 1002),
        ("an unknown opcode", &[0x83, 0x80, 0, 0, 0, 0], 1002),
        ("a stray continuation", &[0x80, 0x80, 0, 0, 0, 0], 1002),
        ("not UTF-8", &[0x81, 0x81, 0, 0, 0, 0, 0xff], 1007),
    ] {
        let mut socket = guest(&server);
        socket.send("PING").0.get_mut().write_all(frame).unwrap();
        socket.read().is("PONG");
        assert_eq!(socket.close_code(), code, "{fault}");
    }
}

#[test]
fn a_handshake_needs_version_13_and_a_real_key() {
    let server = serve("");
    let answer = |version: u8, key: &str| {
        let text = format!(
            "GET /ws HTTP/1.1\r\nHost: test\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\
             Sec-WebSocket-Version: {version}\r\nSec-WebSocket-Key: {key}\r\n\r\n"
        );
        super::head(&mut super::request(&server, &text))
    };
    let key = "dGhlIHNhbXBsZSBub25jZQ==";
    assert!(answer(13, key).starts_with("HTTP/1.1 101"));
    let refusal = answer(8, key);
    assert!(refusal.starts_with("HTTP/1.1 400") && refusal.contains("sec-websocket-version: 13"));
    for key in ["x", "", "eA==", &key[..22], &key.replace('G', "!")] {
        assert!(answer(13, key).starts_with("HTTP/1.1 400"), "{key}");
    }
}

#[test]
fn pings_keep_a_proxy_open_but_not_an_idle_player() {
    let server = serve("--idle-timeout 3");
    let mut socket = guest(&server);
    assert!(socket.0.read().unwrap().is_ping());
    socket.read().is("BYE reason=idle");
}

#[test]
fn a_client_that_never_reads_is_dropped() {
    let server = serve("--write-timeout 0.2");
    let mut socket = guest(&server);
    socket
        .send(&"HELP\n".repeat(13_000))
        .send(&"HELP\n".repeat(13_000));
    eventually("it is dropped", || server.limit_hits("not_reading") == 1);
}

#[cfg(unix)]
#[test]
fn https_carries_it_too_and_a_shutdown_says_goodbye() {
    let (folder, config) = crate::tls::folder_with_certificate();
    let server = folder.serve("--https-listen 127.0.0.1:0 --tls-cert cert.pem --tls-key key.pem");
    let stream = super::connect_https(&server, config);
    let mut socket = upgrade(stream, Some("https://guessd.test:7879")).unwrap();
    socket.read().is("HELLO");
    socket.send("PING").read().is("PONG");
    server.signal("TERM");
    socket.read().is("BYE reason=shutdown");
}
