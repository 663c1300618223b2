//! A mistake in a lab file, and where it is.

use std::fmt::Display;

use toml::Spanned;

/// A byte offset in the file, and what is wrong there.
pub struct Mistake(pub usize, pub String);

pub fn at<T>(place: &Spanned<T>, cause: impl Display) -> Mistake {
    Mistake(place.span().start, cause.to_string())
}
