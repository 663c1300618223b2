//! The teacher's own words about a lab or a task, which are for students to read.

use serde::Deserialize;

/// A summary has to share a reply, or a card on the projector, with the task's goal.
const MAX_SUMMARY_CHARS: usize = 160;

/// Lines of text with no other control character. It is empty if the file has none.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub struct Description(String);

impl TryFrom<String> for Description {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = text.trim().replace('\t', "    ");
        if text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{fffd}') {
            return Err("a description must be plain text, and the file must be saved as UTF-8");
        }
        Ok(Self(text))
    }
}

impl Description {
    pub fn text(&self) -> Option<&str> {
        Some(self.0.as_str()).filter(|text| !text.is_empty())
    }

    /// The first paragraph on one line, cut short if it is long.
    pub fn summary(&self) -> Option<String> {
        let lines = self.text()?.lines().map(str::trim);
        let paragraph: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let paragraph = paragraph.join(" ");
        Some(match paragraph.char_indices().nth(MAX_SUMMARY_CHARS) {
            Some((end, _)) => format!("{}...", &paragraph[..end]),
            None => paragraph,
        })
    }
}
