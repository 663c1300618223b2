//! Whatever bytes a client sends, it stays in step.

use std::io::{Read, Write};

use crate::server::serve;

const CASES: &[(&[u8], &str)] = &[
    (
        b"\xff\xfb\x18\xff\xfd\x03\xff\xfa\x18\0xterm\xff\xf0PING\r\n",
        "PONG",
    ),
    (b"NEW 3 3\r\n4\x7f3\r\n", "OK CORRECT"),
    (b"NEW 3 3\r\x003\r\0", "OK CORRECT"),
    (b"STATE\rPING\r\0\r\n\n \n", "OK PONG"),
    (b"QUI\xff\xf4\xff\xfd\x06STATE\r\n", "OK"),
    (b"QUI\x03\x1b[B\x1bOASTATE\n", "OK"),
    (b"STATE\n\x04STATE\n", "OK BYE"),
    (b"\xef\xbb\xbfPING\n", "PONG"),
    (b"NEW 3 3\n\0\0\0GUESS 3\n\0", "OK CORRECT"),
    (
        b"NEW 3 3\n\0PING\n\0 3\n\0\xcc\xcc\0GUESS 3",
        "OK PONG ERR ERR CORRECT",
    ),
    (b"na\xefve\nPING\n", "ERR PONG"),
    (b"\t nEw  Guess\t3 3\n3.0\n+03 \n", "OK ERR CORRECT"),
    (b"PUT /x HTTP/1.0\r\n\r\nNEW\n", "BYE"),
    (b"\0\x04PING\n", "BYE"),
    (b"\x16\x03\x01\x02\0\nPING\n", "BYE"),
    (b"\xff\xfeP\0I\0N\0G\0\n\0", "BYE"),
    (b"P\0I\0N\0G\0\n\0", "BYE"),
    (
        "NEW\u{a0}3\u{3000}３\n\u{200b}３\n\u{a0}\n".as_bytes(),
        "OK CORRECT ERR",
    ),
    ("NEW forecast\nMOVE –1\n".as_bytes(), "OK OVER"),
    (b"SSH-2.0-OpenSSH\r\n", "BYE"),
];

#[test]
fn real_clients_are_understood_in_one_write_or_byte_by_byte() {
    let server = serve("");
    let mut barrier = server.guest();
    for (bytes, statuses) in CASES {
        for size in [bytes.len(), 1] {
            let mut client = server.guest();
            for piece in bytes.chunks(size) {
                // After a goodbye the server may be gone.
                let _ = client.0.get_mut().write_all(piece);
                // The server has had its chance to read that piece alone once it has answered somebody else.
                barrier.ask("PING").is("PONG");
            }
            client.half_close();
            assert_eq!(
                client.statuses_to_the_end(),
                *statuses,
                "{}",
                bytes.escape_ascii()
            );
        }
    }
}

#[test]
fn thousands_of_pipelined_lines_get_their_replies_in_order() {
    let server = serve("");
    let mut client = server.guest();
    client.write(
        (0..5000)
            .map(|n| format!("PING {n}\n"))
            .collect::<String>()
            .as_bytes(),
    );
    client.half_close();
    (0..5000).for_each(|n| assert_eq!(client.read().0, format!("PONG token={n}")));
    assert_eq!(client.statuses_to_the_end(), "");
}

#[test]
fn an_overlong_line_gets_one_error_before_it_ends() {
    let server = serve("");
    let mut client = server.guest();
    client.write(&[b'x'; 1025]);
    client.read().is("ERR code=line_too_long");
    client.write(&vec![b'x'; 1 << 20]);
    client.ask("\nPING").is("PONG");
    assert_eq!(server.limit_hits("line_length"), 1);
}

#[test]
fn a_first_line_without_its_end_gets_a_note_and_is_kept() {
    let server = serve("");
    let mut client = server.guest();
    client.write(b"PING ke");
    client.read().says("no line end");
    client.ask("pt").is("PONG token=kept");
}

#[test]
fn telnets_requests_are_turned_down_even_while_a_command_waits() {
    let server = serve("");
    let (mut client, mut answer) = (server.guest(), [0; 9]);
    client.write(
        b"NEW feedback table=t\nPING\n\xff\xfd\x01\xff\xfc\x01\xff\xfb\x22\xff\xf4\xff\xfd\x06",
    );
    client.0.read_exact(&mut answer).unwrap();
    assert_eq!(&answer, b"\xff\xfc\x01\xff\xfe\x22\xff\xfc\x06");
}

#[test]
fn the_goodbye_arrives_although_input_is_left_unread() {
    let server = serve("");
    for _ in 0..20 {
        let mut client = server.guest();
        client.write(format!("QUIT\n{}", "PING\n".repeat(4000)).as_bytes());
        assert_eq!(client.statuses_to_the_end(), "BYE");
    }
}

/// The session's own tests show where the cuts fall.
#[test]
fn the_drill_sends_the_same_bytes() {
    let server = serve("");
    let (mut client, mut replies) = (server.guest(), String::new());
    client.write(format!("DRILL on\n{}DRILL off\n", "PING\n".repeat(50)).as_bytes());
    client.half_close();
    client.0.read_to_string(&mut replies).unwrap();
    assert_eq!(
        replies,
        format!("OK drill=on\r\n{}OK drill=off\r\n", "PONG\r\n".repeat(50))
    );
}
