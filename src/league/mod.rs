//! The rules of leagues. Nothing here has a socket, a data file or a clock.
