use proptest::prelude::*;

use super::*;

/// Lines as their text, with `~` before one that follows a NUL, and other items by name.
fn shown(bytes: &[u8]) -> String {
    let whole = Codec::decode_all([bytes]);
    assert_eq!(whole, Codec::decode_all(bytes.chunks(1)));
    let show = |item| match item {
        Item::Line { text, after_nul } => format!("{}{text}", if after_nul { "~" } else { "" }),
        Item::NotUtf8 { .. } => "NotUtf8".into(),
        other => format!("{other:?}"),
    };
    whole.into_iter().map(show).collect::<Vec<_>>().join("|")
}

#[test]
fn every_line_end_is_one_line_end() {
    assert_eq!(shown(b"a\nb\r\nc\rd\r\0e\n\n \t\r\nf"), "a|b|c|d|e|f");
    assert_eq!(shown(b"a\n\0b\0c\r\n\0\0d\n\0\ne\n"), "a|~b|~c|~d|e");
}

#[test]
fn editing_keys_edit() {
    assert_eq!(shown(b"ab\x08c\x7f\x7f\x7fd\n"), "d");
    assert_eq!(shown("né\x7f\n".as_bytes()), "n");
    assert_eq!(shown("n€€🎲\x7f\x7f\n".as_bytes()), "n€");
    assert_eq!(shown(b"n\xb0\x7f\n"), "n");
    assert_eq!(shown(b"a\x03b\x15c\x1ad\x1ce\xff\xf8fg\xff\xf7\n"), "f");
    assert_eq!(shown(b"\x1b[1;5Da\x1b[3~b\x1bOP\x1bc\x1b[\nd\n"), "abc|d");
    assert_eq!(shown(b"a\x04\n\x04\xff\xec"), "a|Quit|Quit");
    assert_eq!(shown(b"a\n\xef\xbb\xbfb\n"), "a|b");
}

#[test]
fn telnet_commands_are_consumed_wherever_they_fall() {
    assert_eq!(
        shown(b"a\xff\xfb\x1fb\xff\xfa\x1f\0\n\xff\xff\xf0\xff\xf0c\xff\xf1\n"),
        "abc"
    );
    assert_eq!(shown(b"a\xff\xf4\xff\xfd\x06\xff\xfb\x06b\n"), "b");
    assert_eq!(shown(b"\xff\xfe\x01a\n"), "a");
    assert_eq!(shown(b"a\xff\nb\xff\xff\nc\n"), "NotUtf8|NotUtf8|c");
}

#[test]
fn an_overlong_line_is_reported_once_and_at_once() {
    let longest = "x".repeat(MAX_LINE);
    assert_eq!(
        shown(format!("ping\n{longest}\n").as_bytes()),
        format!("ping|{longest}")
    );
    assert_eq!(
        shown(format!("ping\n{longest}x\n{}\nb", longest.repeat(9)).as_bytes()),
        "ping|TooLong|TooLong|b"
    );
    assert_eq!(
        Codec::default()
            .decode(&mut BytesMut::from(&[b'x'; MAX_LINE + 1][..]))
            .unwrap(),
        Some(Item::TooLong)
    );
}

#[test]
fn other_protocols_are_known_by_their_first_bytes() {
    let long_request = format!("GET /{} HTTP/1.1\r\n", "x".repeat(2000));
    let cases: [(&[u8], Foreign); 10] = [
        (b"GET / HTTP/1.1\r\n", Foreign::Http),
        (b"MOVE /a HTTP/1.1\r\n", Foreign::Http),
        (long_request.as_bytes(), Foreign::Http),
        (b"SSH-2.0", Foreign::Ssh),
        (b"\x16\x03\x01", Foreign::Tls),
        (b"\xff\xfeN\0", Foreign::Utf16),
        (b"\xff\xfe \0", Foreign::Utf16),
        (b"N\0E\0", Foreign::Utf16),
        (b"\xfe\xff\0N", Foreign::Utf16),
        (b"\xac\xed\0\x05", Foreign::JavaObjects),
    ];
    for (bytes, foreign) in cases {
        assert_eq!(Codec::decode_all([bytes])[0], Item::Foreign(foreign));
    }
    assert_eq!(
        shown(b"LOGIN ada HTTP/1.1\nGET / HTTP/1.1\n"),
        "LOGIN ada HTTP/1.1|GET / HTTP/1.1"
    );
}

fn fragments() -> impl Strategy<Value = Vec<u8>> {
    let known: &[&[u8]] = &[
        b"PING",
        b"MOVE 1\n",
        b" ",
        b"\r",
        b"\n",
        b"\r\n",
        b"\0",
        b"\xff",
        b"\xfd\x06",
        b"\x1b[",
        b"\x7f",
    ];
    prop_oneof![
        12 => prop::sample::select(known).prop_map(<[u8]>::to_vec),
        3 => any::<u8>().prop_map(|byte| vec![byte]),
        1 => (1018..1028_usize).prop_map(|length| vec![b'x'; length]),
    ]
}

proptest! {
    #![proptest_config(crate::seeded_cases(500))]

    #[test]
    fn any_split_gives_the_same_items(parts in prop::collection::vec(fragments(), 0..40), size in 1..20_usize) {
        let bytes = parts.concat();
        let whole = Codec::decode_all([&bytes[..]]);
        prop_assert_eq!(&whole, &Codec::decode_all(bytes.chunks(size)));
        prop_assert_eq!(&whole, &Codec::decode_all(parts.iter().map(Vec::as_slice)));
    }
}
