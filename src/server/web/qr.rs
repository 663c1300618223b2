//! Draws a QR code as SVG.

use std::fmt::Write;

use qrcode::{Color, EcLevel, QrCode};

/// The light margin that the standard asks for, in modules.
const QUIET_ZONE: usize = 4;

/// Bounds the work that one request can cause.
const LONGEST_TEXT: usize = 300;

/// Returns `None` if the text is too long. It uses the lowest error correction, which is enough on
/// a screen and gives the largest modules.
pub fn svg(text: &str) -> Option<String> {
    if text.len() > LONGEST_TEXT {
        return None;
    }
    let code = QrCode::with_error_correction_level(text, EcLevel::L).ok()?;
    let width = code.width();
    let mut path = String::new();
    for (index, color) in code.to_colors().into_iter().enumerate() {
        if color == Color::Dark {
            let (x, y) = (index % width + QUIET_ZONE, index / width + QUIET_ZONE);
            write!(path, "M{x} {y}h1v1h-1z").ok()?;
        }
    }
    let side = width + 2 * QUIET_ZONE;
    Some(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {side} {side}' shape-rendering='crispEdges'>\
         <rect width='{side}' height='{side}' fill='#fff'/><path d='{path}'/></svg>"
    ))
}
