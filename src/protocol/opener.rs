//! Recognises from a connection's first bytes that the client speaks another protocol.

/// What a client sent in place of this protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foreign {
    Http,
    Tls,
    Ssh,
    Utf16,
    LengthPrefix,
    JavaObjects,
    /// Plain text arrived on the TLS port.
    PlainText,
}

/// The assigned telnet options end here. Letters and digits, with which UTF-16 text would start,
/// lie above.
const LAST_TELNET_OPTION: u8 = 49;

impl Foreign {
    /// `start` is the connection's first one to four bytes.
    pub fn from_start(start: &[u8]) -> Option<Self> {
        match start {
            [0x00] => Some(Self::LengthPrefix),
            [0x16, 0x03] => Some(Self::Tls),
            [0xAC, 0xED] => Some(Self::JavaObjects),
            [0xFE, 0xFF] | [0xFF, 0xFE, _, 0x00] => Some(Self::Utf16),
            // No command has one letter.
            [letter, 0x00] if letter.is_ascii_alphabetic() => Some(Self::Utf16),
            // FF FE is also telnet's IAC DONT.
            &[0xFF, 0xFE, next] if next > LAST_TELNET_OPTION && next.is_ascii() => {
                Some(Self::Utf16)
            }
            b"SSH-" => Some(Self::Ssh),
            _ => None,
        }
    }

    /// Recognises an HTTP request. If the line was `cut_off` for its length, it goes by the method
    /// and the start of the path.
    pub fn from_first_line(line: &[u8], cut_off: bool) -> Option<Self> {
        let words: Vec<_> = line.split(|&byte| byte == b' ').take(4).collect();
        let is_method = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_uppercase);
        let is_request = match words[..] {
            [b"LOGIN", ..] => false,
            [method, target] | [method, target, _] if cut_off => {
                is_method(method) && target.starts_with(b"/")
            }
            [method, _, version] => is_method(method) && version.starts_with(b"HTTP/"),
            _ => false,
        };
        is_request.then_some(Self::Http)
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::Http => {
                "This port is not a web server. Connect with nc, telnet or a plain TCP socket."
            }
            Self::Tls => {
                "This port does not speak TLS. Connect with a plain TCP socket, or use the TLS port."
            }
            Self::Ssh => {
                "This is not an SSH server. Connect with nc or telnet; in PuTTY choose Raw or Telnet."
            }
            Self::Utf16 => {
                "That is UTF-16. Send ASCII or UTF-8 text, with a newline after each command."
            }
            Self::LengthPrefix => {
                "Your first byte was 00: writeUTF, a length prefix or UTF-16? Send plain text lines; in Java use \
                 a PrintWriter and println."
            }
            Self::PlainText => {
                "This port speaks TLS. Connect with openssl s_client, or use the plain port."
            }
            Self::JavaObjects => {
                "That is Java's ObjectOutputStream. Send text lines with a PrintWriter and println."
            }
        }
    }
}
