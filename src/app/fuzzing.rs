//! What must hold for any input. `cargo fuzz` searches for exceptions, and the tests replay `tests/seeds`.
//!
//! Each check panics on an exception, and otherwise returns a line for each thing that it read from the input.

use std::collections::HashSet;

use crate::course::lab::Lab;
use crate::games::{self, Setup};
use crate::protocol::argument;
use crate::protocol::codec::{Codec, Item, MAX_LINE};
use crate::protocol::command::{self, Command};
use crate::protocol::range::Range;
use crate::protocol::refusal::Refusal;

/// However the bytes are split across reads, they give the same lines, and none is blank or too long.
pub fn codec(input: &[u8]) -> Vec<String> {
    let whole = Codec::decode_all([input]);
    for size in [1, input.len() % 61 + 2] {
        assert_eq!(Codec::decode_all(input.chunks(size)), whole);
    }
    let describe = |item| match item {
        Item::Line { text, .. } => {
            assert!(!text.trim_ascii().is_empty() && text.len() <= MAX_LINE);
            assert!(!text.contains(['\r', '\n', '\0']));
            text.to_string()
        }
        other => format!("{other:?}"),
    };
    whole.into_iter().map(describe).collect()
}

/// Every refusal is one short line of printable ASCII, and an accepted guess is within its range.
pub fn command(input: &[u8]) -> Vec<String> {
    let line = String::from_utf8_lossy(input);
    let readings = match games::parse_command(&line) {
        Ok(Command::Play(_, words) | Command::Bare(words)) => vec![
            read_guess(words),
            argument::answer(words).map(|answer| answer.name().to_owned()),
            argument::bit(words).map(|bit| format!("{bit:?}")),
            argument::bits(words).map(Iterator::collect),
            Err(command::unknown(words, None)),
        ],
        Ok(Command::New(words)) => vec![read_setup(words)],
        Ok(Command::Login(name, password)) => vec![Ok(format!("{name} with {password}"))],
        parsed => vec![parsed.map(|_| "accepted".to_owned())],
    };
    let describe = |refusal: Refusal| {
        // The reason must not be cut short or patched up on its way out.
        let ending = format!(" # {}\r\n", refusal.why);
        let reply = refusal.reply().to_bytes();
        assert!(reply.ends_with(ending.as_bytes()), "{refusal:?}");
        format!("{:?}", refusal.code)
    };
    readings
        .into_iter()
        .map(|reading| reading.unwrap_or_else(describe))
        .collect()
}

fn read_guess(words: &str) -> Result<String, Refusal> {
    let guess = argument::guess(words, Range::new(-5, 100).expect("the ends are in order"))?;
    assert!((-5..=100).contains(&guess));
    Ok(guess.to_string())
}

/// A game for one player is shown as words that ask for that same game, since students are told to send them.
fn read_setup(words: &str) -> Result<String, Refusal> {
    let Setup::Solo(game) = games::parse(words)?.0 else {
        return Ok("a table".to_owned());
    };
    let shown = game.to_string();
    let again = games::parse(&shown);
    assert!(
        matches!(again, Ok((Setup::Solo(game), None)) if game.to_string() == shown),
        "{shown}"
    );
    Ok(shown)
}

/// A file gives students with distinct logins, or an error that is safe to print. So does a sheet of partners.
pub fn roster(input: &[u8]) -> Vec<String> {
    match crate::course::roster::read_pairing(input).map(|pairing| pairing.groups) {
        Ok(groups) => assert_distinct(groups.iter().flatten().map(|login| login.key())),
        Err(error) => assert_printable(&error.to_string()),
    }
    match crate::course::roster::read(input, None) {
        Ok(roster) => {
            let logins = roster.students.iter().map(|student| &student.login);
            assert!(!roster.students.is_empty());
            assert_distinct(logins.clone().map(|login| login.key()));
            assert_printable(&roster.understood);
            logins.map(ToString::to_string).collect()
        }
        Err(error) => printable(vec![error.to_string()]),
    }
}

/// A file gives a lab whose tasks have distinct names and can be described, or an error that is safe to print.
pub fn lab(input: &[u8]) -> Vec<String> {
    let lab = match Lab::parse(input, &jiff::tz::TimeZone::UTC) {
        Ok(lab) => lab,
        Err(error) => return printable(vec![error.to_string()]),
    };
    assert!(!lab.tasks.is_empty());
    assert_distinct(lab.tasks.iter().map(|task| task.name.to_lowercase()));
    let mut lines = lab.schedule(&Default::default());
    for task in &lab.tasks {
        lines.push(format!("{}: {task}", task.name));
        lines.extend(task.warnings());
    }
    printable(lines)
}

fn assert_distinct(names: impl Iterator<Item = String>) {
    let mut seen = HashSet::new();
    for name in names {
        assert!(seen.insert(name.clone()), "{name} occurs twice");
    }
}

fn printable(messages: Vec<String>) -> Vec<String> {
    for message in &messages {
        assert_printable(message);
    }
    messages
}

fn assert_printable(message: &str) {
    let is_unsafe = |character: char| character.is_control() && character != '\n';
    assert!(
        !message.is_empty() && !message.contains(is_unsafe),
        "{message:?}"
    );
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::fs;
    use std::path::Path;

    type Check = fn(&[u8]) -> Vec<String>;

    const SEEDS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/seeds");
    const TARGETS: [(&str, Check); 4] = [
        ("codec", super::codec),
        ("command", super::command),
        ("roster", super::roster),
        ("lab", super::lab),
    ];

    #[test]
    fn the_seeds_are_read_as_expected() {
        let expected = fs::read_to_string(Path::new(SEEDS).join("expected.toml")).unwrap();
        let expected: BTreeMap<String, BTreeMap<String, Vec<String>>> =
            toml::from_str(&expected).unwrap();
        for (target, check) in TARGETS {
            assert!(!expected[target].is_empty());
            for (name, lines) in &expected[target] {
                let seed = fs::read(Path::new(SEEDS).join(target).join(name)).unwrap();
                let read = check(&seed);
                // A last `…` stands for the rest of a line.
                let fits = |(read, line): (&String, &String)| {
                    line.strip_suffix('…')
                        .map_or(read == line, |start| read.starts_with(start))
                };
                assert!(
                    read.len() == lines.len() && read.iter().zip(lines).all(fits),
                    "{target}/{name}: {read:?}"
                );
            }
        }
    }

    #[test]
    fn the_checks_hold_for_every_seed_whole_cut_short_or_damaged() {
        for (target, check) in TARGETS {
            for entry in fs::read_dir(Path::new(SEEDS).join(target)).unwrap() {
                let seed = fs::read(entry.unwrap().path()).unwrap();
                check(&seed);
                for place in (0..seed.len()).step_by(seed.len() / 32 + 1) {
                    check(&seed[..place]);
                    for byte in [0x00, 0x1B, b'"', 0xFF] {
                        let mut damaged = seed.clone();
                        damaged[place] = byte;
                        check(&damaged);
                    }
                }
            }
        }
    }
}
