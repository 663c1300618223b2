//! One client of the server under test: bytes in and out, and the failures that concern them.

use std::io::{self, ErrorKind};
use std::net::Shutdown;
use std::rc::Rc;

use socket2::SockRef;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::Checked;
use super::round::Round;
use super::server::Server;
use crate::course::task::{Failure, Why};

/// The most bytes in a reply, and the most that may follow the end of our input.
const LONGEST_REPLY: usize = 4096;
const BYTES_SHOWN: usize = 100;

/// Dropping it leaves its connection open until the stage is over.
pub struct Client<'a> {
    pub server: &'a Server,
    index: usize,
    unread: Vec<u8>,
    /// What we did last, as a failure shows it.
    sent: String,
    pub round: Round,
}

impl<'a> Client<'a> {
    /// Connects, and leaves the greeting unread.
    pub async fn dial(server: &'a Server, small_buffers: bool) -> Checked<Self> {
        let client = Self {
            server,
            index: server.add_connection(),
            unread: Vec::new(),
            sent: "nothing yet, on a new connection".to_owned(),
            round: Round::default(),
        };
        let stream = timeout(server.patience, server.open_stream(small_buffers)).await;
        let stream = stream
            .unwrap_or_else(|_| Err(ErrorKind::TimedOut.into()))
            .map_err(|cause| {
                let advice = "Keep the listening socket open, and call accept in a loop.";
                client.blame(Why::HungUp, "a connection", &cause.to_string(), advice)
            })?;
        let _ = stream.set_nodelay(true);
        let mut connection = server.connection(client.index);
        (connection.stream, connection.awaits_reply) = (Some(Rc::new(stream)), true);
        Ok(client)
    }

    pub fn name(&self) -> String {
        self.server.connection(self.index).name.clone()
    }

    pub fn set_name(&self, name: &str) {
        self.server.connection(self.index).name = name.to_owned();
    }

    fn stream(&self) -> Rc<TcpStream> {
        let stream = self.server.connection(self.index).stream.clone();
        stream.expect("a client is used only while it is open")
    }

    /// Sends `text` as it is. If the server will not take it, the next read says what is wrong.
    pub async fn write(&mut self, text: &str) {
        self.sent = quoted(text.as_bytes());
        for line in text.split_inclusive('\n') {
            self.record('<', line.as_bytes());
        }
        let (stream, mut rest) = (self.stream(), text.as_bytes());
        let writing = async {
            while !rest.is_empty() && stream.writable().await.is_ok() {
                match self.try_write(rest) {
                    Ok(count) => rest = &rest[count..],
                    Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
                    Err(_) => break,
                }
            }
        };
        let _ = timeout(self.server.patience, writing).await;
    }

    /// Sends as much as the network takes without waiting.
    pub fn try_write(&self, bytes: &[u8]) -> io::Result<usize> {
        self.server.connection(self.index).awaits_reply = true;
        self.stream().try_write(bytes)
    }

    /// The next line, without its end. `expected` is for the failure.
    pub async fn read_line(&mut self, expected: &str) -> Checked<String> {
        loop {
            let end = self.unread.iter().position(|&byte| byte == b'\n');
            let line = &self.unread[..end.unwrap_or(self.unread.len())];
            if let Some(advice) = junk_advice(line) {
                self.record('>', &self.unread);
                return Err(self.fail(Why::BadReply, expected, &quoted(&self.unread), advice));
            }
            if let Some(end) = end {
                let line: Vec<u8> = self.unread.drain(..=end).collect();
                self.record('>', &line);
                self.server.connection(self.index).awaits_reply = false;
                return Ok(String::from_utf8_lossy(line.trim_ascii_end()).into_owned());
            }
            if self.unread.len() > LONGEST_REPLY {
                return Err(self.unended(expected));
            }
            match self.receive().await {
                Some(1..) => {}
                _ if !self.unread.is_empty() => return Err(self.unended(expected)),
                Some(0) => return Err(self.hung_up(expected)),
                None => return Err(self.silence(expected).await),
            }
        }
    }

    /// Waits for more bytes, and counts them: 0 at the connection's end, and `None` for silence.
    async fn receive(&mut self) -> Option<usize> {
        let (stream, mut bytes) = (self.stream(), [0; LONGEST_REPLY]);
        let reading = async {
            loop {
                // Otherwise Nagle's algorithm holds back the second piece of each reply for 40 ms.
                #[cfg(target_os = "linux")]
                let _ = SockRef::from(&*stream).set_tcp_quickack(true);
                match (stream.readable().await).and_then(|()| stream.try_read(&mut bytes)) {
                    Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
                    read => return read.unwrap_or(0),
                }
            }
        };
        let count = timeout(self.server.patience, reading).await.ok()?;
        self.unread.extend(&bytes[..count]);
        Some(count)
    }

    /// Waits for the server to close, whatever few lines it sends first.
    pub async fn expect_close(mut self, advice: &str) -> Checked {
        let expected = "the server to close the connection";
        while self.unread.len() <= LONGEST_REPLY {
            match self.receive().await {
                Some(0) => {
                    self.close();
                    return Ok(());
                }
                Some(_) => {}
                None => return Err(self.fail(Why::NoReply, expected, &self.nothing(), advice)),
            }
        }
        Err(self.fail(Why::BadReply, expected, &quoted(&self.unread), advice))
    }

    /// To the server, this looks like `close`. But we can still see what it does next.
    pub fn end_input(&mut self) {
        self.sent = "the end of the input, with no QUIT".to_owned();
        let _ = SockRef::from(&*self.stream()).shutdown(Shutdown::Write);
    }

    pub fn close(self) {
        self.server.connection(self.index).stream = None;
    }

