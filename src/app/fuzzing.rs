//! What must hold for any input. `cargo fuzz` searches for exceptions, and the tests replay `tests/seeds`.
//!
//! Each check panics on an exception, and otherwise returns a line for each thing that it read from the input.

use std::collections::HashSet;

use jiff::tz::TimeZone;
use tokio_util::bytes::BytesMut;
use tokio_util::codec::Decoder;

use crate::course::check::{self, verdict::Verdict};
use crate::course::commands;
use crate::course::lab::{Lab, Policy};
use crate::games::{self, Setup};
use crate::protocol::argument;
use crate::protocol::codec::{Codec, Item, MAX_LINE};
use crate::protocol::command::{self, Command};
use crate::protocol::range::Range;
use crate::protocol::refusal::Refusal;
use crate::protocol::reply_line::ReplyLine;
use crate::server::wire_log::WireLog;

/// However the bytes are split across reads, they give the same lines, and none is blank or too long.
pub fn codec(input: &[u8]) -> Vec<String> {
    let whole = Codec::decode_all([input]);
    for size in [1, input.len() % 61 + 2] {
        assert_eq!(Codec::decode_all(input.chunks(size)), whole);
    }
    let describe = |item| match item {
        Item::Line { text, .. } => {
            assert!(!text.trim_matches([' ', '\t']).is_empty() && text.len() <= MAX_LINE);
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
        // Nothing that the client sent can add a word or a key to the reply.
        let reply = ReplyLine(String::from_utf8_lossy(&reply).into_owned());
        assert_eq!((reply.status(), reply.stray_word()), ("ERR", None));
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

/// Each word after a reply's status is stray or gives a key, and its spacing, comment and further keys change nothing.
pub fn reply(input: &[u8]) -> Vec<String> {
    let read = |reply: &ReplyLine| {
        let keys = reply.words().filter_map(|word| word.split_once('='));
        let values =
            keys.map(|(key, _)| format!("{key}: {}", reply.get(key).expect("it is there")));
        let stray = reply.stray_word().map(|word| format!("stray {word}"));
        Vec::from_iter(
            [reply.status().to_owned()]
                .into_iter()
                .chain(values)
                .chain(stray),
        )
    };
    // The checker refuses a longer reply before it is parsed.
    let reply = ReplyLine(String::from_utf8_lossy(&input[..input.len().min(4096)]).into_owned());
    let (words, reading) = (Vec::from_iter(reply.words()), read(&reply));
    assert_eq!(reply.status().is_empty(), reply.0.trim().is_empty());
    if !words.is_empty() {
        let spaced = format!(" {}\t# extra=1 stray", words.join("  "));
        assert_eq!(read(&ReplyLine(spaced)), reading);
        let longer = ReplyLine(format!("{} extra=1", words.join(" ")));
        assert_eq!(longer.get("extra"), reply.get("extra").or(Some("1")));
        assert_eq!(longer.stray_word(), reply.stray_word());
    }
    reading
}

/// However the bytes are split across reads, the wire log has the same lines, in printable ASCII. A `LOGIN` that
/// follows them does not show its password.
pub fn wire_log(input: &[u8]) -> Vec<String> {
    const PASSWORD: &str = "zebra2468";
    let whole = logged(input, input.len() + 1);
    assert_eq!(logged(input, input.len() % 7 + 1), whole);
    for line in &whole {
        assert!(line.starts_with("> ") && line.is_ascii());
    }
    if !String::from_utf8_lossy(input).contains(PASSWORD) {
        let with_login = [input, b"\nLOGIN ada ", PASSWORD.as_bytes(), b"\n"].concat();
        let lines = logged(&with_login, with_login.len());
        assert_eq!(lines[lines.len() - 1], r"> LOGIN [hidden]\n");
        assert!(!lines.concat().contains(PASSWORD));
    }
    printable(whole)
}

/// Runs the codec and the wire log together, as a session does.
fn logged(input: &[u8], read_size: usize) -> Vec<String> {
    let mut log = WireLog::new(None, true).expect("it is observed");
    let (mut codec, mut shown) = (Codec::default(), Vec::new());
    for read in input.chunks(read_size) {
        log.received(read);
        let mut unread = BytesMut::from(read);
        while let length @ 1.. = unread.len() {
            codec.decode(&mut unread).expect("it never fails");
            log.advance(length - unread.len());
        }
    }
    log.show_unfinished_line();
    log.take_lines(|lines| shown.extend(lines.map(|line| String::from_utf8_lossy(line).into())));
    shown
}

/// A file gives the same results in UTF-16, or an error that is safe to print. And if a program prints these bytes, its
/// report is safe to print, and is imported with the verdict that it was given.
pub fn report(input: &[u8]) -> Vec<String> {
    let import = |bytes: &[u8]| match commands::report::parse(bytes) {
        Ok(report) => {
            let results = report.tasks.iter();
            results
                .map(|task| format!("{:?} {}", task.name, task.passed))
                .collect()
        }
        Err(error) => printable(vec![format!("{error:#}")]),
    };
    let (text, results) = (encoding_rs::UTF_8.decode(input).0, import(input));
    let utf16 = [0xFEFF].into_iter().chain(text.encode_utf16());
    assert_eq!(
        import(&Vec::from_iter(utf16.flat_map(u16::to_le_bytes))),
        results
    );

    let lab = b"name = 'Lab'\n[[task]]\nname = 'one'\nlogin = true";
    let verdicts = [Verdict {
        task: Lab::parse_tasks(lab).expect("it is right").tasks.remove(0),
        failure: None,
        wire: vec![text.to_string()],
        output: text.to_string(),
    }];
    let shown = &check::report::gradescope(&verdicts)["tests"][0]["output"];
    assert_printable(shown.as_str().expect("it is text"));
    let written = check::report::json(&verdicts).to_string();
    assert_eq!(import(written.as_bytes()), ["\"one\" true"]);
    results
}

/// A time is written in a form that reads as the same second, or gives an error that is safe to print.
pub fn time(input: &[u8]) -> Vec<String> {
    let policy = Policy {
        zone: TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").expect("it is a zone"),
        ..Policy::default()
    };
    let shown = policy
        .read_time(&String::from_utf8_lossy(input))
        .map(|time| {
            let again = policy.read_time(&policy.stamp(time)).expect("we wrote it");
            assert_eq!(time.duration_since(again).as_secs(), 0);
            policy.show(time)
        });
    printable(vec![shown.unwrap_or_else(|error| error)])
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
    let lab = match Lab::parse(input, &TimeZone::UTC) {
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
    const TARGETS: [(&str, Check); 8] = [
        ("codec", super::codec),
        ("command", super::command),
        ("reply", super::reply),
        ("wire_log", super::wire_log),
        ("report", super::report),
        ("time", super::time),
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
