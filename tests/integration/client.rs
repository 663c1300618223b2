//! A blocking client that checks every line it reads against the grammar.

#[path = "../../src/protocol/reply_line.rs"]
mod reply_line;

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

pub use self::reply_line::ReplyLine as Reply;

/// Only ever reached by a test that is failing.
pub const PATIENCE: Duration = Duration::from_secs(60);

impl Reply {
    #[track_caller]
    pub fn number(&self, key: &str) -> i64 {
        self.get(key)
            .and_then(|value| value.parse().ok())
            .unwrap_or_else(|| panic!("no {key} in {self:?}"))
    }

    /// Asserts that the reply has these words, in this order, perhaps among others.
    #[track_caller]
    pub fn is(&self, expected: &str) -> &Self {
        let mut words = self.words();
        assert!(
            expected
                .split(' ')
                .all(|wanted| words.any(|word| word == wanted)),
            "{self:?} is not {expected:?}"
        );
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.0
                .split_once('#')
                .is_some_and(|(_, comment)| comment.contains(text)),
            "{self:?} lacks {text:?}"
        );
        self
    }
}

pub struct Client(pub BufReader<TcpStream>);

impl Client {
    pub fn connect(port: u16) -> Self {
        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Self(BufReader::new(stream))
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.0.get_mut().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, line: &str) {
        self.write(format!("{line}\n").as_bytes());
    }

    pub fn try_read(&mut self) -> io::Result<Reply> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line)?;
        let mut text = line
            .strip_suffix(b"\r\n")
            .ok_or(io::ErrorKind::UnexpectedEof)?;
        while let [0xFF, 0xFC | 0xFE, _, rest @ ..] = text {
            text = rest;
        }
        assert!(
            line.len() <= 512 && text.iter().all(|byte| matches!(byte, b' '..=b'~')),
            "{}",
            line.escape_ascii()
        );
        let reply = Reply(String::from_utf8(text.to_vec()).unwrap());
        assert!(
            !reply.0.starts_with(' ') && reply.stray_word().is_none(),
            "{reply:?}"
        );
        Ok(reply)
    }

    #[track_caller]
    pub fn read(&mut self) -> Reply {
        self.try_read().unwrap()
    }

    #[track_caller]
    pub fn ask(&mut self, line: &str) -> Reply {
        self.send(line);
        self.read()
    }

    /// Each step is a line and the words that its reply must have.
    #[track_caller]
    pub fn script(&mut self, steps: &[(&str, &str)]) {
        for (line, expected) in steps {
            self.ask(line).is(expected);
        }
    }

    /// The rows, then the `END`.
    pub fn list(&mut self, line: &str) -> Vec<Reply> {
        let mut replies = vec![self.ask(line)];
        while matches!(replies.last().unwrap().status(), "ROW" | "#") {
            replies.push(self.read());
        }
        replies.last().unwrap().is("END");
        replies
    }

    pub fn half_close(&mut self) {
        // It fails only if the server has closed already.
        let _ = self.0.get_ref().shutdown(Shutdown::Write);
    }

    /// The statuses of all replies up to a clean close.
    pub fn statuses_to_the_end(&mut self) -> String {
        let mut statuses = Vec::new();
        while !self.0.fill_buf().unwrap().is_empty() {
            statuses.push(self.read().status().to_owned());
        }
        statuses.join(" ")
    }

    pub fn reset(self) {
        socket2::SockRef::from(self.0.get_ref())
            .set_linger(Some(Duration::ZERO))
            .unwrap();
    }

    /// Starts a guess round, and wins it by halving.
    pub fn search(&mut self, new: &str) -> Reply {
        let opening = self.ask(new);
        self.halve(opening.number("min"), opening.number("max"))
    }

    pub fn halve(&mut self, mut low: i64, mut high: i64) -> Reply {
        loop {
            let guess = low.midpoint(high);
            let reply = self.ask(&format!("GUESS {guess}"));
            match reply.status() {
                "HIGHER" => low = guess + 1,
                "LOWER" => high = guess - 1,
                _ => return reply,
            }
        }
    }

    /// Sends `line` `count` times in one write, and returns the last reply.
    pub fn repeat(&mut self, line: &str, count: usize) -> Reply {
        self.write(format!("{line}\n").repeat(count).as_bytes());
        (1..count).for_each(|_| drop(self.read()));
        self.read()
    }
}
