//! A QR code as SVG.

use std::fmt::Write;

use qrcode::{Color, EcLevel, QrCode};

/// The light margin that the standard asks for, in modules.
const QUIET_ZONE: usize = 4;

/// Bounds the work that one request can cause.
const LONGEST_TEXT: usize = 300;

/// `None` if the text is too long. A screen does not get scuffed, so the lowest error correction does,
/// and gives the largest modules.
pub fn svg(text: &str) -> Option<String> {
    if text.len() > LONGEST_TEXT {
        return None;
    }
    let code = QrCode::with_error_correction_level(text, EcLevel::L).ok()?;
    let (width, mut path) = (code.width(), String::new());
    for (index, _) in code
        .to_colors()
        .into_iter()
        .enumerate()
        .filter(|(_, color)| *color == Color::Dark)
    {
        write!(
            path,
            "M{} {}h1v1h-1z",
            index % width + QUIET_ZONE,
            index / width + QUIET_ZONE
        )
        .ok()?;
    }
    let side = width + 2 * QUIET_ZONE;
    Some(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {side} {side}' shape-rendering='crispEdges'>\
         <rect width='{side}' height='{side}' fill='#fff'/><path d='{path}'/></svg>"
    ))
}