    pub fn reset(self) {
        self.server.connection(self.index).reset();
    }

    fn record(&self, direction: char, line: &[u8]) {
        let text = match line.strip_suffix(b"\n") {
            Some(line) => shown(line.strip_suffix(b"\r").unwrap_or(line)),
            None => shown(line) + " (no line end)",
        };
        (self.server.connection(self.index)).record(format!("{direction} {text}"));
    }

    pub fn fail(&self, why: Why, expected: &str, got: &str, advice: &str) -> Failure {
        let (name, sent) = (self.name(), &self.sent);
        let number = self.index + 1;
        let client = match name.as_str() {
            "" => format!("number {number}"),
            name => format!("number {number}, greeted as {}", shown(name.as_bytes())),
        };
        Failure {
            message: format!(
                "{advice}\n  client:   {client}\n  sent:     {sent}\n  expected: {expected}\n  got:      {got}"
            ),
            ..why.because("")
        }
    }

    /// Like `fail`, but what the stage suspects at this step replaces `advice`.
    pub fn blame(&self, why: Why, expected: &str, got: &str, advice: &str) -> Failure {
        let Some(suspicion) = self.server.suspicion() else {
            return self.fail(why, expected, got, advice);
        };
        let why = match why {
            Why::BadReply | Why::WrongHint | Why::WrongCount if suspicion.is_of_sharing => {
                Why::SharedState
            }
            _ => why,
        };
        self.fail(why, expected, got, suspicion.advice)
    }

    fn nothing(&self) -> String {
        format!("nothing for {:.1} s", self.server.patience.as_secs_f64())
    }

    fn hung_up(&self, expected: &str) -> Failure {
        let advice = "The code that serves this client stopped before QUIT. If the output shows an \
                      exception, start there. If not, look for a missing loop or an early return.";
        self.blame(Why::HungUp, expected, "the end of the connection", advice)
    }

    fn unended(&self, expected: &str) -> Failure {
        let advice = match self.unread.as_slice() {
            long if long.len() > LONGEST_REPLY => {
                "This line goes on and on. Look for a loop that keeps sending, and end each reply with \\n."
            }
            [.., b'\\' | b'/', b'n'] | [.., b'\\', b'n', b'\''] => {
                "The reply ends in the letter n, and not in a newline. Write \\n with one backslash, \
                 and do not call str() on bytes."
            }
            _ => "End every reply with \\n. A client cannot tell otherwise that it is complete.",
        };
        self.record('>', &self.unread);
        self.fail(Why::NoLineEnd, expected, &quoted(&self.unread), advice)
    }

    /// Finds out whether the reply went to another client, or waits for the others to leave.
    async fn silence(&mut self, expected: &str) -> Failure {
        if let Some((name, bytes)) = self.server.misdirected_bytes() {
            let got = format!(
                "nothing, while {} got {}",
                shown(name.as_bytes()),
                quoted(&bytes)
            );
            let advice = "The reply went to another client. Give each handler its own socket as an \
                          argument, and not through a variable that the next accept overwrites.";
            return self.fail(Why::SharedState, expected, &got, advice);
        }
        let is_greeted = !self.name().is_empty();
        let others = self.server.close_all_but(self.index);
        if others == 0 || self.receive().await.is_none() {
            let advice = if is_greeted {
                "Every line gets one reply. Flush after writing it, and check that each branch \
                 sends one. If the output shows an exception, start there."
            } else {
                "The server speaks first: send the greeting straight after accept, and flush it."
            };
            return self.blame(Why::NoReply, expected, &self.nothing(), advice);
        }
        let advice = match (is_greeted, others) {
            (true, _) => "Something waits for one client while others need it. Never hold a lock \
                          during recv, and with select, call recv once for each ready socket."
                .to_owned(),
            (false, 1) => {
                "A second client is not greeted until the first leaves. Serve each in its \
                           own thread, or use select. Check that you start the thread, and neither \
                           call its function nor join it."
                    .to_owned()
            }
            (false, _) => format!(
                "Your server serves {others} clients at once, and makes the next wait. A client \
                 keeps its worker until it leaves, so a pool of {others} is too small."
            ),
        };
        let got = format!("{}, until the other clients left", self.nothing());
        self.blame(Why::OneAtATime, expected, &got, &advice)
    }
}

/// What is wrong with these bytes, if they cannot be the start of a line of text.
fn junk_advice(line: &[u8]) -> Option<&'static str> {
    let is_control = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    // A comment may be in any encoding.
    let before_comment = line.split(|&byte| byte == b'#').next().unwrap_or(line);
    let is_not_utf8 =
        str::from_utf8(before_comment).is_err_and(|cause| cause.error_len().is_some());
    if line.contains(&0) {
        Some(
            "The reply has NUL bytes, which may be left over from the one before. In C, send \
             strlen(text) bytes, not sizeof. In Java, use a PrintWriter, not writeUTF or objects.",
        )
    } else {
        (is_not_utf8 || line.iter().any(is_control)).then_some(
            "The reply is not plain text. Send the characters of the line, with no colour codes, \
             packed numbers or serialized objects.",
        )
    }
}

/// The start of the bytes, with all but printable ASCII spelled out.
fn shown(bytes: &[u8]) -> String {
    let start = bytes[..bytes.len().min(BYTES_SHOWN)].escape_ascii();
    let start = start.to_string().replace("\\'", "'");
    match bytes.len() {
        ..=BYTES_SHOWN => start,
        length => format!("{start}... ({length} bytes)"),
    }
}

pub fn quoted(bytes: impl AsRef<[u8]>) -> String {
    format!("\"{}\"", shown(bytes.as_ref()))
}
