//! Reads a reply as a client does: `STATUS key=value # comment`.
//!
//! The integration tests include this file by its path, so it imports nothing.

/// One line from a server, without its line end. Any text will do.
#[derive(Debug)]
pub struct ReplyLine(pub String);

impl ReplyLine {
    /// The words before the comment, starting with the status.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let before_comment = self.0.split('#').next().unwrap_or_default();
        before_comment.split_whitespace()
    }

    /// The first word, which is `#` if the line is all comment, and empty if it is blank.
    pub fn status(&self) -> &str {
        let otherwise = if self.0.contains('#') { "#" } else { "" };
        self.words().next().unwrap_or(otherwise)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.words()
            .find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    /// The first word after the status that is not `key=value`.
    pub fn stray_word(&self) -> Option<&str> {
        self.words().skip(1).find(|word| {
            word.split_once('=')
                .is_none_or(|(key, value)| key.is_empty() || value.is_empty())
        })
    }
}
