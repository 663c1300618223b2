//! Names the slips of typing and pasting that make a lab file invalid TOML.

pub const BACKSLASH: &str = "between double quotes, a backslash starts an escape such as \\n. In a path, \
    write / in its place; in other text, write it twice";
const CURLED: &str = "a word processor has curled a quote here; type a straight one: \"";
const FENCE: &str = "the lines that start with ``` are Markdown, and no part of the lab; delete them, and \
    whatever is outside them";
const CURLED_DOUBLE: [char; 3] = ['“', '”', '„'];
const CURLED_SINGLE: [char; 2] = ['‘', '’'];

/// The cause and cure of the syntax error that the parser reports at `offset`, if it is such a slip.
pub fn slip(text: &str, offset: usize, message: &str) -> Option<&'static str> {
    let before = text.get(..offset)?;
    let from_line = &text[before.rfind('\n').map_or(0, |end| end + 1)..];
    let line = from_line.lines().next().unwrap_or_default();
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let is_prose = !line.contains(['=', '[']);
    if is_fence(line) || is_prose && from_line.lines().any(is_fence) {
        Some(FENCE)
    } else if line.contains('\\') && (message.contains("escape") || message.contains("unicode")) {
        Some(BACKSLASH)
    } else if !message.contains("duplicate") && has_curled_delimiter(line) {
        Some(CURLED)
    } else {
        None
    }
}

/// Curled quotes are right in a comment, and an apostrophe is right between double quotes.
fn has_curled_delimiter(line: &str) -> bool {
    let uncommented = line.split('#').next().unwrap_or_default();
    let is_open = |quote: char| uncommented.matches(quote).count() % 2 == 1;
    let code = if is_open('"') || is_open('\'') {
        line
    } else {
        uncommented
    };
    code.contains(CURLED_DOUBLE)
        || code.contains(CURLED_SINGLE) && (is_open('"') || !code.contains('"'))
}
