//! `guessd check`.
