//! Commands, and the replies that they must get.

use super::Checked;
use super::client::{Client, quoted};
use super::server::Server;
use crate::course::task::{Failure, Why};
use crate::protocol::reply_line::ReplyLine;

/// The lines that are all comment, and so are skipped, before one reply.
const MOST_COMMENTS: usize = 20;

impl Server {
    /// Connects, and checks the greeting.
    pub async fn connect(&self) -> Checked<Client<'_>> {
        Client::dial(self, false).await?.greeted().await
    }
}

impl Client<'_> {
    pub async fn greeted(mut self) -> Checked<Self> {
        let reply = self.expect("HELLO name=NAME").await?;
        let name = reply.get("name").unwrap_or_default();
        if self.server.is_name_in_use(name) {
            let advice = "Another open connection has this name. Number clients with a counter \
                          that only goes up, and not by how many are connected. A name ends at #.";
            let expected = "HELLO with a name of its own";
            return Err(self.fail(Why::BadReply, expected, &quoted(&reply.0), advice));
        }
        self.set_name(name);
        Ok(self)
    }

    pub async fn quit(mut self) -> Checked {
        self.ask("QUIT", "BYE").await?;
        self.expect_close(
            "Close the connection after BYE. It stays open while any copy does: close a file made \
             from the socket too, and after fork, close the parent's copy.",
        )
        .await
    }

    pub async fn send(&mut self, line: &str) {
        self.write(&format!("{line}\n")).await;
    }

    pub async fn ask(&mut self, line: &str, expected: &str) -> Checked<ReplyLine> {
        self.send(line).await;
        self.expect(expected).await
    }

    /// Reads a reply that must fit `expected`, such as `HIGHER|LOWER guess=5 attempts=K`. A value
    /// in capitals stands for any.
    pub async fn expect(&mut self, expected: &str) -> Checked<ReplyLine> {
        let reply = self.read(expected).await?;
        self.compare(&reply, expected)?;
        Ok(reply)
    }

    pub async fn read(&mut self, expected: &str) -> Checked<ReplyLine> {
        let mut reply = ReplyLine(self.read_line(expected).await?);
        for _ in 0..MOST_COMMENTS {
            if reply.status() == "#" {
                reply = ReplyLine(self.read_line(expected).await?);
            }
        }
        Ok(reply)
    }

    pub fn compare(&self, reply: &ReplyLine, expected: &str) -> Checked {
        let (wanted, got) = (ReplyLine(expected.to_owned()), quoted(&reply.0));
        let misspelt = |advice: &str| Err(self.fail(Why::BadReply, expected, &got, advice));
        let statuses = || wanted.status().split('|');
        let status = reply.status();
        if status.is_empty() {
            return misspelt(
                "The line is blank. Does the reply before it end in two newlines, one of your own \
                 and one from println or print?",
            );
        }
        if !statuses().any(|wanted| wanted == status) {
            if statuses().any(|wanted| status.to_uppercase().starts_with(wanted)) {
                return misspelt(
                    "The first word must be exactly as shown: in capitals, and then a space.",
                );
            }
            return Err(self.wrong_reply(reply, expected));
        }
        for (key, value) in wanted.words().filter_map(|word| word.split_once('=')) {
            let is_any = value.bytes().all(|byte| byte.is_ascii_uppercase());
            match reply.get(key) {
                None => {
                    return misspelt(&format!(
                        "The reply has no {key}=. Spell it so, with no space around =."
                    ));
                }
                Some(given) if is_any || given == value => {}
                Some(given) if given.trim_end_matches([',', ';', '.']) == value => {
                    return misspelt("Put only a space between keys, and nothing after the last.");
                }
                Some(_) => return Err(self.wrong_reply(reply, expected)),
            }
        }
        if let Some(word) = reply.stray_word() {
            return misspelt(&format!(
                "{} is not key=value. Put no space in a value, and any other text after a #.",
                quoted(word)
            ));
        }
        Ok(())
    }

    /// The reply is well formed, but says the wrong thing.
    fn wrong_reply(&self, reply: &ReplyLine, expected: &str) -> Failure {
        let advice = match reply.get("code") {
            Some("unknown_command") => {
                "Your server does not know this command. If you have written it, strip the line \
                 end, and compare only the first word (in Java, with equals). Or did the command \
                 before fall through to this error, as a second reply?"
            }
            Some("out_of_range") => {
                "This guess is in the range of the latest NEW. Both MIN and MAX are allowed, and \
                 hints do not narrow the range."
            }
            Some("no_game") => {
                "A round is under way until CORRECT. Keep it in a variable that lasts from one \
                 line to the next."
            }
            Some("not_integer") => "This is an integer. Strip the line end before you convert it.",
            _ => {
                "Send exactly the expected line, and one for each command: no prompt, echo or \
                 second reply. The lines below show whether an earlier command got two."
            }
        };
        self.blame(Why::BadReply, expected, &quoted(&reply.0), advice)
    }
}
