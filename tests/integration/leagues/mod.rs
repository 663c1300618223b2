//! House bots and leagues.
