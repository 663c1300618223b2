//! Makes text from a file or a program safe to print.

use unicode_normalization::char::is_combining_mark;

/// Spells out every character that could drive a terminal, or reorder the text around it.
pub fn spell_out_controls(line: &str) -> String {
    let mut shown = String::new();
    for character in line.chars() {
        match character {
            ' '..='~' => shown.push(character),
            '\t' => shown.push_str("    "),
            // Many scripts need these, though `escape_debug` would spell them out.
            _ if is_combining_mark(character) => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_kept_and_controls_are_spelled_out() {
        assert_eq!(spell_out_controls("ชื่อ"), "ชื่อ");
        assert_eq!(
            spell_out_controls("\"café\" \\ 'x'\tdone"),
            "\"café\" \\ 'x'    done"
        );
        assert_eq!(
            spell_out_controls("\x1b[2J\x07\r\0\x7f\u{9b}\u{202e}"),
            r"\u{1b}[2J\u{7}\r\0\u{7f}\u{9b}\u{202e}"
        );
    }
}
