//! The leagues as connections share them.
