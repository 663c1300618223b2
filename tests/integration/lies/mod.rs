//! The number games with lies.
