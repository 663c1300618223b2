//! What must hold for any input. `cargo fuzz` searches for exceptions, and the tests replay `tests/seeds`.

use std::collections::HashSet;

use crate::course::lab::Lab;
use crate::protocol::argument;
use crate::protocol::codec::{Codec, Item, MAX_LINE};
use crate::protocol::command::{self, Command};
use crate::protocol::range::Range;

/// However the bytes are split across reads, they give the same lines.
pub fn codec(input: &[u8]) {
    let whole = Codec::decode_all([input]);
    for size in [1, input.len() % 61 + 2] {
        assert_eq!(Codec::decode_all(input.chunks(size)), whole);
    }
    for item in whole {
        if let Item::Line { text, .. } = item {
            assert!(text.len() <= MAX_LINE && !text.contains(['\r', '\n', '\0']));
        }
    }
}

/// Every refusal is one short line of printable ASCII.
pub fn command(input: &[u8]) {
    let line = String::from_utf8_lossy(input);
    let refusals = match crate::games::parse_command(&line) {
        Ok(Command::Play(_, words) | Command::Bare(words)) => vec![
            Range::new(-5, 100).and_then(|range| argument::guess(words, range).err()),
            argument::answer(words).err(),
            argument::bit(words).err(),
            argument::bits(words).err(),
            Some(command::unknown(words, None)),
        ],
        Ok(Command::New(words)) => vec![crate::games::parse(words).err()],
        parsed => vec![parsed.err()],
    };
    for refusal in refusals.into_iter().flatten() {
        let bytes = refusal.reply().to_bytes();
        // Not cut short or patched up on its way out.
        assert!(
            bytes.ends_with(format!(" # {}\r\n", refusal.why).as_bytes()),
            "{refusal:?}"
        );
    }
}

/// A file gives students with distinct logins, or an error that is safe to print.
pub fn roster(input: &[u8]) {
    let message = match crate::course::roster::read(input, None) {
        Ok(roster) => {
            let logins: HashSet<_> = roster
                .students
                .iter()
                .map(|student| student.login.key())
                .collect();
            assert!(!logins.is_empty() && logins.len() == roster.students.len());
            roster.understood
        }
        Err(error) => error.to_string(),
    };
    assert_printable(&message);
    match crate::course::roster::read_partners(input) {
        Ok(groups) => {
            let logins: HashSet<_> = groups.iter().flatten().map(|login| login.key()).collect();
            assert_eq!(logins.len(), groups.concat().len());
        }
        Err(error) => assert_printable(&error.to_string()),
    }
}

/// A file gives a lab whose tasks can be described, or an error.
pub fn lab(input: &[u8]) {
    if let Ok(lab) = Lab::parse(input, &jiff::tz::TimeZone::UTC) {
        assert!(!lab.tasks.is_empty());
        lab.tasks
            .iter()
            .for_each(|task| assert_printable(&format!("{task} {}", task.warnings().concat())));
        assert_printable(&lab.schedule(&Default::default()).concat());
    }
}

fn assert_printable(message: &str) {
    assert!(
        !message.contains(|character: char| character.is_control() && character != '\n'),
        "{message:?}"
    );
}

#[test]
fn the_seeds_and_past_findings_pass() {
    for (target, check) in [
        ("codec", codec as fn(&[u8])),
        ("command", command),
        ("roster", roster),
        ("lab", lab),
    ] {
        let seeds = std::fs::read_dir(format!(
            "{}/tests/seeds/{target}",
            env!("CARGO_MANIFEST_DIR")
        ));
        let seeds: Vec<_> = seeds
            .unwrap()
            .map(|seed| std::fs::read(seed.unwrap().path()).unwrap())
            .collect();
        assert!(!seeds.is_empty());
        seeds.iter().for_each(|seed| check(seed));
    }
}
