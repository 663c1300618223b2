//! A player's login name.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

pub const GUEST_PREFIX: &str = "guest-";
const MAX_LEN: usize = 64;
const PUNCTUATION: &[u8] = b"._@+-'";
/// An email address may also have these before its `@`. `#` and `=` are left out, since they have a
/// meaning in replies.
const ADDRESS_PUNCTUATION: &[u8] = b"!$%&*/?^`{|}~";

/// A valid login, in the letter case it was given. Compare names by [`Name::key`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(Arc<str>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameError {
    Length,
    Character,
    Start,
    Reserved,
}

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name in lower case, for comparisons and look-ups.
    pub fn key(&self) -> String {
        self.0.to_ascii_lowercase()
    }
}

impl FromStr for Name {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let mailbox_len = text.find('@').unwrap_or(0);
        let is_allowed = |(index, byte): (usize, u8)| {
            byte.is_ascii_alphanumeric()
                || PUNCTUATION.contains(&byte)
                || index < mailbox_len && ADDRESS_PUNCTUATION.contains(&byte)
        };
        if !text.bytes().enumerate().all(is_allowed) {
            Err(NameError::Character)
        } else if !(1..=MAX_LEN).contains(&text.len()) {
            Err(NameError::Length)
        } else if !text.as_bytes()[0].is_ascii_alphanumeric() {
            Err(NameError::Start)
        } else if text.to_ascii_lowercase().starts_with(GUEST_PREFIX) {
            Err(NameError::Reserved)
        } else {
            Ok(Self(text.into()))
        }
    }
}

impl From<Name> for Arc<str> {
    fn from(name: Name) -> Self {
        name.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for NameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Length => "a name has 1 to 64 characters",
            Self::Character => {
                "a name has only ASCII letters, digits and . _ @ + - ' (or is an email address)"
            }
            Self::Start => "a name starts with a letter or a digit",
            Self::Reserved => "names that start with guest- are kept for guests",
        })
    }
}

impl std::error::Error for NameError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_broken_rule_is_named() {
        let error = |text: &str| text.parse::<Name>().err();
        assert_eq!(error("lin+x@example.edu"), None);
        for address in ["o'dowd", "cian.o'dowd@example.edu", "r&d/1@example.edu"] {
            assert_eq!(error(address), None, "{address}");
        }
        for other in [
            "r&d",
            "a@example.edu/b",
            "a#b@example.edu",
            "a=b@example.edu",
            "a,b@example.edu",
        ] {
            assert_eq!(error(other), Some(NameError::Character), "{other}");
        }
        assert_eq!(error(&"a".repeat(64)), None);
        assert_eq!(error(&"a".repeat(65)), Some(NameError::Length));
        assert_eq!(error(""), Some(NameError::Length));
        assert_eq!(error("josé"), Some(NameError::Character));
        assert_eq!(error("@ada"), Some(NameError::Start));
        assert_eq!(error("GUEST-1"), Some(NameError::Reserved));
    }
}
